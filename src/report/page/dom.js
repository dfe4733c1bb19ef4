// A small virtual DOM, and the formatting of numbers.
//
// The views describe their elements with `html` and `svg`. `build` turns a description into a real element, and `patch`
// changes the page to match a new one. Text only ever becomes a text node, so no name, title or program can become markup.

/** @typedef {Record<string, string | number | null>} Attributes An attribute whose value is null is left out. */

/**
 * A description of an element, which costs far less to make and to compare than the element.
 * @typedef {object} VirtualElement
 * @property {string} namespace
 * @property {string} tag
 * @property {Attributes} attributes
 * @property {VirtualNode[]} children
 * @property {(element: Element) => void} [onBuilt] Called with the real element when that is made.
 */

/** @typedef {VirtualElement | string} VirtualNode */

/**
 * @param {string} namespace
 * @param {string} tag
 * @param {Attributes} attributes
 * @param {VirtualNode[]} children An empty string makes no node.
 * @returns {VirtualElement}
 */
function describe(namespace, tag, attributes, children) {
  return { namespace, tag, attributes, children: children.filter(Boolean) };
}

/**
 * @param {string} tag
 * @param {Attributes} attributes
 * @param {VirtualNode[]} children
 */
export function html(tag, attributes, ...children) {
  return describe("http://www.w3.org/1999/xhtml", tag, attributes, children);
}

/**
 * @param {string} tag
 * @param {Attributes} attributes
 * @param {VirtualNode[]} children
 */
export function svg(tag, attributes, ...children) {
  return describe("http://www.w3.org/2000/svg", tag, attributes, children);
}

/**
 * @param {Element} element
 * @param {Attributes} before
 * @param {Attributes} after
 */
function patchAttributes(element, before, after) {
  for (const name in before) {
    const isGone = after[name] === null || after[name] === undefined;
    if (before[name] !== null && isGone) {
      element.removeAttribute(name);
    }
  }
  for (const name in after) {
    if (after[name] !== null && after[name] !== before[name]) {
      element.setAttribute(name, String(after[name]));
    }
  }
}

/**
 * Makes the real node for a description.
 * @param {VirtualNode} description
 * @returns {Node}
 */
export function build(description) {
  if (typeof description === "string") {
    return document.createTextNode(description);
  }
  const element = document.createElementNS(description.namespace, description.tag);
  patchAttributes(element, {}, description.attributes);
  for (const child of description.children) {
    element.appendChild(build(child));
  }
  description.onBuilt?.(element);
  return element;
}

/**
 * Changes a node that matches `before` so that it matches `after`.
 * @param {ChildNode} node
 * @param {VirtualNode} before
 * @param {VirtualNode} after
 */
function patchNode(node, before, after) {
  if (before === after) {
    return;
  }
  if (typeof before === "string" && typeof after === "string") {
    node.nodeValue = after;
  } else if (typeof before === "string" || typeof after === "string" || before.tag !== after.tag) {
    node.replaceWith(build(after));
  } else {
    patchAttributes(/** @type {Element} */ (node), before.attributes, after.attributes);
    patchChildren(node, before.children, after.children);
  }
}

/**
 * Children are matched by their position.
 * @param {Node} parent
 * @param {VirtualNode[]} before
 * @param {VirtualNode[]} after
 */
function patchChildren(parent, before, after) {
  for (let index = after.length; index < before.length; index++) {
    parent.lastChild?.remove();
  }
  let node = parent.firstChild;
  for (let index = 0; index < after.length; index++) {
    if (node) {
      // The next node is looked up first, because patching may replace this one.
      const next = node.nextSibling;
      patchNode(node, before[index], after[index]);
      node = next;
    } else {
      parent.appendChild(build(after[index]));
    }
  }
}

/**
 * The children that each node was last patched with.
 * @type {WeakMap<Node, VirtualNode[]>}
 */
const patchedChildren = new WeakMap();

/**
 * Sets the children of a node that nothing else fills. It touches only what changed, which spares the browser most of its
 * styling and layout.
 * @param {Node} parent
 * @param {VirtualNode[]} children
 */
export function patch(parent, children) {
  patchChildren(parent, patchedChildren.get(parent) ?? [], children);
  patchedChildren.set(parent, children);
}

/**
 * Every element is typed as an input, so that the callers that read `value` need no cast.
 * @param {string} id
 */
export function byId(id) {
  return /** @type {HTMLInputElement} */ (document.getElementById(id));
}

const NUMBER_FORMAT = new Intl.NumberFormat("en");

/**
 * A count with its noun, such as "1 problem" or "1,055 problems".
 * @param {number} count
 * @param {string} noun
 */
export function counted(count, noun) {
  const ending = count === 1 ? "" : "s";
  return `${NUMBER_FORMAT.format(count)} ${noun}${ending}`;
}

/**
 * An exact tie goes to the even digit, as in `contestbench score`. NaN becomes a dash.
 * @param {number} value
 */
export function oneDecimal(value) {
  if (Number.isNaN(value)) {
    return "–";
  }
  // The only ties that a float holds exactly are .25 and .75. `toFixed` rounds both up, which is wrong for the first.
  const endsInQuarter = value % 1 === 0.25;
  return (endsInQuarter ? value - 0.01 : value).toFixed(1);
}
