// Holds the state, and keeps the browser's history in step with it, so that Back undoes the reader's last change.
//
// Every change goes through `update`, which adds an entry to the history. A gesture, such as a drag or the typing of a
// word, makes many changes and gets only one entry.

import { readState, writeState } from "./state.js";

/** @import {State} from "./state.js" */

/** Browsers limit how often the address may change, so during a gesture it catches up only after this long a pause. */
const ADDRESS_DELAY_MS = 100;

/** This marks the entry that opening a model has added to the history. */
const OPENED_MODEL = "opened a model";

let state = readState(location.hash.slice(1));
/** @type {(state: State) => void} */
let draw = () => {};
let isInGesture = false;
/** The timer that will write the address, or 0. */
let addressTimer = 0;
let isGoingBack = false;

function address() {
  return `#${writeState(state)}`;
}

function cancelAddressTimer() {
  clearTimeout(addressTimer);
  addressTimer = 0;
}

function catchUpAddress() {
  if (addressTimer !== 0) {
    cancelAddressTimer();
    history.replaceState(null, "", address());
  }
}

function endGesture() {
  catchUpAddress();
  isInGesture = false;
}

/**
 * @param {Partial<State>} change
 * @param {string | null} [mark] What to keep in the new entry of the history.
 */
export function update(change, mark = null) {
  endGesture();
  if (wouldChange(change)) {
    state = { ...state, ...change };
    history.pushState(mark, "", address());
  }
  draw(state);
}

/** @param {Partial<State>} change */
export function wouldChange(change) {
  return writeState({ ...state, ...change }) !== writeState(state);
}

/**
 * Like `update`, for one of the many changes of a gesture. The gesture ends when the focus moves or a new touch begins.
 * @param {Partial<State>} change
 */
export function updateInGesture(change) {
  if (!isInGesture) {
    const beginsGesture = wouldChange(change);
    update(change);
    isInGesture = beginsGesture;
    return;
  }
  state = { ...state, ...change };
  cancelAddressTimer();
  addressTimer = setTimeout(catchUpAddress, ADDRESS_DELAY_MS);
  draw(state);
}

/** @param {string} name */
export function openModel(name) {
  update({ model: name }, OPENED_MODEL);
}

/** Closing a model takes back its opening, so that Back does not open it again. A link to it has no such step to take back. */
export function closeModel() {
  if (history.state !== OPENED_MODEL) {
    update({ model: null });
  } else if (!isGoingBack) {
    isGoingBack = true;
    history.back();
  }
}

/** The whole address of what the page now shows. */
export function currentLink() {
  return new URL(address(), location.href).href;
}

function onHistoryMove() {
  cancelAddressTimer();
  isInGesture = false;
  isGoingBack = false;
  state = readState(location.hash.slice(1));
  draw(state);
}

/** @param {(state: State) => void} drawPage Called now, and after every change. */
export function start(drawPage) {
  draw = drawPage;
  addEventListener("popstate", onHistoryMove);
  addEventListener("focusout", endGesture);
  addEventListener("pointerdown", endGesture);
  draw(state);
}
