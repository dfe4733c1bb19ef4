// The view by problem: how many models solve each item, and what is known of its tests.

import { h } from "preact";

import { asksForPrograms, itemNoun, tabOf } from "./data.js";
import { CONTEST_COLUMNS, ITEM_COLUMN, itemRecord, itemWords } from "./item-columns.js";
import { modelButton } from "./model-cell.js";
import { update } from "./navigation.js";
import { byItem, selectedIndices } from "./selection.js";
import { meanAt } from "./stats.js";
import { listingView } from "./table.js";
import { Fold, Notice } from "./widgets.js";
import { windowText } from "./windows.js";
import { DASH, counted, displayName, oneDecimal, wholeNumber } from "./words.js";

/** @import {Category, Entry, Item} from "./data.js" */
/** @import {Column} from "./table.js" */
/** @import {ViewProps} from "./views.js" */

/**
 * @typedef {object} ProblemRow
 * @property {Item} item
 * @property {{entry: Entry, score: number}[]} results Of the models that answered it, each from 0 to 1.
 * @property {number} solvers How many of them gave at least one right answer.
 * @property {number} solveRate Their mean score, from 0 to 100, or NaN if there are none.
 */

/** @param {ProblemRow} row */
function isUnsolved({ results, solvers }) {
  return results.length > 0 && solvers === 0;
}

/**
 * What the reader can narrow the list to. The first is the default.
 * @type {{name: string, label: string, takes: (row: ProblemRow) => boolean, ifNone: string}[]}
 */
const FILTERS = [
  { name: "", label: "All", takes: () => true, ifNone: "" },
  {
    name: "failed",
    label: "With a wrong answer",
    takes: (row) => row.solveRate < 100,
    ifNone: "Every answer to these problems is right.",
  },
  {
    name: "unsolved",
    label: "Solved by no model",
    takes: isUnsolved,
    ifNone: "Some model solves each of these problems that was answered.",
  },
];

/** From the least trusted to the most. */
const GRADES = ["weak", "fair", "strong"];

/**
 * @param {Category} category
 * @param {number[]} indices The places at which one item is listed.
 * @returns {ProblemRow}
 */
function problemRow({ items, entries }, indices) {
  const results = entries
    .map((entry) => ({ entry, score: meanAt(entry.scores, indices) }))
    .filter(({ score }) => !Number.isNaN(score));
  const total = results.reduce((sum, { score }) => sum + score, 0);
  const solvers = results.filter(({ score }) => score > 0).length;
  return { item: items[indices[0]], results, solvers, solveRate: (100 * total) / results.length };
}

/** @param {ProblemRow} row */
function solversCell(row) {
  if (row.results.length === 0) {
    return "not answered";
  }
  const content = () => {
    const bestFirst = [...row.results].sort((a, b) => b.score - a.score);
    return h(
      "ul",
      { class: "solvers" },
      bestFirst.map(({ entry, score }) => h("li", null, modelButton(entry), ` ${oneDecimal(100 * score)}`)),
    );
  };
  return h(Fold, {
    summary: h("span", { class: isUnsolved(row) ? "bad" : undefined }, `${row.solvers} of ${row.results.length}`),
    content,
  });
}

/** @param {ProblemRow} row */
function testsCell({ item: { tests } }) {
  if (!tests) {
    return DASH;
  }
  return [
    tests.grade && h("span", { class: tests.grade === "weak" ? "mark warn" : "mark plain" }, tests.grade),
    tests.text,
  ];
}

/** @type {Column<ProblemRow>[]} */
const COLUMNS = [
  ITEM_COLUMN,
  {
    name: "rate",
    title: "Solve rate",
    className: "number score",
    sortKey: (row) => row.solveRate,
    cell: (row) => oneDecimal(row.solveRate),
  },
  {
    name: "solvers",
    title: "Solved by",
    sortKey: (row) => (row.results.length > 0 ? row.solvers : NaN),
    cell: solversCell,
  },
  ...CONTEST_COLUMNS,
];

/** @type {Column<ProblemRow>} */
const TESTS_COLUMN = {
  name: "tests",
  title: "Tests",
  className: "long",
  sortKey: ({ item }) => (item.tests?.grade ? GRADES.indexOf(item.tests.grade) : NaN),
  cell: testsCell,
};

/** @param {ProblemRow} row */
function problemRecord({ item, results, solvers, solveRate }) {
  return {
    ...itemRecord(item),
    solve_rate: solveRate,
    solved_by: solvers,
    answered_by: results.length,
    grade: item.tests?.grade ?? null,
    tests: item.tests?.text ?? null,
  };
}

/** @param {string} chosen */
function filterChooser(chosen) {
  /** @param {Event} event */
  const onChange = (event) => update({ show: /** @type {HTMLSelectElement} */ (event.currentTarget).value || null });
  const options = FILTERS.map(({ name, label }) => h("option", { value: name }, label));
  return h("label", null, "Show ", h("select", { id: "show", value: chosen, onChange }, options));
}

/**
 * @param {ProblemRow[]} rows
 * @param {boolean} runsTests
 */
function problemsNote(rows, runsTests) {
  const sentences = [
    "The solve rate is the mean pass@1 of all models that answered, ranked or not. “Solved by” counts those with at least one right answer.",
    `What no model solves is either very hard or has a wrong ${runsTests ? "test or checker" : "expected answer"}, so it is worth a look.`,
  ];
  if (rows.some(({ item }) => item.tests?.grade)) {
    sentences.push(
      "Generated tests get their answers from known right programs, the references. They are graded by how many references agree, " +
        "how large the inputs are, and how many slightly broken programs, the mutants, they catch.",
    );
  }
  if (runsTests && rows.every(({ item }) => item.tests === null)) {
    sentences.push("These results came with no account of their tests.");
  }
  if (rows.some(({ item }) => item.link === null)) {
    sentences.push(
      "A problem has no link if the results give only LeetCode’s internal number, which is not the one on its site.",
    );
  }
  return h("p", { class: "note" }, sentences.join(" "));
}

/** @param {ViewProps} props */
export function Problems({ category, selection, state }) {
  const all = [...byItem(category, selectedIndices(category, selection)).values()].map((indices) =>
    problemRow(category, indices),
  );
  const filter = FILTERS.find(({ name }) => name === state.show) ?? FILTERS[0];
  const rows = all.filter(filter.takes);
  const runsTests = asksForPrograms(category);
  const count = counted(all.length, itemNoun(category));
  const table = listingView(
    {
      name: `${displayName(tabOf(category))} problems`,
      noun: "problems",
      summary: `${count} ${windowText(category, selection)}; ${wholeNumber(all.filter(isUnsolved).length)} solved by no model`,
      columns: all.some(({ item }) => item.tests) ? [...COLUMNS, TESTS_COLUMN] : COLUMNS,
      rows,
      defaultSort: "rate",
      keyOf: ({ item }) => item.id,
      wordsOf: itemWords,
      recordOf: problemRecord,
      extraControl: filterChooser(filter.name),
    },
    state,
  );
  const noneLeft =
    rows.length === 0 &&
    h(Notice, { cause: filter.ifNone, wayOut: { label: "List them all", change: { show: null } } });
  return h("section", { class: "card" }, table, noneLeft, problemsNote(all, runsTests));
}
