// The buttons that take a view away: as a CSV file, and as a link.

import { Component, h } from "preact";

import { currentLink } from "./navigation.js";

/** @typedef {Record<string, string | number | boolean | null>} CsvRecord One row, by the names of its columns. */

/** How long the button says that the link was copied. */
const CONFIRMATION_MS = 2000;

/** A number in a file has no more decimals than this, which is enough for a cost. */
const MOST_DECIMALS = 4;

/** @param {CsvRecord[string]} value */
function csvCell(value) {
  if (typeof value === "number") {
    return Number.isNaN(value) ? "" : String(Number(value.toFixed(MOST_DECIMALS)));
  }
  const text = String(value ?? "");
  // A spreadsheet would run such a text as a formula, unless an apostrophe stands before it.
  const inert = /^(\s*[=+\-@]|[\t\r])/.test(text) ? `'${text}` : text;
  return /[",\r\n]/.test(inert) ? `"${inert.replaceAll('"', '""')}"` : inert;
}

/**
 * @param {string} name The file's name, without its extension.
 * @param {CsvRecord[]} records At least one, and all with the same columns.
 */
export function downloadCsv(name, records) {
  const rows = [Object.keys(records[0]), ...records.map(Object.values)];
  const text = rows.map((row) => `${row.map(csvCell).join(",")}\n`).join("");
  const link = document.createElement("a");
  link.href = URL.createObjectURL(new Blob([text], { type: "text/csv" }));
  link.download = `${name}.csv`;
  link.click();
  URL.revokeObjectURL(link.href);
}

/** @extends {Component<{}, {outcome: "copied" | "refused" | null}>} */
export class CopyLink extends Component {
  /** @type {{outcome: "copied" | "refused" | null}} */
  state = { outcome: null };

  copy = async () => {
    try {
      await navigator.clipboard.writeText(currentLink());
      this.setState({ outcome: "copied" });
      setTimeout(() => this.setState({ outcome: null }), CONFIRMATION_MS);
    } catch {
      // A page that is served without HTTPS has no clipboard, so the reader gets the link to copy by hand.
      this.setState({ outcome: "refused" });
    }
  };

  render() {
    const { outcome } = this.state;
    return [
      h(
        "button",
        { type: "button", class: "copy", "aria-live": "polite", onClick: this.copy },
        outcome === "copied" ? "Link copied" : "Copy link",
      ),
      outcome === "refused" &&
        h("input", { type: "text", readOnly: true, value: currentLink(), "aria-label": "The link, to copy by hand" }),
    ];
  }
}
