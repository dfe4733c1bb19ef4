// The dialog for one model: where its results come from, its chart, and its verdicts on each selected item. If the page
// was written with details, each row unfolds to the model's answers.

import { chart } from "./chart.js";
import { displayName } from "./data.js";
import { build, html, oneDecimal } from "./dom.js";
import { selectedIndices } from "./stats.js";

/** @import {Category, Entry, Sample} from "./data.js" */
/** @import {State} from "./state.js" */

/** An item is shown as solved if at least this share of its samples pass. */
const SOLVED_SHARE = 0.5;

/**
 * Such as "2 accepted, 1 wrong answer" for AWA.
 * @param {string} letters
 */
function verdictCounts(letters) {
  /** @type {Map<string, number>} */
  const counts = new Map();
  for (const letter of letters) {
    counts.set(letter, (counts.get(letter) ?? 0) + 1);
  }
  return [...counts].map(([letter, count]) => `${count} ${displayName(letter)}`).join(", ");
}

/**
 * A text under its title, or nothing if there is no text.
 * @param {string} title
 * @param {string | null | undefined} text
 */
function titledText(title, text) {
  return text ? [html("div", { class: "soft" }, title), html("pre", {}, text)] : [];
}

/**
 * @param {Sample} sample
 * @param {number} number
 * @param {string} letter Its verdict.
 */
function sampleView({ answer, error, test }, number, letter) {
  return [
    html("p", { class: letter === "A" ? "good" : "bad" }, `Sample ${number}: ${displayName(letter)}`),
    ...titledText("Answer", answer),
    ...titledText(`Input (${test?.origin})`, test?.input),
    ...titledText("Expected", test?.expected),
    ...titledText("Output", test?.output),
    ...titledText("Error", error),
  ];
}

/**
 * The verdicts, which unfold to the samples. Those are built only when they are first asked for, because there are many.
 * @param {Sample[]} samples
 * @param {string} letters
 */
function foldedSamples(samples, letters) {
  const details = html("details", {}, html("summary", {}, verdictCounts(letters)));
  details.onBuilt = (element) => {
    const addSamples = () => {
      const views = samples.flatMap((sample, number) => sampleView(sample, number, letters[number]));
      element.append(...views.map(build));
    };
    element.addEventListener("toggle", addSamples, { once: true });
  };
  return details;
}

/**
 * The row for one item, or null if the model has no result on it.
 * @param {Category} category
 * @param {Entry} entry
 * @param {number} index
 */
function itemRow(category, entry, index) {
  const score = entry.scores[index];
  if (score === null) {
    return null;
  }
  const item = category.items[index];
  const letters = entry.verdicts?.[index] ?? "";
  const samples = entry.details?.[index];
  return html(
    "tr",
    {},
    html("td", {}, html("strong", {}, item.id), " ", item.title),
    html("td", { class: "soft wide" }, `${item.day}, ${displayName(item.platform)} ${item.difficulty ?? ""}`),
    html("td", { class: score >= SOLVED_SHARE ? "number good" : "number bad" }, oneDecimal(100 * score)),
    html("td", {}, samples ? foldedSamples(samples, letters) : verdictCounts(letters)),
  );
}

/**
 * @param {Category} category
 * @param {Entry} entry
 * @param {State} state
 */
function itemTable(category, entry, state) {
  const headings = [
    html("th", { scope: "col" }, "Problem"),
    html("th", { scope: "col", class: "wide" }, "Contest"),
    html("th", { scope: "col", class: "number" }, "pass@1"),
    html("th", { scope: "col" }, "Verdicts"),
  ];
  const rows = selectedIndices(category, state)
    .map((index) => itemRow(category, entry, index))
    .filter((row) => row !== null);
  return html("table", {}, html("thead", {}, html("tr", {}, ...headings)), html("tbody", {}, ...rows));
}

/** @param {Entry} entry */
function modelFacts(entry) {
  const released = entry.released ? `, released ${entry.released}` : "";
  const sentences = [`From ${displayName(entry.origin)} (${entry.source}).`, `Cutoff ${entry.cutoff ?? "unknown"}${released}.`];
  for (const [name, value] of Object.entries(entry.conditions).filter(([name]) => name !== "origin")) {
    sentences.push(`${name[0].toUpperCase()}${name.slice(1)}: ${value}.`);
  }
  for (const { platform, drop, day } of entry.flags) {
    sentences.push(
      `On ${displayName(platform)} it drops ${oneDecimal(drop)} points from ${day} on, beyond what harder problems explain.`,
    );
  }
  return html("p", { class: "soft" }, sentences.join(" "));
}

/**
 * @param {Category} category
 * @param {Entry} entry
 * @param {State} state
 * @param {number} width
 */
export function modelView(category, entry, state, width) {
  return [modelFacts(entry), chart(category, [entry], state, width), itemTable(category, entry, state)];
}
