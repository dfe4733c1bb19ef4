// The results that the page embeds. Days are written YYYY-MM-DD, so they compare as text.

/** @typedef {{id: string, problem: string, title: string, platform: string, difficulty: string | null, day: string}} Item */
/** @typedef {{answer: string, error: string | null, test: {origin: string, input: string, expected: string, output: string} | null}} Sample */

/**
 * One model's results. Each list has a place for every item of the field, which is null where it has no result.
 * @typedef {object} Entry
 * @property {string} model
 * @property {string} origin
 * @property {string} footing Entries with different ones had different prompts, tests or graders.
 * @property {string} source
 * @property {string | null} cutoff
 * @property {string | null} released
 * @property {{platform: string, day: string, drop: number}[]} flags
 * @property {(number | null)[]} scores From 0 to 1.
 * @property {(string | null)[] | null} verdicts A letter for each sample.
 * @property {(number | null)[] | null} modelTests
 * @property {(Sample[] | null)[] | null} details
 */

/** @typedef {{scenario: string, cot: boolean, items: Item[], entries: Entry[]}} Field Items are in order of day. */

/** @type {Field[]} */
export const FIELDS = JSON.parse(document.getElementById("data")?.textContent ?? "[]");

/** @type {Record<string, string>} */
const NAMES = {
  A: "accepted", W: "wrong answer", T: "time limit", M: "memory limit", O: "output limit", R: "runtime error",
  C: "compile error", N: "no answer", F: "fault", X: "failed",
  generation: "Generation", repair: "Repair", execution: "Execution", "execution-cot": "Execution with reasoning",
  "output-prediction": "Output prediction", across: "Across scenarios",
  leetcode: "LeetCode", atcoder: "AtCoder", codeforces: "Codeforces", easy: "Easy", medium: "Medium", hard: "Hard",
  "livecodebench-run": "LiveCodeBench run", "livecodebench-leaderboard": "LiveCodeBench",
};

/** @param {string} word */
export function nameOf(word) {
  return NAMES[word] ?? word;
}

/** @param {Field} field */
export function tabOf(field) {
  return field.scenario + (field.cot ? "-cot" : "");
}

const DAY_MS = 86_400_000;

/** @param {string} day */
export function dayNumber(day) {
  return Date.parse(day) / DAY_MS;
}

/** @param {number} number */
export function dayText(number) {
  return new Date(number * DAY_MS).toISOString().slice(0, 10);
}
