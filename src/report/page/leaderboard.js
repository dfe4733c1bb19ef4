// The first view of a category: its ranked table, and the charts under it.

import { h } from "preact";

import { PairBanner } from "./compare.js";
import { CostChart } from "./cost-chart.js";
import { lastDay, tabOf } from "./data.js";
import { cutoffText, knownCutoff, markKey, marksOf } from "./marks.js";
import { FEW_PROBLEMS_NOTE, MonthChart } from "./month-chart.js";
import { update } from "./navigation.js";
import { MOST_PICKS, chartedEntries, pickedEntries } from "./picks.js";
import { rankingColumns, standingRecord } from "./ranking-table.js";
import { byProblem, selectedIndices } from "./selection.js";
import { differingConditions, isRanked, standings } from "./standings.js";
import { presetWindow } from "./state.js";
import { listingView } from "./table.js";
import { Notice } from "./widgets.js";
import { selectionOf, windowDays, windowText } from "./windows.js";
import { counted, displayName, listed } from "./words.js";

/** @import {Category} from "./data.js" */
/** @import {Standing} from "./standings.js" */
/** @import {ViewProps} from "./views.js" */
/** @import {State} from "./state.js" */

/**
 * @param {Category} category
 * @param {State} state
 */
function nobodyRanked(category, state) {
  const fair = presetWindow("fair");
  const wouldHelp = standings(category, selectionOf(category, { ...state, ...fair })).some(isRanked);
  const cause = "No model can be ranked on these problems. The mark by each name says why.";
  if (wouldHelp) {
    return h(Notice, { cause, wayOut: { label: "Use the fair window", change: fair } });
  }
  const cutoffsAreTooLate = category.entries.every(({ cutoff }) => cutoff !== null && cutoff >= lastDay(category));
  return h(Notice, {
    cause: cutoffsAreTooLate
      ? "No model can be ranked on any dates, because no problem here is newer than any model’s cutoff."
      : cause,
  });
}

/**
 * @param {Standing[]} rows
 * @param {string[]} differing The conditions in which the ranked models differ.
 */
function tableNote(rows, differing) {
  const sentences = [
    "pass@1 is the percentage of answers that are right.",
    "“Could rank” spans the models whose intervals overlap its own. Compare is more exact, and can tell some of those apart.",
  ];
  if (rows.some((row) => !Number.isNaN(row.spending.output))) {
    sentences.push("Tokens are those that the model wrote, reasoning included.");
  }
  if (rows.some((row) => row.entry.link !== null)) {
    sentences.push("A name opens the model’s results, and ↗ leads to a page about it.");
  }
  if (differing.length > 0) {
    sentences.push(`* The ranked results were not all made alike. They differ in ${listed(differing)}.`);
  }
  return h("p", { class: "note", id: "notes" }, sentences.join(" "));
}

/**
 * What all rows of a downloaded table rest on. A file that is passed on must not lose that.
 * @param {ViewProps} props
 * @param {string[]} differing
 */
function basisRecord({ category, selection }, differing) {
  return {
    differs_in: differing.join("; "),
    ...windowDays(category, selection),
    platforms: selection.platform?.join("; ") ?? "all",
    difficulties: selection.difficulty?.join("; ") ?? "all",
  };
}

/** @param {ViewProps} props */
function Months({ category, selection, state }) {
  const lines = chartedEntries(category, state).map(({ entry, colour }) => {
    return {
      name: entry.name,
      colour,
      scores: entry.scores,
      cutoff: knownCutoff(entry),
      remark: `cutoff ${cutoffText(entry)}`,
    };
  });
  const indices = selectedIndices(category, { ...selection, since: null, until: null });
  const label = "pass@1 by month for the models in the legend";
  const untick = h("button", { type: "button", onClick: () => update({ pick: [] }) }, "Untick all");
  return h(
    "section",
    { class: "card", id: "months" },
    h(
      "div",
      { class: "table-top" },
      h("h2", null, "Score by month"),
      pickedEntries(category, state).length > 0 && untick,
    ),
    h(MonthChart, { category, indices, lines, shaded: selection, label, height: 260 }),
    h(
      "p",
      { class: "note" },
      "The shading is the window that the table is scored on. A dashed vertical line is a model’s training cutoff: ",
      "it may have seen the problems to the left, and a fall there is a sign of contamination. ",
      `${FEW_PROBLEMS_NOTE} Tick up to ${MOST_PICKS} models in the table to chart them, or two to compare them.`,
    ),
  );
}

/** @param {ViewProps} props */
export function Leaderboard(props) {
  const { category, selection, state } = props;
  const rows = standings(category, selection);
  const ranked = rows.filter(isRanked);
  const differing = differingConditions(ranked);
  const problems = byProblem(category, selectedIndices(category, selection)).length;
  const table = listingView(
    {
      name: `${displayName(tabOf(category))} leaderboard`,
      noun: "models",
      summary: `${counted(problems, "problem")} ${windowText(category, selection)}; ${ranked.length} of ${counted(rows.length, "model")} ranked`,
      columns: rankingColumns(category, rows, state, differing.length > 0 ? "*" : ""),
      rows,
      defaultSort: "score",
      keyOf: (row) => row.entry.name,
      wordsOf: ({ entry }) => [entry.name, entry.maker, entry.openWeights ? "open weights" : null],
      recordOf: (row) => ({ ...standingRecord(row), ...basisRecord(props, differing) }),
      classOf: (row) => (isRanked(row) ? undefined : "unranked"),
    },
    state,
  );
  return [
    h(
      "section",
      { class: "card" },
      ranked.length === 0 && nobodyRanked(category, state),
      table,
      tableNote(rows, differing),
      markKey(rows.flatMap(marksOf)),
    ),
    h(Months, props),
    h(CostChart, { rows, picked: pickedEntries(category, state) }),
    h(PairBanner, props),
  ];
}
