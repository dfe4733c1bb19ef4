// The view across scenarios: a row for each model, a column for each category, and how far the model's rank moves.

import { CATEGORIES, displayName, tabOf } from "./data.js";
import { html, oneDecimal } from "./dom.js";
import { isRanked, standings } from "./stats.js";
import { sortableTable } from "./table.js";

/** @import {Category} from "./data.js" */
/** @import {State} from "./state.js" */
/** @import {Standing} from "./stats.js" */
/** @import {Column, TableView} from "./table.js" */

/** A model is marked if its rank moves past at least this percentage of the ranked models. */
const NOTABLE_SPREAD = 25;

/**
 * @typedef {object} ModelRow
 * @property {string} model
 * @property {(Standing | undefined)[]} byCategory Its standing in each of CATEGORIES.
 * @property {number} spread The gap between its best and worst rank, in percent. NaN if it has fewer than two ranks.
 */

/**
 * @param {string} model
 * @param {Standing[][]} leaderboards One for each category.
 * @returns {ModelRow}
 */
function modelRow(model, leaderboards) {
  const byCategory = [];
  const relativeRanks = [];
  for (const rows of leaderboards) {
    // A model may have results from several sources. One that is ranked is preferred.
    const own = rows.filter((row) => row.entry.model === model);
    const ranked = own.find(isRanked);
    byCategory.push(ranked ?? own.at(0));
    if (ranked) {
      // Categories differ in size, so ranks are compared on a scale from 0 for the first to 1 for the last.
      const rankedCount = rows.filter(isRanked).length;
      relativeRanks.push((ranked.rank - 1) / Math.max(1, rankedCount - 1));
    }
  }
  let spread = NaN;
  if (relativeRanks.length > 1) {
    spread = Math.round(100 * (Math.max(...relativeRanks) - Math.min(...relativeRanks)));
  }
  return { model, byCategory, spread };
}

/** @param {ModelRow} row */
function spreadCell({ spread }) {
  if (Number.isNaN(spread)) {
    return [];
  }
  return [html("span", { class: spread >= NOTABLE_SPREAD ? "mark" : null }, `${spread}%`)];
}

/**
 * @param {Category} category
 * @param {number} index Its index in CATEGORIES.
 * @returns {Column<ModelRow>}
 */
function categoryColumn(category, index) {
  return {
    name: `s${index}`,
    title: displayName(tabOf(category)),
    className: "number score",
    highestFirst: true,
    sortKey: (row) => row.byCategory[index]?.score ?? NaN,
    cell(row) {
      const standing = row.byCategory[index];
      if (!standing) {
        return [];
      }
      const rank = isRanked(standing) ? ` #${standing.rank}` : " (unranked)";
      return [oneDecimal(standing.score), html("span", { class: "soft", title: displayName(standing.entry.origin) }, rank)];
    },
  };
}

/** @type {Column<ModelRow>[]} */
const ACROSS_COLUMNS = [
  {
    name: "model",
    title: "Model",
    sortKey: (row) => row.model.toLowerCase(),
    cell: (row) => [row.model],
  },
  {
    name: "spread",
    title: "Moves by",
    className: "number score",
    highestFirst: true,
    sortKey: (row) => row.spread,
    cell: spreadCell,
  },
  ...CATEGORIES.map(categoryColumn),
];

/**
 * @param {State} state
 * @returns {TableView}
 */
export function acrossScenarios(state) {
  const leaderboards = CATEGORIES.map((category) => standings(category, state).filter((row) => row.problems > 0));
  const models = new Set(leaderboards.flat().map((row) => row.entry.model));
  const rows = [...models].map((model) => modelRow(model, leaderboards));
  return {
    table: sortableTable(ACROSS_COLUMNS, rows, state.sort ?? "spread", () => ({})),
    note:
      "“Moves by” is the gap between a model’s best and worst rank, as a share of the ranked models. " +
      "Scenarios may have different models, problems and origins.",
  };
}
