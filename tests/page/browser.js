// Writes pages with the real binary, and opens them from disk in the Chromium that is on the path.

import { execFileSync } from "node:child_process";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath, pathToFileURL } from "node:url";
import { chromium } from "playwright-core";

export const ROOT = fileURLToPath(new URL("../..", import.meta.url));
export const folder = mkdtempSync(join(tmpdir(), "page-"));
process.on("exit", () => rmSync(folder, { recursive: true }));

export function contestbench(...words) {
  const binary = process.env.CONTESTBENCH ?? join(ROOT, "target/debug/contestbench");
  return execFileSync(binary, ["--home", "home", ...words], { cwd: folder, encoding: "utf8", stdio: "pipe", maxBuffer: 1 << 28 });
}

export function launch() {
  const executablePath = process.env.CHROMIUM ?? execFileSync("sh", ["-c", "command -v chromium"], { encoding: "utf8" }).trim();
  return chromium.launch({ executablePath, args: ["--disable-quic"] });
}

/** The page's `troubles` gathers script errors, and requests for anything but the file itself. */
export async function open(browser, file, options = {}) {
  const [page, url] = [await browser.newPage(options), pathToFileURL(join(folder, file)).href];
  page.troubles = [];
  page.on("pageerror", (error) => page.troubles.push(error.message));
  page.on("request", (request) => request.url().startsWith(url) || page.troubles.push(request.url()));
  await page.goto(url);
  return page;
}

/** A leaderboard file of made-up results over two years. */
export function madeUp(file, models, problems) {
  const [start, day, performances] = [Date.UTC(2023, 4, 1), 86_400_000, []];
  let seed = 1;
  const random = () => (seed = (seed * 48271) % 2147483647) / 2147483647;
  for (let model = 0; model < models; model++) {
    // One model has only the first half.
    for (let problem = 0; problem < (model === 1 ? problems / 2 : problems); problem++) {
      performances.push({
        question_id: `p${problem}`, model: `model-${model}`, date: start + Math.floor((730 * problem) / problems) * day,
        platform: problem % 2 ? "leetcode" : "atcoder", difficulty: ["easy", "medium", "hard"][problem % 3],
        "pass@1": 10 * Math.round(10 * random() ** (0.5 + model / models + (problem % 3))),
      });
    }
  }
  const listed = Array.from({ length: models }, (_, model) => ({ model_repr: `model-${model}`, release_date: start + (model % 8) * 60 * day }));
  writeFileSync(join(folder, file), JSON.stringify({ performances, models: listed }));
}
