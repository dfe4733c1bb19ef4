// Ties the controls to the state, and the state to the page.

import { FIELDS, dayNumber, dayText, nameOf, tabOf } from "./data.js";
import { build, byId, counted, html, patch } from "./dom.js";
import { MOST_LINES, chart } from "./chart.js";
import { modelView } from "./model.js";
import { readState, writeState } from "./state.js";
import { placesIn, standings } from "./stats.js";
import { across, leaderboard } from "./table.js";

/** @import {State} from "./state.js" */

const TABS = [...FIELDS.map(tabOf), ...(FIELDS.length > 1 ? ["across"] : [])];
const FILTERS = /** @type {const} */ (["platform", "difficulty"]);
const dialog = /** @type {HTMLDialogElement} */ (document.getElementById("model"));
let state = readState();
let pendingWrite = 0;

/** The open tab, its fields, and their first and last day. */
function current() {
  const tab = TABS.find((name) => name === state.tab) ?? TABS[0];
  const fields = FIELDS.filter((field) => tab === "across" || tabOf(field) === tab);
  const days = fields.flatMap(({ items }) => [items[0].day, items[items.length - 1].day]).sort();
  return { tab, fields, first: days[0], last: days[days.length - 1] };
}

function drawControls() {
  const { tab, first, last } = current();
  for (const name of TABS) {
    byId(`tab-${name}`).setAttribute("aria-selected", String(name === tab));
    byId(`tab-${name}`).tabIndex = name === tab ? 0 : -1;
  }
  byId("panel").setAttribute("aria-labelledby", `tab-${tab}`);
  for (const [end, day, property] of [["since", state.since ?? first, "--from"], ["until", state.until ?? last, "--to"]]) {
    const handle = Object.assign(byId(`${end}-handle`), { min: dayNumber(first), max: dayNumber(last), value: dayNumber(day) });
    const share = (Number(handle.value) - dayNumber(first)) / Math.max(1, dayNumber(last) - dayNumber(first));
    handle.setAttribute("aria-valuetext", day);
    // Where the handles meet at the right end, the first must be on top to be moved at all.
    handle.style.zIndex = end === "since" && share > 0.5 ? "2" : "1";
    byId("slider").style.setProperty(property, `${100 * share}%`);
    if (document.activeElement !== byId(end)) byId(end).value = day;
  }
  for (const filter of FILTERS) {
    byId(filter).querySelectorAll("input").forEach((box) => (box.checked = state[filter]?.includes(box.value) ?? true));
  }
}

function draw() {
  const [{ tab, fields, first, last }, focused, width] = [current(), document.activeElement?.id, byId("panel").clientWidth - 34];
  const problems = new Set(fields.flatMap((field) => placesIn(field, state).map((place) => field.items[place].problem))).size;
  const rows = tab === "across" ? [] : standings(fields[0], state);
  const { table, note } = tab === "across" ? across(state) : leaderboard(fields[0], rows, state);
  const ranked = tab === "across" ? "" : `; ${rows.filter((row) => row.rank).length} of ${counted(rows.length, "model")} ranked`;
  drawControls();
  byId("summary").textContent = problems
    ? `${counted(problems, "problem")} from ${state.since ?? first} to ${state.until ?? last}${ranked}`
    : `No problem is selected. The results have problems from ${first} to ${last}.`;
  patch(byId("table"), problems ? [table] : []);
  patch(byId("notes"), problems ? [note] : []);
  byId("months").hidden = !rows.length;
  patch(byId("chart"), chart(fields[0], rows.slice(0, MOST_LINES).map((row) => row.entry), state, width));

  const entry = state.model !== null && rows.length ? fields[0].entries[Number(state.model)] : undefined;
  if (entry) {
    if (!dialog.open) dialog.showModal();
    byId("model-name").textContent = entry.model;
    byId("model-body").replaceChildren(...modelView(fields[0], entry, state, byId("model-body").clientWidth).map(build));
  } else {
    dialog.close();
    if (focused) byId(focused)?.focus({ preventScroll: true });
  }
}

/** @param {Partial<State>} change */
function update(change) {
  state = { ...state, ...change };
  draw();
  // Browsers limit how often the address may change, and a drag would pass that limit.
  if (!pendingWrite) writeState(state);
  clearTimeout(pendingWrite);
  pendingWrite = setTimeout(() => {
    pendingWrite = 0;
    writeState(state);
  }, 100);
}

function addTabs() {
  TABS.forEach((tab, at) => {
    byId("tabs").append(build(html("button", { type: "button", role: "tab", id: `tab-${tab}`, "aria-controls": "panel" }, nameOf(tab))));
    const button = byId(`tab-${tab}`);
    button.addEventListener("click", () => update({ tab, sort: null, model: null }));
    button.addEventListener("keydown", ({ key }) => {
      const next = { ArrowLeft: at - 1, ArrowRight: at + 1, Home: 0, End: -1 }[key];
      if (next === undefined) return;
      const target = byId(`tab-${TABS.at(next % TABS.length)}`);
      target.focus();
      target.click();
    });
  });
}

function addFilters() {
  for (const filter of FILTERS) {
    const held = new Set(FIELDS.flatMap((field) => field.items.flatMap((item) => item[filter] ?? [])));
    const values = [...new Set(["easy", "medium", "hard", ...held])].filter((value) => held.has(value));
    byId(filter).append(...values.map((value) => build(html("label", {}, html("input", { type: "checkbox", value }), nameOf(value)))));
    byId(filter).hidden = !values.length;
    byId(filter).addEventListener("change", () => {
      const chosen = [...byId(filter).querySelectorAll("input")].filter((box) => box.checked).map((box) => box.value);
      update({ [filter]: chosen.length === values.length ? null : chosen });
    });
  }
}

function addWindow() {
  for (const end of ["since", "until"]) {
    byId(end).addEventListener("change", () => update({ [end]: byId(end).value || null }));
    byId(`${end}-handle`).addEventListener("input", () => {
      const [since, until] = ["since", "until"].map((name) => Number(byId(`${name}-handle`).value));
      update({ [end]: dayText(end === "since" ? Math.min(since, until) : Math.max(since, until)) });
    });
  }
  byId("reset").addEventListener("click", () => update({ since: null, until: null }));
  byId("fresh").addEventListener("click", () => {
    const { fields, last } = current();
    // A cutoff after the last problem would leave nothing.
    const latest = fields.flatMap((field) => field.entries.flatMap((entry) => entry.cutoff ?? [])).filter((day) => day < last).sort().pop();
    update({ since: latest ? dayText(dayNumber(latest) + 1) : null, until: null });
  });
}

addTabs();
addFilters();
addWindow();
byId("credit").hidden = FIELDS.every((field) => field.entries.every((entry) => entry.origin === "contestbench"));
byId("table").addEventListener("click", ({ target }) => update({ .../** @type {HTMLElement} */ (target).closest("button")?.dataset }));
dialog.addEventListener("close", () => {
  const opener = `open-${state.model}`;
  update({ model: null });
  byId(opener)?.focus();
});
addEventListener("hashchange", () => update(readState()));
addEventListener("resize", () => dialog.open || draw());
draw();
