// Scores, confidence intervals and ranks for the items that the reader has selected.
//
// `standings` turns a category into one Standing for each model. The formulas and the rules of ranking are those of
// `src/score/stats.rs` and `src/score/ranking.rs`, which explain them.

/** @import {Category, Entry, Item} from "./data.js" */
/** @import {State} from "./state.js" */

/** 95% of a normal distribution lies within this many standard deviations of its mean. */
const Z_95 = 1.959963984540054;

/** A variance up to this size is rounding error, and counts as zero. */
const NEGLIGIBLE_VARIANCE = 1e-12;

/**
 * How one model does on the selected items.
 * @typedef {object} Standing
 * @property {Entry} entry
 * @property {number} score From 0 to 100, or NaN with no problems.
 * @property {number} low The lower end of the score's 95% confidence interval.
 * @property {number} high Its upper end.
 * @property {number} problems
 * @property {number} coverage The share of the selected items that the model answered.
 * @property {number} faults Its samples on the selected items that got no verdict.
 * @property {number[]} range Its score if every fault were a failure, and if every fault were a pass.
 * @property {number} modelTests The share of its items whose tests rest on model-written references alone.
 * @property {boolean} overlapsCutoff Its cutoff is on or after the window's start.
 * @property {number} rank NaN if it is not ranked.
 * @property {number} bestRank The best rank that the intervals allow.
 * @property {number} worstRank The worst rank that they allow.
 */

/**
 * @param {Item} item
 * @param {State} state
 */
function isSelected(item, { since, until, platform, difficulty }) {
  return (
    (since === null || item.day >= since) &&
    (until === null || item.day <= until) &&
    (platform === null || platform.includes(item.platform)) &&
    (difficulty === null || difficulty.includes(item.difficulty ?? ""))
  );
}

/**
 * The indices of the items that the window and the filters take.
 * @param {Category} category
 * @param {State} state
 */
export function selectedIndices(category, state) {
  return [...category.items.keys()].filter((index) => isSelected(category.items[index], state));
}

/**
 * @param {number[]} indices
 * @param {(index: number) => string} keyOf
 */
export function groupIndices(indices, keyOf) {
  /** @type {Map<string, number[]>} */
  const groups = new Map();
  for (const index of indices) {
    const key = keyOf(index);
    const group = groups.get(key);
    if (group) {
      group.push(index);
    } else {
      groups.set(key, [index]);
    }
  }
  return groups;
}

/**
 * The sums that a model's mean and its variance are made of.
 *
 * This is one pass of indexed loops over local variables. It runs for every model at each move of the slider, and at
 * first the browser has not yet compiled it.
 * @param {Entry} entry
 * @param {number[][]} clusters For each problem, the indices of its items.
 */
function clusterSums({ scores, modelTests }, clusters) {
  let problems = 0;
  let items = 0;
  let itemsWithModelTests = 0;
  let total = 0;
  let squaredSums = 0;
  let squaredCounts = 0;
  let sumsTimesCounts = 0;
  for (let cluster = 0; cluster < clusters.length; cluster++) {
    const indices = clusters[cluster];
    let sum = 0;
    let count = 0;
    for (let member = 0; member < indices.length; member++) {
      const score = scores[indices[member]];
      if (score === null) {
        continue;
      }
      sum += score;
      count += 1;
      if (modelTests) {
        itemsWithModelTests += modelTests[indices[member]] ?? 0;
      }
    }
    if (count > 0) {
      problems += 1;
      items += count;
      total += sum;
      squaredSums += sum * sum;
      squaredCounts += count * count;
      sumsTimesCounts += sum * count;
    }
  }
  return { problems, items, itemsWithModelTests, total, squaredSums, squaredCounts, sumsTimesCounts };
}

/**
 * Wilson's 95% interval, from 0 to 100, for a pass rate from 0 to 1 that was seen over so many trials.
 * @param {number} rate
 * @param {number} trials
 */
function wilsonInterval(rate, trials) {
  const correction = Z_95 ** 2 / trials;
  const centre = rate + correction / 2;
  const halfWidth = Z_95 * Math.sqrt((rate * (1 - rate)) / trials + correction / (4 * trials));
  /** @param {number} end */
  const asPercent = (end) => Math.min(100, Math.max(0, (100 * end) / (1 + correction)));
  return { low: asPercent(centre - halfWidth), high: asPercent(centre + halfWidth) };
}

/**
 * A model's mean score, with its interval.
 * @param {Entry} entry
 * @param {number[][]} clusters For each problem, the indices of its items.
 */
function estimate(entry, clusters) {
  const sums = clusterSums(entry, clusters);
  const { problems, items } = sums;
  const mean = sums.total / items;
  // This is the sum of (sum - mean * count)² over the problems, multiplied out so that one pass is enough.
  const squaredDeviations = sums.squaredSums - 2 * mean * sums.sumsTimesCounts + mean * mean * sums.squaredCounts;
  const variance = problems > 1 ? ((squaredDeviations / items ** 2) * problems) / (problems - 1) : 0;
  // This many independent pass-or-fail trials would give a mean with the same variance.
  const effectiveTrials = variance > NEGLIGIBLE_VARIANCE ? (mean * (1 - mean)) / variance : problems;
  const { low, high } = wilsonInterval(mean, effectiveTrials);
  return { score: 100 * mean, low, high, problems, items, total: sums.total, modelTests: sums.itemsWithModelTests / items };
}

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
  const ranked = rows.filter((row) => row.coverage >= 1 && row.faults === 0 && !row.entry.partialBecause && !row.overlapsCutoff);
  for (const row of ranked) {
    // Scores that are equal to one decimal share a rank.
    row.rank = 1 + ranked.filter((other) => Math.round(10 * other.score) > Math.round(10 * row.score)).length;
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
 * Every model's standing, best first.
 * @param {Category} category
 * @param {State} state
 * @returns {Standing[]}
 */
export function standings(category, state) {
  const { items } = category;
  const indices = selectedIndices(category, state);
  const clusters = [...groupIndices(indices, (index) => items[index].problem).values()];
  // An item that sources date differently is listed once for each date, but counts once.
  const windowSize = new Set(indices.map((index) => items[index].id.toLowerCase())).size;
  const windowStart = state.since ?? items[indices[0]]?.day ?? "";
  const rows = category.entries.map((entry) => {
    const figures = estimate(entry, clusters);
    return {
      entry,
      ...figures,
      ...faultFigures(entry, figures, (index) => isSelected(items[index], state)),
      coverage: figures.items / Math.max(1, windowSize, figures.items + entry.undatedMissing),
      overlapsCutoff: entry.cutoff !== null && entry.cutoff >= windowStart,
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
 * The names of the conditions that have several values among the ranked models that state them.
 * @param {Standing[]} rows
 */
export function differingConditions(rows) {
  const stated = rows.filter(isRanked).flatMap((row) => Object.entries(row.entry.conditions));
  const names = [...new Set(stated.map(([name]) => name))].sort();
  return names.filter((name) => new Set(stated.filter(([other]) => other === name).map(([, value]) => value)).size > 1);
}
