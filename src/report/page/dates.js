// The two date fields and the slider between them, which set the ends of the window.

import { Component, createRef, h } from "preact";

import { dayNumber, dayText, isDay } from "./days.js";
import { updateInGesture } from "./navigation.js";

/** @import {Days} from "./windows.js" */

/**
 * A field that the reader can type in. Writing to it, even the day that it holds, would restart the part that is being
 * typed. So it is written to only when the day is changed from elsewhere, and when the reader has finished.
 *
 * Each whole date that it passes through is used at once. If the typing ends on no date, those are taken back.
 * @extends {Component<{id: string, label: string, day: string, onDay: (day: string | null) => void}, {wasRefused: boolean}>}
 */
class DateField extends Component {
  state = { wasRefused: false };
  /** @type {import("preact").RefObject<HTMLInputElement | null>} */
  input = createRef();
  dayBeforeTyping = this.props.day;

  showDay() {
    const input = this.input.current;
    if (input && input.value !== this.props.day) {
      input.value = this.props.day;
    }
    this.dayBeforeTyping = this.props.day;
  }

  componentDidMount() {
    this.showDay();
  }

  /** @param {{day: string}} previous */
  componentDidUpdate(previous) {
    const { day } = this.props;
    if (day !== previous.day && day !== this.input.current?.value) {
      this.showDay();
      this.setState({ wasRefused: false });
    }
  }

  onInput = () => {
    const text = this.input.current?.value ?? "";
    this.setState({ wasRefused: false });
    if (isDay(text)) {
      this.props.onDay(text);
    }
  };

  finishTyping = () => {
    const input = this.input.current;
    if (input?.value === "" && !input.validity.badInput) {
      // A field that was emptied opens its end of the window.
      this.props.onDay(null);
    } else if (input && !isDay(input.value)) {
      if (this.props.day !== this.dayBeforeTyping) {
        this.props.onDay(this.dayBeforeTyping);
      }
      this.setState({ wasRefused: true });
    }
    this.showDay();
  };

  /** @param {KeyboardEvent} event */
  onKeyDown = (event) => {
    if (event.key === "Enter") {
      this.finishTyping();
    }
  };

  render() {
    const { id, label } = this.props;
    const handlers = { onInput: this.onInput, onKeyDown: this.onKeyDown, onBlur: this.finishTyping };
    return h(
      "div",
      { class: "date" },
      // Without a greatest day, the field waits for a year of six digits.
      h("label", null, label, h("input", { id, type: "date", max: "9999-12-31", ref: this.input, ...handlers })),
      this.state.wasRefused && h("span", { class: "refusal", role: "alert" }, "Not a date, so left as it was."),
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

  /** @param {MouseEvent} event A press on the track, which brings the nearer handle there. */
  function onClick(event) {
    const track = /** @type {HTMLElement} */ (event.currentTarget);
    if (event.target === track) {
      const pressed = Math.round(min + ((max - min) * event.offsetX) / track.offsetWidth);
      const end = 2 * pressed < position(since) + position(until) ? "since" : "until";
      onDays({ [end]: dayText(pressed) });
    }
  }

  const style = { "--from": `${100 * share(since)}%`, "--to": `${100 * share(until)}%` };
  return h(
    "div",
    { class: "slider", id: "slider", style, onClick },
    handle("since", "First day"),
    handle("until", "Last day"),
  );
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
