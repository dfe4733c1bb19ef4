// The leaderboard's size and redraw time, with 50 models on 1,055 problems. Run `cargo build --release` first.

import { statSync } from "node:fs";
import { join } from "node:path";

import { launch, urlOf } from "../tests/page/browser.js";
import { ROOT, contestbench, folder, madeUpRuns } from "../tests/page/results.js";

process.env.CONTESTBENCH ??= join(ROOT, "target/release/contestbench");
madeUpRuns("large", 50, 1055, 7);
contestbench("report", "large", "--out", "large.html");
console.log(`${(statSync(join(folder, "large.html")).size / 1e6).toFixed(2)} MB`);

async function moveSlider() {
  const [handle, found] = [document.getElementById("since-handle"), []];
  for (let move = 0; move < 100; move++) {
    await new Promise(requestAnimationFrame);
    const started = performance.now();
    handle.stepUp();
    handle.dispatchEvent(new Event("input"));
    // Reading a size makes the browser lay the page out.
    document.body.getBoundingClientRect();
    found.push(performance.now() - started);
  }
  return found;
}

// A browser that has just started is busy with its own work, on the same cores.
for (const pause of [0, 2000]) {
  const times = [];
  for (let round = 0; round < 5; round++) {
    const browser = await launch();
    const page = await browser.newPage();
    await page.goto(urlOf("large.html#window=all"));
    await page.waitForTimeout(pause);
    times.push(...(await page.evaluate(moveSlider)));
    await browser.close();
  }
  times.sort((a, b) => a - b);
  const [median, most, worst] = [250, 474, 499].map((place) => times[place].toFixed(0));
  const slow = times.filter((time) => time > 50).length;
  console.log(
    `500 slider moves, from ${pause} ms after loading: median ${median} ms, 95th percentile ${most} ms, worst ${worst} ms, ${slow} over 50 ms`,
  );
}
