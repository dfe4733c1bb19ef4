// The page's entry point. It holds the state, and draws the whole page again whenever that changes.
//
// Every change, whether from a control, from the table or from the address, goes through `update`.

import { acrossScenarios } from "./across.js";
import { MOST_LINES, chart, legend } from "./chart.js";
import { ACROSS_TAB, addControls, drawControls, openTab } from "./controls.js";
import { build, byId, counted, patch } from "./dom.js";
import { leaderboard } from "./leaderboard.js";
import { modelView } from "./model.js";
import { readState, writeState } from "./state.js";
import { isRanked, selectedIndices, standings } from "./stats.js";

/** @import {Tab} from "./controls.js" */
/** @import {Category, Entry} from "./data.js" */
/** @import {State} from "./state.js" */
/** @import {Standing} from "./stats.js" */

/** The pixels that a card's padding and border take from its width, as the style sheet sets them. */
const CARD_INSET = 34;

/** How long the state must stay the same before the address catches up with it. */
const ADDRESS_DELAY_MS = 100;

const dialog = /** @type {HTMLDialogElement} */ (document.getElementById("model"));
let state = readState();
/** The timer that will write the address, or 0. */
let addressTimer = 0;

function draw() {
  // These are read before anything changes. Reading a width afterwards would make the browser lay the page out twice.
  const focusedId = document.activeElement?.id;
  const chartWidth = byId("panel").clientWidth - CARD_INSET;

  const tab = openTab(state);
  const category = tab.categories[0];
  const rows = tab.name === ACROSS_TAB ? [] : standings(category, state);
  drawControls(tab, state);
  drawTable(tab, rows);
  drawChart(category, rows, chartWidth);

  const openEntry = state.model !== null && rows.length > 0 ? category.entries[Number(state.model)] : undefined;
  if (openEntry) {
    drawDialog(category, openEntry);
  } else {
    dialog.close();
    // Sorting can move an id to another element, and the focus should follow it.
    if (focusedId) {
      byId(focusedId)?.focus({ preventScroll: true });
    }
  }
}

/** @param {Tab} tab */
function countProblems(tab) {
  const problems = new Set();
  for (const category of tab.categories) {
    for (const index of selectedIndices(category, state)) {
      problems.add(category.items[index].problem);
    }
  }
  return problems.size;
}

/**
 * Draws the table, with the summary above it and the note below.
 * @param {Tab} tab
 * @param {Standing[]} rows
 */
function drawTable(tab, rows) {
  const problems = countProblems(tab);
  if (problems === 0) {
    byId("summary").textContent = `No problem is selected. The results have problems from ${tab.first} to ${tab.last}.`;
    patch(byId("table"), []);
    patch(byId("notes"), []);
    return;
  }

  const isAcross = tab.name === ACROSS_TAB;
  let summary = `${counted(problems, "problem")} from ${state.since ?? tab.first} to ${state.until ?? tab.last}`;
  if (!isAcross) {
    summary += `; ${rows.filter(isRanked).length} of ${counted(rows.length, "model")} ranked`;
  }
  const view = isAcross ? acrossScenarios(state) : leaderboard(tab.categories[0], rows, state);
  byId("summary").textContent = summary;
  patch(byId("table"), [view.table]);
  patch(byId("notes"), [view.note]);
}

/**
 * Charts the best models.
 * @param {Category} category
 * @param {Standing[]} rows Best first.
 * @param {number} width
 */
function drawChart(category, rows, width) {
  const entries = rows.slice(0, MOST_LINES).map((row) => row.entry);
  byId("months").hidden = rows.length === 0;
  patch(byId("chart"), [chart(category, entries, state, width), legend(entries)]);
}

/**
 * @param {Category} category
 * @param {Entry} entry
 */
function drawDialog(category, entry) {
  // The dialog has no width until it is open.
  if (!dialog.open) {
    dialog.showModal();
  }
  byId("model-name").textContent = entry.model;
  const body = byId("model-body");
  body.replaceChildren(...modelView(category, entry, state, body.clientWidth).map(build));
}

/** @param {Partial<State>} change */
function update(change) {
  state = { ...state, ...change };
  draw();
  updateAddress();
}

/**
 * Browsers limit how often the address may change, and a drag would pass that limit. So of a quick series of changes,
 * only the first and the last are written.
 */
function updateAddress() {
  if (addressTimer === 0) {
    writeState(state);
  }
  clearTimeout(addressTimer);
  addressTimer = setTimeout(() => {
    addressTimer = 0;
    writeState(state);
  }, ADDRESS_DELAY_MS);
}

/**
 * Each button in the table holds its change of state in a data attribute, which is `data-sort` or `data-model`.
 * @param {Event} event
 */
function onTableClick(event) {
  const button = /** @type {HTMLElement} */ (event.target).closest("button");
  update({ ...button?.dataset });
}

/** Gives the focus back to the button that opened the dialog. */
function onDialogClose() {
  const openerId = `open-${state.model}`;
  update({ model: null });
  byId(openerId)?.focus();
}

function onResize() {
  // Drawing the dialog again would fold up the samples that the reader has opened.
  if (!dialog.open) {
    draw();
  }
}

function start() {
  addControls(() => state, update);
  byId("table").addEventListener("click", onTableClick);
  dialog.addEventListener("close", onDialogClose);
  addEventListener("hashchange", () => update(readState()));
  addEventListener("resize", onResize);
  draw();
}

start();
