// Turns a category into one Standing for each model, on the items that the reader has selected.
//
// The rules are those of `src/score/table.rs` and `src/score/ranking.rs`, which explain them.

import { DIFFICULTIES, byItem, byProblem, groupIndices, isSelected, selectedIndices } from "./selection.js";
import { spendingOn } from "./spending.js";
import { estimate, meanAt } from "./stats.js";
import { oneDecimal } from "./words.js";

/** @import {Category, Entry} from "./data.js" */
/** @import {Selection} from "./selection.js" */
/** @import {Spending} from "./spending.js" */
/** @import {Estimate} from "./stats.js" */

/**
 * @typedef {object} StandingDetails
 * @property {Entry} entry
 * @property {number[]} byDifficulty Its score on each of DIFFICULTIES, or NaN.
 * @property {number} coverage The share of the selected items that the model answered.
 * @property {number} faults Its samples on the selected items that got no verdict.
 * @property {number[]} range Its score if every fault were a failure, and if every fault were a pass.
 * @property {number} modelTests The share of its items whose tests rest on model-written references alone.
 * @property {Spending} spending
 * @property {boolean} overlapsCutoff Its cutoff is on or after the window's start.
 * @property {number} rank NaN if it is not ranked.
 * @property {number} bestRank The best rank that the intervals allow.
 * @property {number} worstRank The worst rank that they allow.
 */

/** @typedef {Estimate & StandingDetails} Standing How one model does on the selected items. */

/**
 * A model's faults on the selected items, and the range of scores that they allow.
 * @param {Entry} entry
 * @param {{items: number, total: number}} figures The number of its scored items, and the sum of their scores.
 * @param {(index: number) => boolean} isTaken
 */
function faultFigures(entry, { items, total }, isTaken) {
  let faults = 0;
  let count = items;
  let low = total;
  let high = total;
  for (const item of entry.faults.filter(({ index }) => isTaken(index))) {
    // An item whose samples are all faults has no score, so it is not in the sums yet.
    const score = entry.scores[item.index];
    count += score === null ? 1 : 0;
    low += item.range[0] - (score ?? 0);
    high += item.range[1] - (score ?? 0);
    faults += item.count;
  }
  return { faults, range: [(100 * low) / count, (100 * high) / count] };
}

/**
 * Ranks the models that have a verdict on every sample of every selected item, and whose cutoff is not known to
 * reach into the window.
 * @param {Standing[]} rows
 */
function assignRanks(rows) {
  const ranked = rows.filter(
    (row) => row.coverage >= 1 && row.faults === 0 && !row.entry.partialBecause && !row.overlapsCutoff,
  );
  // Scores that are shown alike share a rank.
  const shown = ranked.map((row) => Number(oneDecimal(row.score)));
  for (const [index, row] of ranked.entries()) {
    row.rank = 1 + shown.filter((other) => other > shown[index]).length;
    row.bestRank = 1 + ranked.filter((other) => other.low > row.high).length;
    row.worstRank = ranked.filter((other) => other.high >= row.low).length;
  }
}

/**
 * A model with no selected problems sorts below every other.
 * @param {Standing} row
 */
function sortValue(row) {
  return row.problems > 0 ? row.score : -1;
}

/**
 * A window that opens before the oldest problem holds nothing from those first days, so it starts with that problem.
 * @param {Category} category
 * @param {Selection} selection
 */
function windowStart({ items }, selection) {
  const fromAnyDay = { ...selection, since: null };
  const oldest = items.find((item) => isSelected(item, fromAnyDay))?.day ?? "";
  return selection.since !== null && selection.since > oldest ? selection.since : oldest;
}

/**
 * Every model's standing, best first.
 * @param {Category} category
 * @param {Selection} selection
 * @returns {Standing[]}
 */
export function standings(category, selection) {
  const { items } = category;
  const indices = selectedIndices(category, selection);
  const clusters = byProblem(category, indices);
  const ofDifficulty = groupIndices(indices, (index) => items[index].difficulty ?? "");
  const windowSize = byItem(category, indices).size;
  const start = windowStart(category, selection);
  const rows = category.entries.map((entry) => {
    const figures = estimate(entry.scores, clusters);
    return {
      entry,
      ...figures,
      ...faultFigures(entry, figures, (index) => isSelected(items[index], selection)),
      byDifficulty: DIFFICULTIES.map((difficulty) => 100 * meanAt(entry.scores, ofDifficulty.get(difficulty) ?? [])),
      coverage: figures.items / Math.max(1, windowSize, figures.items + entry.undatedMissing),
      modelTests: entry.modelTests ? meanAt(entry.modelTests, indices) : 0,
      spending: spendingOn(entry, indices),
      overlapsCutoff: entry.cutoff !== null && entry.cutoff >= start,
      rank: NaN,
      bestRank: NaN,
      worstRank: NaN,
    };
  });
  assignRanks(rows);
  return rows.sort((a, b) => sortValue(b) - sortValue(a));
}

/** @param {Standing} row */
export function isRanked(row) {
  return !Number.isNaN(row.rank);
}

/**
 * The names of the conditions that have several values among the rows that state them.
 * @param {Standing[]} rows
 */
export function differingConditions(rows) {
  const stated = rows.flatMap((row) => Object.entries(row.entry.conditions));
  const names = [...new Set(stated.map(([name]) => name))].sort();
  return names.filter((name) => new Set(stated.filter(([other]) => other === name).map(([, value]) => value)).size > 1);
}
