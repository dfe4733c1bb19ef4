// Finds the window that the page opens on, in which many models can be ranked on many recent problems.
//
// Each day with problems is tried as the end. For that end, each model has an earliest start from which it would be
// ranked, and the latest of those starts that leaves enough problems ranks the most models.

import { firstDay, lastDay, oncePerCategory } from "./data.js";
import { dayAfter } from "./days.js";
import { byItem, byProblem, groupIndices } from "./selection.js";

/** @import {Category, Entry} from "./data.js" */
/** @import {Days} from "./windows.js" */

/** @typedef {{day: string, indices: number[], items: number, problems: number}} ContestDay */
/** @typedef {{since: string, until: string, ranked: number}} Candidate A window, and how many models it ranks. */

// A window with fewer problems than either of these says too little, however many models it ranks.
const FEWEST_PROBLEMS = 30;
const LEAST_SHARE_OF_PROBLEMS = 0.1;

/**
 * @param {Category} category
 * @returns {ContestDay[]}
 */
function contestDays(category) {
  const byDay = groupIndices([...category.items.keys()], (index) => category.items[index].day);
  return [...byDay].map(([day, indices]) => {
    return { day, indices, items: byItem(category, indices).size, problems: byProblem(category, indices).length };
  });
}

/**
 * For a window that ends on each of the days, the earliest start at which `standings.js` would rank the model, or null.
 * @param {Entry} entry
 * @param {ContestDay[]} days
 */
function earliestStarts(entry, days) {
  const lacksUnknownItems = entry.partialBecause !== null || entry.undatedMissing > 0;
  const withFaults = new Set(entry.faults.map((item) => item.index));
  const afterCutoff = entry.cutoff === null ? "" : dayAfter(entry.cutoff);
  const starts = [];
  /** @type {string | null} The first of the days in a row on which it has every verdict. */
  let completeSince = null;
  for (const { day, indices, items } of days) {
    const judged = indices.filter((index) => entry.scores[index] !== null && !withFaults.has(index));
    completeSince = judged.length < items ? null : (completeSince ?? day);
    if (completeSince === null || lacksUnknownItems || afterCutoff > day) {
      starts.push(null);
    } else {
      starts.push(afterCutoff > completeSince ? afterCutoff : completeSince);
    }
  }
  return starts;
}

/**
 * For each end, the window that ranks the most models on at least so many problems. An end with no such window is left out.
 * @param {ContestDay[]} days
 * @param {(string | null)[][]} startsOfModels
 * @param {number} fewestProblems
 */
function bestWindows(days, startsOfModels, fewestProblems) {
  /** @type {Candidate[]} */
  const candidates = [];
  for (const [end, { day: until }] of days.entries()) {
    let first = end;
    let problems = days[end].problems;
    while (problems < fewestProblems && first > 0) {
      first -= 1;
      problems += days[first].problems;
    }
    const starts = startsOfModels.map((own) => own[end]).filter((start) => start !== null);
    const earlyEnough = starts.filter((start) => start <= days[first].day).sort();
    if (problems >= fewestProblems && earlyEnough.length > 0) {
      candidates.push({ since: earlyEnough[earlyEnough.length - 1], until, ranked: earlyEnough.length });
    }
  }
  return candidates;
}

/**
 * The window ends as late as it can without losing half of the models that could be ranked, so that a few old runs
 * cannot hide the newest problems. If no window that is large enough ranks anybody, half the size will do, and so on.
 * @param {Category} category
 * @returns {Days}
 */
function findFairWindow(category) {
  const days = contestDays(category);
  const startsOfModels = category.entries.map((entry) => earliestStarts(entry, days));
  const allProblems = byProblem(category, [...category.items.keys()]).length;
  const enough = Math.min(allProblems, Math.max(FEWEST_PROBLEMS, LEAST_SHARE_OF_PROBLEMS * allProblems));
  for (let fewest = Math.floor(enough); fewest >= 1; fewest = Math.floor(fewest / 2)) {
    const latestFirst = bestWindows(days, startsOfModels, fewest).reverse();
    const mostRanked = Math.max(...latestFirst.map(({ ranked }) => ranked));
    const found = latestFirst.find(({ ranked }) => 2 * ranked > mostRanked);
    if (found) {
      const { since, until } = found;
      return { since: since === firstDay(category) ? null : since, until: until === lastDay(category) ? null : until };
    }
  }
  return { since: null, until: null };
}

export const fairWindow = oncePerCategory(findFairWindow);
