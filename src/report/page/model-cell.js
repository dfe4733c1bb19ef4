// The cell that names a model in a table. Its marks are in it too, so that they stay in sight on a narrow screen.

import { h } from "preact";

import { badges } from "./marks.js";
import { openModel } from "./navigation.js";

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
  return [modelButton(entry), " ", badges(marks)];
}
