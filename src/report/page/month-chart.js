// A chart of scores by month, with a span of days shaded and with cutoffs drawn in.

import { h } from "preact";

import { bottomLabels, frameOf, scoreGrid } from "./axes.js";
import { dayNumber, monthOf } from "./days.js";
import { byProblem, groupIndices } from "./selection.js";
import { clusteredMean } from "./stats.js";
import { Measured } from "./widgets.js";
import { counted, oneDecimal } from "./words.js";

/** @import {Frame} from "./axes.js" */
/** @import {Category} from "./data.js" */
/** @import {Days} from "./windows.js" */

/**
 * @typedef {object} Line
 * @property {string} name
 * @property {string} colour
 * @property {(number | null)[]} scores One for each of the category's items.
 * @property {string | null} cutoff The day of its dashed vertical line.
 * @property {string} [remark] What the legend says after its name.
 */

/**
 * @typedef {object} MonthChartProps
 * @property {Category} category
 * @property {number[]} indices The items to chart, in order of day. There must be at least one.
 * @property {Line[]} lines
 * @property {Days} shaded
 * @property {string} label What a screen reader says of the chart.
 * @property {number} height
 */

/** @typedef {{month: string, score: number, problems: number}} MonthScore */

/** A month with fewer problems than this has a score that is mostly chance. */
const FEW_PROBLEMS = 10;

export const FEW_PROBLEMS_NOTE = `A hollow dot is a month of fewer than ${FEW_PROBLEMS} problems, which says little.`;

// These lengths are in pixels.
const DASH_LENGTH = 5;
/** From the start of one dash to the start of the next. */
const DASH_PERIOD = 9;

/**
 * @param {Line} line
 * @param {Map<string, number[][]>} months For each month, the indices of each of its problems' items.
 * @returns {MonthScore[]}
 */
function monthScores(line, months) {
  const found = [];
  for (const [month, clusters] of months) {
    const { mean, problems } = clusteredMean(line.scores, clusters);
    if (problems > 0) {
      found.push({ month, score: 100 * mean, problems });
    }
  }
  return found;
}

/**
 * A dot for each month, joined to the next. A join to a month of few problems is faint.
 * @param {Line} line
 * @param {(MonthScore & {x: number, y: number})[]} points
 */
function curve({ name, colour }, points) {
  let firm = "";
  let faint = "";
  for (let index = 1; index < points.length; index++) {
    const from = points[index - 1];
    const to = points[index];
    const join = `M${from.x},${from.y}L${to.x},${to.y}`;
    if (Math.min(from.problems, to.problems) < FEW_PROBLEMS) {
      faint += join;
    } else {
      firm += join;
    }
  }
  const dots = points.map(({ month, score, problems, x, y }) => {
    const tooltip = h("title", null, `${name}, ${month}: ${oneDecimal(score)} on ${counted(problems, "problem")}`);
    return h("circle", { class: problems < FEW_PROBLEMS ? "dot hollow" : "dot", cx: x, cy: y, r: 3 }, tooltip);
  });
  return h(
    "g",
    { key: name, color: colour },
    h("path", { class: "join", d: firm }),
    h("path", { class: "join faint", d: faint }),
    dots,
  );
}

/**
 * Each line's dashes fall in the gaps of the others that have the same cutoff, so that they all show.
 * @param {Line} line
 * @param {Line[]} lines
 * @param {number} x
 * @param {Frame} frame
 */
function cutoffLine(line, lines, x, frame) {
  const sharing = lines.filter((other) => other.cutoff === line.cutoff);
  return h("line", {
    class: "cutoff",
    x1: x,
    x2: x,
    y1: frame.top,
    y2: frame.bottom,
    stroke: line.colour,
    "stroke-dasharray": `${DASH_LENGTH} ${DASH_PERIOD * sharing.length - DASH_LENGTH}`,
    "stroke-dashoffset": DASH_PERIOD * sharing.indexOf(line),
  });
}

/**
 * @param {MonthChartProps} props
 * @param {number} width
 */
function picture({ category, indices, lines, shaded, label, height }, width) {
  const byMonth = groupIndices(indices, (index) => monthOf(category.items[index].day));
  const months = new Map([...byMonth].map(([month, ofMonth]) => [month, byProblem(category, ofMonth)]));
  const names = [...months.keys()];
  const first = dayNumber(`${names[0]}-01`);
  // Every month has a 28th, and none ends more than three days after it.
  const last = dayNumber(`${names[names.length - 1]}-28`) + 3;

  const frame = frameOf(width, height);
  /** @param {string} day */
  const dayX = (day) => frame.x((dayNumber(day) - first) / (last - first));
  /** @param {string} month */
  const monthX = (month) => dayX(`${month}-15`);

  const shadeLeft = shaded.since === null ? frame.left : dayX(shaded.since);
  const shadeRight = shaded.until === null ? frame.right : dayX(shaded.until);
  const shade = h("rect", {
    class: "shade",
    x: shadeLeft,
    y: frame.top,
    width: Math.max(0, shadeRight - shadeLeft),
    height: frame.bottom - frame.top,
  });
  const cutoffs = lines.map((line) => {
    const { cutoff } = line;
    const isOnChart = cutoff !== null && dayNumber(cutoff) >= first && dayNumber(cutoff) <= last;
    return isOnChart && cutoffLine(line, lines, dayX(cutoff), frame);
  });
  const curves = lines.map((line) => {
    const points = monthScores(line, months).map((point) => ({
      ...point,
      x: monthX(point.month),
      y: frame.y(point.score),
    }));
    return curve(line, points);
  });
  const labels = bottomLabels(
    frame,
    names.map((month) => ({ x: monthX(month), text: month })),
  );
  return h(
    "svg",
    { viewBox: `0 0 ${width} ${height}`, role: "img", "aria-label": label },
    shade,
    scoreGrid(frame),
    labels,
    cutoffs,
    curves,
  );
}

/** @param {MonthChartProps} props */
export function MonthChart(props) {
  const legend = props.lines.map(({ name, colour, remark }) =>
    h(
      "li",
      { key: name },
      h("span", { class: "swatch", style: { background: colour } }),
      name,
      remark && h("span", { class: "soft" }, ` (${remark})`),
    ),
  );
  return [h(Measured, { content: (width) => picture(props, width) }), h("ul", { class: "legend" }, legend)];
}
