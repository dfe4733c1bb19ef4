// The leaderboard's size and redraw time, with 50 models on 1,055 problems. Run `cargo build --release` first.

import { statSync } from "node:fs";
import { join } from "node:path";

import { ROOT, contestbench, folder, launch, madeUp, open } from "../tests/page/browser.js";

process.env.CONTESTBENCH ??= join(ROOT, "target/release/contestbench");
madeUp("performances_large.json", 50, 1055);
contestbench("report", "performances_large.json", "--out", "large.html");
const browser = await launch();
const page = await open(browser, "large.html");
const times = await page.evaluate(async () => {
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
  return found.sort((a, b) => a - b);
});
await browser.close();
const [median, most, worst] = [50, 94, 99].map((place) => times[place].toFixed(0));
console.log(`${(statSync(join(folder, "large.html")).size / 1e6).toFixed(2)} MB`);
console.log(`100 slider moves: median ${median} ms, 95th percentile ${most} ms, worst ${worst} ms`);
