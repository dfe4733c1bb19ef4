// The dialog for one model: what is known of it, its tests for contamination, and its answers.

import { Component, createRef, h } from "preact";

import { Answers } from "./answers.js";
import { BEFORE_AFTER_NOTE, BeforeAfterFigure, beforeAfter } from "./before-after.js";
import { SHOW_EVERYTHING, whyEmpty } from "./empty.js";
import { CopyLink } from "./export.js";
import { badges, cutoffText, markKey, marksOf } from "./marks.js";
import { closeModel } from "./navigation.js";
import { selectedIndices } from "./selection.js";
import { isRanked, standings } from "./standings.js";
import { Notice, outsideLink } from "./widgets.js";
import { windowText } from "./windows.js";
import { counted, displayName, dollars, intervalText, oneDecimal, wholeNumber } from "./words.js";

/** @import {ComponentChildren} from "preact" */
/** @import {Category, Entry} from "./data.js" */
/** @import {Selection} from "./selection.js" */
/** @import {Standing} from "./standings.js" */

/** @typedef {{category: Category, entry: Entry, selection: Selection}} ModelProps */

/** @param {Standing} row */
function factList({ entry, spending }) {
  const listedCutoff = entry.cutoffBasis === "placeholder" ? `, listed as ${entry.cutoff}` : "";
  /** @type {[string, ComponentChildren][]} A fact with no value is left out. */
  const facts = [
    ["Maker", entry.maker],
    ["Weights", entry.openWeights !== null && (entry.openWeights ? "open" : "closed")],
    ["Link", entry.link && outsideLink(entry.link, entry.link)],
    ["Training cutoff", cutoffText(entry) + listedCutoff],
    ["Released", entry.released],
    ["Graded by", `${displayName(entry.origin)} (${entry.source})`],
    ["Partial", entry.partialBecause && `The run ${entry.partialBecause}.`],
    [
      "Tokens",
      !Number.isNaN(spending.input) &&
        `${wholeNumber(spending.input)} read and ${wholeNumber(spending.output)} written`,
    ],
    ["Cost", !Number.isNaN(spending.cost) && `${dollars(spending.cost)} for ${counted(spending.answers, "answer")}`],
  ];
  for (const [name, value] of Object.entries(entry.conditions)) {
    if (name !== "origin") {
      facts.push([name === "release" ? "Release’s digest" : name, value]);
    }
  }
  return h(
    "dl",
    { class: "facts" },
    facts.map(([name, value]) => value && [h("dt", null, name), h("dd", null, value)]),
  );
}

/**
 * @param {Standing} row
 * @param {ModelProps} props
 */
function scoreLine(row, { category, selection }) {
  const rank = isRanked(row) ? `Rank ${row.rank}` : "Not ranked";
  const basis = `${counted(row.problems, "problem")} ${windowText(category, selection)}`;
  return h(
    "p",
    null,
    h("strong", { class: "big" }, oneDecimal(row.score)),
    ` pass@1 (${intervalText([row.low, row.high])}) on ${basis}. ${rank}. `,
    badges(marksOf(row)),
  );
}

/** @param {ModelProps} props */
function contaminationPart({ category, entry }) {
  if (entry.findings.length === 0) {
    return h("p", { class: "note" }, "It was not tested, for want of enough problems on both sides of any day.");
  }
  const figures = entry.findings.map((finding) =>
    h(BeforeAfterFigure, { category, test: beforeAfter(category, entry, finding) }),
  );
  return [h("p", { class: "note" }, BEFORE_AFTER_NOTE), h("div", { class: "findings" }, figures)];
}

/** @param {ModelProps} props */
function modelBody(props) {
  const { category, entry, selection } = props;
  const [row] = standings(category, selection).filter((standing) => standing.entry === entry);
  const hasResults = row.problems > 0 || row.faults > 0;
  const noResults = { cause: "It has answered none of the selected problems.", wayOut: SHOW_EVERYTHING };
  return [
    hasResults ? [scoreLine(row, props), markKey(marksOf(row))] : h(Notice, whyEmpty(category, selection) ?? noResults),
    factList(row),
    h("h2", null, "Contamination"),
    contaminationPart(props),
    hasResults && [
      h("h2", null, "Answers"),
      h(Answers, { category, entry, indices: selectedIndices(category, selection) }),
    ],
  ];
}

/**
 * Give it the model's name as its key, so that each model gets a new dialog, scrolled to the top.
 * @extends {Component<ModelProps>}
 */
export class ModelDialog extends Component {
  /** @type {import("preact").RefObject<HTMLDialogElement | null>} */
  dialog = createRef();

  componentDidMount() {
    this.dialog.current?.showModal();
  }

  /** Closing the dialog, and not only removing it, gives the focus back to the button that opened it. */
  componentWillUnmount() {
    this.dialog.current?.close();
  }

  /**
   * The dialog stays open until the state has changed, so that nothing else can be pressed while the history moves.
   * @param {Event} event
   */
  onCancel = (event) => {
    event.preventDefault();
    closeModel();
  };

  render() {
    const close = h("button", { type: "button", id: "close", autofocus: true, onClick: closeModel }, "Close");
    return h(
      "dialog",
      { id: "model", ref: this.dialog, closedby: "any", "aria-labelledby": "model-name", onCancel: this.onCancel },
      h(
        "div",
        { class: "dialog-top" },
        h("h2", { id: "model-name" }, this.props.entry.name),
        h("div", { class: "toolbar" }, h(CopyLink, null), close),
      ),
      h("div", { id: "model-body" }, modelBody(this.props)),
    );
  }
}
