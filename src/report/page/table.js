// A table that the reader can sort by any column. `leaderboard.js` and `across.js` give it their columns and rows.
//
// Each heading is a button whose `data-sort` holds the order that a click on it asks for. `app.js` puts that in the state.

import { html } from "./dom.js";

/** @import {Attributes, VirtualElement, VirtualNode} from "./dom.js" */

/**
 * @template Row
 * @typedef {object} Column
 * @property {string} name What the address and the ids call it.
 * @property {string} title
 * @property {string} [className]
 * @property {boolean} [highestFirst] The first click puts the highest value first, and not the lowest.
 * @property {(row: Row) => number | string} sortKey NaN comes last in either order.
 * @property {(row: Row) => VirtualNode[]} cell
 */

/**
 * @typedef {object} TableView
 * @property {VirtualElement} table
 * @property {string} note The explanation that goes under the table.
 */

/**
 * @param {number | string} a
 * @param {number | string} b
 * @param {boolean} descending
 */
function compareKeys(a, b, descending) {
  if (Number.isNaN(a) !== Number.isNaN(b)) {
    return Number.isNaN(a) ? 1 : -1;
  }
  if (a < b) {
    return descending ? 1 : -1;
  }
  if (a > b) {
    return descending ? -1 : 1;
  }
  return 0;
}

/**
 * @template Row
 * @param {Column<Row>} column
 * @param {string} sort
 * @param {string | null} direction Null unless the table is sorted by this column.
 */
function headingCell(column, sort, direction) {
  const nextSort = sort === column.name ? `-${column.name}` : column.name;
  const button = html("button", { type: "button", id: `sort-${column.name}`, "data-sort": nextSort }, column.title);
  return html("th", { scope: "col", class: column.className ?? null, "aria-sort": direction }, button);
}

/**
 * @template Row
 * @param {Column<Row>} column
 * @param {Row} row
 */
function bodyCell(column, row) {
  return html("td", { class: column.className ?? null, "data-column": column.name }, ...column.cell(row));
}

/**
 * @template Row
 * @param {Column<Row>[]} columns
 * @param {Row[]} rows
 * @param {string} sort A column's name, after a minus sign for the reverse order. With any other, the rows keep their order.
 * @param {(row: Row) => Attributes} rowAttributes
 */
export function sortableTable(columns, rows, sort, rowAttributes) {
  const sortColumn = columns.find((column) => column.name === sort.replace("-", ""));
  const isReversed = sort.startsWith("-");
  const descending = sortColumn?.highestFirst ? !isReversed : isReversed;
  const sortedRows = [...rows];
  if (sortColumn) {
    sortedRows.sort((a, b) => compareKeys(sortColumn.sortKey(a), sortColumn.sortKey(b), descending));
  }

  const direction = descending ? "descending" : "ascending";
  const headings = columns.map((column) => headingCell(column, sort, column === sortColumn ? direction : null));
  const body = sortedRows.map((row) => html("tr", rowAttributes(row), ...columns.map((column) => bodyCell(column, row))));
  return html("table", {}, html("thead", {}, html("tr", {}, ...headings)), html("tbody", {}, ...body));
}
