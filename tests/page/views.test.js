// The views beside the leaderboard, the empty ones, and what the page does with text from outside.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";

import { assertRounded, pageOpener, rowsOf, tickBox, windowFlags } from "./browser.js";
import { contestbench, exportedRow, folder, madeUp, madeUpExecution, range, write } from "./results.js";

const FILE = "performances_made_up.json";
const EXECUTION = "performances_execution.json";
const open = await pageOpener();
madeUp(FILE, 12, 300);
madeUpExecution(EXECUTION);
contestbench("report", FILE, EXECUTION, "--out", "page.html");

test("two ticks give the difference and the flips of `compare`", async () => {
  for (const [file, tab] of [
    [FILE, "generation"],
    [EXECUTION, "execution"],
  ]) {
    const page = await open(`page.html#tab=${tab}&window=all`);
    await page.check(tickBox("model-1"));
    await page.check(tickBox("model-2"));
    const models = ["--model-a", "model-1", "--model-b", "model-2"];
    const expected = JSON.parse(contestbench("compare", file, file, ...models, "--json", ...(await windowFlags(page))));
    const sign = Math.sign(expected.difference);
    const [, ahead, lead, problems, low, high] = (await page.textContent("#pair")).match(
      /^(\S+) is (\S+) points .* on (\d+) shared .*interval (\S+) to (\S+)\)/,
    );
    assert.deepEqual([ahead, Number(problems)], [sign > 0 ? "model-1" : "model-2", expected.problems]);
    assertRounded(lead, sign * expected.difference);
    assertRounded(sign > 0 ? low : high, sign * expected.interval[0]);
    assertRounded(sign > 0 ? high : low, sign * expected.interval[1]);

    await page.click("#pair button");
    const flips = (await rowsOf(page)).map((row) => [row.name, Number(row.a), Number(row.b)]);
    assert.ok(flips.length > 0);
    assert.match(await page.textContent("#summary"), tab === "execution" ? /\d+ questions/ : /\d+ problems/);
    assert.deepEqual(flips.sort(), expected.flipped.map(({ id, a, b }) => [id, Math.round(a), Math.round(b)]).sort());
    await page.selectOption("#model-a", "model-2");
    assert.equal(await page.inputValue("#model-b"), "model-1");
  }
});

test("a difference on a few problems is not called real", async () => {
  const page = await open("page.html#view=compare&since=2025-04-20");
  assert.match(await page.textContent("#verdict"), /too few to tell them apart/);
});

test("contamination shows each platform before and after the cutoff", async () => {
  const passes = (model, platform, day) => (model === "leaky" && platform === "leetcode" && day < 40) || day % 4 === 0;
  for (const model of ["leaky", "clean", "clean too"]) {
    const rows = range(80).flatMap((day) =>
      ["atcoder", "leetcode"].map((platform) => {
        const row = exportedRow(
          model,
          `${platform}${day}`,
          Date.UTC(2025, 0, 1 + day),
          [passes(model, platform, day)],
          { cutoff: "2025-02-09" },
        );
        return { ...row, platform };
      }),
    );
    write(`leak/${model}_eval_all.json`, rows);
  }
  contestbench("report", "leak", "--out", "leak.html");
  const page = await open("leak.html");
  assert.match((await rowsOf(page)).find((row) => row.model === "leaky").marks, /drop on LeetCode$/);
  await page.click("#view-contamination");
  assert.equal(await page.textContent("#summary"), "1 suspect among 6 tests");
  const [first] = await rowsOf(page);
  assert.deepEqual(
    [first.model, first.platform, first.before, first.after],
    ["leaky", "LeetCode", "100.0 on 40", "25.0 on 40"],
  );
  assertRounded(first.drop, JSON.parse(contestbench("contamination", "leak", "--json"))[0].drop);
  assert.match(
    await page.textContent(".finding"),
    /leaky on LeetCode.*before 2025-02-10.*goes from 25.0 to 25.0.*Mean of 2 other models/,
  );
  assert.equal(await page.locator(".finding .cutoff").count(), 1);
});

test("the view by problem puts first what no model solves, with its link and its tests", async () => {
  contestbench("refresh", "--sample");
  contestbench("eval", "--release", "v1", "--answers", "home/example-answers.jsonl", "--out", "sample");
  contestbench("run", "verify", "sample");
  contestbench("report", "sample", "--out", "sample.html");
  const page = await open("sample.html");
  assert.match((await rowsOf(page))[0].marks, /^verified/);
  assert.match(await page.textContent("#sources"), /Release v1, with problems up to 2025-05-14/);

  await page.click("#view-problems");
  const all = await rowsOf(page);
  assert.deepEqual([all.length, all[0].rate, all[0].solvers, all.at(-1).rate], [8, "0.0", "0 of 1", "100.0"]);
  assert.ok(all.every((row) => row.tests.includes("In v1: ")));
  assert.equal(await page.locator("#table tbody th a[href^='https://']").count(), 8);
  await page.selectOption("#show", "failed");
  assert.deepEqual(await rowsOf(page), all.slice(0, -1));
  await page.selectOption("#show", "unsolved");
  assert.deepEqual(await rowsOf(page), all.slice(0, 1));
  await page.click("#table summary");
  await page.click("#table .solvers button");
  assert.equal(await page.textContent("#model-name"), "example-answers");
});

test("a long list can be shown whole, and searched by any of its columns", async () => {
  const page = await open("page.html#view=problems&window=all");
  assert.equal((await rowsOf(page)).length, 100);
  await page.getByText("Show all 300").click();
  assert.equal((await rowsOf(page)).length, 300);
  await page.fill("#search", "AtCoder hard 2023-05");
  assert.deepEqual((await rowsOf(page)).map((row) => row.name).sort(), ["abc2_a", "abc8_a"]);
});

const EMPTY_VIEWS = {
  "platform=": /No platform is ticked/,
  "view=problems&difficulty=": /No difficulty is ticked/,
  "tab=execution&difficulty=easy,medium": /do not say how hard each problem is/,
  "tab=execution&platform=atcoder": /only from LeetCode/,
  "tab=execution&since=2024-01-01": /no problem in these dates. Its problems are from 2023-05-01 to 2023-08-27/,
  "since=2024-06-01&until=2024-01-01": /From \(2024-06-01\) is after To/,
  "until=2023-05-01&difficulty=hard": /in these dates passes the filters/,
  "tab=across&since=2024-01-01": /Execution has no problem in these dates/,
  "tab=across&platform=": /No platform is ticked/,
  "window=fair&search=nobody": /None of these models matches “nobody”/,
  "window=all": /No model can be ranked/,
  "view=compare&window=fair&pick=model-0&pick=model-1": /none of these problems in common/,
  "view=problems&tab=execution&until=2023-05-01&show=unsolved": /Some model solves each/,
  "window=fair&model=model-1": /answered none of the selected problems/,
};

test("an empty view gives its cause, and a button that leads out of it", async () => {
  for (const [fragment, cause] of Object.entries(EMPTY_VIEWS)) {
    const page = await open(`page.html#${fragment}`);
    const notice = page.locator(".notice", { hasText: cause });
    await notice.getByRole("button").click();
    assert.equal(await notice.count(), 0, fragment);
    assert.ok((await rowsOf(page)).length > 0, fragment);
    await page.close();
  }
});

test("a comparison says which model it lacks, and offers no button that would change nothing", async () => {
  write("apart/a_eval_all.json", [exportedRow("a", "one", "2025-01-04", [true])]);
  write("apart/b_eval_all.json", [exportedRow("b", "two", "2025-01-04", [true])]);
  contestbench("report", "apart", "--out", "apart.html");
  const page = await open("apart.html#view=compare&pick=gone");
  assert.match(await page.textContent("#view-panel"), /no results of gone.*none of these problems in common/);
  assert.equal(await page.locator(".notice button").count(), 0);
});

test("across scenarios, a preset window is worked out for each", async () => {
  const page = await open("page.html#tab=across");
  for (const preset of ["#fresh", "#fair"]) {
    await page.click(preset);
    const row = (await rowsOf(page)).find(({ model }) => model === "model-0");
    assert.match(`${row.s0} ${row.s1}`, /^[\d.]+ #\d+ [\d.]+ #\d+$/);
    assert.match(await page.textContent("#table thead"), /Generation from 2024-06-25.*Execution from 2023-05-21/);
  }
});

test("across scenarios, a model moves only by passing models that are ranked in both", async () => {
  const solved = { generation: { top: 4, a: 3, b: 2, c: 1 }, repair: { a: 3, b: 1, c: 2 } };
  for (const [scenario, models] of Object.entries(solved)) {
    for (const [model, count] of Object.entries(models)) {
      const rows = range(4).map((problem) =>
        exportedRow(model, `p${problem}`, "2025-01-04", [problem < count], { scenario }),
      );
      write(`moves/${model}-${scenario}_eval_all.json`, rows);
    }
  }
  contestbench("report", "moves", "--out", "moves.html");
  const rows = await rowsOf(await open("moves.html#tab=across"));
  assert.deepEqual(
    rows.map((row) => `${row.model} ${row.spread}`),
    ["top –", "a 0%", "b 50%", "c 50%"],
  );
});

test("names, titles and programs stay text, and programs need --details", async () => {
  const markup = "</script></title><img src=x onerror=alert(1)>{{ data }}";
  write("release.jsonl", {
    question_id: "a",
    question_title: markup,
    question_content: "Do it.",
    platform: "atcoder",
    contest_id: markup,
    contest_date: "2025-01-04",
    difficulty: "easy",
    public_test_cases: "[]",
    private_test_cases: JSON.stringify([{ input: "", output: "the hidden answer" }]),
  });
  write("answers.jsonl", { question_id: "a", code_list: [`print(1)  # ${markup}`] });
  write("markup.toml", `['${markup}']\nmaker = '${markup}'`);
  contestbench("eval", "--release", "release.jsonl", "--answers", "answers.jsonl", "--name", markup, "--out", "run");
  contestbench("report", "run", "--out", "plain.html");
  assert.doesNotMatch(readFileSync(join(folder, "plain.html"), "utf8"), /the hidden answer|print\(1\)/);

  const about = ["--title", markup, "--data-url", `https://example.org/?"${markup}`, "--models", "markup.toml"];
  contestbench("report", "run", "--details", ...about, "--out", "details.html");
  const page = await open("details.html");
  assert.deepEqual([await page.title(), await page.textContent("h1")], [markup, markup]);
  await page.click("#table button.link");
  await page.click("dialog summary");
  await page.getByText("the hidden answer").waitFor();
  // It is the model's name, its maker, the problem's title and a part of the program.
  assert.equal((await page.innerText("dialog")).split(markup).length - 1, 4);
  assert.equal(await page.locator("img").count(), 0);
});
