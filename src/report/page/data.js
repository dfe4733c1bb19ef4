// The results that the page embeds, which `data.rs` writes.
//
// There is one Category for each tab. It lists its items once, and each model's Entry has lists that run parallel to
// those items, so the other modules refer to an item by its index. Days are written YYYY-MM-DD, so they compare as text.

/**
 * A problem, or one of several questions that were derived from a problem.
 * @typedef {object} Item
 * @property {string} id
 * @property {string} problem The id of its problem, in lower case.
 * @property {string} title
 * @property {string | null} link
 * @property {string} platform
 * @property {string | null} difficulty
 * @property {string} day
 * @property {{grade: string | null, text: string} | null} tests What is known of its tests.
 */

/**
 * One answer of a model.
 * @typedef {object} Sample
 * @property {string} verdict Its letter.
 * @property {string} answer
 * @property {string | null} error
 * @property {{origin: string, input?: string, expected?: string, output?: string} | null} test The test that it failed.
 */

/**
 * The test for contamination of one model on one platform.
 * @typedef {object} Finding
 * @property {string} platform
 * @property {string} day The first day after the cutoff, or the most likely day of a change.
 * @property {boolean} searched The cutoff could not be used, so the day was searched for.
 * @property {number} drop In points, beyond what harder problems explain.
 * @property {number[]} interval
 * @property {boolean} flagged
 */

/**
 * The tokens of a model's replies. Each list has a value for every item, which is null where the model was not asked.
 * @typedef {object} Usage
 * @property {(number | null)[]} input
 * @property {(number | null)[]} output
 * @property {(number | null)[] | null} nanodollars Null without a price.
 * @property {number[]} uncounted The items that have a reply whose tokens the server did not count.
 */

/**
 * One model's results. Each list has a value for every item of the category, which is null where there is no result.
 * @typedef {object} Entry
 * @property {string} model
 * @property {string} source The file or folder that they were read from.
 * @property {string} name The model, and the source too if the category has other results of that model.
 * @property {string} origin
 * @property {string | null} maker
 * @property {boolean | null} openWeights
 * @property {string | null} link
 * @property {Record<string, string>} conditions Its release, language, limits and so on, as far as they are known.
 * @property {string[]} notes What a reader of its score should know.
 * @property {number} undatedMissing How many items it lacks that the category does not list.
 * @property {string | null} partialBecause Set if it is known to lack items, but not how many.
 * @property {string | null} cutoff
 * @property {"operator" | "self-declared" | "estimate" | "placeholder"} cutoffBasis
 * @property {string | null} released
 * @property {boolean} verified
 * @property {Finding[]} findings
 * @property {(number | null)[]} scores From 0 to 1.
 * @property {{index: number, count: number, range: number[]}[]} faults The items with faults, each with its score if they
 *   were all failures and if they were all passes.
 * @property {(string | null)[] | null} verdicts A count and a letter for each verdict, such as "2A1W".
 * @property {number[]} sampleCounts How many samples the verdicts count. This module adds it.
 * @property {(number | null)[] | null} modelTests 1 where the tests rest on model-written references alone, or else 0.
 * @property {Usage | null} usage
 * @property {(Sample[] | null)[] | null} details
 */

/**
 * The results that can be ranked against each other.
 * @typedef {object} Category
 * @property {string} scenario
 * @property {boolean} cot The models were asked to reason before they answered.
 * @property {Item[]} items In order of day, and never empty.
 * @property {Entry[]} entries
 */

/** @type {Category[]} */
export const CATEGORIES = JSON.parse(document.getElementById("data")?.textContent ?? "[]");

for (const { items, entries } of CATEGORIES) {
  for (const entry of entries) {
    const tallies = items.map((_, index) => tally(entry, index));
    entry.sampleCounts = tallies.map(({ judged, faults }) => judged + faults);
    // `data.rs` leaves out the scores that follow from the verdicts.
    entry.scores ??= tallies.map(({ accepted, judged }) => (judged > 0 ? accepted / judged : null));
  }
}

/**
 * How many of a model's samples on an item were accepted, how many got any verdict, and how many are faults.
 * @param {Entry} entry
 * @param {number} index
 */
function tally(entry, index) {
  const counts = { accepted: 0, judged: 0, faults: 0 };
  for (const { letter, count } of verdictCounts(entry, index)) {
    if (letter === "F") {
      counts.faults += count;
    } else {
      counts.judged += count;
    }
    if (letter === "A") {
      counts.accepted += count;
    }
  }
  return counts;
}

/**
 * Wraps a function of a category, so that it is worked out only once for each. The results never change.
 * @template Value
 * @param {(category: Category) => Value} workOut
 * @returns {(category: Category) => Value}
 */
export function oncePerCategory(workOut) {
  const known = new Map();
  return (category) => {
    if (!known.has(category)) {
      known.set(category, workOut(category));
    }
    return known.get(category);
  };
}

/**
 * The entry that a link names. The page may have gained or lost other results of that model since the link was made.
 * @param {Category} category
 * @param {string} name
 */
export function entryNamed({ entries }, name) {
  return (
    entries.find((entry) => `${entry.model} (${entry.source})` === name) ??
    entries.find((entry) => entry.model === name)
  );
}

/**
 * The name of a category's tab, as it stands in ids and in the address.
 * @param {Category} category
 */
export function tabOf(category) {
  return category.cot ? `${category.scenario}-cot` : category.scenario;
}

/**
 * In these scenarios an item is a whole problem. In the others, each problem gives several questions.
 * @param {Category} category
 */
export function asksForPrograms({ scenario }) {
  return scenario === "generation" || scenario === "repair";
}

/** @param {Category} category */
export function itemNoun(category) {
  return asksForPrograms(category) ? "problem" : "question";
}

/** @param {Category} category */
export function firstDay(category) {
  return category.items[0].day;
}

/** @param {Category} category */
export function lastDay(category) {
  return category.items[category.items.length - 1].day;
}

/**
 * How many of a model's samples on an item got each verdict.
 * @param {Entry} entry
 * @param {number} index
 */
export function verdictCounts(entry, index) {
  const text = entry.verdicts?.[index];
  const pairs = text ? text.matchAll(/(\d+)(\D)/g) : [];
  return [...pairs].map(([, count, letter]) => ({ letter, count: Number(count) }));
}
