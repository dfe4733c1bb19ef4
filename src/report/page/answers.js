// A model's verdicts on each selected item. If the page was written with details, each unfolds to the model's answers.
//
// This is a list and not a table, so that a program gets the whole width of the dialog.

import { Component, h } from "preact";

import { itemNoun, verdictCounts } from "./data.js";
import { isSolved } from "./stats.js";
import { Fold, Shortened, itemLink } from "./widgets.js";
import { counted, displayName, oneDecimal, wholeNumber } from "./words.js";

/** @import {Category, Entry, Sample} from "./data.js" */

/**
 * A text under its title, or nothing if there is no text.
 * @param {string} title
 * @param {string | null | undefined} text
 */
function titledText(title, text) {
  // The keyboard can scroll the text only if that can take the focus.
  return text ? [h("div", { class: "soft" }, title), h("pre", { tabIndex: 0 }, text)] : null;
}

/**
 * @param {Sample} sample
 * @param {number} number
 */
function sampleView({ verdict, answer, error, test }, number) {
  return [
    h("p", { class: verdict === "A" ? "good" : "bad" }, `Sample ${number}: ${displayName(verdict)}`),
    titledText("Answer", answer),
    titledText(`Input (${test?.origin})`, test?.input),
    titledText("Expected", test?.expected),
    titledText("Output", test?.output),
    titledText("Error", error),
  ];
}

/**
 * @param {Category} category
 * @param {Entry} entry
 * @param {number} index
 */
function answerRow(category, entry, index) {
  const item = category.items[index];
  const score = entry.scores[index] ?? NaN;
  const verdicts = verdictCounts(entry, index)
    .map(({ letter, count }) => `${count} ${displayName(letter)}`)
    .join(", ");
  const samples = entry.details?.[index];
  const contest = [item.day, displayName(item.platform), item.difficulty].filter(Boolean).join(", ");
  return h(
    "li",
    { key: index },
    h(
      "div",
      { class: "answer" },
      h("span", null, itemLink(item), h("span", { class: "source" }, ` ${contest}`)),
      h("strong", { class: isSolved(score) ? "good" : "bad" }, oneDecimal(100 * score)),
    ),
    samples?.length
      ? h(Fold, { summary: verdicts, content: () => samples.map(sampleView) })
      : h("div", { class: "soft" }, verdicts),
  );
}

/** @extends {Component<{category: Category, entry: Entry, indices: number[]}, {onlyFailures: boolean}>} */
export class Answers extends Component {
  state = { onlyFailures: false };

  render() {
    const { category, entry, indices } = this.props;
    const { onlyFailures } = this.state;
    const withFaults = new Set(entry.faults.map((item) => item.index));
    const answered = indices.filter((index) => entry.scores[index] !== null || withFaults.has(index));
    const failures = answered.filter((index) => entry.scores[index] !== 1 || withFaults.has(index));
    const newestFirst = [...(onlyFailures ? failures : answered)].reverse();

    const onChange = () => this.setState({ onlyFailures: !onlyFailures });
    const checkbox = h("input", {
      type: "checkbox",
      id: "only-failures",
      checked: onlyFailures,
      disabled: failures.length === 0,
      onChange,
    });
    /** @param {number} shown */
    const content = (shown) =>
      h(
        "ul",
        { class: "answers" },
        newestFirst.slice(0, shown).map((index) => answerRow(category, entry, index)),
      );
    return [
      h(
        "label",
        null,
        checkbox,
        `Only failures (${wholeNumber(failures.length)} of ${counted(answered.length, itemNoun(category))})`,
      ),
      h(Shortened, { count: newestFirst.length, content }),
    ];
  }
}
