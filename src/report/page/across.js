// The view across scenarios: a row for each model, a column for each category, and how far the model's rank moves.

import { h } from "preact";

import { CATEGORIES, tabOf } from "./data.js";
import { whyEmpty } from "./empty.js";
import { badges, cutoffMarks, markKey, unrankedMarks } from "./marks.js";
import { isRanked, standings } from "./standings.js";
import { listingView } from "./table.js";
import { Notice } from "./widgets.js";
import { selectionOf, windowDays } from "./windows.js";
import { DASH, counted, displayName, oneDecimal } from "./words.js";

/** @import {Category} from "./data.js" */
/** @import {CsvRecord} from "./export.js" */
/** @import {Standing} from "./standings.js" */
/** @import {State} from "./state.js" */
/** @import {Column} from "./table.js" */

/** A model is marked if its rank moves past at least this percentage of the ranked models. */
const NOTABLE_SPREAD = 25;

/**
 * One category's leaderboard, without the models that have no score in it.
 * @typedef {object} Board
 * @property {Category} category
 * @property {{since: string, until: string}} days
 * @property {Standing[]} rows
 */

/**
 * @typedef {object} ModelRow
 * @property {string} model
 * @property {Map<Board, Standing>} standings
 * @property {number} spread The gap between its best and worst rank, in percent. NaN if it has fewer than two ranks.
 */

/**
 * @param {string} model
 * @param {Board[]} boards
 * @returns {ModelRow}
 */
function modelRow(model, boards) {
  const found = new Map();
  const relativeRanks = [];
  for (const board of boards) {
    // A model may have results from several sources. One that is ranked is preferred.
    const own = board.rows.filter((row) => row.entry.model === model);
    const ranked = own.find(isRanked);
    if (own.length > 0) {
      found.set(board, ranked ?? own[0]);
    }
    if (ranked) {
      // Categories differ in size, so ranks are compared on a scale from 0 for the first to 1 for the last.
      const rankedCount = board.rows.filter(isRanked).length;
      relativeRanks.push((ranked.rank - 1) / Math.max(1, rankedCount - 1));
    }
  }
  let spread = NaN;
  if (relativeRanks.length > 1) {
    spread = Math.round(100 * (Math.max(...relativeRanks) - Math.min(...relativeRanks)));
  }
  return { model, standings: found, spread };
}

/**
 * Each doubt about the model's cutoff in any scenario, once.
 * @param {ModelRow} row
 */
function modelMarks(row) {
  const marks = [...row.standings.values()].flatMap((standing) => cutoffMarks(standing.entry));
  return [...new Map(marks.map((mark) => [mark.text, mark])).values()];
}

/** @param {Standing | undefined} standing */
function scoreCell(standing) {
  if (!standing) {
    return DASH;
  }
  const { entry } = standing;
  return [
    h("strong", null, oneDecimal(standing.score)),
    " ",
    isRanked(standing) ? h("span", { class: "soft" }, `#${standing.rank}`) : badges(unrankedMarks(standing)),
    entry.name !== entry.model && h("div", { class: "source" }, entry.source),
  ];
}

/**
 * @param {Board} board
 * @returns {Column<ModelRow>}
 */
function boardColumn(board) {
  const { category, days } = board;
  return {
    name: `s${CATEGORIES.indexOf(category)}`,
    title: [
      displayName(tabOf(category)),
      h("span", { class: "days" }, ` from ${days.since}`),
      h("span", { class: "days" }, ` to ${days.until}`),
    ],
    highestFirst: true,
    sortKey: (row) => row.standings.get(board)?.score ?? NaN,
    cell: (row) => scoreCell(row.standings.get(board)),
  };
}

/** @type {Column<ModelRow>} */
const MODEL_COLUMN = {
  name: "model",
  title: "Model",
  namesRow: true,
  sortKey: (row) => row.model.toLowerCase(),
  cell: (row) => [h("strong", { "data-column": "model" }, row.model), " ", badges(modelMarks(row))],
};

/** @type {Column<ModelRow>} */
const SPREAD_COLUMN = {
  name: "spread",
  title: "Moves by",
  className: "number",
  highestFirst: true,
  sortKey: (row) => row.spread,
  cell: ({ spread }) =>
    Number.isNaN(spread)
      ? DASH
      : h("span", { class: spread >= NOTABLE_SPREAD ? "mark warn" : undefined }, `${spread}%`),
};

/**
 * @param {ModelRow} row
 * @param {Board[]} boards
 */
function modelRecord(row, boards) {
  /** @type {CsvRecord} */
  const record = {
    model: row.model,
    marks: modelMarks(row)
      .map((mark) => mark.text)
      .join("; "),
    moves_by: row.spread,
  };
  for (const board of boards) {
    const name = tabOf(board.category).replaceAll("-", "_");
    const standing = row.standings.get(board);
    record[name] = standing?.score ?? null;
    record[`${name}_rank`] = standing?.rank ?? null;
  }
  return record;
}

/**
 * @param {Board[]} boards
 * @param {State} state
 */
function acrossTable(boards, state) {
  const models = new Set(boards.flatMap((board) => board.rows).map((row) => row.entry.model));
  const rows = [...models].map((model) => modelRow(model, boards));
  const table = listingView(
    {
      name: "Across scenarios",
      noun: "models",
      summary: `${counted(rows.length, "model")} in ${counted(boards.length, "scenario")}`,
      columns: [MODEL_COLUMN, SPREAD_COLUMN, ...boards.map(boardColumn)],
      rows,
      defaultSort: "spread",
      keyOf: (row) => row.model,
      wordsOf: (row) => [row.model, ...[...row.standings.values()].map(({ entry }) => entry.maker)],
      recordOf: (row) => modelRecord(row, boards),
    },
    state,
  );
  const note =
    "Each cell has pass@1 and the rank, and a dash is a model that has no results there. “Moves by” is the gap between a model’s best and " +
    "worst rank, as a share of the ranked models. Scenarios may have different models, problems and graders, and a preset window is worked out for each.";
  const marks = rows.flatMap((row) => [...modelMarks(row), ...[...row.standings.values()].flatMap(unrankedMarks)]);
  return [table, h("p", { class: "note", id: "notes" }, note), markKey(marks)];
}

/** @param {{state: State}} props */
export function Across({ state }) {
  /** @type {Board[]} */
  const boards = [];
  /** A cause that several categories share is given once. */
  const notices = new Map();
  for (const category of CATEGORIES) {
    const selection = selectionOf(category, state);
    const emptiness = whyEmpty(category, selection);
    if (emptiness) {
      notices.set(emptiness.cause, h(Notice, emptiness));
    } else {
      const rows = standings(category, selection).filter((row) => row.problems > 0);
      boards.push({ category, days: windowDays(category, selection), rows });
    }
  }
  return h("section", { class: "card" }, [...notices.values()], boards.length > 0 && acrossTable(boards, state));
}
