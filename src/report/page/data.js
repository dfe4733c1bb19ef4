// The results that the page embeds, which `data.rs` writes, and the names that the page shows for them.
//
// There is one Category for each tab. It lists its items once, and each model's Entry has lists that run parallel to
// those items, so the other scripts refer to an item by its index. Days are written YYYY-MM-DD, so they compare as text.

/**
 * A problem, or one of several questions that were derived from a problem.
 * @typedef {object} Item
 * @property {string} id
 * @property {string} problem The id of its problem, in lower case.
 * @property {string} title
 * @property {string} platform
 * @property {string | null} difficulty
 * @property {string} day
 */

/**
 * One answer of a model.
 * @typedef {object} Sample
 * @property {string} answer
 * @property {string | null} error
 * @property {{origin: string, input: string, expected: string, output: string} | null} test The test that it failed.
 */

/**
 * One model's results. Each list has a value for every item of the category, which is null where there is no result.
 * @typedef {object} Entry
 * @property {string} model
 * @property {string} origin
 * @property {Record<string, string>} conditions Its release, language, limits and so on, as far as they are known.
 * @property {string[]} notes What a reader of its score should know.
 * @property {number} undatedMissing How many items it lacks that the category does not list.
 * @property {string | null} partialBecause Set if it is known to lack items, but not how many.
 * @property {string} source
 * @property {string | null} cutoff
 * @property {string | null} released
 * @property {{platform: string, day: string, drop: number}[]} flags The drops that the contamination test flagged.
 * @property {(number | null)[]} scores From 0 to 1.
 * @property {{index: number, count: number, range: number[]}[]} faults The items with faults, each with its score if they
 *   were all failures and if they were all passes.
 * @property {(string | null)[] | null} verdicts A letter for each sample.
 * @property {(number | null)[] | null} modelTests 1 where the tests rest on model-written references alone, or else 0.
 * @property {(Sample[] | null)[] | null} details
 */

/**
 * The results that can be ranked against each other.
 * @typedef {object} Category
 * @property {string} scenario
 * @property {boolean} cot The models were asked to reason before they answered.
 * @property {Item[]} items In order of day, and never empty.
 * @property {Entry[]} entries
 */

/** @type {Category[]} */
export const CATEGORIES = JSON.parse(document.getElementById("data")?.textContent ?? "[]");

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

/**
 * The name of a category's tab, as it stands in ids and in the address.
 * @param {Category} category
 */
export function tabOf(category) {
  return category.cot ? `${category.scenario}-cot` : category.scenario;
}

/** @param {Category} category */
export function firstDay(category) {
  return category.items[0].day;
}

/** @param {Category} category */
export function lastDay(category) {
  return category.items[category.items.length - 1].day;
}

/**
 * The month of a day, as YYYY-MM.
 * @param {string} day
 */
export function monthOf(day) {
  return day.slice(0, "YYYY-MM".length);
}

const DAY_MS = 24 * 60 * 60 * 1000;

/**
 * How many days a day is after the start of 1970.
 * @param {string} day
 */
export function dayNumber(day) {
  return Date.parse(day) / DAY_MS;
}

/**
 * The inverse of `dayNumber`.
 * @param {number} number
 */
export function dayText(number) {
  return new Date(number * DAY_MS).toISOString().slice(0, "YYYY-MM-DD".length);
}
