// The columns of the leaderboard, and its rows as they are written to a file.

import { h } from "preact";

import { cutoffText, knownCutoff, marksOf, marksText } from "./marks.js";
import { modelCell } from "./model-cell.js";
import { MOST_PICKS, pickedEntries, togglePick } from "./picks.js";
import { DIFFICULTIES } from "./selection.js";
import { costPerAnswer } from "./spending.js";
import { isRanked } from "./standings.js";
import { DASH, displayName, dollars, oneDecimal, wholeNumber } from "./words.js";

/** @import {Category} from "./data.js" */
/** @import {CsvRecord} from "./export.js" */
/** @import {Standing} from "./standings.js" */
/** @import {State} from "./state.js" */
/** @import {Column} from "./table.js" */

/** @typedef {Column<Standing> & {isOfUse?: (rows: Standing[]) => boolean}} OptionalColumn It is left out if it would say nothing. */

/**
 * @param {Category} category
 * @param {State} state
 * @returns {Column<Standing>}
 */
function pickColumn(category, state) {
  const picked = pickedEntries(category, state);
  return {
    name: "pick",
    title: h("span", { class: "unseen" }, "Chart and compare"),
    className: "pick",
    cell({ entry }) {
      const checked = picked.includes(entry);
      const disabled = !checked && picked.length >= MOST_PICKS;
      const onChange = () => togglePick(category, entry, state);
      return h(
        "label",
        null,
        h("input", { type: "checkbox", checked, disabled, "aria-label": `Chart and compare ${entry.name}`, onChange }),
      );
    },
  };
}

/**
 * @param {Standing[]} rows
 * @param {string} footnote
 * @returns {Column<Standing>}
 */
function rankColumn(rows, footnote) {
  return {
    name: "rank",
    title: "Rank",
    className: "number",
    sortKey: (row) => row.rank,
    cell(row) {
      const isTied = rows.some((other) => other !== row && other.rank === row.rank);
      return isRanked(row) ? `${isTied ? "=" : ""}${row.rank}${footnote}` : DASH;
    },
  };
}

/** @param {Standing} row */
function intervalCell({ problems, low, high }) {
  const bar = h("span", { class: "bar" }, h("span", { style: { left: `${low}%`, width: `${high - low}%` } }));
  return problems > 0 && [bar, `${oneDecimal(low)}–${oneDecimal(high)}`];
}

/** @param {Standing} row */
function rankRangeCell(row) {
  return isRanked(row) && (row.bestRank === row.worstRank ? row.bestRank : `${row.bestRank}–${row.worstRank}`);
}

/**
 * A column of figures, which is left out if none of them is known.
 * @param {string} name
 * @param {string} title
 * @param {(row: Standing) => number} figureOf
 * @param {(figure: number) => string} write
 * @returns {OptionalColumn}
 */
function figureColumn(name, title, figureOf, write) {
  return {
    name,
    title,
    className: "number",
    highestFirst: true,
    sortKey: figureOf,
    cell: (row) => write(figureOf(row)),
    isOfUse: (rows) => rows.some((row) => !Number.isNaN(figureOf(row))),
  };
}

/**
 * The columns that need nothing but their own row.
 * @type {OptionalColumn[]}
 */
const STANDING_COLUMNS = [
  {
    name: "model",
    title: "Model",
    namesRow: true,
    sortKey: (row) => row.entry.name.toLowerCase(),
    cell: (row) => modelCell(row.entry, marksOf(row)),
  },
  {
    name: "score",
    title: "pass@1",
    className: "number score",
    highestFirst: true,
    sortKey: (row) => row.score,
    cell: (row) => oneDecimal(row.score),
  },
  { name: "interval", title: "95% interval", highestFirst: true, sortKey: (row) => row.low, cell: intervalCell },
  ...DIFFICULTIES.map((difficulty, index) =>
    figureColumn(difficulty, displayName(difficulty), (row) => row.byDifficulty[index], oneDecimal),
  ),
  { name: "ties", title: "Could rank", className: "number", sortKey: (row) => row.bestRank, cell: rankRangeCell },
  figureColumn("problems", "Problems", (row) => row.problems, wholeNumber),
  figureColumn("tokens", "Tokens per answer", ({ spending }) => spending.output / spending.answers, wholeNumber),
  { ...figureColumn("cost", "Cost per answer", (row) => costPerAnswer(row.spending), dollars), highestFirst: false },
  {
    name: "cutoff",
    title: "Training cutoff",
    sortKey: (row) => knownCutoff(row.entry) ?? NaN,
    cell: (row) => cutoffText(row.entry),
  },
  {
    name: "origin",
    title: "Graded by",
    sortKey: (row) => row.entry.origin,
    cell: (row) => displayName(row.entry.origin),
    isOfUse: (rows) => rows.some((row) => row.entry.origin !== rows[0].entry.origin),
  },
];

/**
 * @param {Category} category
 * @param {Standing[]} rows
 * @param {State} state
 * @param {string} footnote What stands after each rank.
 */
export function rankingColumns(category, rows, state, footnote) {
  const ofUse = STANDING_COLUMNS.filter((column) => column.isOfUse?.(rows) ?? true);
  return [pickColumn(category, state), rankColumn(rows, footnote), ...ofUse];
}

/**
 * A column that `contestbench score --csv` has too goes by the same name.
 * @param {Standing} row
 * @returns {CsvRecord}
 */
export function standingRecord(row) {
  const { entry, spending } = row;
  return {
    rank: row.rank,
    model: entry.model,
    pass_at_1: row.score,
    low: row.low,
    high: row.high,
    ...Object.fromEntries(DIFFICULTIES.map((difficulty, index) => [difficulty, row.byDifficulty[index]])),
    problems: row.problems,
    coverage: row.coverage,
    marks: marksText(marksOf(row)),
    cutoff: entry.cutoff,
    answers: spending.answers,
    input_tokens: spending.input,
    output_tokens: spending.output,
    cost: spending.cost,
    maker: entry.maker,
    open_weights: entry.openWeights,
    link: entry.link,
    origin: entry.origin,
    source: entry.source,
  };
}
