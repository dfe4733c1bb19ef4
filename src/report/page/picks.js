// The models that the reader has ticked, which are charted and compared, and the colour of each.

import { entryNamed, oncePerCategory } from "./data.js";
import { fairWindow } from "./fair-window.js";
import { update } from "./navigation.js";
import { EVERYTHING } from "./selection.js";
import { isRanked, standings } from "./standings.js";

/** @import {Category, Entry} from "./data.js" */
/** @import {State} from "./state.js" */

/** `style/base.css` has this many colours for lines. */
export const MOST_PICKS = 8;

/** This many of the leading models are charted until the reader ticks some. */
const DEFAULT_LINES = 5;

/**
 * The models in their order in the fair window, with the ranked ones first. No window or filter of the reader's changes
 * that order, so a line keeps its colour.
 */
export const leaders = oncePerCategory((category) => {
  const rows = standings(category, { ...EVERYTHING, ...fairWindow(category) });
  return [...rows.filter(isRanked), ...rows.filter((row) => !isRanked(row))].map((row) => row.entry);
});

/**
 * The ticked models that this category has.
 * @param {Category} category
 * @param {State} state
 */
export function pickedEntries(category, state) {
  const entries = state.pick.map((name) => entryNamed(category, name)).filter((entry) => entry !== undefined);
  return [...new Set(entries)].slice(0, MOST_PICKS);
}

/**
 * Ticks that belong to other tabs are kept.
 * @param {Category} category
 * @param {Entry} entry
 * @param {State} state
 */
export function togglePick(category, entry, state) {
  const others = state.pick.filter((name) => entryNamed(category, name) !== entry);
  update({ pick: others.length < state.pick.length ? others : [...others, entry.name] });
}

/**
 * The models to chart. Each has the colour of its place among the leaders, or the next one that is free.
 * @param {Category} category
 * @param {State} state
 */
export function chartedEntries(category, state) {
  const picked = pickedEntries(category, state);
  const entries = picked.length > 0 ? picked : leaders(category).slice(0, DEFAULT_LINES);
  const taken = new Set();
  return entries.map((entry) => {
    let colour = leaders(category).indexOf(entry) % MOST_PICKS;
    while (taken.has(colour)) {
      colour = (colour + 1) % MOST_PICKS;
    }
    taken.add(colour);
    return { entry, colour: `var(--c${colour})` };
  });
}
