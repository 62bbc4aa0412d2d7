// A view's state lives in the address's query, so that every view can be linked to, and Back works.
import { withQuery } from "./api.js";

const CHANGED = "querychange";

/** @param {string} name */
export const queryValue = (name) => new URLSearchParams(location.search).get(name);

/** The region in view. */
export const queryPath = () => new URLSearchParams(location.search).getAll("path");

/**
 * This page's address with some names changed. An empty value removes its name.
 * @param {Record<string, unknown>} changes
 */
export function addressWith(changes) {
  const query = new URLSearchParams(location.search);
  const kept = Object.fromEntries([...query.keys()].map((name) => [name, query.getAll(name)]));
  return withQuery(location.pathname, { ...kept, ...changes });
}

/**
 * Goes to another view of this page. It starts at its first page, unless `offset` is among the changes.
 * @param {Record<string, unknown>} changes
 * @param {{replace?: boolean}} [options] With `replace`, Back does not return to the view that is left.
 */
export function setQuery(changes, { replace = false } = {}) {
  const address = addressWith({ offset: null, ...changes });
  if (address === location.pathname + location.search) return;
  history[replace ? "replaceState" : "pushState"](null, "", address);
  dispatchEvent(new Event(CHANGED));
}

/** Calls the listener after each `setQuery`, Back and Forward. @param {() => unknown} listener */
export function onQuery(listener) {
  for (const name of [CHANGED, "popstate"]) addEventListener(name, () => listener());
}

/**
 * Attributes for a link to another view of this page, which is followed without a reload.
 * @param {Record<string, unknown>} changes
 */
export function viewLink(changes) {
  /** @param {MouseEvent} event */
  function onclick(event) {
    if (event.ctrlKey || event.metaKey || event.shiftKey) return;
    event.preventDefault();
    setQuery(changes);
  }
  return { href: addressWith({ offset: null, ...changes }), onclick };
}
