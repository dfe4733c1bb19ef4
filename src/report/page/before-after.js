// One test for contamination, shown as a model's scores on one platform before and after a day.

import { h } from "preact";

import { dayNumber, dayText } from "./days.js";
import { FEW_PROBLEMS_NOTE, MonthChart } from "./month-chart.js";
import { EVERYTHING, byProblem, selectedIndices } from "./selection.js";
import { estimate, meanAt } from "./stats.js";
import { counted, displayName, intervalText, oneDecimal } from "./words.js";

/** @import {ComponentChildren} from "preact" */
/** @import {Category, Entry, Finding} from "./data.js" */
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
  "The dashed line is the day at which the model was tested, and the shading covers the problems before it, which the model may have seen. " +
  `The grey curve is the mean of the other models on the same problems. ${FEW_PROBLEMS_NOTE}`;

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
 * Each item's mean score among the other models, or null if there are none. A model that lacks some of these items is
 * left out, because it would move the mean in some months and not in others.
 * @param {Category} category
 * @param {Entry} entry
 * @param {number[]} indices
 */
function othersScores({ items, entries }, entry, indices) {
  const others = entries.filter(
    (other) => other.model !== entry.model && indices.every((index) => other.scores[index] !== null),
  );
  if (others.length === 0) {
    return null;
  }
  return items.map((_, index) => others.reduce((sum, other) => sum + (other.scores[index] ?? 0), 0) / others.length);
}

/**
 * @param {BeforeAfter} test
 * @param {(number | null)[] | null} others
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
    sentences.push(
      `The other models go from ${oneDecimal(100 * meanAt(others, earlier))} to ${oneDecimal(100 * meanAt(others, later))}.`,
    );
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

/** @param {{category: Category, test: BeforeAfter, name?: ComponentChildren}} props `name` stands before the platform in the heading. */
export function BeforeAfterFigure({ category, test, name }) {
  const { entry, finding } = test;
  const indices = [...test.earlier, ...test.later];
  const others = othersScores(category, entry, indices);
  const lastDayBefore = dayText(dayNumber(finding.day) - 1);
  const own = { name: entry.name, colour: "var(--accent)", scores: entry.scores, cutoff: lastDayBefore };
  const lines = others ? [{ name: "Other models", colour: "var(--faint)", scores: others, cutoff: null }, own] : [own];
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
