// A shorter pass in the Firefox that is on the path. Playwright drives only its own build of Firefox, so this uses Puppeteer.

import assert from "node:assert/strict";
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { after, afterEach, test } from "node:test";
import { setTimeout as pause } from "node:timers/promises";
import puppeteer from "puppeteer-core";

import { SCREENS, onPath, rowsOf, urlOf } from "./browser.js";
import { contestbench, folder, madeUp, madeUpRuns } from "./results.js";

madeUp("results/performances_made_up.json", 6, 120);
madeUpRuns("results", 2, 120, 2);
contestbench("report", "results", "--out", "page.html");

const browser = await puppeteer.launch({
  browser: "firefox",
  executablePath: process.env.FIREFOX ?? onPath("firefox-esr"),
  extraPrefsFirefox: { "browser.download.folderList": 2, "browser.download.dir": folder },
});
const errors = [];
after(() => browser.close());
afterEach(() => assert.deepEqual(errors.splice(0), []));

async function open(address, screen) {
  const page = await browser.newPage();
  page.on("pageerror", (error) => errors.push(error.message));
  await page.setViewport(screen.viewport);
  await page.goto(urlOf(address));
  return page;
}

function waitForSummary(page, text) {
  return page.waitForFunction((sought) => document.getElementById("summary")?.textContent.includes(sought), {}, text);
}

for (const name of ["phone", "desktop"]) {
  test(`Firefox, ${name}: dates are typed and dragged, and Back undoes that and closes a model`, async () => {
    const page = await open("page.html#window=all", SCREENS[name]);
    await page.focus("#since");
    await page.keyboard.type("08012024");
    await waitForSummary(page, "from 2024-08-01");

    const box = await (await page.$("#slider")).boundingBox();
    const y = box.y + box.height / 2;
    await page.mouse.move(box.x + box.width - 12, y);
    await page.mouse.down();
    await page.mouse.move(box.x + 0.8 * box.width, y, { steps: 4 });
    await page.mouse.up();
    const until = await page.$eval("#until", (field) => field.value);
    assert.match(until, /^2024-1[12]/);
    await waitForSummary(page, `from 2024-08-01 to ${until}`);

    await page.click("#table button.link");
    await page.waitForSelector("dialog[open] svg");
    await page.keyboard.press("Escape");
    await page.waitForSelector("dialog", { hidden: true });
    await page.click("#table button.link");
    await page.waitForSelector("dialog[open]");
    await page.evaluate(() => history.back());
    await page.waitForSelector("dialog", { hidden: true });
    await page.evaluate(() => history.back());
    await waitForSummary(page, "from 2024-08-01 to 2025-04");
    await page.evaluate(() => history.back());
    await waitForSummary(page, "from 2023-05-01");
    assert.equal(await page.$eval("#since", (field) => field.value), "2023-05-01");
  });

  test(`Firefox, ${name}: every view is drawn, and fits the screen`, async () => {
    const page = await open("page.html", SCREENS[name]);
    await page.waitForSelector("#costs circle");
    for (const view of ["compare", "contamination", "problems", "leaderboard"]) {
      await page.click(`#view-${view}`);
      assert.ok((await rowsOf(page)).length > 0, view);
      assert.ok(await page.$eval("html", (root) => root.scrollWidth <= root.clientWidth), view);
    }
  });
}

test("Firefox: the table can be downloaded", { timeout: 30_000 }, async (context) => {
  const page = await open("page.html", SCREENS.desktop);
  await page.click("#download");
  const file = join(folder, "generation-leaderboard.csv");
  while (!existsSync(file) || readFileSync(file).length === 0) {
    await pause(50, null, { signal: context.signal });
  }
  assert.match(readFileSync(file, "utf8"), /^rank,model,pass_at_1,/);
});
