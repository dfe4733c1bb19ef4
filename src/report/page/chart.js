// The chart of score by month, with the window shaded and each model's cutoff drawn in.
//
// The chart always spans all of a category's dates. A Scale turns days and scores into positions, and each layer of the
// picture has a function that describes its SVG elements.

import { dayNumber, dayText, firstDay, lastDay, monthOf, tabOf } from "./data.js";
import { counted, html, oneDecimal, svg } from "./dom.js";
import { groupIndices, selectedIndices } from "./stats.js";

/** @import {Category, Entry} from "./data.js" */
/** @import {VirtualElement} from "./dom.js" */
/** @import {State} from "./state.js" */

/** The style sheet has this many colours for lines. */
export const MOST_LINES = 6;

// These lengths are in pixels.
const CHART_HEIGHT = 260;
const MARGIN = { left: 32, right: 26, top: 10, bottom: 26 };
const MONTH_LABEL_WIDTH = 70;
const DASH_LENGTH = 5;
/** From the start of one dash to the start of the next. */
const DASH_PERIOD = 9;

/**
 * @typedef {object} Scale
 * @property {number} first The day number at the left edge.
 * @property {number} last The day number at the right edge.
 * @property {(day: string) => number} x A day beyond an edge is put on that edge.
 * @property {(score: number) => number} y For a score from 0 to 100.
 */

/**
 * The parts of the chart that do not depend on the window, so that a move of the slider can reuse them.
 * @typedef {object} ChartCache
 * @property {string} key Everything that they do depend on.
 * @property {Map<string, number[]>} months The indices of each month's items.
 * @property {Map<Entry, VirtualElement>} curves
 */

/** @type {ChartCache} */
let chartCache = { key: "", months: new Map(), curves: new Map() };

/**
 * @param {Category} category
 * @param {State} state
 * @param {number} width
 */
function cacheFor(category, state, width) {
  const key = JSON.stringify([tabOf(category), state.platform, state.difficulty, width]);
  if (chartCache.key !== key) {
    const indices = selectedIndices(category, { ...state, since: null, until: null });
    const months = groupIndices(indices, (index) => monthOf(category.items[index].day));
    chartCache = { key, months, curves: new Map() };
  }
  return chartCache;
}

/**
 * A scale that runs from the start of the category's first month to the end of its last.
 * @param {Category} category
 * @param {number} width
 * @returns {Scale}
 */
function scaleOf(category, width) {
  const first = dayNumber(`${monthOf(firstDay(category))}-01`);
  // Every month has a 28th, and none ends more than three days after it.
  const last = dayNumber(`${monthOf(lastDay(category))}-28`) + 3;
  const plotWidth = width - MARGIN.left - MARGIN.right;
  const plotHeight = CHART_HEIGHT - MARGIN.top - MARGIN.bottom;
  return {
    first,
    last,
    x(day) {
      const share = (dayNumber(day) - first) / (last - first);
      return MARGIN.left + plotWidth * Math.min(1, Math.max(0, share));
    },
    y(score) {
      return MARGIN.top + plotHeight * (1 - score / 100);
    },
  };
}

/**
 * A month is drawn at its middle.
 * @param {Scale} scale
 * @param {string} month
 */
function monthX(scale, month) {
  return scale.x(`${month}-15`);
}

/** @param {number} line */
function lineColour(line) {
  return `var(--c${line})`;
}

/**
 * @param {State} state
 * @param {Scale} scale
 */
function windowShade(state, scale) {
  const left = scale.x(state.since ?? dayText(scale.first));
  const right = scale.x(state.until ?? dayText(scale.last));
  return svg("rect", {
    x: left,
    y: scale.y(100),
    width: Math.max(0, right - left),
    height: scale.y(0) - scale.y(100),
    fill: "var(--tint)",
  });
}

/**
 * The horizontal lines, each with its score.
 * @param {Scale} scale
 * @param {number} width
 */
function gridLines(scale, width) {
  const elements = [];
  for (const score of [0, 25, 50, 75, 100]) {
    const y = scale.y(score);
    elements.push(svg("line", { class: "grid", x1: MARGIN.left, x2: width - MARGIN.right, y1: y, y2: y }));
    elements.push(svg("text", { x: MARGIN.left - 6, y: y + 4, "text-anchor": "end" }, String(score)));
  }
  return elements;
}

/**
 * A label that would run into the one before it is left out.
 * @param {Iterable<string>} months
 * @param {Scale} scale
 */
function monthLabels(months, scale) {
  const labels = [];
  let nextFreeX = 0;
  for (const month of months) {
    const x = monthX(scale, month);
    if (x >= nextFreeX) {
      labels.push(svg("text", { x, y: CHART_HEIGHT - 7, "text-anchor": "middle" }, month));
      nextFreeX = x + MONTH_LABEL_WIDTH;
    }
  }
  return labels;
}

/**
 * A line through the model's mean score in each month, with a dot for each. It takes the colour of its parent.
 * @param {Entry} entry
 * @param {Map<string, number[]>} months
 * @param {Scale} scale
 */
function curve(entry, months, scale) {
  const points = [];
  const dots = [];
  for (const [month, indices] of months) {
    const scores = indices.map((index) => entry.scores[index]).filter((score) => score !== null);
    if (scores.length === 0) {
      continue;
    }
    const mean = (100 * scores.reduce((sum, score) => sum + score)) / scores.length;
    const x = monthX(scale, month);
    const y = scale.y(mean);
    const tooltip = `${entry.model}, ${month}: ${oneDecimal(mean)} on ${counted(scores.length, "item")}`;
    points.push(`${x},${y}`);
    dots.push(svg("circle", { cx: x, cy: y, r: 3, fill: "currentColor" }, svg("title", {}, tooltip)));
  }
  const line = svg("polyline", { points: points.join(" "), fill: "none", stroke: "currentColor", "stroke-width": 2 });
  return svg("g", {}, line, ...dots);
}

/**
 * A dashed line at the cutoff of one of the entries, or null if that is unknown or off the chart.
 * @param {Entry[]} entries
 * @param {number} line
 * @param {Scale} scale
 */
function cutoffLine(entries, line, scale) {
  const entry = entries[line];
  const { cutoff } = entry;
  const isOnChart = cutoff !== null && dayNumber(cutoff) >= scale.first && dayNumber(cutoff) <= scale.last;
  if (!isOnChart) {
    return null;
  }
  // Each model's dashes fall in the others' gaps, so that a shared cutoff shows them all.
  const sharing = entries.filter((other) => other.cutoff === cutoff);
  const attributes = {
    class: "cutoff",
    x1: scale.x(cutoff),
    x2: scale.x(cutoff),
    y1: scale.y(100),
    y2: scale.y(0),
    stroke: lineColour(line),
    "stroke-dasharray": `${DASH_LENGTH} ${DASH_PERIOD * sharing.length - DASH_LENGTH}`,
    "stroke-dashoffset": DASH_PERIOD * sharing.indexOf(entry),
  };
  return svg("line", attributes, svg("title", {}, `${entry.model}: cutoff ${cutoff}`));
}

/**
 * @param {Category} category
 * @param {Entry[]} entries At most MOST_LINES.
 * @param {State} state
 * @param {number} width
 */
export function chart(category, entries, state, width) {
  const scale = scaleOf(category, width);
  const { months, curves } = cacheFor(category, state, width);
  const layers = [windowShade(state, scale), ...gridLines(scale, width), ...monthLabels(months.keys(), scale)];
  for (const [line, entry] of entries.entries()) {
    const ownCurve = curves.get(entry) ?? curve(entry, months, scale);
    curves.set(entry, ownCurve);
    layers.push(svg("g", { color: lineColour(line) }, ownCurve));
    const cutoff = cutoffLine(entries, line, scale);
    if (cutoff) {
      layers.push(cutoff);
    }
  }
  const label = "pass@1 by month. The window is shaded, and dashes mark cutoffs.";
  return svg("svg", { viewBox: `0 0 ${width} ${CHART_HEIGHT}`, role: "img", "aria-label": label }, ...layers);
}

/**
 * The legend for a chart of the same entries.
 * @param {Entry[]} entries
 */
export function legend(entries) {
  const keys = entries.map((entry, line) => {
    const swatch = html("span", { style: `background: ${lineColour(line)}` });
    return html("li", {}, swatch, `${entry.model} (cutoff ${entry.cutoff ?? "unknown"})`);
  });
  return html("ul", { class: "legend" }, ...keys);
}
