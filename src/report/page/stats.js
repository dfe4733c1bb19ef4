// Means and their confidence intervals. The formulas are those of `src/score/stats.rs`, which explains them.

/** 95% of a normal distribution lies within this many standard deviations of its mean. */
export const Z_95 = 1.959963984540054;

/** A variance up to this size is rounding error, and counts as zero. */
const NEGLIGIBLE_VARIANCE = 1e-12;

/**
 * @typedef {object} Estimate
 * @property {number} score From 0 to 100, or NaN with no problems.
 * @property {number} low The lower end of the score's 95% confidence interval.
 * @property {number} high Its upper end.
 * @property {number} problems
 * @property {number} items
 * @property {number} total The sum of the items' scores, each from 0 to 1.
 */

/**
 * The mean of the values at these indices, or NaN if they are all null.
 * @param {(number | null)[]} values
 * @param {number[]} indices
 */
export function meanAt(values, indices) {
  let total = 0;
  let count = 0;
  for (const index of indices) {
    const value = values[index];
    if (value !== null) {
      total += value;
      count += 1;
    }
  }
  return total / count;
}

/**
 * The mean of the values that are not null, and how much it would vary if other problems had been drawn.
 *
 * This is one pass of indexed loops over local variables. It runs for every model at each move of the slider, and at
 * first the browser has not yet compiled it.
 * @param {(number | null)[]} values
 * @param {number[][]} clusters For each problem, the indices of its items.
 */
export function clusteredMean(values, clusters) {
  let problems = 0;
  let items = 0;
  let total = 0;
  let squaredSums = 0;
  let squaredCounts = 0;
  let sumsTimesCounts = 0;
  for (let cluster = 0; cluster < clusters.length; cluster++) {
    const indices = clusters[cluster];
    let sum = 0;
    let count = 0;
    for (let member = 0; member < indices.length; member++) {
      const value = values[indices[member]];
      if (value !== null) {
        sum += value;
        count += 1;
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
  const mean = total / items;
  // This is the sum of (sum - mean * count)² over the problems, multiplied out so that one pass is enough. Rounding can
  // take it below zero.
  const squaredDeviations = Math.max(0, squaredSums - 2 * mean * sumsTimesCounts + mean * mean * squaredCounts);
  const variance = problems > 1 ? ((squaredDeviations / items ** 2) * problems) / (problems - 1) : 0;
  return { mean, variance, problems, items, total };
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
 * @param {(number | null)[]} scores
 * @param {number[][]} clusters For each problem, the indices of its items.
 * @returns {Estimate}
 */
export function estimate(scores, clusters) {
  const { mean, variance, problems, items, total } = clusteredMean(scores, clusters);
  // This many independent pass-or-fail trials would give a mean with the same variance.
  const effectiveTrials = variance > NEGLIGIBLE_VARIANCE ? (mean * (1 - mean)) / variance : problems;
  return { score: 100 * mean, ...wilsonInterval(mean, effectiveTrials), problems, items, total };
}

/**
 * A model solves an item if at least half of its samples pass, as in `src/score/compare.rs`.
 * @param {number} score From 0 to 1.
 */
export function isSolved(score) {
  return score >= 0.5;
}
