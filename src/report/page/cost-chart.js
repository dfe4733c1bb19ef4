// A chart of score against cost, with a dot for each model whose cost is known.

import { h } from "preact";

import { bottomLabels, frameOf, scoreGrid } from "./axes.js";
import { SHOW_EVERYTHING } from "./empty.js";
import { costPerAnswer } from "./spending.js";
import { isRanked } from "./standings.js";
import { Measured, Notice } from "./widgets.js";
import { counted, dollars, oneDecimal } from "./words.js";

/** @import {Frame} from "./axes.js" */
/** @import {Entry} from "./data.js" */
/** @import {Standing} from "./standings.js" */

/** @typedef {{row: Standing, cost: number, x: number, y: number}} Dot */
/** @typedef {{left: number, right: number, top: number, bottom: number}} Box */

// These lengths are in pixels.
const HEIGHT = 320;
const DOT_RADIUS = 5;
/** From a dot's centre to its name. */
const NAME_GAP = 8;
const NAME_HEIGHT = 13;
/** About as wide as the characters of a name are on average. */
const CHARACTER_WIDTH = 7;

/**
 * The dots that no cheaper ranked model matches in score, from left to right.
 * @param {Dot[]} dots
 */
function bestForTheMoney(dots) {
  const ranked = dots.filter((dot) => isRanked(dot.row)).sort((a, b) => a.cost - b.cost || b.row.score - a.row.score);
  const best = [];
  let highest = -1;
  for (const dot of ranked) {
    if (dot.row.score > highest) {
      best.push(dot);
      highest = dot.row.score;
    }
  }
  return best;
}

/**
 * @param {Box} a
 * @param {Box} b
 */
function overlap(a, b) {
  return a.left < b.right && b.left < a.right && a.top < b.bottom && b.top < a.bottom;
}

/**
 * Where a dot's name could go: to its right or left, and then above or below those.
 * @param {Dot} dot
 * @returns {Box[]}
 */
function placesForName({ row, x, y }) {
  const width = CHARACTER_WIDTH * row.entry.name.length;
  const places = [];
  for (const shift of [0, -NAME_HEIGHT, NAME_HEIGHT]) {
    const top = y + shift - NAME_HEIGHT / 2;
    for (const left of [x + NAME_GAP, x - NAME_GAP - width]) {
      places.push({ left, right: left + width, top, bottom: top + NAME_HEIGHT });
    }
  }
  return places;
}

/**
 * Names each dot that has room for it. Earlier dots get the room first, and a ticked model is named even without any.
 * @param {Dot[]} dots
 * @param {Entry[]} picked
 * @param {Frame} frame
 */
function dotNames(dots, picked, frame) {
  /** @type {Box[]} */
  const taken = dots.map(({ x, y }) => ({
    left: x - DOT_RADIUS,
    right: x + DOT_RADIUS,
    top: y - DOT_RADIUS,
    bottom: y + DOT_RADIUS,
  }));
  /** @param {Box} box */
  const isFree = (box) =>
    box.left >= frame.left && box.right <= frame.width && box.top >= 0 && !taken.some((other) => overlap(box, other));
  const names = [];
  for (const dot of dots) {
    const places = placesForName(dot);
    const [right, left] = places;
    const towardsMiddle = dot.x < frame.width / 2 ? right : left;
    const box = places.find(isFree) ?? (picked.includes(dot.row.entry) ? towardsMiddle : null);
    if (box) {
      taken.push(box);
      const isOnRight = box.left > dot.x;
      const position = {
        x: isOnRight ? box.left : box.right,
        y: box.bottom - 2,
        "text-anchor": isOnRight ? "start" : "end",
      };
      names.push(h("text", { class: "name", ...position }, dot.row.entry.name));
    }
  }
  return names;
}

/**
 * Costs differ by factors of ten, so the axis is logarithmic and runs between two powers of ten. A cost of nothing has
 * no place on such an axis, and gets a step of its own at the left.
 * @param {number[]} costs
 * @param {Frame} frame
 */
function costAxis(costs, frame) {
  const paid = costs.filter((cost) => cost > 0);
  const powers = paid.length > 0 ? paid.map(Math.log10) : [0];
  const lowest = Math.floor(Math.min(...powers));
  const highest = Math.floor(Math.max(...powers)) + 1;
  const leftEdge = paid.length < costs.length ? lowest - 1 : lowest;
  /** @param {number} cost */
  const costX = (cost) => frame.x((Math.log10(cost) - leftEdge) / (highest - leftEdge));

  const ticks = leftEdge < lowest ? [{ x: frame.left, text: "free" }] : [];
  for (let power = lowest; power <= highest; power++) {
    ticks.push({ x: costX(10 ** power), text: `$${(10 ** power).toFixed(Math.max(0, -power))}` });
  }
  return { costX, ticks };
}

/**
 * @param {Standing[]} rows Each has a known cost.
 * @param {Entry[]} picked
 * @param {number} width
 */
function picture(rows, picked, width) {
  const frame = frameOf(width, HEIGHT);
  const costs = rows.map((row) => costPerAnswer(row.spending));
  const { costX, ticks } = costAxis(costs, frame);
  const dots = rows.map((row, index) => ({ row, cost: costs[index], x: costX(costs[index]), y: frame.y(row.score) }));
  const best = bestForTheMoney(dots);
  const pickedDots = dots.filter((dot) => picked.includes(dot.row.entry));
  const circles = dots.map(({ row, cost, x, y }) => {
    const tooltip = h("title", null, `${row.entry.name}: ${oneDecimal(row.score)} at ${dollars(cost)} an answer`);
    return h("circle", { class: isRanked(row) ? "dot" : "dot hollow", cx: x, cy: y, r: DOT_RADIUS }, tooltip);
  });
  return h(
    "svg",
    {
      viewBox: `0 0 ${width} ${HEIGHT}`,
      role: "img",
      "aria-label": "pass@1 against the cost of one answer. The table above has the same figures.",
    },
    scoreGrid(frame),
    ticks.map(({ x }) => h("line", { class: "grid", x1: x, x2: x, y1: frame.top, y2: frame.bottom })),
    bottomLabels(frame, ticks),
    h(
      "g",
      { color: "var(--accent)" },
      h("polyline", { class: "join faint", points: best.map(({ x, y }) => `${x},${y}`).join(" ") }),
      circles,
    ),
    dotNames([...new Set([...pickedDots, ...best, ...dots])], picked, frame),
  );
}

/** @param {{rows: Standing[], picked: Entry[]}} props */
export function CostChart({ rows, picked }) {
  if (!rows.some((row) => row.entry.usage?.nanodollars)) {
    return null;
  }
  const priced = rows.filter((row) => row.problems > 0 && !Number.isNaN(costPerAnswer(row.spending)));
  const unpriced = rows.length - priced.length;
  const note =
    "The cost is that of one answer, in US dollars, and each step to the right is ten times dearer. " +
    "The dotted line joins the models that no cheaper one matches. A hollow dot is a model that is not ranked. " +
    "If a dot has no room for its name, tick the model in the table." +
    (unpriced > 0 ? ` Left out for want of a cost: ${counted(unpriced, "model")}.` : "");
  const chart = [h(Measured, { content: (width) => picture(priced, picked, width) }), h("p", { class: "note" }, note)];
  const noCosts = { cause: "No model has a known cost on these problems.", wayOut: SHOW_EVERYTHING };
  return h(
    "section",
    { class: "card", id: "costs" },
    h("h2", null, "Score against cost"),
    priced.length > 0 ? chart : h(Notice, noCosts),
  );
}
