// The same sums and the same rules of ranking as `src/score`.

/** @import {Entry, Field} from "./data.js" */
/** @import {State} from "./state.js" */

const Z = 1.959963984540054;

/**
 * @typedef {object} Standing
 * @property {Entry} entry
 * @property {number} score From 0 to 100, or NaN with no problems.
 * @property {number} low
 * @property {number} high
 * @property {number} problems
 * @property {number} coverage
 * @property {number} modelTests
 * @property {boolean} overlaps
 * @property {number} rank NaN if it is not ranked.
 * @property {number} best The best and worst ranks that the intervals allow.
 * @property {number} worst
 */

/**
 * The places of the items that the filters take.
 * @param {Field} field
 * @param {State} state
 */
export function placesIn(field, state) {
  return [...field.items.keys()].filter((place) => {
    const item = field.items[place];
    return item.day >= (state.since ?? "") && item.day <= (state.until ?? "9") &&
      (state.platform?.includes(item.platform) ?? true) && (state.difficulty?.includes(item.difficulty ?? "") ?? true);
  });
}

/**
 * @param {number[]} places
 * @param {(place: number) => string} keyOf
 */
export function grouped(places, keyOf) {
  /** @type {Map<string, number[]>} */
  const groups = new Map();
  places.forEach((place) => {
    const key = keyOf(place);
    if (!groups.get(key)?.push(place)) groups.set(key, [place]);
  });
  return groups;
}

/**
 * @param {Entry} entry
 * @param {number[][]} clusters The places of each problem.
 */
function estimate({ scores, modelTests: marked }, clusters) {
  // One pass with plain loops: this runs for every model at each move of the slider, at first before it is compiled.
  let total = 0, items = 0, problems = 0, modelTests = 0, sumSquares = 0, countSquares = 0, products = 0;
  for (let at = 0; at < clusters.length; at++) {
    const places = clusters[at];
    let sum = 0, count = 0;
    for (let within = 0; within < places.length; within++) {
      const score = scores[places[within]];
      if (score === null) continue;
      sum += score;
      count += 1;
      if (marked) modelTests += marked[places[within]] ?? 0;
    }
    if (!count) continue;
    problems += 1;
    total += sum;
    items += count;
    sumSquares += sum * sum;
    countSquares += count * count;
    products += sum * count;
  }
  const mean = total / items;
  const squares = sumSquares - 2 * mean * products + mean * mean * countSquares;
  const variance = problems > 1 ? (squares / items ** 2) * problems / (problems - 1) : 0;
  const flips = variance > 1e-12 ? (mean * (1 - mean)) / variance : problems;
  const pull = Z ** 2 / flips;
  const reach = Z * Math.sqrt((mean * (1 - mean)) / flips + pull / (4 * flips));
  const [low, high] = [-reach, reach].map((side) => Math.min(100, Math.max(0, (100 * (mean + pull / 2 + side)) / (1 + pull))));
  return { score: 100 * mean, low, high, problems, items, modelTests: modelTests / items };
}

/**
 * Best first.
 * @param {Field} field
 * @param {State} state
 * @returns {Standing[]}
 */
export function standings(field, state) {
  const places = placesIn(field, state);
  const clusters = [...grouped(places, (place) => field.items[place].problem).values()];
  const possible = new Set(places.map((place) => field.items[place].id.toLowerCase())).size;
  const start = state.since ?? field.items[places[0]]?.day ?? "";
  const rows = field.entries.map((entry) => {
    const found = estimate(entry, clusters);
    const overlaps = entry.cutoff !== null && entry.cutoff >= start;
    return { entry, ...found, coverage: found.items / possible || 0, overlaps, rank: NaN, best: NaN, worst: NaN };
  });
  const fit = rows.filter((row) => row.coverage >= 1 && !row.overlaps);
  for (const row of fit) {
    row.rank = 1 + fit.filter((other) => Math.round(10 * other.score) > Math.round(10 * row.score)).length;
    row.best = 1 + fit.filter((other) => other.low > row.high).length;
    row.worst = fit.filter((other) => other.high >= row.low).length;
  }
  return rows.sort((a, b) => (b.problems ? b.score : -1) - (a.problems ? a.score : -1));
}
