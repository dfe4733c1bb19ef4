// Score by month, with the window shaded and each model's cutoff drawn in.

import { dayNumber, dayText, tabOf } from "./data.js";
import { counted, html, svg, tenths } from "./dom.js";
import { grouped, placesIn } from "./stats.js";

/** @import {Entry, Field} from "./data.js" */
/** @import {Part} from "./dom.js" */
/** @import {State} from "./state.js" */

export const MOST_LINES = 6;
const [HEIGHT, LEFT, RIGHT, TOP, BOTTOM] = [260, 32, 26, 10, 26];

/** What does not depend on the window, so that a move of the slider can reuse it. */
let kept = { key: "", months: /** @type {Map<string, number[]>} */ (new Map()), curves: /** @type {Map<Entry, Part>} */ (new Map()) };

/**
 * @param {Entry} entry
 * @param {Map<string, number[]>} months
 * @param {(day: string) => number} x
 * @param {(score: number) => number} y
 */
function curve(entry, months, x, y) {
  const points = [...months].flatMap(([month, places]) => {
    const scores = places.map((place) => entry.scores[place]).filter((score) => score !== null);
    return scores.length ? [{ month, count: scores.length, score: (100 * scores.reduce((a, b) => a + b)) / scores.length }] : [];
  });
  const path = points.map((point) => `${x(`${point.month}-15`)},${y(point.score)}`).join(" ");
  const dots = points.map(({ month, count, score }) => {
    const title = svg("title", {}, `${entry.model}, ${month}: ${tenths(score)} on ${counted(count, "item")}`);
    return svg("circle", { cx: x(`${month}-15`), cy: y(score), r: 3, fill: "currentColor" }, title);
  });
  return svg("g", {}, svg("polyline", { points: path, fill: "none", stroke: "currentColor", "stroke-width": 2 }), ...dots);
}

/**
 * @param {Field} field
 * @param {Entry[]} entries
 * @param {State} state
 * @param {number} width
 */
export function chart(field, entries, state, width) {
  const first = dayNumber(`${field.items[0].day.slice(0, 7)}-01`);
  const last = dayNumber(`${field.items[field.items.length - 1].day.slice(0, 7)}-28`) + 3;
  /** @param {string} day */
  const x = (day) => LEFT + (width - LEFT - RIGHT) * Math.min(1, Math.max(0, (dayNumber(day) - first) / (last - first)));
  /** @param {number} score */
  const y = (score) => TOP + (HEIGHT - TOP - BOTTOM) * (1 - score / 100);
  const [from, to] = [x(state.since ?? dayText(first)), x(state.until ?? dayText(last))];
  const parts = [svg("rect", { x: from, y: y(100), width: Math.max(0, to - from), height: y(0) - y(100), fill: "var(--tint)" })];
  for (const score of [0, 25, 50, 75, 100]) {
    parts.push(svg("line", { class: "grid", x1: LEFT, x2: width - RIGHT, y1: y(score), y2: y(score) }));
    parts.push(svg("text", { x: LEFT - 6, y: y(score) + 4, "text-anchor": "end" }, String(score)));
  }
  const key = JSON.stringify([tabOf(field), state.platform, state.difficulty, width]);
  if (kept.key !== key) {
    const places = placesIn(field, { ...state, since: null, until: null });
    kept = { key, months: grouped(places, (place) => field.items[place].day.slice(0, 7)), curves: new Map() };
  }
  const { months, curves } = kept;
  let free = 0;
  for (const month of months.keys()) {
    if (x(`${month}-15`) < free) continue;
    parts.push(svg("text", { x: x(`${month}-15`), y: HEIGHT - 7, "text-anchor": "middle" }, month));
    free = x(`${month}-15`) + 70;
  }
  entries.forEach((entry, line) => {
    const colour = `var(--c${line})`;
    const drawn = curves.get(entry) ?? curve(entry, months, x, y);
    curves.set(entry, drawn);
    parts.push(svg("g", { color: colour }, drawn));
    if (entry.cutoff && dayNumber(entry.cutoff) >= first && dayNumber(entry.cutoff) <= last) {
      // Each model's dashes fall in the others' gaps, so that a shared cutoff shows them all.
      const sharing = entries.filter((other) => other.cutoff === entry.cutoff);
      const dashes = { stroke: colour, "stroke-dasharray": `5 ${9 * sharing.length - 5}`, "stroke-dashoffset": 9 * sharing.indexOf(entry) };
      const at = { class: "cutoff", x1: x(entry.cutoff), x2: x(entry.cutoff), y1: y(100), y2: y(0) };
      parts.push(svg("line", { ...at, ...dashes }, svg("title", {}, `${entry.model}: cutoff ${entry.cutoff}`)));
    }
  });
  const legend = entries.map((entry, line) =>
    html("li", {}, html("span", { style: `background: var(--c${line})` }), `${entry.model} (cutoff ${entry.cutoff ?? "unknown"})`));
  const label = "pass@1 by month. The window is shaded, and dashes mark cutoffs.";
  return [svg("svg", { viewBox: `0 0 ${width} ${HEIGHT}`, role: "img", "aria-label": label }, ...parts), html("ul", { class: "legend" }, ...legend)];
}
