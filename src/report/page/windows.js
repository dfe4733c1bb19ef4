// Works out the days of the preset windows. Each category has its own, because each has its own problems and models.

import { firstDay, lastDay } from "./data.js";
import { dayAfter } from "./days.js";
import { EVERYTHING, byProblem } from "./selection.js";
import { isRanked, standings } from "./standings.js";

/** @import {Category} from "./data.js" */
/** @import {Selection} from "./selection.js" */
/** @import {State} from "./state.js" */

/** @typedef {{since: string | null, until: string | null}} Days A null leaves that end open. */

// A window with fewer problems than either of these says too little, however many models it ranks.
const FEWEST_PROBLEMS = 30;
const LEAST_SHARE_OF_PROBLEMS = 0.1;

/** @type {Map<Category, Days>} */
const fairWindows = new Map();

/**
 * The day after each cutoff that has problems on both sides, in order.
 * @param {Category} category
 */
function daysAfterCutoffs(category) {
  const cutoffs = category.entries.map((entry) => entry.cutoff).filter((cutoff) => cutoff !== null);
  return cutoffs
    .filter((cutoff) => cutoff >= firstDay(category) && cutoff < lastDay(category))
    .sort()
    .map(dayAfter);
}

/**
 * The first and the last day of each model's results.
 * @param {Category} category
 */
function answeredSpans({ items, entries }) {
  const answered = entries.map(({ scores }) => items.filter((_, index) => scores[index] !== null));
  return answered.filter((own) => own.length > 0).map((own) => ({ first: own[0].day, last: own[own.length - 1].day }));
}

/**
 * The fair window ends on the last day that most models' results reach, so that one old run cannot hide the newest
 * problems. It starts on the earliest day that ranks the most models. A small window is taken only if no other ranks any.
 * @param {Category} category
 * @returns {Days}
 */
function findFairWindow(category) {
  const spans = answeredSpans(category);
  const latestFirst = spans
    .map((span) => span.last)
    .sort()
    .reverse();
  const until = latestFirst[Math.floor(spans.length / 2)] ?? lastDay(category);

  // A later start can gain a model only after its cutoff, or where its results begin.
  const starts = new Set([firstDay(category), ...daysAfterCutoffs(category), ...spans.map((span) => span.first)]);
  const candidates = [...starts]
    .sort()
    .filter((since) => since <= until)
    .map((since) => {
      const ranked = standings(category, { ...EVERYTHING, since, until }).filter(isRanked);
      return { since, ranked: ranked.length, problems: ranked[0]?.problems ?? 0 };
    });
  candidates.sort((a, b) => b.ranked - a.ranked);

  const allProblems = byProblem(category, [...category.items.keys()]).length;
  const enough = Math.max(FEWEST_PROBLEMS, LEAST_SHARE_OF_PROBLEMS * allProblems);
  const { since } = candidates.find(({ problems }) => problems >= enough) ?? candidates[0];
  return { since: since === firstDay(category) ? null : since, until: until === lastDay(category) ? null : until };
}

/** @param {Category} category */
export function fairWindow(category) {
  const days = fairWindows.get(category) ?? findFairWindow(category);
  fairWindows.set(category, days);
  return days;
}

/**
 * What the state selects of a category.
 * @param {Category} category
 * @param {State} state
 * @returns {Selection}
 */
export function selectionOf(category, { window, since, until, platform, difficulty }) {
  if (window === "fair") {
    return { ...fairWindow(category), platform, difficulty };
  }
  if (window === "fresh") {
    return { since: daysAfterCutoffs(category).at(-1) ?? null, until: null, platform, difficulty };
  }
  return { since, until, platform, difficulty };
}

/**
 * The first and the last day of a window. They claim no day beyond the category's own.
 * @param {Category} category
 * @param {Selection} selection
 */
export function windowDays(category, { since, until }) {
  return {
    since: since !== null && since > firstDay(category) ? since : firstDay(category),
    until: until !== null && until < lastDay(category) ? until : lastDay(category),
  };
}

/**
 * Such as "from 2024-07-01 to 2025-04-07".
 * @param {Category} category
 * @param {Selection} selection
 */
export function windowText(category, selection) {
  const { since, until } = windowDays(category, selection);
  return `from ${since} to ${until}`;
}
