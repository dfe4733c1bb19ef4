// Works out the days of the preset windows. Each category has its own, because each has its own problems and models.

import { firstDay, lastDay } from "./data.js";
import { dayAfter } from "./days.js";
import { fairWindow } from "./fair-window.js";

/** @import {Category} from "./data.js" */
/** @import {Selection} from "./selection.js" */
/** @import {State} from "./state.js" */

/** @typedef {{since: string | null, until: string | null}} Days A null leaves that end open. */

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
