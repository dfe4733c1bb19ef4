// The controls above the table: the tabs, the window of dates, and the filters.
//
// `addControls` fills them in once and reports each change that the reader makes. `drawControls` makes them show a state.

import { CATEGORIES, dayNumber, dayText, displayName, firstDay, lastDay, tabOf } from "./data.js";
import { build, byId, html } from "./dom.js";

/** @import {Category} from "./data.js" */
/** @import {State} from "./state.js" */

/** @typedef {(change: Partial<State>) => void} OnChange */

/**
 * @typedef {object} Tab
 * @property {string} name
 * @property {Category[]} categories Just one, except on the tab across scenarios.
 * @property {string} first The first day of their items.
 * @property {string} last The last day.
 */

export const ACROSS_TAB = "across";

const TAB_NAMES = CATEGORIES.map(tabOf);
if (CATEGORIES.length > 1) {
  TAB_NAMES.push(ACROSS_TAB);
}

/** Each of these names a property of the state, a property of an item, and the element that holds its checkboxes. */
const FILTERS = /** @type {const} */ (["platform", "difficulty"]);

/**
 * The tab that the state names, or else the first.
 * @param {State} state
 * @returns {Tab}
 */
export function openTab(state) {
  const name = TAB_NAMES.find((known) => known === state.tab) ?? TAB_NAMES[0];
  const categories = CATEGORIES.filter((category) => name === ACROSS_TAB || tabOf(category) === name);
  const days = categories.flatMap((category) => [firstDay(category), lastDay(category)]).sort();
  return { name, categories, first: days[0], last: days[days.length - 1] };
}

/** @param {string} filter */
function checkboxesOf(filter) {
  return [...byId(filter).querySelectorAll("input")];
}

/**
 * @param {Tab} tab
 * @param {State} state
 */
export function drawControls(tab, state) {
  for (const name of TAB_NAMES) {
    const button = byId(`tab-${name}`);
    button.setAttribute("aria-selected", String(name === tab.name));
    button.tabIndex = name === tab.name ? 0 : -1;
  }
  byId("panel").setAttribute("aria-labelledby", `tab-${tab.name}`);

  drawWindowEnd("since", state.since ?? tab.first, tab);
  drawWindowEnd("until", state.until ?? tab.last, tab);

  for (const filter of FILTERS) {
    const chosen = state[filter];
    for (const checkbox of checkboxesOf(filter)) {
      checkbox.checked = chosen === null || chosen.includes(checkbox.value);
    }
  }
}

/**
 * Shows a day on one end's slider handle and in its date input.
 * @param {"since" | "until"} end
 * @param {string} day
 * @param {Tab} tab
 */
function drawWindowEnd(end, day, tab) {
  const first = dayNumber(tab.first);
  const last = dayNumber(tab.last);
  const handle = byId(`${end}-handle`);
  handle.min = String(first);
  handle.max = String(last);
  handle.value = String(dayNumber(day));
  handle.setAttribute("aria-valuetext", day);

  // The value is read back, because the browser keeps it between the handle's limits.
  const position = (Number(handle.value) - first) / Math.max(1, last - first);
  // Where the handles meet at the right end, the first must be on top to be moved at all.
  handle.style.zIndex = end === "since" && position > 0.5 ? "2" : "1";
  byId("slider").style.setProperty(end === "since" ? "--from" : "--to", `${100 * position}%`);

  // A date that the reader is typing must not be overwritten.
  const input = byId(end);
  if (document.activeElement !== input) {
    input.value = day;
  }
}

/**
 * @param {() => State} currentState
 * @param {OnChange} onChange
 */
export function addControls(currentState, onChange) {
  for (const name of TAB_NAMES) {
    addTab(name, onChange);
  }
  for (const filter of FILTERS) {
    addFilter(filter, onChange);
  }
  addWindowEnd("since", onChange);
  addWindowEnd("until", onChange);
  byId("reset").addEventListener("click", () => onChange({ since: null, until: null }));
  byId("fresh").addEventListener("click", () => onChange({ since: dayAfterCutoffs(openTab(currentState())), until: null }));
}

/**
 * @param {string} name
 * @param {OnChange} onChange
 */
function addTab(name, onChange) {
  const attributes = { type: "button", role: "tab", id: `tab-${name}`, "aria-controls": "panel" };
  byId("tabs").append(build(html("button", attributes, displayName(name))));
  const button = byId(`tab-${name}`);
  button.addEventListener("click", () => onChange({ tab: name, sort: null, model: null }));
  button.addEventListener("keydown", (event) => {
    const next = tabForKey(event.key, name);
    if (next !== null) {
      byId(`tab-${next}`).focus();
      byId(`tab-${next}`).click();
    }
  });
}

/**
 * The tab that a key leads to, or null if it leads nowhere. The arrows wrap around.
 * @param {string} key
 * @param {string} from
 */
function tabForKey(key, from) {
  const index = TAB_NAMES.indexOf(from);
  const count = TAB_NAMES.length;
  switch (key) {
    case "ArrowLeft":
      return TAB_NAMES[(index + count - 1) % count];
    case "ArrowRight":
      return TAB_NAMES[(index + 1) % count];
    case "Home":
      return TAB_NAMES[0];
    case "End":
      return TAB_NAMES[count - 1];
    default:
      return null;
  }
}

/**
 * The values that any item has. Difficulties are in rising order, and platforms in order of appearance.
 * @param {"platform" | "difficulty"} filter
 */
function filterValues(filter) {
  /** @type {Set<string>} */
  const present = new Set();
  for (const category of CATEGORIES) {
    for (const item of category.items) {
      const value = item[filter];
      if (value !== null) {
        present.add(value);
      }
    }
  }
  if (filter === "difficulty") {
    return ["easy", "medium", "hard"].filter((value) => present.has(value));
  }
  return [...present];
}

/**
 * @param {"platform" | "difficulty"} filter
 * @param {OnChange} onChange
 */
function addFilter(filter, onChange) {
  const values = filterValues(filter);
  const fieldset = byId(filter);
  for (const value of values) {
    fieldset.append(build(html("label", {}, html("input", { type: "checkbox", value }), displayName(value))));
  }
  fieldset.hidden = values.length === 0;
  fieldset.addEventListener("change", () => {
    const checked = checkboxesOf(filter).filter((checkbox) => checkbox.checked);
    const chosen = checked.map((checkbox) => checkbox.value);
    onChange({ [filter]: chosen.length === values.length ? null : chosen });
  });
}

/**
 * @param {"since" | "until"} end
 * @param {OnChange} onChange
 */
function addWindowEnd(end, onChange) {
  byId(end).addEventListener("change", () => onChange({ [end]: byId(end).value || null }));
  byId(`${end}-handle`).addEventListener("input", () => {
    const since = Number(byId("since-handle").value);
    const until = Number(byId("until-handle").value);
    // A handle stops when it meets the other one.
    const day = end === "since" ? Math.min(since, until) : Math.max(since, until);
    onChange({ [end]: dayText(day) });
  });
}

/**
 * The day after the latest cutoff of the tab's models, or null if there is none.
 * @param {Tab} tab
 */
function dayAfterCutoffs(tab) {
  const cutoffs = [];
  for (const category of tab.categories) {
    for (const { cutoff } of category.entries) {
      // A cutoff that is not before the last problem would leave nothing, so it is ignored.
      if (cutoff !== null && cutoff < tab.last) {
        cutoffs.push(cutoff);
      }
    }
  }
  const latest = cutoffs.sort().pop();
  return latest ? dayText(dayNumber(latest) + 1) : null;
}
