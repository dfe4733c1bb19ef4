// The page's entry point. It draws a tab for each scenario, and draws them again whenever the state changes.
//
// The views are Preact components that describe what a state looks like. They change nothing themselves, but call
// `navigation.js`, which holds the state.

import { h, render } from "preact";

import { Across } from "./across.js";
import { Controls } from "./controls.js";
import { CATEGORIES, asksForPrograms, tabOf } from "./data.js";
import { start, update } from "./navigation.js";
import { CategoryViews } from "./views.js";
import { Tabs } from "./widgets.js";
import { displayName } from "./words.js";

/** @import {State} from "./state.js" */

const ACROSS_TAB = "across";

/** @type {Record<string, string>} */
const DESCRIPTIONS = {
  generation: "The model reads a problem and writes a program, which must pass every hidden test.",
  repair:
    "The model is shown a failing program and what went wrong, and gets one try to mend it. A program that already passed counts as right.",
  execution: "The model is given a short function and a call to it, and must say what the call returns.",
  "execution-cot":
    "The model is given a short function and a call to it, and may reason step by step before it says what the call returns.",
  "output-prediction":
    "The model reads a problem and one input, and must give the right output without running any code.",
  [ACROSS_TAB]: "Each model’s score in every scenario, side by side.",
};

const TAB_NAMES = CATEGORIES.length > 1 ? [...CATEGORIES.map(tabOf), ACROSS_TAB] : CATEGORIES.map(tabOf);
const TABS = TAB_NAMES.map((name) => ({ name, title: displayName(name) }));

/** @param {{state: State}} props */
function App({ state }) {
  const open = TAB_NAMES.find((name) => name === state.tab) ?? TAB_NAMES[0];
  const category = CATEGORIES.find((candidate) => tabOf(candidate) === open);
  return [
    h(Tabs, {
      label: "Scenario",
      kind: "tab",
      tabs: TABS,
      open,
      onOpen: (tab) => update({ tab, sort: null, model: null }),
    }),
    h(
      "div",
      { id: "tab-panel", role: "tabpanel", "aria-labelledby": `tab-${open}` },
      h(
        "p",
        { class: "description" },
        DESCRIPTIONS[open],
        category && !asksForPrograms(category) && " One problem gives several such questions.",
      ),
      category
        ? h(CategoryViews, { category, state })
        : [h(Controls, { categories: CATEGORIES, state }), h(Across, { state })],
    ),
  ];
}

const root = /** @type {HTMLElement} */ (document.getElementById("app"));
start((state) => render(h(App, { state }), root));
