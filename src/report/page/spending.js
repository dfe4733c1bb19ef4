// The tokens and the cost of a model's replies to the selected items.

/** @import {Entry} from "./data.js" */

/**
 * Each figure is NaN where it is not known.
 * @typedef {object} Spending
 * @property {number} input Tokens read.
 * @property {number} output Tokens written, reasoning included.
 * @property {number} cost In US dollars.
 * @property {number} answers How many samples these paid for. Runs differ in that, so only shares of it can be compared.
 */

const NANODOLLARS_IN_A_DOLLAR = 1e9;

/** @type {Spending} */
const UNKNOWN = { input: NaN, output: NaN, cost: NaN, answers: NaN };

/**
 * @param {(number | null)[]} values
 * @param {number[]} indices
 */
function sumAt(values, indices) {
  return indices.reduce((sum, index) => sum + (values[index] ?? 0), 0);
}

/**
 * A sum that would leave out an uncounted reply is not given.
 * @param {Entry} entry
 * @param {number[]} indices
 * @returns {Spending}
 */
export function spendingOn(entry, indices) {
  const { usage } = entry;
  if (
    !usage ||
    indices.every((index) => usage.input[index] === null) ||
    usage.uncounted.some((index) => indices.includes(index))
  ) {
    return UNKNOWN;
  }
  return {
    input: sumAt(usage.input, indices),
    output: sumAt(usage.output, indices),
    cost: usage.nanodollars ? sumAt(usage.nanodollars, indices) / NANODOLLARS_IN_A_DOLLAR : NaN,
    answers: sumAt(entry.sampleCounts, indices),
  };
}

/** @param {Spending} spending */
export function costPerAnswer({ cost, answers }) {
  return cost / answers;
}
