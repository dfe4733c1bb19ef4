// A table that the reader can sort, search and download. Each view gives it columns and rows.

import { Component, createRef, h } from "preact";

import { CopyLink, downloadCsv } from "./export.js";
import { update, updateInGesture } from "./navigation.js";
import { Notice, Shortened } from "./widgets.js";

/** @import {ComponentChildren} from "preact" */
/** @import {CsvRecord} from "./export.js" */
/** @import {State} from "./state.js" */

/**
 * @template Row
 * @typedef {object} Column
 * @property {string} name What the address and the ids call it.
 * @property {ComponentChildren} title
 * @property {string} [className]
 * @property {boolean} [namesRow] Its cells say what the row is about, so they stay in sight when the table scrolls.
 * @property {boolean} [highestFirst] The first click puts the highest value first, and not the lowest.
 * @property {(row: Row) => number | string} [sortKey] NaN comes last in either order.
 * @property {(row: Row) => ComponentChildren} cell
 */

/**
 * @template Row
 * @typedef {object} Listing
 * @property {string} name What a screen reader calls the table, and the name of its file.
 * @property {string} noun What a row is, in the plural.
 * @property {string} summary
 * @property {Column<Row>[]} columns
 * @property {Row[]} rows
 * @property {string} defaultSort
 * @property {(row: Row) => string} keyOf What tells a row from the others, so that the focus follows it when it moves.
 * @property {(row: Row) => (string | null)[]} wordsOf The texts in which a search looks.
 * @property {(row: Row) => CsvRecord} recordOf
 * @property {(row: Row) => string | undefined} [classOf]
 * @property {ComponentChildren} [extraControl]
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
 * The column and the direction that the state asks for, or the default ones if the table has no such column.
 * @template Row
 * @param {Listing<Row>} listing
 * @param {State} state
 */
function sortingOf({ columns, defaultSort }, state) {
  /** @param {string | null} sort */
  const columnOf = (sort) => columns.find(({ name }) => sort === name || sort === `-${name}`);
  const sort = state.sort !== null && columnOf(state.sort) ? state.sort : defaultSort;
  const column = columnOf(sort);
  const isReversed = sort.startsWith("-");
  return { sort, column, descending: column?.highestFirst ? !isReversed : isReversed };
}

/**
 * The rows that hold every word of the search, in the chosen order.
 * @template Row
 * @param {Listing<Row>} listing
 * @param {State} state
 */
function shownRows(listing, state) {
  const sought = (state.search ?? "").toLowerCase().split(/\s+/);
  const rows = listing.rows.filter((row) => {
    const text = listing.wordsOf(row).join(" ").toLowerCase();
    return sought.every((word) => text.includes(word));
  });
  const { column, descending } = sortingOf(listing, state);
  const sortKey = column?.sortKey;
  return sortKey ? rows.sort((a, b) => compareKeys(sortKey(a), sortKey(b), descending)) : rows;
}

/**
 * @template Row
 * @param {Listing<Row>} listing
 * @param {State} state
 */
function headings(listing, state) {
  const sorting = sortingOf(listing, state);
  const direction = sorting.descending ? "descending" : "ascending";
  return listing.columns.map((column) => {
    const onClick = () => update({ sort: sorting.sort === column.name ? `-${column.name}` : column.name });
    const content = column.sortKey
      ? h("button", { type: "button", id: `sort-${column.name}`, onClick }, column.title)
      : column.title;
    const className = column.namesRow ? "row-name" : column.className;
    return h(
      "th",
      {
        key: column.name,
        scope: "col",
        class: className,
        "aria-sort": column === sorting.column ? direction : undefined,
      },
      content,
    );
  });
}

/**
 * @template Row
 * @param {Listing<Row>} listing
 * @param {Row} row
 */
function bodyRow({ columns, keyOf, classOf }, row) {
  const cells = columns.map(({ name, className, namesRow, cell }) =>
    namesRow
      ? h("th", { key: name, scope: "row", class: "row-name" }, cell(row))
      : h("td", { key: name, class: className, "data-column": name }, cell(row)),
  );
  return h("tr", { key: keyOf(row), class: classOf?.(row) }, cells);
}

/**
 * @template Row
 * @param {Listing<Row>} listing
 * @param {Row[]} rows
 * @param {State} state
 */
function toolbar({ name, noun, recordOf, extraControl }, rows, state) {
  /** @param {Event} event */
  const onInput = (event) =>
    updateInGesture({ search: /** @type {HTMLInputElement} */ (event.currentTarget).value || null });
  const download = () => downloadCsv(name.toLowerCase().replaceAll(" ", "-"), rows.map(recordOf));
  return h(
    "div",
    { class: "toolbar" },
    extraControl,
    h("input", {
      type: "search",
      id: "search",
      value: state.search ?? "",
      placeholder: `Search ${noun}`,
      "aria-label": `Search ${noun}`,
      onInput,
    }),
    h("button", { type: "button", id: "download", disabled: rows.length === 0, onClick: download }, "Download CSV"),
    h(CopyLink, null),
  );
}

/**
 * Keeps a line from breaking at the hyphens of a day.
 * @param {string} text
 */
function withWholeDays(text) {
  // The days are every second part.
  return text.split(/(\d{4}-\d\d-\d\d)/).map((part, index) => (index % 2 === 1 ? h("time", null, part) : part));
}

/**
 * A table that is too wide for the page scrolls in a box. Its headings can stick only to that box, so it then scrolls up
 * and down in it too. A table that fits scrolls with the page.
 * @extends {Component<{name: string}, {isTooWide: boolean}>}
 */
class TableBox extends Component {
  state = { isTooWide: false };
  box = createRef();

  observer = new ResizeObserver(() => {
    const box = this.box.current;
    this.setState({ isTooWide: box.firstElementChild.offsetWidth > box.offsetWidth });
  });

  componentDidMount() {
    this.observer.observe(this.box.current);
    this.observer.observe(this.box.current.firstElementChild);
  }

  componentWillUnmount() {
    this.observer.disconnect();
  }

  render() {
    const { isTooWide } = this.state;
    // The keyboard can scroll the box only if that can take the focus.
    const scrolling = isTooWide ? { class: "scroll", tabIndex: 0 } : {};
    return [
      h(
        "div",
        { id: "table", role: "region", "aria-label": this.props.name, ref: this.box, ...scrolling },
        this.props.children,
      ),
      isTooWide && h("p", { class: "note" }, "Scroll the table, sideways too, to see all of it."),
    ];
  }
}

/**
 * The table, under its summary and its toolbar. A listing with no rows gets only those two, and its view must say why.
 * @template Row
 * @param {Listing<Row>} listing
 * @param {State} state
 */
export function listingView(listing, state) {
  const rows = shownRows(listing, state);
  /** @param {number} shown */
  const table = (shown) =>
    h(
      TableBox,
      { name: listing.name },
      h(
        "table",
        null,
        h("thead", null, h("tr", null, headings(listing, state))),
        h(
          "tbody",
          null,
          rows.slice(0, shown).map((row) => bodyRow(listing, row)),
        ),
      ),
    );
  const noMatch = {
    cause: `None of these ${listing.noun} matches “${state.search}”.`,
    wayOut: { label: "Clear the search", change: { search: null } },
  };
  return [
    h(
      "div",
      { class: "table-top" },
      h("p", { id: "summary", role: "status" }, withWholeDays(listing.summary)),
      toolbar(listing, rows, state),
    ),
    rows.length > 0
      ? h(Shortened, { count: rows.length, content: table })
      : listing.rows.length > 0 && h(Notice, noMatch),
  ];
}
