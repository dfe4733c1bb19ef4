// Pages of LiveCodeBench's published results, which are not in this repository.

import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";

import { assertMatchesScore, drag, pageOpener, rowsOf } from "./browser.js";
import { ROOT, contestbench } from "./results.js";

const LEADERBOARD = join(ROOT, "../shared/livecodebench/leaderboard");
const needsShared = { skip: !existsSync(LEADERBOARD) && "needs ../shared" };
const open = await pageOpener();

function published(name) {
  return join(LEADERBOARD, `performances_${name}.json`);
}

test("the published figures come out", needsShared, async () => {
  for (const version of ["v1", "v6"]) {
    contestbench("report", published(`generation_${version}`), "--out", `${version}.html`);
  }
  const deepSeek = ["DSCoder-33b-Ins", "DSCoder-33b-Base", "GPT-4-Turbo-1106"];
  for (const [address, models, figures, firstMarks] of [
    [
      "v6.html#since=2024-08-01&until=2025-05-01",
      ["O4-Mini (High)", "DeepSeek-V3"],
      ["73.3", "27.2"],
      /^placeholder cutoff$/,
    ],
    [
      "v1.html#platform=leetcode&until=2023-08-31",
      deepSeek,
      ["53.7", "56.2", "36.2"],
      /^overlaps cutoffdrop on LeetCode$/,
    ],
    ["v1.html#platform=leetcode&since=2023-09-01", deepSeek, ["17.7", "6.0", "40.4"], /^drop on LeetCode$/],
  ]) {
    const all = await rowsOf(await open(address));
    const rows = models.map((model) => all.find((row) => row.model === model));
    assert.deepEqual(
      rows.map((row) => row.score),
      figures,
    );
    assert.match(rows[0].marks, firstMarks);
  }
});

test("every scenario has a tab that agrees with `score`, and ranks most models", needsShared, async () => {
  const files = {
    generation: published("generation_v5"),
    repair: published("repair"),
    execution: published("execution"),
    "output-prediction": published("testgen"),
  };
  contestbench("report", ...Object.values(files), "--out", "all.html");
  const page = await open("all.html");
  assert.match(await page.innerText("#credit"), /LiveCodeBench, under CC BY-SA 4.0/);
  for (const [tab, file] of Object.entries(files)) {
    await page.click(`#tab-${tab}`);
    const changes = [
      () => page.click("#fair"),
      () => page.fill("#since", "2020-01-01"),
      () => page.fill("#since", "2023-11-20"),
      () => drag(page, "since", 0.7),
    ];
    for (const change of changes) {
      await change();
      await assertMatchesScore(page, file);
      assert.ok((await rowsOf(page)).every((row) => !row.marks.includes("partial")));
    }
    await page.click("#fair");
    const rows = await rowsOf(page);
    assert.ok(rows.filter((row) => row.rank !== "–").length > 0.8 * rows.length, tab);
  }
  await page.click("#tab-across");
  assert.ok((await rowsOf(page)).some((row) => /^\d+%$/.test(row.spread)));
});
