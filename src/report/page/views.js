// One category's part of the page: the choice of view, the controls, the open view, and the open model.

import { h } from "preact";

import { Compare } from "./compare.js";
import { Contamination } from "./contamination.js";
import { Controls } from "./controls.js";
import { entryNamed } from "./data.js";
import { whyEmpty } from "./empty.js";
import { Leaderboard } from "./leaderboard.js";
import { ModelDialog } from "./model.js";
import { update } from "./navigation.js";
import { Problems } from "./problems.js";
import { EVERYTHING } from "./selection.js";
import { viewNamed } from "./state.js";
import { Notice, Tabs } from "./widgets.js";
import { selectionOf } from "./windows.js";

/** @import {ComponentType} from "preact" */
/** @import {Category} from "./data.js" */
/** @import {Selection} from "./selection.js" */
/** @import {State} from "./state.js" */

/** @typedef {{category: Category, selection: Selection, state: State}} ViewProps The selection takes at least one item. */

/**
 * The first is the default.
 * @type {{name: string, title: string, component: ComponentType<ViewProps>, takesEverything?: boolean}[]}
 */
const VIEWS = [
  { name: "leaderboard", title: "Leaderboard", component: Leaderboard },
  { name: "compare", title: "Compare", component: Compare },
  { name: "contamination", title: "Contamination", component: Contamination, takesEverything: true },
  { name: "problems", title: "Problems", component: Problems },
];

/**
 * @param {Category} category
 * @param {State} state
 */
function openModelPart(category, state) {
  if (state.model === null) {
    return null;
  }
  const entry = entryNamed(category, state.model);
  if (!entry) {
    const cause = `The link names the model “${state.model}”, which has no results in this scenario.`;
    return h(Notice, { cause, wayOut: { label: "Dismiss", change: { model: null } } });
  }
  return h(ModelDialog, { key: entry.name, category, entry, selection: selectionOf(category, state) });
}

/** @param {{category: Category, state: State}} props */
export function CategoryViews({ category, state }) {
  const view = VIEWS.find(({ name }) => name === state.view) ?? VIEWS[0];
  const selection = view.takesEverything ? EVERYTHING : selectionOf(category, state);
  const emptiness = whyEmpty(category, selection);
  return [
    h(Tabs, { label: "View", kind: "view", tabs: VIEWS, open: view.name, onOpen: (name) => update(viewNamed(name)) }),
    openModelPart(category, state),
    h(
      "div",
      { id: "view-panel", role: "tabpanel", "aria-labelledby": `view-${view.name}` },
      !view.takesEverything && h(Controls, { categories: [category], state }),
      emptiness
        ? h("section", { class: "card" }, h(Notice, emptiness))
        : h(view.component, { category, selection, state }),
    ),
  ];
}
