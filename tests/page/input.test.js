// Keys, touch, Back and links, on a phone and on a desktop.

import assert from "node:assert/strict";
import { test } from "node:test";

import { SCREENS, assertMatchesScore, drag, modelButton, pageOpener, press, rowsOf, tickBox } from "./browser.js";
import { contestbench, madeUp, madeUpExecution } from "./results.js";

const FILE = "performances_made_up.json";
const open = await pageOpener();
madeUp(FILE, 12, 300);
madeUpExecution("performances_execution.json");
contestbench("report", FILE, "performances_execution.json", "--out", "page.html");

/** Everything that a reader sees of the state. */
function shown(page) {
  return page.$eval("#app", (app) => {
    const fields = [...app.querySelectorAll("input, select")].map(({ value, checked }) => [value, checked]);
    const shapes = [...app.querySelectorAll("path, rect")].map((shape) => [
      shape.getAttribute("d"),
      shape.getAttribute("x"),
    ]);
    return { text: app.textContent.replace(/Scroll the table.*?it\./, ""), fields, shapes };
  });
}

for (const name of ["phone", "desktop"]) {
  const screen = SCREENS[name];

  test(`${name}: a date can be typed, key by key`, async () => {
    const page = await open("page.html", screen);
    await page.focus("#since");
    await page.keyboard.type("080120");
    assert.match(await page.textContent("#summary"), /from 2024-08-01/, "a year that is half typed is not used");
    await page.keyboard.type("23");
    await page.focus("#until");
    await page.keyboard.type("11152024", { delay: 120 });
    assert.deepEqual([await page.inputValue("#since"), await page.inputValue("#until")], ["2023-08-01", "2024-11-15"]);
    assert.match(await page.textContent("#summary"), /from 2023-08-01 to 2024-11-15/);
    await assertMatchesScore(page, FILE);
  });

  test(`${name}: typing that ends on no date changes nothing, and the page says so`, async () => {
    const page = await open("page.html#since=2024-08-01", screen);
    const summary = await page.textContent("#summary");
    const tries = [
      () =>
        page
          .locator("#since")
          .pressSequentially("02302024")
          .then(() => press(page, "#search")),
      () =>
        page
          .locator("#since")
          .pressSequentially("010125\n")
          .then(() => press(page, "#search")),
      () => page.press("#since", "Backspace").then(() => press(page, "#search")),
    ];
    for (const mistype of tries) {
      await mistype();
      await page.getByText("Not a date").waitFor();
      assert.deepEqual([await page.inputValue("#since"), await page.textContent("#summary")], ["2024-08-01", summary]);
    }
  });

  test(`${name}: a drag moves the date in a field that has the focus`, async () => {
    const page = await open("page.html", screen);
    for (const [end, share] of [
      ["since", 0.2],
      ["until", 0.6],
    ]) {
      await page.focus(`#${end}`);
      const before = await page.inputValue(`#${end}`);
      await drag(page, end, share);
      const day = await page.inputValue(`#${end}`);
      assert.ok(day < before);
      assert.ok((await page.textContent("#summary")).includes(day));
      await assertMatchesScore(page, FILE);
    }
  });

  test(`${name}: Back undoes one step at a time, and each step's address shows the same`, async () => {
    const page = await open("page.html", screen);
    const steps = [
      () => press(page, "#platform [value=atcoder]"),
      () => drag(page, "since", 0.3),
      () => drag(page, "since", 0.1),
      () => page.locator("#until").pressSequentially("01022025"),
      () => press(page, "#sort-model"),
      () => press(page, tickBox("model-3")),
      () => page.locator("#search").pressSequentially("model-1"),
      () => press(page, modelButton("model-10")),
    ];
    const before = [];
    for (const step of steps) {
      before.push(await shown(page));
      await step();
      assert.notDeepEqual(await shown(page), before.at(-1));
    }
    for (const expected of before.reverse()) {
      await page.goBack();
      assert.deepEqual(await shown(page), expected);
      const fresh = await open(page.url(), screen);
      assert.deepEqual(await shown(fresh), expected, page.url());
      await fresh.close();
    }
    await page.goForward();
    assert.equal(await page.isChecked("#platform [value=atcoder]"), false);
  });

  test(`${name}: a model opens at its top, and closing it leaves no step to go back to`, async () => {
    const page = await open("page.html", screen);
    await press(page, "#difficulty [value=hard]");
    await press(page, modelButton("model-2"));
    await page.locator("dialog li").last().scrollIntoViewIfNeeded();
    assert.ok(await page.$eval("dialog", (dialog) => dialog.scrollTop > 500));
    await press(page, "#close");

    await page.press(modelButton("model-3"), "Enter");
    assert.equal(await page.textContent("#model-name"), "model-3");
    assert.equal(await page.$eval("dialog", (dialog) => dialog.scrollTop), 0);
    await page.keyboard.press("Escape");
    await page.locator(`${modelButton("model-3")}:focus`).waitFor();

    await page.goBack();
    assert.deepEqual(
      [await page.locator("dialog").count(), await page.isChecked("#difficulty [value=hard]")],
      [0, true],
    );
  });
}

test("a press on the slider's track brings the nearer handle there", async () => {
  const page = await open("page.html#window=all");
  const { width } = await page.locator("#slider").boundingBox();
  await page.click("#slider", { position: { x: 0.26 * width, y: 16 } });
  await page.click("#slider", { position: { x: 0.77 * width, y: 16 } });
  assert.match(await page.textContent("#summary"), /from 2023-11-.. to 2024-11-../);
});

test("the keyboard moves along the tabs and the slider", async () => {
  const page = await open("page.html#since=2024-01-01");
  await page.press("#since-handle", "ArrowRight");
  await page.keyboard.press("ArrowRight");
  assert.equal(await page.inputValue("#since"), "2024-01-03");
  await page.press("#tab-generation", "ArrowLeft");
  assert.equal(await page.getAttribute(":focus", "id"), "tab-across");
  assert.equal(await page.getAttribute(":focus", "aria-selected"), "true");
});

test("a link names its model, whatever else the page has gained", async () => {
  contestbench("report", FILE, "--model", "model-5", "--model", "model-7", "--out", "two.html");
  const small = await open("two.html", { permissions: ["clipboard-read", "clipboard-write"] });
  await small.click(modelButton("model-7"));
  await small.click("dialog .copy");
  await small.getByText("Link copied").waitFor();
  const link = await small.evaluate(() => navigator.clipboard.readText());
  assert.equal(link, small.url());

  const rebuilt = await open(link.replace("two.html", "page.html"));
  assert.equal(await rebuilt.textContent("#model-name"), "model-7");
  await rebuilt.click("#close");
  assert.equal((await rowsOf(rebuilt)).length, 12);

  const lost = await open("two.html#model=1");
  assert.equal(await lost.locator("dialog").count(), 0);
  assert.match(await lost.textContent(".notice"), /“1”, which has no results/);
});

test("without a clipboard, the link is shown to be copied by hand", async () => {
  const page = await open("page.html#since=2024-01-01");
  await page.evaluate(() => delete Navigator.prototype.clipboard);
  await page.click(".copy");
  assert.equal(await page.getByLabel("to copy by hand").inputValue(), page.url());
});

test("a link that names no window shows all dates, and nonsense in a link is passed over", async () => {
  const page = await open(
    "page.html#platform=leetcode&sort=-nothing&view=x&since=2024-02-31&pick=nobody&show=constructor",
  );
  assert.match(await page.textContent("#summary"), /^150 problems from 2023-05-01/);
});
