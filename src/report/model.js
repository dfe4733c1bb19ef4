// One model's problems and verdicts, down to the program where the page has it.

import { nameOf } from "./data.js";
import { build, html, tenths } from "./dom.js";
import { chart } from "./chart.js";
import { placesIn } from "./stats.js";

/** @import {Entry, Field, Sample} from "./data.js" */
/** @import {Part} from "./dom.js" */
/** @import {State} from "./state.js" */

/** @param {string} letters */
function tally(letters) {
  const count = (/** @type {string} */ letter) => letters.split(letter).length - 1;
  return [...new Set(letters)].map((letter) => `${count(letter)} ${nameOf(letter)}`).join(", ");
}

/**
 * @param {Sample[]} samples
 * @param {string} letters
 */
function disclosure(samples, letters) {
  /** @type {(title: string, text: string | null | undefined) => Part[]} */
  const part = (title, text) => (text ? [html("div", { class: "soft" }, title), html("pre", {}, text)] : []);
  const contents = () => samples.flatMap(({ answer, error, test }, at) => [
    html("p", { class: letters[at] === "A" ? "good" : "bad" }, `Sample ${at}: ${nameOf(letters[at])}`),
    ...part("Answer", answer), ...part(`Input (${test?.origin})`, test?.input), ...part("Expected", test?.expected),
    ...part("Output", test?.output), ...part("Error", error),
  ]);
  /** @param {Element} details */
  const onBuilt = (details) => details.addEventListener("toggle", () => details.append(...contents().map(build)), { once: true });
  return { ...html("details", {}, html("summary", {}, tally(letters))), onBuilt };
}

/**
 * @param {Field} field
 * @param {Entry} entry
 * @param {State} state
 * @param {number} width
 */
export function modelView(field, entry, state, width) {
  const rows = placesIn(field, state).flatMap((place) => {
    const [item, score, letters, samples] = [field.items[place], entry.scores[place], entry.verdicts?.[place] ?? "", entry.details?.[place]];
    return score === null ? [] : [html("tr", {},
      html("td", {}, html("strong", {}, item.id), " ", item.title),
      html("td", { class: "soft wide" }, `${item.day}, ${nameOf(item.platform)} ${item.difficulty ?? ""}`),
      html("td", { class: `number ${score >= 0.5 ? "good" : "bad"}` }, tenths(100 * score)),
      html("td", {}, samples ? disclosure(samples, letters) : tally(letters)),
    )];
  });
  const facts = [
    `From ${nameOf(entry.origin)} (${entry.source}).`,
    `Cutoff ${entry.cutoff ?? "unknown"}${entry.released ? `, released ${entry.released}` : ""}.`,
    ...entry.flags.map((flag) => `On ${nameOf(flag.platform)} it drops ${tenths(flag.drop)} points from ${flag.day} on, beyond what harder problems explain.`),
  ];
  const titles = [["Problem", null], ["Contest", "wide"], ["pass@1", "number"], ["Verdicts", null]];
  const head = html("tr", {}, ...titles.map(([title, style]) => html("th", { scope: "col", class: style }, title)));
  return [html("p", { class: "soft" }, facts.join(" ")), chart(field, [entry], state, width)[0], html("table", {}, html("thead", {}, head), html("tbody", {}, ...rows))];
}
