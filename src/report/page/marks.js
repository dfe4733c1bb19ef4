// The marks that qualify a score, and the key that explains them.

import { h } from "preact";

import { counted, displayName, oneDecimal, percentDown } from "./words.js";

/** @import {Entry} from "./data.js" */
/** @import {Standing} from "./standings.js" */

/**
 * @typedef {object} MarkKind
 * @property {string} term What the key calls it.
 * @property {"good" | "plain" | "warn" | "bad"} tone
 * @property {string} meaning
 */

/** @typedef {{kind: MarkKind, text: string}} Mark */

/** @satisfies {Record<string, MarkKind>} */
const KINDS = {
  verified: {
    term: "verified",
    tone: "good",
    meaning: "The operator of this page graded the run’s replies again, and got the same verdicts.",
  },
  overlap: {
    term: "overlaps cutoff",
    tone: "warn",
    meaning:
      "Some of these problems are older than the model’s training cutoff, so it may have seen them. It is not ranked.",
  },
  partial: {
    term: "partial",
    tone: "warn",
    meaning:
      "The model has results for only a part of these problems, so its score is not comparable. It is not ranked.",
  },
  faults: {
    term: "faults",
    tone: "warn",
    meaning:
      "Some answers got no verdict, because the judge or the model’s server failed. " +
      "The range is the score if they were all wrong, and if they were all right. It is not ranked.",
  },
  unknownCutoff: {
    term: "cutoff unknown",
    tone: "plain",
    meaning:
      "Nobody has stated where the model’s training data ends. It can be ranked, but it may have seen these problems.",
  },
  placeholderCutoff: {
    term: "placeholder cutoff",
    tone: "plain",
    meaning:
      "The source gives most of its models one and the same cutoff, so the true one may be later. " +
      "The model can be ranked, but it may have seen these problems.",
  },
  selfDeclaredCutoff: {
    term: "self-declared cutoff",
    tone: "plain",
    meaning: "The cutoff rests on the word of whoever made the run.",
  },
  drop: {
    term: "drop",
    tone: "bad",
    meaning:
      "On that platform the model does much worse on newer problems than on older ones, which suggests contamination.",
  },
  modelTests: {
    term: "model tests",
    tone: "plain",
    meaning:
      "For this share of the problems, the expected answers come from programs that a model wrote, which may favour that model.",
  },
  note: {
    term: "other notes",
    tone: "plain",
    meaning: "Something in how the run was made that may affect its score.",
  },
};

/**
 * @param {MarkKind} kind
 * @returns {Mark}
 */
function mark(kind, text = kind.term) {
  return { kind, text };
}

/**
 * The reasons why a model has no rank.
 * @param {Standing} row
 */
export function unrankedMarks({ entry, overlapsCutoff, coverage, faults, range }) {
  const marks = [];
  if (overlapsCutoff) {
    marks.push(mark(KINDS.overlap));
  }
  if (entry.partialBecause) {
    marks.push(mark(KINDS.partial, "partial run"));
  } else if (coverage < 1) {
    marks.push(mark(KINDS.partial, `partial: ${percentDown(coverage)}`));
  }
  if (faults > 0) {
    marks.push(mark(KINDS.faults, `${counted(faults, "fault")}: could be ${range.map(oneDecimal).join("–")}`));
  }
  return marks;
}

/**
 * The reason to doubt a model's cutoff, if there is one.
 * @param {Entry} entry
 */
export function cutoffMarks({ cutoff, cutoffBasis }) {
  if (cutoff === null) {
    return [mark(KINDS.unknownCutoff)];
  }
  if (cutoffBasis === "placeholder") {
    return [mark(KINDS.placeholderCutoff)];
  }
  return cutoffBasis === "self-declared" ? [mark(KINDS.selfDeclaredCutoff)] : [];
}

/** @param {Standing} row */
export function marksOf(row) {
  const { entry, modelTests } = row;
  const marks = [...unrankedMarks(row), ...cutoffMarks(entry)];
  if (entry.verified) {
    marks.unshift(mark(KINDS.verified));
  }
  for (const finding of entry.findings.filter(({ flagged }) => flagged)) {
    marks.push(mark(KINDS.drop, `drop on ${displayName(finding.platform)}`));
  }
  if (modelTests > 0) {
    marks.push(mark(KINDS.modelTests, `${Math.max(1, Math.round(100 * modelTests))}% model tests`));
  }
  return [...marks, ...entry.notes.map((note) => mark(KINDS.note, note))];
}

/** @param {Mark} mark */
function badge({ kind, text }) {
  return h("span", { class: `mark ${kind.tone}` }, text);
}

/** @param {Mark[]} marks */
export function badges(marks) {
  return h("span", { class: "marks", "data-column": "marks" }, marks.map(badge));
}

/**
 * The marks as one cell of a downloaded table.
 * @param {Mark[]} marks
 */
export function marksText(marks) {
  return marks.map((mark) => mark.text).join("; ");
}

/**
 * Explains each kind of mark that is among these.
 * @param {Mark[]} marks
 */
export function markKey(marks) {
  const kinds = Object.values(KINDS).filter((kind) => marks.some((mark) => mark.kind === kind));
  const entries = kinds.map((kind) =>
    h("div", { key: kind.term }, h("dt", null, badge(mark(kind))), h("dd", null, kind.meaning)),
  );
  return kinds.length > 0 && h("dl", { class: "key" }, entries);
}

/**
 * A cutoff, in words that claim no more than is known.
 * @param {Entry} entry
 */
export function cutoffText({ cutoff, cutoffBasis }) {
  if (cutoff === null) {
    return "unknown";
  }
  if (cutoffBasis === "placeholder") {
    return "uncertain";
  }
  return cutoffBasis === "estimate" ? `about ${cutoff}` : cutoff;
}

/**
 * The cutoff to draw or to sort by. A placeholder counts as none, because that would treat it as a fact.
 * @param {Entry} entry
 */
export function knownCutoff(entry) {
  return entry.cutoffBasis === "placeholder" ? null : entry.cutoff;
}
