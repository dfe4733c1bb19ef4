// One test for contamination, shown as a model's scores on one platform before and after a day.

import { h } from "preact";

import { dayNumber, dayText } from "./days.js";
import { FEW_PROBLEMS_NOTE, MonthChart } from "./month-chart.js";
import { EVERYTHING, byProblem, selectedIndices } from "./selection.js";
import { estimate, meanAt } from "./stats.js";
import { counted, displayName, intervalText, oneDecimal } from "./words.js";

/** @import {ComponentChildren} from "preact" */
/** @import {Category, Entry, Finding} from "./data.js" */
/** @import {Line} from "./month-chart.js" */
/** @import {Estimate} from "./stats.js" */

/**
 * @typedef {object} BeforeAfter
 * @property {Entry} entry
 * @property {Finding} finding
 * @property {number[]} earlier The indices of the model's items on the platform before the finding's day.
 * @property {number[]} later Those from that day on.
 * @property {Estimate} before
 * @property {Estimate} after
 */

export const BEFORE_AFTER_NOTE =
  "The dashed line splits the problems into before and after. The shading covers those before, which the model may have seen. " +
  `The grey curve is the other models that answered all of the same problems. ${FEW_PROBLEMS_NOTE}`;

/**
 * @param {Category} category
 * @param {Entry} entry
 * @param {Finding} finding
 * @returns {BeforeAfter}
 */
export function beforeAfter(category, entry, finding) {
  const answered = selectedIndices(category, { ...EVERYTHING, platform: [finding.platform] }).filter(
    (index) => entry.scores[index] !== null,
  );
  const earlier = answered.filter((index) => category.items[index].day < finding.day);
  const later = answered.slice(earlier.length);
  const before = estimate(entry.scores, byProblem(category, earlier));
  const after = estimate(entry.scores, byProblem(category, later));
  return { entry, finding, earlier, later, before, after };
}

/**
 * The other models as one line, with each item's mean score among them, or null if there are none. A model that lacks
 * some of these items is left out, because it would move the mean in some months and not in others.
 * @param {Category} category
 * @param {Entry} entry
 * @param {number[]} indices
 * @returns {Line | null}
 */
function othersLine({ items, entries }, entry, indices) {
  const others = entries.filter(
    (other) => other.model !== entry.model && indices.every((index) => other.scores[index] !== null),
  );
  if (others.length === 0) {
    return null;
  }
  const scores = items.map(
    (_, index) => others.reduce((sum, other) => sum + (other.scores[index] ?? 0), 0) / others.length,
  );
  const name = others.length === 1 ? others[0].name : `Mean of ${others.length} other models`;
  return { name, colour: "var(--faint)", scores, cutoff: null };
}

/**
 * @param {BeforeAfter} test
 * @param {Line | null} others
 */
function story({ entry, finding, earlier, later, before, after }, others) {
  const sentences = [
    `It scores ${oneDecimal(before.score)} on ${counted(before.problems, "problem")} before ${finding.day}, ` +
      `and ${oneDecimal(after.score)} on ${counted(after.problems, "problem")} from then on.`,
  ];
  if (finding.searched) {
    sentences.push(
      "Its cutoff is unknown or too near an end of these dates, so that is the day with the clearest fall.",
    );
  } else {
    sentences.push(`That is the day after its ${entry.cutoffBasis === "placeholder" ? "placeholder " : ""}cutoff.`);
  }
  if (others) {
    const [from, to] = [earlier, later].map((indices) => oneDecimal(100 * meanAt(others.scores, indices)));
    sentences.push(`The grey curve goes from ${from} to ${to}.`);
  }
  sentences.push(
    `Allowing for harder problems, its drop is ${oneDecimal(finding.drop)} points (${intervalText(finding.interval)}).`,
  );
  return sentences.join(" ");
}

/** @param {Finding} finding */
export function findingBadge({ flagged }) {
  return h("span", { class: flagged ? "mark bad" : "mark plain" }, flagged ? "suspect" : "no clear sign");
}

/**
 * @param {{category: Category, test: BeforeAfter, name?: ComponentChildren}} props `name` stands before the platform in
 *   the heading.
 */
export function BeforeAfterFigure({ category, test, name }) {
  const { entry, finding } = test;
  const indices = [...test.earlier, ...test.later];
  const others = othersLine(category, entry, indices);
  const lastDayBefore = dayText(dayNumber(finding.day) - 1);
  const own = { name: entry.name, colour: "var(--accent)", scores: entry.scores, cutoff: lastDayBefore };
  const lines = others ? [others, own] : [own];
  const platform = displayName(finding.platform);
  return h(
    "div",
    { class: "finding" },
    h("h3", null, name ? [name, ` on ${platform} `] : `On ${platform} `, findingBadge(finding)),
    h("p", null, story(test, others)),
    h(MonthChart, {
      category,
      indices,
      lines,
      shaded: { since: null, until: lastDayBefore },
      label: `${entry.name} on ${platform}, by month`,
      height: 190,
    }),
  );
}
