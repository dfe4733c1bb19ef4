// Says why a selection takes none of a category's items, and what would take some.

import { firstDay, lastDay, tabOf } from "./data.js";
import { EVERYTHING, selectedIndices } from "./selection.js";
import { presetWindow, viewNamed } from "./state.js";
import { displayName, listed } from "./words.js";

/** @import {Category} from "./data.js" */
/** @import {Selection} from "./selection.js" */
/** @import {Emptiness} from "./widgets.js" */

const ALL_PLATFORMS = { label: "Show all platforms", change: { platform: null } };
const ALL_DIFFICULTIES = { label: "Show all difficulties", change: { difficulty: null } };
const ALL_DATES = { label: "Show all dates", change: presetWindow("all") };
export const SEE_LEADERBOARD = { label: "See the leaderboard", change: viewNamed(null) };
export const SHOW_EVERYTHING = {
  label: "Show all problems",
  change: { ...presetWindow("all"), platform: null, difficulty: null },
};

/**
 * Tries the filters one by one, and blames the dates only if those leave something.
 * @param {Category} category
 * @param {Selection} selection
 * @returns {Emptiness | null} Null if the selection takes some items.
 */
export function whyEmpty(category, selection) {
  const { since, until, platform, difficulty } = selection;
  const scenario = displayName(tabOf(category));
  /** @param {Partial<Selection>} part */
  const takenBy = (part) => selectedIndices(category, { ...EVERYTHING, ...part }).map((index) => category.items[index]);

  if (selectedIndices(category, selection).length > 0) {
    return null;
  }
  if (platform?.length === 0) {
    return { cause: "No platform is ticked.", wayOut: ALL_PLATFORMS };
  }
  if (difficulty?.length === 0) {
    return { cause: "No difficulty is ticked.", wayOut: ALL_DIFFICULTIES };
  }
  if (takenBy({ platform }).length === 0) {
    const platforms = new Set(category.items.map((item) => displayName(item.platform)));
    return {
      cause: `${scenario} has problems only from ${listed(platforms)}, which the filter leaves out.`,
      wayOut: ALL_PLATFORMS,
    };
  }
  const filtered = takenBy({ platform, difficulty });
  if (filtered.length === 0) {
    const cause = takenBy({ platform }).every((item) => item.difficulty === null)
      ? `The results for ${scenario} do not say how hard each problem is, so a filter on difficulty leaves none.`
      : `${scenario} has no problem of the ticked difficulty on the ticked platforms.`;
    return { cause, wayOut: ALL_DIFFICULTIES };
  }
  if (since !== null && until !== null && since > until) {
    return { cause: `From (${since}) is after To (${until}).`, wayOut: ALL_DATES };
  }
  if (takenBy({ since, until }).length > 0) {
    const span = `from ${filtered[0].day} to ${filtered[filtered.length - 1].day}`;
    return {
      cause: `No problem of ${scenario} in these dates passes the filters. Those that do are ${span}.`,
      wayOut: ALL_DATES,
    };
  }
  return {
    cause: `${scenario} has no problem in these dates. Its problems are from ${firstDay(category)} to ${lastDay(category)}.`,
    wayOut: ALL_DATES,
  };
}
