// Two models side by side: their paired difference, and the problems that only one of them solves.
//
// The figures are those of `src/score/compare.rs`, which explains them.

import { h } from "preact";

import { entryNamed, itemNoun, tabOf } from "./data.js";
import { SEE_LEADERBOARD, SHOW_EVERYTHING } from "./empty.js";
import { CONTEST_COLUMNS, ITEM_COLUMN, itemRecord, itemWords } from "./item-columns.js";
import { badges, markKey, marksOf } from "./marks.js";
import { update } from "./navigation.js";
import { leaders, pickedEntries } from "./picks.js";
import { byItem, byProblem, selectedIndices } from "./selection.js";
import { differingConditions, isRanked, standings } from "./standings.js";
import { viewNamed } from "./state.js";
import { Z_95, clusteredMean, isSolved, meanAt } from "./stats.js";
import { listingView } from "./table.js";
import { Notice } from "./widgets.js";
import { windowText } from "./windows.js";
import { counted, displayName, intervalText, listed, oneDecimal } from "./words.js";

/** @import {Category, Entry, Item} from "./data.js" */
/** @import {Selection} from "./selection.js" */
/** @import {State} from "./state.js" */
/** @import {Column} from "./table.js" */
/** @import {ViewProps} from "./views.js" */

/** @typedef {{item: Item, scores: number[]}} Flip An item that one model solves and the other does not. */

/**
 * @typedef {object} Comparison
 * @property {Entry[]} pair
 * @property {number} problems How many problems both have answered.
 * @property {number[]} scores Each model's score on those.
 * @property {number} difference The first score less the second.
 * @property {number[]} interval The 95% confidence interval of the difference.
 * @property {Flip[]} flips
 */

/** On fewer problems than this, the interval is too rough to say that a difference is real. */
const FEWEST_PROBLEMS = 20;

/**
 * The first model's dates decide for both, so that a pair is never split.
 * @param {Category} category
 * @param {Entry[]} pair
 * @param {Selection} selection
 * @returns {Comparison}
 */
function compare(category, pair, selection) {
  const { items } = category;
  const listings = byItem(category, [...items.keys()]);
  const first = pair[0].scores;
  const second = items.map((item) => meanAt(pair[1].scores, listings.get(item.id.toLowerCase()) ?? []));
  const shared = selectedIndices(category, selection).filter(
    (index) => first[index] !== null && !Number.isNaN(second[index]),
  );
  const differences = first.map((score, index) => 100 * ((score ?? NaN) - second[index]));
  const { mean, variance, problems } = clusteredMean(differences, byProblem(category, shared));
  const margin = Z_95 * Math.sqrt(variance);
  const pairs = shared.map((index) => ({ item: items[index], scores: [first[index] ?? NaN, second[index]] }));
  return {
    pair,
    problems,
    scores: [100 * meanAt(first, shared), 100 * meanAt(second, shared)],
    difference: mean,
    interval: [Math.max(-100, mean - margin), Math.min(100, mean + margin)],
    flips: pairs.filter(({ scores }) => isSolved(scores[0]) !== isSolved(scores[1])),
  };
}

/**
 * The difference in words, from the side of the model that is ahead.
 * @param {Comparison} comparison
 */
function verdictText({ pair, problems, difference, interval }) {
  if (problems === 0) {
    return `${pair[0].name} and ${pair[1].name} have answered none of these problems in common. Choose other models, or other problems.`;
  }
  const firstIsAhead = difference >= 0;
  const [ahead, behind] = firstIsAhead ? pair : [pair[1], pair[0]];
  const lead = oneDecimal(Math.abs(difference));
  const standing = lead === "0.0" ? "level with" : `${lead} points ahead of`;
  const sentence = `${ahead.name} is ${standing} ${behind.name} on ${counted(problems, "shared problem")}`;
  if (problems < FEWEST_PROBLEMS) {
    return `${sentence}, which is too few to tell them apart.`;
  }
  const ends = firstIsAhead ? interval : [-interval[1], -interval[0]];
  const meaning = ends[0] > 0 ? "That is more than chance would explain." : "Chance could explain that.";
  return `${sentence} (95% interval ${intervalText(ends)}). ${meaning}`;
}

/**
 * Stays at the foot of the leaderboard while exactly two models are ticked.
 * @param {ViewProps} props
 */
export function PairBanner({ category, selection, state }) {
  const pair = pickedEntries(category, state);
  if (pair.length !== 2) {
    return null;
  }
  const cause = verdictText(compare(category, pair, selection));
  return h(
    "div",
    { class: "banner", id: "pair" },
    h(Notice, { cause, wayOut: { label: "See where they differ", change: viewNamed("compare") } }),
  );
}

/**
 * The ticked models, made up to two with the leaders.
 * @param {Category} category
 * @param {State} state
 */
function pairOf(category, state) {
  return [...new Set([...pickedEntries(category, state), ...leaders(category)])].slice(0, 2);
}

/**
 * Choosing the other side's model swaps the two.
 * @param {Category} category
 * @param {Entry[]} pair
 * @param {number} side
 */
function modelChooser(category, pair, side) {
  /** @param {Event} event */
  function onChange(event) {
    const chosen = /** @type {HTMLSelectElement} */ (event.currentTarget).value;
    const kept = pair[1 - side].name;
    const other = chosen === kept ? pair[side].name : kept;
    update({ pick: side === 0 ? [chosen, other] : [other, chosen] });
  }
  const options = leaders(category).map(({ name }) => h("option", { value: name }, name));
  return h(
    "label",
    null,
    side === 0 ? "Model A" : "Model B",
    h("select", { id: side === 0 ? "model-a" : "model-b", value: pair[side].name, onChange }, options),
  );
}

/**
 * @param {number} side
 * @returns {Column<Flip>}
 */
function sideColumn(side) {
  return {
    name: side === 0 ? "a" : "b",
    title: side === 0 ? "Model A" : "Model B",
    className: "number",
    highestFirst: true,
    sortKey: (flip) => flip.scores[side],
    cell: ({ scores }) => h("span", { class: isSolved(scores[side]) ? "good" : "bad" }, oneDecimal(100 * scores[side])),
  };
}

/**
 * @param {Comparison} comparison
 * @param {ViewProps} props
 */
function flipsCard({ pair, flips }, { category, state }) {
  const onlyFirst = flips.filter(({ scores }) => isSolved(scores[0])).length;
  const table = listingView(
    {
      name: `${displayName(tabOf(category))} differences`,
      noun: "problems",
      summary: `Only A solves ${counted(onlyFirst, itemNoun(category))}, and only B solves ${flips.length - onlyFirst}`,
      columns: [ITEM_COLUMN, sideColumn(0), sideColumn(1), ...CONTEST_COLUMNS],
      rows: flips,
      defaultSort: "day",
      keyOf: ({ item }) => item.id,
      wordsOf: itemWords,
      recordOf: ({ item, scores }) => ({
        ...itemRecord(item),
        model_a: pair[0].name,
        a: 100 * scores[0],
        model_b: pair[1].name,
        b: 100 * scores[1],
      }),
    },
    state,
  );
  return h(
    "section",
    { class: "card" },
    table,
    flips.length === 0 &&
      h(Notice, { cause: "The two solve the same problems here. Choose other models, or other dates." }),
    h("p", { class: "note" }, `A model solves a ${itemNoun(category)} here if at least half of its answers are right.`),
  );
}

/** @param {ViewProps} props */
export function Compare(props) {
  const { category, selection, state } = props;
  const pair = pairOf(category, state);
  if (pair.length < 2) {
    const cause = "This scenario has results of only one model, so there is nothing to compare.";
    return h("section", { class: "card" }, h(Notice, { cause, wayOut: SEE_LEADERBOARD }));
  }
  const comparison = compare(category, pair, selection);
  const hasShared = comparison.problems > 0;
  const all = standings(category, selection);
  const rows = pair.flatMap((entry) => all.filter((row) => row.entry === entry));
  const sides = rows.map((row, side) =>
    h(
      "div",
      null,
      modelChooser(category, pair, side),
      h("p", null, h("strong", { class: "big" }, oneDecimal(comparison.scores[side])), " ", badges(marksOf(row))),
    ),
  );

  const notes = [`Each score is pass@1 on the problems ${windowText(category, selection)} that both have answered.`];
  notes.push("Comparing problem by problem can show a gap that two overlapping intervals would hide.");
  const differing = differingConditions(rows);
  if (differing.length > 0) {
    notes.push(`The two results were not made alike. They differ in ${listed(differing)}.`);
  }
  if (!rows.every(isRanked)) {
    notes.push("Not both are ranked here, so read their marks before you trust the difference.");
  }
  const absent = state.pick.filter((name) => !entryNamed(category, name));
  const verdict = hasShared
    ? h("p", { id: "verdict", role: "status" }, verdictText(comparison))
    : h(Notice, { cause: verdictText(comparison), wayOut: SHOW_EVERYTHING });
  return [
    h(
      "section",
      { class: "card" },
      absent.length > 0 && h(Notice, { cause: `This scenario has no results of ${listed(absent)}.` }),
      h("div", { class: "sides" }, sides),
      verdict,
      h("p", { class: "note" }, notes.join(" ")),
      markKey(rows.flatMap(marksOf)),
    ),
    hasShared && flipsCard(comparison, props),
  ];
}
