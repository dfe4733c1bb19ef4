// Which of a category's items a window and the filters take.

/** @import {Category, Item} from "./data.js" */

/**
 * A null takes everything.
 * @typedef {object} Selection
 * @property {string | null} since
 * @property {string | null} until
 * @property {string[] | null} platform
 * @property {string[] | null} difficulty
 */

/** @type {Selection} */
export const EVERYTHING = { since: null, until: null, platform: null, difficulty: null };

export const DIFFICULTIES = ["easy", "medium", "hard"];

/**
 * An item of unknown difficulty fails any filter on difficulty.
 * @param {Item} item
 * @param {Selection} selection
 */
export function isSelected(item, { since, until, platform, difficulty }) {
  return (
    (since === null || item.day >= since) &&
    (until === null || item.day <= until) &&
    (platform === null || platform.includes(item.platform)) &&
    (difficulty === null || difficulty.includes(item.difficulty ?? ""))
  );
}

/**
 * The indices of the selected items, in order of day.
 * @param {Category} category
 * @param {Selection} selection
 */
export function selectedIndices({ items }, selection) {
  return [...items.keys()].filter((index) => isSelected(items[index], selection));
}

/**
 * @param {number[]} indices
 * @param {(index: number) => string} keyOf
 */
export function groupIndices(indices, keyOf) {
  /** @type {Map<string, number[]>} */
  const groups = new Map();
  for (const index of indices) {
    const key = keyOf(index);
    const group = groups.get(key);
    if (group) {
      group.push(index);
    } else {
      groups.set(key, [index]);
    }
  }
  return groups;
}

/**
 * For each problem, the indices of its items.
 * @param {Category} category
 * @param {number[]} indices
 */
export function byProblem({ items }, indices) {
  return [...groupIndices(indices, (index) => items[index].problem).values()];
}

/**
 * An item is listed once for each account that the sources give of its date and difficulty. This joins those by its id.
 * @param {Category} category
 * @param {number[]} indices
 */
export function byItem({ items }, indices) {
  return groupIndices(indices, (index) => items[index].id.toLowerCase());
}
