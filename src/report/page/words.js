// How the page writes names and numbers.

/** What stands for a value that is not known. */
export const DASH = "–";

/** @type {Record<string, string>} */
const DISPLAY_NAMES = {
  // Verdicts.
  A: "accepted",
  W: "wrong answer",
  T: "time limit",
  M: "memory limit",
  O: "output limit",
  R: "runtime error",
  C: "compile error",
  N: "no answer",
  F: "fault",
  X: "failed",
  // Tabs.
  generation: "Generation",
  repair: "Repair",
  execution: "Execution",
  "execution-cot": "Execution with reasoning",
  "output-prediction": "Output prediction",
  across: "Across scenarios",
  // Platforms and difficulties.
  leetcode: "LeetCode",
  atcoder: "AtCoder",
  codeforces: "Codeforces",
  easy: "Easy",
  medium: "Medium",
  hard: "Hard",
  // Origins.
  "livecodebench-run": "LiveCodeBench run",
  "livecodebench-leaderboard": "LiveCodeBench",
};

/** @param {string} word */
export function displayName(word) {
  return DISPLAY_NAMES[word] ?? word;
}

const WHOLE_NUMBER = new Intl.NumberFormat("en", { maximumFractionDigits: 0 });
const DOLLARS = new Intl.NumberFormat("en", { style: "currency", currency: "USD" });
const SMALL_DOLLARS = new Intl.NumberFormat("en", {
  style: "currency",
  currency: "USD",
  maximumSignificantDigits: 3,
  minimumSignificantDigits: 3,
});
const LIST = new Intl.ListFormat("en-GB");

/** @param {number} value */
export function wholeNumber(value) {
  return Number.isNaN(value) ? DASH : WHOLE_NUMBER.format(value);
}

/** @param {number} amount */
export function dollars(amount) {
  if (Number.isNaN(amount)) {
    return DASH;
  }
  return (amount > 0 && amount < 0.1 ? SMALL_DOLLARS : DOLLARS).format(amount);
}

/**
 * A count with its noun, such as "1 problem" or "1,055 problems".
 * @param {number} count
 * @param {string} noun
 */
export function counted(count, noun) {
  const ending = count === 1 ? "" : "s";
  return `${wholeNumber(count)} ${noun}${ending}`;
}

/**
 * Such as "a, b and c".
 * @param {Iterable<string>} words
 */
export function listed(words) {
  return LIST.format(words);
}

/**
 * Rounds as `as_shown` in `src/score/ranking.rs` does, where an exact tie goes to the even digit.
 * @param {number} value
 * @returns {string}
 */
export function oneDecimal(value) {
  if (Number.isNaN(value)) {
    return DASH;
  }
  if (value < 0) {
    const size = oneDecimal(-value);
    return size === "0.0" ? size : `−${size}`;
  }
  const steady = Math.round(value * 1e6) / 1e6;
  // The only ties that a float holds exactly are .25 and .75. `toFixed` rounds both up, which is wrong for the first.
  const endsInQuarter = steady % 1 === 0.25;
  return (endsInQuarter ? steady - 0.01 : steady).toFixed(1);
}

/**
 * Such as "−1.2 to 4.0".
 * @param {number[]} interval
 */
export function intervalText([low, high]) {
  return `${oneDecimal(low)} to ${oneDecimal(high)}`;
}

/**
 * A share from 0 to 1 as a percentage. Rounding down keeps a part from being shown as 100%.
 * @param {number} share
 */
export function percentDown(share) {
  // The small term keeps 0.29 from becoming 28%.
  return `${Math.floor(100 * share + 1e-9)}%`;
}
