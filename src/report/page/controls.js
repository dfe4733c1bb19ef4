// The controls that choose the problems: the window of dates, its presets, and the filters.

import { h } from "preact";

import { CATEGORIES, firstDay, lastDay } from "./data.js";
import { Dates } from "./dates.js";
import { update } from "./navigation.js";
import { DIFFICULTIES } from "./selection.js";
import { presetWindow } from "./state.js";
import { selectionOf } from "./windows.js";
import { displayName } from "./words.js";

/** @import {Category} from "./data.js" */
/** @import {Preset, State} from "./state.js" */
/** @import {Days} from "./windows.js" */

const ALL_ITEMS = CATEGORIES.flatMap((category) => category.items);

/** The values that any item of the page has. */
const FILTER_VALUES = {
  platform: [...new Set(ALL_ITEMS.map((item) => item.platform))].sort(),
  difficulty: DIFFICULTIES.filter((difficulty) => ALL_ITEMS.some((item) => item.difficulty === difficulty)),
};

/** @type {{preset: Preset, id: string, label: string}[]} */
const PRESET_BUTTONS = [
  { preset: "fair", id: "fair", label: "Fair window" },
  { preset: "fresh", id: "fresh", label: "After every cutoff" },
  { preset: "all", id: "reset", label: "All dates" },
];

/** @param {{filter: "platform" | "difficulty", legend: string, state: State}} props */
function Filter({ filter, legend, state }) {
  const values = FILTER_VALUES[filter];
  const ticked = state[filter] ?? values;

  /** @param {string} toggled */
  function toggle(toggled) {
    const chosen = values.filter((value) => (value === toggled ? !ticked.includes(value) : ticked.includes(value)));
    update({ [filter]: chosen.length === values.length ? null : chosen });
  }

  const boxes = values.map((value) =>
    h(
      "label",
      null,
      h("input", { type: "checkbox", value, checked: ticked.includes(value), onChange: () => toggle(value) }),
      displayName(value),
    ),
  );
  return values.length > 0 && h("fieldset", { id: filter }, h("legend", null, legend), boxes);
}

/**
 * The days that the windows of all these categories lie in.
 * @param {Category[]} categories
 * @param {State} state
 * @returns {Days}
 */
function widestWindow(categories, state) {
  const selections = categories.map((category) => selectionOf(category, state));
  const starts = selections.map((selection) => selection.since).sort();
  const ends = selections.map((selection) => selection.until).sort();
  return { since: starts.includes(null) ? null : starts[0], until: ends.includes(null) ? null : ends[ends.length - 1] };
}

/** @param {{categories: Category[], state: State}} props The categories of the open tab. */
export function Controls({ categories, state }) {
  const days = categories.flatMap((category) => [firstDay(category), lastDay(category)]).sort();
  const hasSeveralWindows = categories.length > 1 && (state.window === "fair" || state.window === "fresh");
  const presets = PRESET_BUTTONS.map(({ preset, id, label }) =>
    h(
      "button",
      { type: "button", id, "aria-pressed": state.window === preset, onClick: () => update(presetWindow(preset)) },
      label,
    ),
  );
  return h(
    "section",
    { class: "card", id: "controls", "aria-label": "Window and filters" },
    h(Dates, { first: days[0], last: days[days.length - 1], days: widestWindow(categories, state) }),
    h(
      "div",
      { class: "filters" },
      h("div", { class: "presets" }, presets),
      h(Filter, { filter: "platform", legend: "Platform", state }),
      h(Filter, { filter: "difficulty", legend: "Difficulty", state }),
    ),
    hasSeveralWindows &&
      h(
        "p",
        { class: "note" },
        "Each scenario now has its own window, which its column gives. Changing a date sets one window for all.",
      ),
  );
}
