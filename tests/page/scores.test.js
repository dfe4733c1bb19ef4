// The leaderboard's figures and marks, against those of the command line.

import assert from "node:assert/strict";
import { readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";

import { assertMatchesScore, drag, modelButton, pageOpener, rowsOf, tickBox, windowFlags } from "./browser.js";
import { contestbench, exportedRow, folder, madeUp, madeUpRuns, range, write } from "./results.js";

const FILE = "performances_made_up.json";
const open = await pageOpener();
madeUp(FILE, 12, 300);
contestbench("report", FILE, "--out", "made-up.html");

/** Writes each run to a folder of this name, and opens their page. */
function openRuns(name, runs, ...flags) {
  runs.forEach((rows, number) => write(`${name}/${number}_eval_all.json`, rows));
  contestbench("report", name, "--out", `${name}.html`, ...flags);
  return open(`${name}.html`);
}

/** A run with one problem on each of these days of 2025, which count from 0. */
function dailyRun(model, days, own) {
  return days.map((day) => exportedRow(model, `p${day}`, Date.UTC(2025, 0, 1 + day), [day % 3 > 0], own));
}

async function download(page) {
  const [file] = await Promise.all([page.waitForEvent("download"), page.click("#download")]);
  return readFileSync(await file.path(), "utf8");
}

test("each move of the slider, and each filter, gives the figures of `score`", async () => {
  const page = await open("made-up.html#window=all");
  const seen = new Set();
  const moves = [
    () => {},
    () => drag(page, "since", 0.3),
    () => drag(page, "until", 0.45),
    () => page.press("#since-handle", "PageDown"),
  ];
  for (const move of moves) {
    await move();
    await assertMatchesScore(page, FILE);
    seen.add(await page.textContent("#summary"));
  }
  assert.equal(seen.size, moves.length);
  await page.uncheck("#platform [value=atcoder]");
  await page.uncheck("#difficulty [value=hard]");
  await assertMatchesScore(page, FILE, "--platform", "leetcode", "--difficulty", "easy,medium");
});

test("a start before the first problem, or between two datings of one, unranks nobody", async () => {
  const run = (model, day) => [
    exportedRow(model, "a", day, [true], { cutoff: "2023-01-01" }),
    exportedRow(model, "b", "2023-12-01", [false], { cutoff: "2023-01-01" }),
  ];
  const page = await openRuns("dated", [run("one", "2023-11-19"), run("two", "2023-11-20")]);
  for (const since of ["2020-01-01", "2023-11-20"]) {
    await page.fill("#since", since);
    assert.match(await page.textContent("#summary"), /2 of 2 models ranked/);
    await assertMatchesScore(page, "dated");
  }
});

test("equal scores that lie between two decimals are shown and ranked alike, in any order of summing", async () => {
  const percentages = [10, 20, 30, 70, 10, 60, 70, 100];
  const performances = range(percentages.length).flatMap((model) =>
    percentages.map((_, problem) => ({
      question_id: problem,
      model: `model-${model}`,
      date: Date.UTC(2025, 0, 9 - problem),
      platform: "leetcode",
      "pass@1": percentages[(problem + model) % percentages.length],
    })),
  );
  write("performances_ties.json", { performances });
  contestbench("report", "performances_ties.json", "--out", "ties.html");
  const page = await open("ties.html");
  assert.deepEqual(new Set((await rowsOf(page)).map((row) => `${row.rank} ${row.score}`)), new Set(["=1 46.2"]));
  await assertMatchesScore(page, "performances_ties.json");
  assert.equal(contestbench("score", "performances_ties.json").match(/ 46\.2 /g).length, percentages.length);
});

test("the page opens on a recent window that ranks many models and keeps enough problems", async () => {
  const days = range(100);
  const whole = dailyRun("whole", days);
  const cases = {
    "from 2025-02-01 to 2025-04-10; 2 of 2": [whole, dailyRun("later", days, { cutoff: "2025-01-31" })],
    "from 2025-01-01 to 2025-04-10; 1 of 2": [whole, dailyRun("too new", days, { cutoff: "2025-03-31" })],
    "from 2025-04-01 to 2025-04-10; 1 of 1": [dailyRun("too new", days, { cutoff: "2025-03-31" })],
    "from 2025-01-11 to 2025-04-10; 2 of 2": [whole, dailyRun("began late", days.slice(10))],
    "from 2025-01-01 to 2025-02-19; 2 of 2": [whole, dailyRun("old", days.slice(0, 50))],
    "from 2025-01-01 to 2025-02-18; 2 of 2": [
      [...whole, exportedRow("whole", "later that day", "2025-02-19", [true])],
      dailyRun("old", days.slice(0, 50)),
    ],
    "from 2025-02-11 to 2025-04-10; 2 of 2": [whole, dailyRun("has a gap", days.toSpliced(40, 1))],
    "from 2025-01-01 to 2025-04-10; 2 of 3": [whole, dailyRun("whole too", days), dailyRun("old", days.slice(0, 50))],
  };
  for (const [number, [summary, runs]] of Object.entries(cases).entries()) {
    const page = await openRuns(`fair-${number}`, runs);
    assert.match(await page.textContent("#summary"), new RegExp(summary));
    await assertMatchesScore(page, `fair-${number}`);
  }
});

test("where no dates can rank a model, the page says so", async () => {
  const page = await openRuns("late", [dailyRun("a", range(5), { cutoff: "2026-01-01" })]);
  assert.match(await page.textContent(".notice"), /no problem here is newer than any model’s cutoff/);
  assert.match(await page.textContent("#summary"), /^5 problems/);
});

test("faults, gaps, doubtful cutoffs and other conditions are marked, and each mark is explained", async () => {
  const usual = { asked: 2, cutoff: "2024-01-01", conditions: { language: "python" } };
  const run = (model, own, later) => [
    exportedRow(model, "a", "2025-01-04", [true], { ...usual, ...own }),
    exportedRow(model, "b", "2025-03-01", [true], { ...usual, ...own, ...later }),
  ];
  write("marks.toml", ["whole", "faulty", "cpp", "cut"].map((model) => `${model}.cutoff = 2024-01-01`).join("\n"));
  const runs = [
    run("whole"),
    run("faulty", {}, { faults: [1] }),
    run("cpp", { conditions: { language: "cpp" }, notes: ["run on easy only"] }),
    run("cut").slice(0, 1),
    run("declared"),
    run("unknown", { cutoff: null }),
  ];
  const page = await openRuns("marked", runs, "--models", "marks.toml");
  await page.click("#reset");
  const standings = async () =>
    Object.fromEntries((await rowsOf(page)).map((row) => [row.model, [row.rank, row.marks]]));
  await assertMatchesScore(page, "marked");
  assert.deepEqual(await standings(), {
    whole: ["=1*", ""],
    faulty: ["–", "1 fault: could be 75.0–100.0"],
    cpp: ["=1*", "run on easy only"],
    cut: ["–", "partial: 50%"],
    declared: ["=1*", "self-declared cutoff"],
    unknown: ["=1*", "cutoff unknown"],
  });
  assert.match(await page.textContent("#notes"), /They differ in language/);
  assert.match(
    await download(page),
    /,differs_in,since,until,platforms,difficulties\n.*,language,2025-01-04,2025-03-01,all,all\n/,
  );
  assert.deepEqual(await page.locator(".key dt").allInnerTexts(), [
    "partial",
    "faults",
    "cutoff unknown",
    "self-declared cutoff",
    "other notes",
  ]);

  await page.fill("#until", "2025-02-01");
  await assertMatchesScore(page, "marked");
  assert.deepEqual((await standings()).faulty, ["=1*", ""]);
});

test("two files of one model are told apart, in the table and in links", async () => {
  const page = await openRuns("twice", [
    dailyRun("same", [1]),
    dailyRun("same", [1]).map((row) => ({ ...row, graded_list: [false] })),
  ]);
  assert.deepEqual(
    (await rowsOf(page)).map((row) => row.model),
    ["same (0_eval_all.json)", "same (1_eval_all.json)"],
  );
  await page.click("#table tr:last-child button.link");
  await page.reload();
  assert.equal(await page.textContent("dialog .big"), "0.0");
});

test("a search keeps the ranks, and the download holds the rows that are shown", async () => {
  const page = await open("made-up.html");
  const all = await rowsOf(page);
  await page.locator("#search").pressSequentially("1 MODEL");
  assert.deepEqual(
    await rowsOf(page),
    all.filter((row) => row.model.includes("1")),
  );

  const [header, ...lines] = (await download(page))
    .trim()
    .split("\n")
    .map((line) => line.split(","));
  const records = lines.map((cells) => Object.fromEntries(header.map((name, column) => [name, cells[column]])));
  assert.deepEqual(
    records.map((record) => record.model),
    (await rowsOf(page)).map((row) => row.model),
  );
  const { since, until, pass_at_1, rank, model } = records[0];
  const score = JSON.parse(contestbench("score", FILE, "--json", "--since", since, "--until", until)).find(
    (row) => row.model === model,
  );
  assert.deepEqual([Number(pass_at_1), Number(rank)], [Number(score.pass_at_1.toFixed(4)), score.rank]);
});

test("a name stays text in a spreadsheet", async () => {
  const page = await openRuns("formula", [dailyRun('=1+1,"a"', [1])]);
  assert.match(await download(page), /\n1,"'=1\+1,""a""",100,/);
});

test("tokens and costs are those of `score`, and are charted", async () => {
  madeUpRuns("priced", 3, 60, 2);
  const uncounted = JSON.parse(readFileSync(join(folder, "priced/run-2_eval_all.json")));
  uncounted[59].contestbench.usage.lacks_a_count = true;
  write("priced/run-2_eval_all.json", uncounted);
  write("makers.toml", "[run-0]\nmaker = 'Acme'\nopen_weights = true\nlink = 'https://example.org/0'");
  contestbench("report", "priced", "--models", "makers.toml", "--out", "priced.html");
  const page = await open("priced.html");
  for (const [until, costs] of [
    ["2025-12-31", 2],
    ["2024-06-01", 3],
  ]) {
    await page.fill("#until", until);
    const rows = await rowsOf(page);
    for (const score of JSON.parse(contestbench("score", "priced", "--json", ...(await windowFlags(page))))) {
      const { tokens, cost } = rows.find((row) => row.model === score.model);
      const answers = 2 * score.problems;
      const expected = score.tokens
        ? [Math.round(score.tokens.output / answers).toLocaleString("en"), `$${(score.cost / answers).toPrecision(3)}`]
        : ["–", "–"];
      assert.deepEqual([tokens, cost], expected);
    }
    assert.equal(await page.locator("#costs circle").count(), costs);
  }
  await page.fill("#search", "acme open");
  assert.deepEqual(
    (await rowsOf(page)).map((row) => row.maker),
    ["Acme, open weights"],
  );
  assert.equal(await page.getAttribute("#table a", "href"), "https://example.org/0");
});

test("a free model is on the chart of costs, and a ticked one is always named", async () => {
  madeUpRuns("free", 3, 60, 2);
  write("free.toml", "run-2.price = { input = 0, output = 0 }");
  contestbench("report", "free", "--models", "free.toml", "--out", "free.html");
  const page = await open("free.html#window=fair&pick=run-0", { viewport: { width: 150, height: 800 } });
  assert.equal(await page.locator("#costs circle").count(), 3);
  const labels = await page.locator("#costs text").allTextContents();
  assert.ok(labels.includes("free") && labels.includes("run-0"));
  // The free model scores best, so no other is worth its cost.
  assert.match(await page.getAttribute("#costs polyline", "points"), /^32,[\d.]+$/);
});

test("a line keeps its colour when ranks or ticks change", async () => {
  const page = await open("made-up.html");
  const colours = async () =>
    Object.fromEntries(
      await page.$$eval("#months svg > g", (lines) =>
        lines.map((line) => [line.textContent.split(",")[0], getComputedStyle(line).color]),
      ),
    );
  const order = async () => (await rowsOf(page)).map((row) => row.model).slice(0, 5);
  const first = await colours();
  const firstOrder = await order();
  assert.equal(new Set(Object.values(first)).size, 5);
  await page.fill("#since", "2025-04-01");
  assert.notDeepEqual(await order(), firstOrder);
  assert.deepEqual(await colours(), first);

  const [, second, third] = firstOrder;
  await page.check(tickBox(third));
  await page.check(tickBox(second));
  assert.deepEqual(await colours(), { [second]: first[second], [third]: first[third] });
  await page.uncheck(tickBox(third));
  assert.deepEqual(await colours(), { [second]: first[second] });
});

test("a month of few problems has a hollow dot", async () => {
  const page = await openRuns("thin", [dailyRun("a", range(33))]);
  assert.deepEqual(await page.locator("#months .hollow").allTextContents(), ["a, 2025-02: 100.0 on 2 problems"]);
  assert.equal(await page.locator("#months .dot").count(), 2);
  await page.click(modelButton("a"));
  await page.check("#only-failures");
  assert.equal(await page.locator("dialog .answers li").count(), 11);
});

test("50 models on 1,055 problems take under 3 MB, with titles, verdicts, tokens and costs", () => {
  madeUpRuns("large", 50, 1055, 7);
  contestbench("report", "large", "--out", "large.html");
  assert.ok(statSync(join(folder, "large.html")).size < 3e6);
});
