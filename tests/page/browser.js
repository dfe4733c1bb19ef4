// Opens pages from disk in the Chromium that is on the path, and works them as a reader would.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { after, afterEach } from "node:test";
import { pathToFileURL } from "node:url";
import { chromium } from "playwright-core";

import { contestbench, folder } from "./results.js";

export const SCREENS = {
  phone: { viewport: { width: 390, height: 844 }, hasTouch: true, isMobile: true },
  tablet: { viewport: { width: 820, height: 1180 }, hasTouch: true, isMobile: true },
  desktop: { viewport: { width: 1280, height: 800 } },
};

export function onPath(program) {
  return execFileSync("sh", ["-c", `command -v ${program}`], { encoding: "utf8" }).trim();
}

/** `address` is a file of the folder, and may go on after a #. */
export function urlOf(address) {
  return new URL(address, `${pathToFileURL(folder)}/`).href;
}

export function launch() {
  return chromium.launch({ executablePath: process.env.CHROMIUM ?? onPath("chromium"), args: ["--disable-quic"] });
}

/**
 * Starts a browser for a file of tests, and gives the function that opens a page in it. A test fails if one of its pages
 * had an error, or asked for anything but its own file.
 */
export async function pageOpener() {
  const browser = await launch();
  const troubles = [];
  after(() => browser.close());
  afterEach(async () => {
    await Promise.all(browser.contexts().map((context) => context.close()));
    assert.deepEqual(troubles.splice(0), []);
  });
  return async (address, options = SCREENS.desktop) => {
    const page = await browser.newPage({ locale: "en-US", ...options });
    const [file] = urlOf(address).split("#");
    page.hasTouch = options.hasTouch;
    page.on("pageerror", (error) => troubles.push(error.message));
    page.on("console", (message) => message.type() === "error" && troubles.push(message.text()));
    page.on("request", (request) => request.url().startsWith(file) || troubles.push(request.url()));
    await page.goto(urlOf(address));
    return page;
  };
}

/** Taps on a touch screen, and clicks on any other. */
export function press(page, selector) {
  return page.hasTouch ? page.tap(selector) : page.click(selector);
}

/** Drags a handle of the slider to a share of its length, with a finger on a touch screen and otherwise with the mouse. */
export async function drag(page, end, to) {
  const handle = page.locator(`#${end}-handle`);
  await handle.scrollIntoViewIfNeeded();
  const box = await handle.boundingBox();
  const from = await handle.evaluate(({ value, min, max }) => (value - min) / (max - min));
  const pointAt = (share) => ({ x: box.x + 14 + (box.width - 28) * share, y: box.y + box.height / 2 });
  const [start, ...path] = [0, 0.25, 0.5, 0.75, 1].map((part) => pointAt(from + part * (to - from)));
  if (page.hasTouch) {
    const screen = await page.context().newCDPSession(page);
    await screen.send("Input.dispatchTouchEvent", { type: "touchStart", touchPoints: [start] });
    for (const point of path) {
      await screen.send("Input.dispatchTouchEvent", { type: "touchMove", touchPoints: [point] });
    }
    await screen.send("Input.dispatchTouchEvent", { type: "touchEnd", touchPoints: [] });
  } else {
    await page.mouse.move(start.x, start.y);
    await page.mouse.down();
    for (const point of path) {
      await page.mouse.move(point.x, point.y);
    }
    await page.mouse.up();
  }
}

export function modelButton(name) {
  return `#table button[data-column=model]:text-is("${name}")`;
}

export function tickBox(name) {
  return `[aria-label="Chart and compare ${name}"]`;
}

/** The text of each row of the table, by the names of its columns. */
export function rowsOf(page) {
  return page.$$eval("#table tbody tr", (rows) =>
    rows.map((row) => {
      const cells = [...row.querySelectorAll("[data-column]")].map((cell) => [cell.dataset.column, cell.textContent]);
      return { name: row.querySelector("th").textContent, ...Object.fromEntries(cells) };
    }),
  );
}

/** The flags that ask a command for the window that the page shows. */
export async function windowFlags(page) {
  return ["--since", await page.inputValue("#since"), "--until", await page.inputValue("#until")];
}

/** Checks that a figure on the page, which has one decimal, is the exact one. */
export function assertRounded(text, exact) {
  assert.ok(Math.abs(Number(text.replace("−", "-")) - exact) < 0.050001, `${text} is not ${exact}`);
}

/** Checks every row against `score` for the window that the page shows. */
export async function assertMatchesScore(page, file, ...flags) {
  const all = JSON.parse(contestbench("score", file, "--json", ...(await windowFlags(page)), ...flags));
  const scores = all.filter((score) => !score.cot);
  const rows = await rowsOf(page);
  assert.equal(rows.length, scores.length);
  for (const score of scores) {
    const row = rows.find((found) => found.model === score.model);
    if (score.problems > 0) {
      assertRounded(row.score, score.pass_at_1);
      row.interval.split("–").forEach((text, end) => assertRounded(text, score.interval[end]));
    }
    for (const [difficulty, estimate] of Object.entries(score.by_difficulty)) {
      assertRounded(row[difficulty], estimate.pass_at_1);
    }
    const shown = {
      problems: Number(row.problems.replace(",", "")),
      rank: Number(row.rank.replace(/[=*]/g, "")) || null,
      overlaps: row.marks.includes("overlaps cutoff"),
      placeholder: row.marks.includes("placeholder cutoff"),
      coverage: row.marks.match(/partial: (\d+%)/)?.[1] ?? "100%",
    };
    assert.deepEqual(shown, {
      problems: score.problems,
      rank: score.rank,
      overlaps: score.overlaps_cutoff ?? false,
      placeholder: score.cutoff_placeholder,
      coverage: `${Math.floor(100 * score.coverage + 1e-9)}%`,
    });
  }
}
