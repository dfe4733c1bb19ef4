// Describes elements, and makes the page match. Text only ever becomes a text node, so no name, title or program can become markup.

/** @typedef {Record<string, string | number | null>} Attributes */

/**
 * A description of an element, which costs far less to make and to compare than the element.
 * @typedef {object} Part
 * @property {string} namespace
 * @property {string} tag
 * @property {Attributes} attributes
 * @property {(Part | string)[]} children
 * @property {(element: Element) => void} [onBuilt]
 */

/** @typedef {Part | string | null | false} Child */

/** @type {(namespace: string) => (tag: string, attributes?: Attributes, ...children: Child[]) => Part} */
const describer = (namespace) => (tag, attributes = {}, ...children) =>
  ({ namespace, tag, attributes, children: /** @type {(Part | string)[]} */ (children.filter(Boolean)) });

export const html = describer("http://www.w3.org/1999/xhtml");
export const svg = describer("http://www.w3.org/2000/svg");

/** @type {(element: Element, before: Attributes, after: Attributes) => void} */
function setAttributes(element, before, after) {
  for (const name in before) {
    if (before[name] !== null && (after[name] ?? null) === null) element.removeAttribute(name);
  }
  for (const name in after) {
    if (after[name] !== null && after[name] !== before[name]) element.setAttribute(name, String(after[name]));
  }
}

/**
 * @param {Part | string} part
 * @returns {Node}
 */
export function build(part) {
  if (typeof part === "string") return document.createTextNode(part);
  const element = document.createElementNS(part.namespace, part.tag);
  setAttributes(element, {}, part.attributes);
  for (const child of part.children) element.appendChild(build(child));
  part.onBuilt?.(element);
  return element;
}

/** @type {(parent: Node, before: (Part | string)[], after: (Part | string)[]) => void} */
function patchChildren(parent, before, after) {
  for (let at = after.length; at < before.length; at++) parent.lastChild?.remove();
  let node = parent.firstChild;
  for (let at = 0; at < after.length; at++) {
    const old = before[at];
    const part = after[at];
    const next = node?.nextSibling ?? null;
    if (!node) parent.appendChild(build(part));
    else if (typeof old === "string" && typeof part === "string") {
      if (old !== part) node.nodeValue = part;
    } else if (typeof old === "string" || typeof part === "string" || old.tag !== part.tag) node.replaceWith(build(part));
    else if (old !== part) {
      setAttributes(/** @type {Element} */ (node), old.attributes, part.attributes);
      patchChildren(node, old.children, part.children);
    }
    node = next;
  }
}

/** @type {WeakMap<Node, (Part | string)[]>} */
const shown = new WeakMap();

/**
 * Sets the children of a node that nothing else fills. It touches only what changed, which spares the browser most of its
 * styling and layout.
 * @param {Node} parent
 * @param {(Part | string)[]} children
 */
export function patch(parent, children) {
  patchChildren(parent, shown.get(parent) ?? [], children);
  shown.set(parent, children);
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
