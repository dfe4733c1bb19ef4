// The two date fields and the slider between them, which set the ends of the window.

import { Component, createRef, h } from "preact";

import { dayNumber, dayText, isDay } from "./days.js";
import { updateInGesture } from "./navigation.js";

/** @import {Days} from "./windows.js" */

/**
 * A field that the reader can type in. Writing to it, even the day that it holds, would restart the part that is being
 * typed. So it is written to only when the day is changed from elsewhere, and when the reader leaves it half filled.
 * @extends {Component<{id: string, label: string, day: string, onDay: (day: string | null) => void}>}
 */
class DateField extends Component {
  /** @type {import("preact").RefObject<HTMLInputElement | null>} */
  input = createRef();

  showDay() {
    const input = this.input.current;
    if (input && input.value !== this.props.day) {
      input.value = this.props.day;
    }
  }

  componentDidMount() {
    this.showDay();
  }

  /** @param {{day: string}} previous */
  componentDidUpdate(previous) {
    if (previous.day !== this.props.day) {
      this.showDay();
    }
  }

  onInput = () => {
    const text = this.input.current?.value ?? "";
    if (isDay(text)) {
      this.props.onDay(text);
    }
  };

  /** A field that was emptied opens its end of the window. */
  onBlur = () => {
    const input = this.input.current;
    if (input?.value === "" && !input.validity.badInput) {
      this.props.onDay(null);
    }
    this.showDay();
  };

  render() {
    const { id, label } = this.props;
    // Without a greatest day, the field waits for a year of six digits.
    return h(
      "label",
      null,
      label,
      h("input", { id, type: "date", max: "9999-12-31", ref: this.input, onInput: this.onInput, onBlur: this.onBlur }),
    );
  }
}

/**
 * @param {{first: string, last: string, since: string, until: string, onDays: (days: Partial<Days>) => void}} props
 */
function Slider({ first, last, since, until, onDays }) {
  const min = dayNumber(first);
  const max = dayNumber(last);
  /** @param {string} day */
  const position = (day) => Math.min(max, Math.max(min, dayNumber(day)));
  /** @param {string} day */
  const share = (day) => (position(day) - min) / Math.max(1, max - min);

  /**
   * @param {"since" | "until"} end
   * @param {string} label
   */
  function handle(end, label) {
    const day = end === "since" ? since : until;
    /** @param {Event} event */
    const onInput = (event) => {
      const moved = Number(/** @type {HTMLInputElement} */ (event.currentTarget).value);
      // A handle stops when it meets the other one.
      const stopped = end === "since" ? Math.min(moved, position(until)) : Math.max(moved, position(since));
      onDays({ [end]: dayText(stopped) });
    };
    // Where the handles meet at the right end, the first must be on top to be moved at all.
    const style = { zIndex: end === "since" && share(day) > 0.5 ? 2 : 1 };
    return h("input", {
      id: `${end}-handle`,
      type: "range",
      min,
      max,
      value: position(day),
      "aria-label": label,
      "aria-valuetext": day,
      style,
      onInput,
    });
  }

  const style = { "--from": `${100 * share(since)}%`, "--to": `${100 * share(until)}%` };
  return h("div", { class: "slider", id: "slider", style }, handle("since", "First day"), handle("until", "Last day"));
}

/**
 * @param {{first: string, last: string, days: Days}} props The first and the last day of the tab, and the window.
 */
export function Dates({ first, last, days }) {
  /** @param {Partial<Days>} change */
  function onDays(change) {
    // Moving one end of a preset window leaves the other where the preset had it.
    const { since, until } = { ...days, ...change };
    updateInGesture({ window: since === null && until === null ? "all" : null, since, until });
  }

  const since = days.since ?? first;
  const until = days.until ?? last;
  return h(
    "div",
    { class: "window" },
    h(DateField, { id: "since", label: "From", day: since, onDay: (day) => onDays({ since: day }) }),
    h(Slider, { first, last, since, until, onDays }),
    h(DateField, { id: "until", label: "To", day: until, onDay: (day) => onDays({ until: day }) }),
  );
}
