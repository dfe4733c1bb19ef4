// The columns that describe an item, for the tables that have a row for each.

import { DIFFICULTIES } from "./selection.js";
import { itemLink } from "./widgets.js";
import { DASH, displayName } from "./words.js";

/** @import {Item} from "./data.js" */
/** @import {Column} from "./table.js" */

/** @typedef {{item: Item}} ItemRow */

/** @type {Column<ItemRow>} */
export const ITEM_COLUMN = {
  name: "problem",
  title: "Problem",
  namesRow: true,
  sortKey: ({ item }) => item.id.toLowerCase(),
  cell: ({ item }) => itemLink(item),
};

/** @type {Column<ItemRow>[]} */
export const CONTEST_COLUMNS = [
  { name: "day", title: "Date", highestFirst: true, sortKey: ({ item }) => item.day, cell: ({ item }) => item.day },
  {
    name: "platform",
    title: "Platform",
    sortKey: ({ item }) => item.platform,
    cell: ({ item }) => displayName(item.platform),
  },
  {
    name: "difficulty",
    title: "Difficulty",
    sortKey: ({ item }) => (item.difficulty === null ? NaN : DIFFICULTIES.indexOf(item.difficulty)),
    cell: ({ item }) => displayName(item.difficulty ?? DASH),
  },
];

/** @param {ItemRow} row */
export function itemWords({ item }) {
  return [item.id, item.title, item.day, item.platform, item.difficulty];
}

/** @param {Item} item */
export function itemRecord({ id, title, day, platform, difficulty, link }) {
  return { id, title, date: day, platform, difficulty, link };
}
