// What the reader has chosen. It lives in the address, after the #.

/**
 * A null filter takes everything.
 * @typedef {object} State
 * @property {string | null} tab
 * @property {string | null} since
 * @property {string | null} until
 * @property {string[] | null} platform
 * @property {string[] | null} difficulty
 * @property {string | null} sort A column's name, after a minus sign for the reverse order.
 * @property {string | null} model The open model's place among the tab's entries.
 */

/** @returns {State} */
export function readState() {
  const given = new URLSearchParams(location.hash.slice(1));
  /** @param {string} name */
  const day = (name) => given.get(name)?.match(/^\d{4}-\d\d-\d\d$/)?.filter((text) => !Number.isNaN(Date.parse(text)))[0] ?? null;
  /** @param {string} name */
  const list = (name) => given.get(name)?.split(",") ?? null;
  return {
    tab: given.get("tab"), since: day("since"), until: day("until"), platform: list("platform"),
    difficulty: list("difficulty"), sort: given.get("sort"), model: given.get("model"),
  };
}

/** @param {State} state */
export function writeState(state) {
  const chosen = Object.entries(state).flatMap(([name, value]) => (value === null ? [] : [[name, String(value)]]));
  history.replaceState(null, "", `#${new URLSearchParams(chosen)}`);
}
