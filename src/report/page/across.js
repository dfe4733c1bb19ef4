// The view across scenarios: a row for each model, a column for each category, and how far the model's rank moves.

import { h } from "preact";

import { CATEGORIES, tabOf } from "./data.js";
import { whyEmpty } from "./empty.js";
import { badges, cutoffMarks, markKey, marksText, unrankedMarks } from "./marks.js";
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
 * @property {Map<string, Standing>} standings By the name of the model.
 */

/**
 * @typedef {object} ModelRow
 * @property {string} model
 * @property {Map<Board, Standing>} standings
 * @property {number} spread The most that it moves between two boards, in percent, or NaN.
 */

/**
 * A model may have results from several sources. The best that is ranked stands for it, or else the best of all.
 * @param {Standing[]} rows Best first.
 */
function byModel(rows) {
  /** @type {Map<string, Standing>} */
  const chosen = new Map();
  for (const row of [...rows.filter(isRanked), ...rows]) {
    if (row.problems > 0 && !chosen.has(row.entry.model)) {
      chosen.set(row.entry.model, row);
    }
  }
  return chosen;
}

/**
 * How far a model moves from one board to another, as a percentage of the other models that are ranked in both. Only those
 * count, because a rank also depends on who else has results. NaN if there are none, or the model is not ranked in both.
 * @param {string} model
 * @param {Board} first
 * @param {Board} second
 */
function movement(model, first, second) {
  /** @param {string} name */
  const ranksOf = (name) => [first, second].map((board) => board.standings.get(name)?.rank ?? NaN);
  const own = ranksOf(model);
  const rivals = [...first.standings.keys()]
    .filter((name) => name !== model)
    .map(ranksOf)
    .filter((ranks) => !ranks.includes(NaN));
  const [aheadInFirst, aheadInSecond] = [0, 1].map((side) => rivals.filter((ranks) => ranks[side] < own[side]).length);
  return own.includes(NaN) ? NaN : (100 * Math.abs(aheadInFirst - aheadInSecond)) / rivals.length;
}

/**
 * @param {string} model
 * @param {Board[]} boards
 * @returns {ModelRow}
 */
function modelRow(model, boards) {
  const found = new Map();
  const movements = [];
  for (const [index, board] of boards.entries()) {
    if (board.standings.has(model)) {
      found.set(board, board.standings.get(model));
      movements.push(...boards.slice(0, index).map((earlier) => movement(model, earlier, board)));
    }
  }
  const known = movements.filter((percent) => !Number.isNaN(percent));
  return { model, standings: found, spread: known.length > 0 ? Math.round(Math.max(...known)) : NaN };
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
    marks: marksText(modelMarks(row)),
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
  const models = new Set(boards.flatMap((board) => [...board.standings.keys()]));
  const rows = [...models].map((model) => modelRow(model, boards));
  const boardColumns = boards.map(boardColumn);
  const table = listingView(
    {
      name: "Across scenarios",
      noun: "models",
      summary: `${counted(rows.length, "model")} in ${counted(boards.length, "scenario")}`,
      columns: [MODEL_COLUMN, ...boardColumns, SPREAD_COLUMN],
      rows,
      defaultSort: boardColumns[0].name,
      keyOf: (row) => row.model,
      wordsOf: (row) => [row.model, ...[...row.standings.values()].map(({ entry }) => entry.maker)],
      recordOf: (row) => modelRecord(row, boards),
    },
    state,
  );
  const note =
    "Each cell has pass@1 and the rank, and a dash is a model that has no results there. Scenarios may have different models, " +
    "problems and graders. “Moves by” is the most that a model’s place changes between two scenarios, as a share of the models that are ranked in both.";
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
      boards.push({
        category,
        days: windowDays(category, selection),
        standings: byModel(standings(category, selection)),
      });
    }
  }
  return h("section", { class: "card" }, [...notices.values()], boards.length > 0 && acrossTable(boards, state));
}
