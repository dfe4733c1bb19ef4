// Small components that several views share. Text only ever becomes a text node, so no name or program can become markup.

import { Component, createRef, h } from "preact";

import { update, wouldChange } from "./navigation.js";
import { wholeNumber } from "./words.js";

/** @import {ComponentChildren} from "preact" */
/** @import {Item} from "./data.js" */
/** @import {State} from "./state.js" */

/**
 * Why a view has nothing to show, and the change that would give it something.
 * @typedef {object} Emptiness
 * @property {string} cause
 * @property {{label: string, change: Partial<State>}} [wayOut]
 */

/** @param {Emptiness} props */
export function Notice({ cause, wayOut }) {
  const button =
    wayOut &&
    wouldChange(wayOut.change) &&
    h("button", { type: "button", onClick: () => update(wayOut.change) }, wayOut.label);
  return h("p", { class: "notice" }, h("span", { role: "status" }, cause), button);
}

/**
 * `report` has checked that the address is a web address. It opens in a new tab, which keeps the reader's place here.
 * @param {string} href
 * @param {ComponentChildren} content
 * @param {string} [label] What a screen reader says, where the content is not enough.
 */
export function outsideLink(href, content, label) {
  return h("a", { href, target: "_blank", rel: "noreferrer", "aria-label": label }, content);
}

/**
 * An item's id and title, as a link to its source if that is known.
 * @param {Item} item
 */
export function itemLink({ id, title, link }) {
  const content = [h("strong", null, id), title && ` ${title}`];
  return link ? outsideLink(link, content) : content;
}

/**
 * A row of tabs that the arrow keys move along.
 * @param {{label: string, kind: string, tabs: {name: string, title: string}[], open: string, onOpen: (name: string) => void}} props
 *   The id of a tab is `kind` and its name, and the panel that the tabs control must have the id `kind` and "panel".
 */
export function Tabs({ label, kind, tabs, open, onOpen }) {
  const index = tabs.findIndex((tab) => tab.name === open);
  /** @type {Record<string, number>} */
  const indexForKey = { ArrowLeft: index - 1, ArrowRight: (index + 1) % tabs.length, Home: 0, End: -1 };

  /** @param {KeyboardEvent} event */
  function onKeyDown(event) {
    // With Alt, an arrow is the browser's Back or Forward.
    const next =
      event.key in indexForKey && !event.altKey && !event.metaKey ? tabs.at(indexForKey[event.key]) : undefined;
    if (next) {
      event.preventDefault();
      onOpen(next.name);
      document.getElementById(`${kind}-${next.name}`)?.focus();
    }
  }

  /** @param {HTMLElement | null} row On a phone it scrolls sideways, and the open tab must be in sight. */
  function revealOpenTab(row) {
    const button = row?.children[index];
    if (row && button instanceof HTMLElement && row.dataset.revealed !== open) {
      row.dataset.revealed = open;
      row.scrollLeft = button.offsetLeft - (row.clientWidth - button.offsetWidth) / 2;
    }
  }

  const buttons = tabs.map(({ name, title }) => {
    const attributes = { id: `${kind}-${name}`, "aria-controls": `${kind}-panel`, "aria-selected": name === open };
    return h(
      "button",
      { ...attributes, type: "button", role: "tab", tabIndex: name === open ? 0 : -1, onClick: () => onOpen(name) },
      title,
    );
  });
  return h("div", { class: `${kind}s`, role: "tablist", "aria-label": label, ref: revealOpenTab, onKeyDown }, buttons);
}

/**
 * Content that unfolds. It is built only while it is open, because a page may have thousands.
 * @extends {Component<{summary: ComponentChildren, content: () => ComponentChildren}, {isOpen: boolean}>}
 */
export class Fold extends Component {
  state = { isOpen: false };

  render() {
    /** @param {Event} event */
    const onToggle = (event) => this.setState({ isOpen: /** @type {HTMLDetailsElement} */ (event.currentTarget).open });
    return h(
      "details",
      { onToggle },
      h("summary", null, this.props.summary),
      this.state.isOpen && this.props.content(),
    );
  }
}

/** A long list shows this many of its rows at first, which keeps the slider quick. */
const FIRST_ROWS = 100;

/**
 * The start of a list, with a button for the rest.
 * @extends {Component<{count: number, content: (shown: number) => ComponentChildren}, {showsAll: boolean}>}
 */
export class Shortened extends Component {
  state = { showsAll: false };

  render() {
    const { count, content } = this.props;
    const shown = this.state.showsAll ? count : Math.min(count, FIRST_ROWS);
    const onClick = () => this.setState({ showsAll: !this.state.showsAll });
    const label = this.state.showsAll ? `Show only the first ${FIRST_ROWS}` : `Show all ${wholeNumber(count)}`;
    return [content(shown), count > FIRST_ROWS && h("p", null, h("button", { type: "button", onClick }, label))];
  }
}

/**
 * Tells its content how many pixels wide it is, so that a chart's text keeps its size on any screen.
 * @extends {Component<{content: (width: number) => ComponentChildren}, {width: number}>}
 */
export class Measured extends Component {
  state = { width: 0 };
  box = createRef();
  measure = () => this.setState({ width: this.box.current.clientWidth });
  observer = new ResizeObserver(this.measure);

  componentDidMount() {
    this.measure();
    this.observer.observe(this.box.current);
  }

  componentWillUnmount() {
    this.observer.disconnect();
  }

  render() {
    return h("div", { ref: this.box }, this.state.width > 0 && this.props.content(this.state.width));
  }
}
