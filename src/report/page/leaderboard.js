// The leaderboard of one category: a sortable table with a row for each model's Standing.

import { displayName } from "./data.js";
import { html, oneDecimal } from "./dom.js";
import { differingConditions, isRanked } from "./stats.js";
import { sortableTable } from "./table.js";

/** @import {Category} from "./data.js" */
/** @import {State} from "./state.js" */
/** @import {Standing} from "./stats.js" */
/** @import {Column, TableView} from "./table.js" */

/**
 * @param {Standing[]} rows
 * @param {boolean} acrossOrigins
 * @returns {Column<Standing>}
 */
function rankColumn(rows, acrossOrigins) {
  return {
    name: "rank",
    title: "Rank",
    className: "number",
    sortKey: (row) => row.rank,
    cell(row) {
      if (!isRanked(row)) {
        return ["–"];
      }
      const isTied = rows.some((other) => other !== row && other.rank === row.rank);
      return [`${isTied ? "=" : ""}${row.rank}${acrossOrigins ? "*" : ""}`];
    },
  };
}

/**
 * Each name is a button that opens the model's own view.
 * @param {Category} category
 * @returns {Column<Standing>}
 */
function modelColumn(category) {
  return {
    name: "model",
    title: "Model",
    sortKey: (row) => row.entry.model.toLowerCase(),
    cell({ entry }) {
      const index = category.entries.indexOf(entry);
      return [html("button", { type: "button", title: entry.model, id: `open-${index}`, "data-model": index }, entry.model)];
    },
  };
}

/** @param {Standing} row */
function intervalCell({ problems, low, high }) {
  if (problems === 0) {
    return [];
  }
  const bar = html("span", { class: "bar" }, html("span", { style: `left: ${low}%; width: ${high - low}%` }));
  return [bar, `${oneDecimal(low)}–${oneDecimal(high)}`];
}

/** @param {Standing} row */
function rankRangeCell(row) {
  if (!isRanked(row)) {
    return [];
  }
  return [row.bestRank === row.worstRank ? String(row.bestRank) : `${row.bestRank}–${row.worstRank}`];
}

/** @param {Standing} row */
function coverageCell({ coverage }) {
  // Rounding down keeps partial coverage from being shown as 100%. The small term keeps 0.29 from becoming 28%.
  return [html("span", { class: coverage < 1 ? "mark" : null }, `${Math.floor(100 * coverage + 1e-9)}%`)];
}

/**
 * @param {string} text
 * @param {string} tooltip
 */
function badge(text, tooltip, className = "") {
  return html("span", { class: `mark ${className}`, title: tooltip }, text);
}

/**
 * A badge for each reason to doubt the score.
 * @param {Standing} row
 */
function marksCell({ entry, overlapsCutoff, modelTests, faults, range }) {
  const badges = [];
  if (overlapsCutoff) {
    badges.push(badge("overlaps cutoff", "Its training data may hold problems of this window, so it is not ranked."));
  }
  if (faults > 0) {
    const text = `${faults} ${faults === 1 ? "fault" : "faults"}: could be ${range.map(oneDecimal).join("–")}`;
    badges.push(badge(text, "These samples got no verdict, through no fault of the model, so it is not ranked."));
  }
  if (entry.partialBecause) {
    badges.push(badge("partial run", `The run ${entry.partialBecause}.`));
  }
  for (const note of entry.notes) {
    badges.push(badge(note, note));
  }
  for (const flag of entry.flags) {
    const tooltip = `It drops ${oneDecimal(flag.drop)} points from ${flag.day} on.`;
    badges.push(badge(`drop on ${displayName(flag.platform)}`, tooltip, "bad"));
  }
  if (modelTests > 0) {
    badges.push(badge(`${Math.round(100 * modelTests)}% model tests`, "These tests rest on model-written references alone."));
  }
  return badges;
}

/**
 * The columns after the rank and the model, which need nothing but their own row.
 * @type {Column<Standing>[]}
 */
const STANDING_COLUMNS = [
  {
    name: "score",
    title: "pass@1",
    className: "number score",
    highestFirst: true,
    sortKey: (row) => row.score,
    cell: (row) => [oneDecimal(row.score)],
  },
  {
    name: "interval",
    title: "Interval",
    sortKey: (row) => row.low,
    cell: intervalCell,
  },
  {
    name: "ties",
    title: "Could rank",
    className: "wide",
    sortKey: (row) => row.bestRank,
    cell: rankRangeCell,
  },
  {
    name: "problems",
    title: "Problems",
    className: "number",
    sortKey: (row) => row.problems,
    cell: (row) => [String(row.problems)],
  },
  {
    name: "coverage",
    title: "Coverage",
    className: "number",
    sortKey: (row) => row.coverage,
    cell: coverageCell,
  },
  {
    name: "cutoff",
    title: "Cutoff",
    sortKey: (row) => row.entry.cutoff ?? NaN,
    cell: (row) => [row.entry.cutoff ?? "unknown"],
  },
  {
    name: "marks",
    title: "Marks",
    sortKey: (row) => Number(row.overlapsCutoff) + Number(row.faults > 0) + row.entry.notes.length + row.entry.flags.length,
    cell: marksCell,
  },
  {
    name: "origin",
    title: "From",
    className: "soft",
    sortKey: (row) => row.entry.origin,
    cell: (row) => [html("span", { title: row.entry.source }, displayName(row.entry.origin))],
  },
];

/**
 * @param {Category} category
 * @param {Standing[]} rows
 * @param {State} state
 * @returns {TableView}
 */
export function leaderboard(category, rows, state) {
  const differing = differingConditions(rows);
  const acrossOrigins = differing.length > 0;
  const columns = [rankColumn(rows, acrossOrigins), modelColumn(category), ...STANDING_COLUMNS];
  const table = sortableTable(columns, rows, state.sort ?? "score", (row) => ({ class: isRanked(row) ? null : "unranked" }));

  let note =
    "A model is not ranked if its cutoff is on or after the window’s start, if it covers only part of the window, " +
    "or if it has faults. " +
    "“Could rank” spans the models whose intervals overlap its own.";
  if (acrossOrigins) {
    note += ` * Ranked across origins, releases or settings. These differ in ${differing.join(", ")}.`;
  }
  return { table, note };
}
