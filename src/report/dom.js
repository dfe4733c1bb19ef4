// Builds elements. Text only ever becomes a text node, so no name, title or program can become markup.

/** @typedef {Node | string | null | false} Child */

/**
 * @template {Element} T
 * @param {T} element
 * @param {Record<string, string | number | null>} attributes
 * @param {Child[]} children
 */
function filled(element, attributes, children) {
  for (const name in attributes) {
    if (attributes[name] !== null) element.setAttribute(name, String(attributes[name]));
  }
  for (const child of children) {
    if (child) element.append(child);
  }
  return element;
}

/** @type {(tag: string, attributes?: Record<string, string | number | null>, ...children: Child[]) => HTMLElement} */
export const html = (tag, attributes = {}, ...children) => filled(document.createElement(tag), attributes, children);

/** @type {(tag: string, attributes?: Record<string, string | number | null>, ...children: Child[]) => SVGElement} */
export const svg = (tag, attributes = {}, ...children) =>
  filled(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

/**
 * Like `replaceChildren`, but changes the old nodes where it can, which spares the browser most of its styling and layout.
 * The new nodes' listeners are not carried over.
 * @param {Node} parent
 * @param {Node[]} children
 */
export function patch(parent, children) {
  const olds = [...parent.childNodes];
  olds.slice(children.length).forEach((old) => old.remove());
  children.forEach((child, at) => {
    const old = olds[at];
    if (!old) parent.appendChild(child);
    else if (old.nodeName !== child.nodeName) old.replaceWith(child);
    else if (old.isEqualNode(child)) return;
    else if (old instanceof Element && child instanceof Element) {
      old.getAttributeNames().filter((name) => !child.hasAttribute(name)).forEach((name) => old.removeAttribute(name));
      for (const name of child.getAttributeNames()) {
        const value = child.getAttribute(name) ?? "";
        if (old.getAttribute(name) !== value) old.setAttribute(name, value);
      }
      patch(old, [...child.childNodes]);
    } else old.nodeValue = child.nodeValue;
  });
}

/** @param {string} id */
export function byId(id) {
  return /** @type {HTMLInputElement} */ (document.getElementById(id));
}

const NUMBERS = new Intl.NumberFormat("en");

/** @type {(count: number, noun: string) => string} */
export const counted = (count, noun) => `${NUMBERS.format(count)} ${noun}${count === 1 ? "" : "s"}`;

/**
 * One decimal. An exact tie goes to the even digit, as in `contestbench score`.
 * @param {number} value
 */
export function tenths(value) {
  if (Number.isNaN(value)) return "–";
  return ((value * 4) % 4 === 1 ? value - 0.01 : value).toFixed(1);
}
