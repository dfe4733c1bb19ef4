// What the charts share: their margins, and the axis of scores from 0 to 100.

import { h } from "preact";

/** In pixels. */
const MARGIN = { left: 32, right: 26, top: 10, bottom: 26 };

/**
 * The plotting area of a chart.
 * @param {number} width
 * @param {number} height
 */
export function frameOf(width, height) {
  const left = MARGIN.left;
  const right = width - MARGIN.right;
  const top = MARGIN.top;
  const bottom = height - MARGIN.bottom;
  return {
    width,
    height,
    left,
    right,
    top,
    bottom,
    /** @param {number} share From 0 at the left edge to 1 at the right. A share beyond an edge is put on that edge. */
    x: (share) => left + (right - left) * Math.min(1, Math.max(0, share)),
    /** @param {number} score */
    y: (score) => bottom - ((bottom - top) * score) / 100,
  };
}

/** @typedef {ReturnType<typeof frameOf>} Frame */

/**
 * The horizontal lines, each with its score.
 * @param {Frame} frame
 */
export function scoreGrid(frame) {
  return [0, 25, 50, 75, 100].map((score) => {
    const y = frame.y(score);
    return [
      h("line", { class: "grid", x1: frame.left, x2: frame.right, y1: y, y2: y }),
      h("text", { x: frame.left - 6, y: y + 4, "text-anchor": "end" }, score),
    ];
  });
}

/** The least distance between two labels along the bottom, in pixels. */
const LABEL_SPACING = 70;

/**
 * The labels along the bottom. One that would run into the one before it is left out.
 * @param {Frame} frame
 * @param {{x: number, text: string}[]} ticks From left to right.
 */
export function bottomLabels(frame, ticks) {
  const labels = [];
  let nextFreeX = 0;
  for (const { x, text } of ticks) {
    if (x >= nextFreeX) {
      labels.push(h("text", { x, y: frame.height - 7, "text-anchor": "middle" }, text));
      nextFreeX = x + LABEL_SPACING;
    }
  }
  return labels;
}
