// What the reader has chosen, and how that is written in the address after the #, so that a link shows the same view.

import { isDay } from "./days.js";

/** @typedef {"fair" | "fresh" | "all"} Preset */

/**
 * A null filter takes everything.
 * @typedef {object} State
 * @property {string | null} tab
 * @property {string | null} view
 * @property {Preset | null} window Null if `since` or `until` says what the window is.
 * @property {string | null} since
 * @property {string | null} until
 * @property {string[] | null} platform
 * @property {string[] | null} difficulty
 * @property {string | null} sort A column's name, after a minus sign for the reverse order.
 * @property {string | null} search
 * @property {string | null} show Which problems the view by problem lists.
 * @property {string[]} pick The names of the ticked models, in the order of ticking.
 * @property {string | null} model The name of the model whose dialog is open.
 */

/** @type {Preset[]} */
const PRESETS = ["fair", "fresh", "all"];

/** @param {string | null} text */
function dayOrNull(text) {
  return text !== null && isDay(text) ? text : null;
}

/** @param {string | null} text */
function listOrNull(text) {
  return text === null ? null : text.split(",").filter(Boolean);
}

/**
 * @param {string} fragment The address after its #.
 * @returns {State}
 */
export function readState(fragment) {
  const parameters = new URLSearchParams(fragment);
  /** @type {State} */
  const state = {
    tab: parameters.get("tab"),
    view: parameters.get("view"),
    window: null,
    since: dayOrNull(parameters.get("since")),
    until: dayOrNull(parameters.get("until")),
    platform: listOrNull(parameters.get("platform")),
    difficulty: listOrNull(parameters.get("difficulty")),
    sort: parameters.get("sort"),
    search: parameters.get("search"),
    show: parameters.get("show"),
    pick: parameters.getAll("pick"),
    model: parameters.get("model"),
  };
  if (state.since === null && state.until === null) {
    // A visitor starts in the fair window. A link to a view that names no window is a link to all dates.
    const isLinkToView = Object.keys(state).some((name) => parameters.has(name));
    state.window = PRESETS.find((preset) => preset === parameters.get("window")) ?? (isLinkToView ? "all" : "fair");
  }
  return state;
}

/**
 * The inverse of `readState`.
 * @param {State} state
 */
export function writeState({ pick, ...others }) {
  const parameters = new URLSearchParams();
  for (const [name, value] of Object.entries(others)) {
    if (value !== null) {
      // `String` joins a list with commas.
      parameters.append(name, String(value));
    }
  }
  // A model's name may hold a comma, so each has a parameter of its own.
  for (const name of pick) {
    parameters.append("pick", name);
  }
  return parameters.toString();
}

/**
 * The change of state that chooses a preset window.
 * @param {Preset} preset
 * @returns {Partial<State>}
 */
export function presetWindow(preset) {
  return { window: preset, since: null, until: null };
}

/**
 * The change of state that opens a view. The order and the search of one table mean nothing to the next.
 * @param {string | null} view
 * @returns {Partial<State>}
 */
export function viewNamed(view) {
  return { view, sort: null, search: null, show: null };
}
