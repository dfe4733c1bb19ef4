// The cell that names a model in a table. Its link, its maker and its marks are in it too, so that they stay in sight
// when the table scrolls.

import { h } from "preact";

import { badges } from "./marks.js";
import { openModel } from "./navigation.js";
import { outsideLink } from "./widgets.js";

/** @import {Entry} from "./data.js" */
/** @import {Mark} from "./marks.js" */

/**
 * A button that opens the model's dialog.
 * @param {Entry} entry
 */
export function modelButton(entry) {
  const source = entry.name !== entry.model && h("span", { class: "source" }, ` (${entry.source})`);
  return h(
    "button",
    { type: "button", class: "link", "data-column": "model", onClick: () => openModel(entry.name) },
    entry.model,
    source,
  );
}

/**
 * @param {Entry} entry
 * @param {Mark[]} marks
 */
export function modelCell(entry, marks) {
  const link = entry.link && h("span", { class: "outside" }, outsideLink(entry.link, "↗", `About ${entry.model}`));
  const facts = [entry.maker, entry.openWeights ? "open weights" : null].filter(Boolean).join(", ");
  return [
    modelButton(entry),
    link,
    " ",
    h("span", { class: "source", "data-column": "maker" }, facts),
    " ",
    badges(marks),
  ];
}
