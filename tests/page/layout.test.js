// What can be seen and reached on each size of screen, in light and in dark.

import assert from "node:assert/strict";
import { test } from "node:test";
import axe from "axe-core";

import { SCREENS, pageOpener, press } from "./browser.js";
import { contestbench, exportedRow, madeUp, madeUpExecution, madeUpRuns, write } from "./results.js";

const LONG_NAME = "Some-Reasoning-Model-Mini-2025-01-31 (Medium)";
const open = await pageOpener();
madeUp("results/performances_made_up.json", 24, 120);
madeUpExecution("results/performances_execution.json");
madeUpRuns("results", 3, 120, 2);
write("results/long_eval_all.json", [
  exportedRow(LONG_NAME, "abc0_a", "2023-05-01", [true], {
    faults: [1],
    notes: ["a note of the kind that takes up a line or two"],
  }),
]);
write("home/models.toml", "[run-2]\nmaker = 'Acme'\nopen_weights = true\nlink = 'https://example.org/2'");
contestbench("refresh", "--sample");
contestbench("eval", "--release", "v1", "--answers", "home/example-answers.jsonl", "--out", "sample");
contestbench("run", "verify", "sample");
contestbench(
  "report",
  "results",
  "--data-url",
  "https://example.org",
  "--submit-url",
  "https://example.org/submit",
  "--out",
  "page.html",
);
contestbench("report", "sample", "--details", "--out", "sample.html");

const VIEWS = [
  "page.html#window=fair&pick=run-0&pick=model-2",
  "page.html#window=fair&view=compare",
  "page.html#view=contamination",
  "page.html#window=fair&tab=across",
  "page.html#window=fair&model=run-1",
  "page.html#platform=",
  "sample.html#view=problems",
  "sample.html#model=example-answers",
];

/** Waits until the page has measured itself and been drawn again. */
function settled(page) {
  return page.evaluate(() => new Promise((resolve) => requestAnimationFrame(() => requestAnimationFrame(resolve))));
}

for (const name of ["phone", "desktop"]) {
  for (const colorScheme of ["light", "dark"]) {
    test(`${name}, ${colorScheme}: axe finds nothing in any view, and none is wider than the screen`, async () => {
      for (const view of VIEWS) {
        const page = await open(view, { ...SCREENS[name], colorScheme });
        if (view.startsWith("sample")) {
          await page.locator("summary").last().click();
        }
        await settled(page);
        const widths = await page.$$eval("html, dialog", (boxes) => boxes.map((box) => box.scrollWidth));
        assert.ok(Math.max(...widths) <= SCREENS[name].viewport.width, view);

        await page.evaluate(axe.source);
        const { violations, passes } = await page.evaluate(() =>
          window.axe.run({ rules: { "target-size": { enabled: true } } }),
        );
        assert.deepEqual(
          violations.map(({ id, nodes }) => `${id}: ${nodes[0].html} ${nodes[0].failureSummary}`),
          [],
          view,
        );
        assert.ok(passes.some(({ id }) => id === "color-contrast"));
        await page.close();
      }
    });
  }
}

for (const [name, screen] of Object.entries(SCREENS)) {
  test(`${name}: whole names, marks and scores are in sight, and names and headings stay there`, async () => {
    const page = await open("page.html#window=all", screen);
    await settled(page);
    const outOfSight = (selector) =>
      page.$$eval(selector, (elements) => {
        const table = document.getElementById("table").getBoundingClientRect();
        const isHidden = (element) => {
          const box = element.getBoundingClientRect();
          return (
            box.left < table.left - 1 || box.right > table.right + 1 || element.scrollWidth > element.clientWidth + 1
          );
        };
        return elements.filter(isHidden).map((element) => element.textContent);
      });
    assert.ok((await page.innerText("#table")).includes(LONG_NAME));
    assert.deepEqual(await outOfSight("#table button.link, #table .mark, #table td.score"), []);

    await page.$eval("#table tbody tr:last-child td:last-child", (cell) => cell.scrollIntoView({ block: "end" }));
    assert.deepEqual(await outOfSight("#table button.link, #table .mark"), []);
    const heading = await page.locator("#sort-model").boundingBox();
    const firstRow = await page.locator("#table tbody tr").first().boundingBox();
    assert.ok(heading.y >= 0 && firstRow.y < heading.y, "the first row has gone under the headings");
  });

  test(`${name}: a program gets the width of the dialog`, async () => {
    const page = await open("sample.html#model=example-answers", screen);
    await press(page, "dialog summary");
    const program = await page.locator("pre").first().boundingBox();
    assert.ok(program.width > 0.9 * (await page.locator("dialog").boundingBox()).width);
  });
}

test("a link to the last tab has that tab in sight on a narrow screen", async () => {
  const page = await open("page.html#tab=across", { viewport: { width: 260, height: 700 } });
  const { x, width } = await page.locator("#tab-across").boundingBox();
  assert.ok(x + width <= 260);
});

test("a table that fits scrolls with the page, under its headings", async () => {
  const page = await open("page.html#view=problems&window=all");
  await page.locator("#table tbody tr").last().scrollIntoViewIfNeeded();
  assert.equal(await page.$eval("#table", (box) => box.scrollTop), 0);
  assert.equal(Math.round((await page.locator("#table thead th").first().boundingBox()).y), 0);
});
