// Writes made-up results, and makes pages of them with the real binary, in a folder that is removed afterwards.

import { execFileSync } from "node:child_process";
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";

export const ROOT = fileURLToPath(new URL("../..", import.meta.url));
export const folder = mkdtempSync(join(tmpdir(), "page-"));
process.on("exit", () => rmSync(folder, { recursive: true }));

const DAY_MS = 86_400_000;
const FIRST_DAY = Date.UTC(2023, 4, 1);

export function contestbench(...words) {
  const binary = process.env.CONTESTBENCH ?? join(ROOT, "target/debug/contestbench");
  const options = { cwd: folder, encoding: "utf8", stdio: "pipe", maxBuffer: 1 << 28 };
  return execFileSync(binary, ["--home", "home", ...words], options);
}

/** Anything but a text is written as JSON. */
export function write(file, content) {
  const path = join(folder, file);
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, typeof content === "string" ? content : JSON.stringify(content));
}

export function range(length) {
  return [...Array(length).keys()];
}

/** The same numbers from 0 to 1 each time. */
function seededRandom() {
  let seed = 1;
  return () => {
    seed = (seed * 48271) % 2147483647;
    return seed / 2147483647;
  };
}

/** One of `count` problems that are spread over the two years from May 2023. */
function madeUpProblem(number, count) {
  return {
    question_id: number % 2 ? `${number}` : `abc${number}_a`,
    date: FIRST_DAY + Math.floor((730 * number) / count) * DAY_MS,
    platform: number % 2 ? "leetcode" : "atcoder",
    difficulty: ["easy", "medium", "hard"][number % 3],
  };
}

/** A leaderboard file. The cutoffs lie in the first 14 months, and model-1 has only the first half of the problems. */
export function madeUp(file, models, problems) {
  const random = seededRandom();
  const performances = range(models).flatMap((model) =>
    range(model === 1 ? Math.floor(problems / 2) : problems).map((problem) => ({
      ...madeUpProblem(problem, problems),
      model: `model-${model}`,
      "pass@1": 10 * Math.round(10 * random() ** (0.5 + model / models + (problem % 3))),
    })),
  );
  const listed = range(models).map((model) => ({
    model_repr: `model-${model}`,
    release_date: FIRST_DAY + (model % 8) * 60 * DAY_MS,
  }));
  write(file, { performances, models: listed });
}

/** A leaderboard file for execution, which has no difficulties and only LeetCode problems, all from the first months. */
export function madeUpExecution(file) {
  const performances = range(3).flatMap((model) =>
    range(120).map((item) => ({
      model: `model-${model}`,
      sample_id: `sample_${item}`,
      question_id: 1000 + Math.floor(item / 2),
      date: FIRST_DAY + Math.floor(item / 2) * 2 * DAY_MS,
      "Pass@1": (item + model) % (model + 2) ? 100 : 0,
    })),
  );
  write(file, { performances, models: [{ model_repr: "model-0", release_date: "2023-05-20" }] });
}

/** A row as `run export` writes it. `own` changes what contestbench adds to LiveCodeBench's fields. */
export function exportedRow(model, id, day, verdicts, own = {}) {
  return {
    question_id: id,
    contest_date: day,
    platform: "atcoder",
    difficulty: "easy",
    graded_list: verdicts,
    contestbench: { model, scenario: "generation", cot: false, model_tests: false, ...own },
  };
}

/** A folder of exported runs with titles, tokens and prices, and with so many samples for each problem. */
export function madeUpRuns(name, models, problems, samples) {
  const random = seededRandom();
  for (const model of range(models)) {
    const rows = range(problems).map((problem) => {
      const tokens = { input: samples * 900, output: Math.round(samples * 9000 * random()) };
      const own = {
        release: "v7",
        cutoff: new Date(FIRST_DAY + model * 9 * DAY_MS).toISOString().slice(0, 10),
        model_tests: problem % 7 === 0,
        price: { input: 1.25, output: 1.1 ** model * 10 },
        usage: { ordinary: tokens, batched: { input: 0, output: 0 }, replies: samples, lacks_a_count: false },
      };
      const verdicts = range(samples).map(() => random() < (model + 1) / (models + 1));
      const { date, ...facts } = madeUpProblem(problem, problems);
      return {
        ...exportedRow(`run-${model}`, "", date, verdicts, own),
        ...facts,
        question_title: `Count the Ways to Split Array ${problem}`,
      };
    });
    write(`${name}/run-${model}_eval_all.json`, rows);
  }
}
