// The leaderboard of one scenario, and the view across scenarios.

import { FIELDS, nameOf, tabOf } from "./data.js";
import { html, tenths } from "./dom.js";
import { standings } from "./stats.js";

/** @import {Field} from "./data.js" */
/** @import {Child} from "./dom.js" */
/** @import {State} from "./state.js" */
/** @import {Standing} from "./stats.js" */

/**
 * @template T
 * @typedef {object} Column
 * @property {string} name
 * @property {string} title
 * @property {string} [style]
 * @property {(row: T) => number | string} key Least first. NaN is last in either order.
 * @property {(row: T) => Child[]} cell
 */

/**
 * @template T
 * @param {Column<T>[]} columns
 * @param {T[]} rows
 * @param {string} sort
 * @param {(row: T) => Record<string, string | null>} attributes
 */
function sortable(columns, rows, sort, attributes) {
  const sorted = columns.find((column) => column.name === sort.replace("-", ""));
  const sign = sort.startsWith("-") ? -1 : 1;
  /** @type {(a: number | string, b: number | string) => number} */
  const order = (a, b) => Number(Number.isNaN(a)) - Number(Number.isNaN(b)) || sign * (a < b ? -1 : Number(a > b));
  const ordered = sorted ? [...rows].sort((a, b) => order(sorted.key(a), sorted.key(b))) : rows;
  const head = columns.map((column) => {
    const direction = column === sorted ? (sign > 0 === (column.style?.includes("score") ?? false) ? "descending" : "ascending") : null;
    const button = html("button", { type: "button", id: `sort-${column.name}`, "data-sort": sort === column.name ? `-${sort}` : column.name }, column.title);
    return html("th", { scope: "col", class: column.style ?? null, "aria-sort": direction }, button);
  });
  const body = ordered.map((row) =>
    html("tr", attributes(row), ...columns.map((column) => html("td", { class: column.style ?? null, "data-column": column.name }, ...column.cell(row)))));
  return html("table", {}, html("thead", {}, html("tr", {}, ...head)), html("tbody", {}, ...body));
}

/** @param {Standing} row */
function marks({ entry, overlaps, modelTests }) {
  /** @type {(text: string, title: string, style?: string) => Child} */
  const mark = (text, title, style = "") => html("span", { class: `mark ${style}`, title }, text);
  return [
    overlaps && mark("overlaps cutoff", "Its training data may hold problems of this window, so it is not ranked."),
    ...entry.flags.map((flag) => mark(`drop on ${nameOf(flag.platform)}`, `It drops ${tenths(flag.drop)} points from ${flag.day} on.`, "bad")),
    modelTests > 0 && mark(`${Math.round(100 * modelTests)}% model tests`, "These tests rest on model-written references alone."),
  ];
}

/**
 * @param {Field} field
 * @param {Standing[]} rows
 * @param {State} state
 */
export function leaderboard(field, rows, state) {
  const isMixed = new Set(rows.filter((row) => row.rank).map((row) => row.entry.footing)).size > 1;
  /** @param {Standing} row */
  const isTied = (row) => rows.some((other) => other !== row && other.rank === row.rank);
  /** @param {Standing} row */
  const bar = (row) => html("span", { class: "bar" }, html("span", { style: `left: ${row.low}%; width: ${row.high - row.low}%` }));
  /** @param {Standing} row */
  const opener = ({ entry }) => html("button", { type: "button", title: entry.model, id: `open-${field.entries.indexOf(entry)}`, "data-model": field.entries.indexOf(entry) }, entry.model);
  /** @param {Standing} row */
  const coverage = (row) => html("span", { class: row.coverage < 1 ? "mark" : null }, `${Math.floor(100 * row.coverage)}%`);
  /** @type {Column<Standing>[]} */
  const columns = [
    { name: "rank", title: "Rank", style: "number", key: (row) => row.rank, cell: (row) => [row.rank ? `${isTied(row) ? "=" : ""}${row.rank}${isMixed ? "*" : ""}` : "–"] },
    { name: "model", title: "Model", key: (row) => row.entry.model.toLowerCase(), cell: (row) => [opener(row)] },
    { name: "score", title: "pass@1", style: "number score", key: (row) => -row.score, cell: (row) => [tenths(row.score)] },
    { name: "interval", title: "Interval", key: (row) => row.low, cell: (row) => (row.problems ? [bar(row), `${tenths(row.low)}–${tenths(row.high)}`] : []) },
    { name: "ties", title: "Could rank", style: "wide", key: (row) => row.best, cell: (row) => [row.rank ? [...new Set([row.best, row.worst])].join("–") : ""] },
    { name: "problems", title: "Problems", style: "number", key: (row) => row.problems, cell: (row) => [String(row.problems)] },
    { name: "coverage", title: "Coverage", style: "number", key: (row) => row.coverage, cell: (row) => [coverage(row)] },
    { name: "cutoff", title: "Cutoff", key: (row) => row.entry.cutoff ?? NaN, cell: (row) => [row.entry.cutoff ?? "unknown"] },
    { name: "marks", title: "Marks", key: (row) => Number(row.overlaps) + row.entry.flags.length, cell: marks },
    { name: "origin", title: "From", style: "soft", key: (row) => row.entry.origin, cell: (row) => [html("span", { title: row.entry.source }, nameOf(row.entry.origin))] },
  ];
  const note = "A model is not ranked if its cutoff is on or after the window’s start, or if it covers only part of the window. " +
    "“Could rank” spans the models whose intervals overlap its own." +
    (isMixed ? " * Ranked across origins or releases, whose prompts, tests or graders differ." : "");
  return { table: sortable(columns, rows, state.sort ?? "score", (row) => ({ class: row.rank ? null : "unranked" })), note };
}

/** @param {State} state */
export function across(state) {
  const fields = FIELDS.map((field) => standings(field, state).filter((row) => row.problems));
  const models = [...new Set(fields.flat().map((row) => row.entry.model))].map((model) => {
    const rows = fields.map((field) => field.find((row) => row.entry.model === model && row.rank) ?? field.find((row) => row.entry.model === model));
    // Fields differ in size, so a rank is taken as a share of its field.
    const shares = rows.flatMap((row, at) => (row?.rank ? [(row.rank - 1) / Math.max(1, fields[at].filter((other) => other.rank).length - 1)] : []));
    return { model, rows, spread: shares.length > 1 ? Math.round(100 * (Math.max(...shares) - Math.min(...shares))) : NaN };
  });
  /** @type {Column<(typeof models)[number]>[]} */
  const scenarios = FIELDS.map((field, at) => ({
    name: `s${at}`, title: nameOf(tabOf(field)), style: "number score", key: ({ rows }) => -(rows[at]?.score ?? NaN),
    cell: ({ rows: { [at]: row } }) => (row ? [tenths(row.score), html("span", { class: "soft", title: nameOf(row.entry.origin) }, row.rank ? ` #${row.rank}` : " (unranked)")] : []),
  }));
  const table = sortable([
    { name: "model", title: "Model", key: (row) => row.model.toLowerCase(), cell: (row) => [row.model] },
    { name: "spread", title: "Moves by", style: "number score", key: (row) => -row.spread, cell: (row) => [!Number.isNaN(row.spread) && html("span", { class: row.spread >= 25 ? "mark" : null }, `${row.spread}%`)] },
    ...scenarios,
  ], models, state.sort ?? "spread", () => ({}));
  return { table, note: "“Moves by” is the gap between a model’s best and worst rank, as a share of the ranked models. Scenarios may have different models, problems and origins." };
}
