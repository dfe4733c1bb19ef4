// The view that explains contamination, and shows each test for it. `report` made the tests, on all dates.

import { h } from "preact";

import { BEFORE_AFTER_NOTE, BeforeAfterFigure, beforeAfter, findingBadge } from "./before-after.js";
import { oncePerCategory, tabOf } from "./data.js";
import { SEE_LEADERBOARD } from "./empty.js";
import { cutoffText } from "./marks.js";
import { modelButton } from "./model-cell.js";
import { listingView } from "./table.js";
import { Notice } from "./widgets.js";
import { counted, displayName, intervalText, listed, oneDecimal, wholeNumber } from "./words.js";

/** @import {BeforeAfter} from "./before-after.js" */
/** @import {Category} from "./data.js" */
/** @import {Column} from "./table.js" */
/** @import {ViewProps} from "./views.js" */

/** Only this many tests get a chart here. Each model's dialog has all of its own. */
const MOST_FIGURES = 6;

/** Suspect tests come first, and then larger drops before smaller ones. */
const allTests = oncePerCategory((category) => {
  const tests = category.entries.flatMap((entry) =>
    entry.findings.map((finding) => beforeAfter(category, entry, finding)),
  );
  return tests.sort((a, b) => Number(b.finding.flagged) - Number(a.finding.flagged) || b.finding.drop - a.finding.drop);
});

/**
 * @param {"before" | "after"} side
 * @param {string} title
 * @returns {Column<BeforeAfter>}
 */
function sideColumn(side, title) {
  return {
    name: side,
    title,
    className: "number",
    highestFirst: true,
    sortKey: (test) => test[side].score,
    cell: (test) => [
      oneDecimal(test[side].score),
      h("span", { class: "soft" }, ` on ${wholeNumber(test[side].problems)}`),
    ],
  };
}

/** @type {Column<BeforeAfter>[]} */
const COLUMNS = [
  {
    name: "model",
    title: "Model",
    namesRow: true,
    sortKey: ({ entry }) => entry.name.toLowerCase(),
    cell: ({ entry }) => modelButton(entry),
  },
  {
    name: "platform",
    title: "Platform",
    sortKey: ({ finding }) => finding.platform,
    cell: ({ finding }) => displayName(finding.platform),
  },
  {
    name: "outcome",
    title: "Outcome",
    highestFirst: true,
    sortKey: ({ finding }) => Number(finding.flagged),
    cell: ({ finding }) => findingBadge(finding),
  },
  sideColumn("before", "Before"),
  sideColumn("after", "After"),
  {
    name: "drop",
    title: "Drop",
    className: "number score",
    highestFirst: true,
    sortKey: ({ finding }) => finding.drop,
    cell: ({ finding }) => oneDecimal(finding.drop),
  },
  { name: "interval", title: "95% interval", cell: ({ finding }) => intervalText(finding.interval) },
  {
    name: "day",
    title: "Split at",
    sortKey: ({ finding }) => finding.day,
    cell: ({ finding }) => [finding.day, finding.searched && h("span", { class: "soft" }, " searched")],
  },
  { name: "cutoff", title: "Training cutoff", cell: ({ entry }) => cutoffText(entry) },
];

/** @param {BeforeAfter} test */
function testRecord({ entry, finding, before, after }) {
  return {
    model: entry.model,
    platform: finding.platform,
    flagged: finding.flagged,
    change_at: finding.day,
    searched: finding.searched,
    before: before.score,
    problems_before: before.problems,
    after: after.score,
    problems_after: after.problems,
    drop: finding.drop,
    low: finding.interval[0],
    high: finding.interval[1],
    source: entry.source,
  };
}

const EXPLANATION = [
  "Contest problems and their solutions are on the web, so they end up in training data. A model that has seen a problem may " +
    "recall the answer instead of working it out. That is contamination, and it makes the model look better than it is.",
  "A model cannot have seen problems that came out after its training cutoff. So if it scores well before that day and poorly " +
    "after it, while other models hold steady on the same problems, its earlier score is suspect. Each model is tested on each " +
    "platform, on all dates. A suspect drop is evidence and not proof, and a model without one may still be contaminated.",
];

const TABLE_NOTE =
  "Before and After are pass@1, each on so many problems. Drop is the fall in points that harder problems do not explain, so it is " +
  "not simply their difference. It is suspect if it is large and unlikely to be chance. Where the cutoff is unknown or too near an end " +
  "of the dates, the day with the clearest fall is searched for, which makes a small drop likely by chance alone.";

/**
 * @param {Category} category
 * @param {BeforeAfter[]} tests
 */
function figuresCard(category, tests) {
  const suspect = tests.filter((test) => test.finding.flagged);
  let heading = "Suspect drops";
  let shown = suspect.slice(0, MOST_FIGURES);
  if (suspect.length === 0) {
    heading = "No drop is suspect. This is the largest";
    shown = tests.slice(0, 1);
  } else if (shown.length < suspect.length) {
    heading = `The ${shown.length} largest of ${suspect.length} suspect drops`;
  }
  const figures = shown.map((test) => h(BeforeAfterFigure, { category, test, name: modelButton(test.entry) }));
  return h(
    "section",
    { class: "card" },
    h("h2", null, heading),
    h("p", { class: "note" }, BEFORE_AFTER_NOTE),
    h("div", { class: "findings" }, figures),
  );
}

/** @param {ViewProps} props */
export function Contamination({ category, state }) {
  const tests = allTests(category);
  const explanation = h(
    "section",
    { class: "card prose" },
    h("h2", null, "Has a model seen the problems?"),
    EXPLANATION.map((text) => h("p", null, text)),
  );
  if (tests.length === 0) {
    const cause =
      "Nothing could be tested, because no model has enough problems of one platform both before and after any day.";
    return [explanation, h("section", { class: "card" }, h(Notice, { cause, wayOut: SEE_LEADERBOARD }))];
  }
  const table = listingView(
    {
      name: `${displayName(tabOf(category))} contamination`,
      noun: "models",
      summary: `${tests.filter((test) => test.finding.flagged).length} suspect among ${counted(tests.length, "test")}`,
      columns: COLUMNS,
      rows: tests,
      defaultSort: "outcome",
      keyOf: ({ entry, finding }) => `${entry.name} ${finding.platform}`,
      wordsOf: ({ entry, finding }) => [entry.name, entry.maker, finding.platform],
      recordOf: testRecord,
    },
    state,
  );
  const untested = category.entries.filter((entry) => entry.findings.length === 0).map((entry) => entry.name);
  const untestedNote =
    untested.length > 0 && ` Not tested, for want of enough problems on both sides of any day: ${listed(untested)}.`;
  return [
    explanation,
    figuresCard(category, tests),
    h("section", { class: "card" }, table, h("p", { class: "note" }, TABLE_NOTE, untestedNote)),
  ];
}
