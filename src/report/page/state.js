// What the reader has chosen. It is kept in the address, after the #, so that a link to the page shows the same view.

/**
 * A null filter takes everything.
 * @typedef {object} State
 * @property {string | null} tab
 * @property {string | null} since
 * @property {string | null} until
 * @property {string[] | null} platform
 * @property {string[] | null} difficulty
 * @property {string | null} sort A column's name, after a minus sign for the reverse order.
 * @property {string | null} model The index of the open model among the tab's entries.
 */

/**
 * The text if it is a day, and otherwise null.
 * @param {string | null} text
 */
function validDay(text) {
  const isDay = text !== null && /^\d{4}-\d\d-\d\d$/.test(text) && !Number.isNaN(Date.parse(text));
  return isDay ? text : null;
}

/** @returns {State} */
export function readState() {
  const parameters = new URLSearchParams(location.hash.slice(1));
  return {
    tab: parameters.get("tab"),
    since: validDay(parameters.get("since")),
    until: validDay(parameters.get("until")),
    platform: parameters.get("platform")?.split(",") ?? null,
    difficulty: parameters.get("difficulty")?.split(",") ?? null,
    sort: parameters.get("sort"),
    model: parameters.get("model"),
  };
}

/** @param {State} state */
export function writeState(state) {
  const parameters = new URLSearchParams();
  for (const [name, value] of Object.entries(state)) {
    if (value !== null) {
      // `String` joins a list with commas.
      parameters.append(name, String(value));
    }
  }
  history.replaceState(null, "", `#${parameters}`);
}
