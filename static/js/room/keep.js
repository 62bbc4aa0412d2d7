// Live lists that change in place, so that an update takes neither the focus nor a click that has begun.

/** @type {WeakMap<Element, Map<string, {element: HTMLElement, shown?: string}>>} */
const known = new WeakMap();

/**
 * Gives the parent a child per item, in order. A child is made once per key, and redrawn only if its item changes.
 * @template T
 * @param {Element} parent
 * @param {T[]} items Plain data.
 * @param {(item: T) => string} keyOf
 * @param {(item: T) => HTMLElement} make
 * @param {(element: HTMLElement, item: T) => unknown} redraw
 */
export function keep(parent, items, keyOf, make, redraw) {
  const [before, now] = [known.get(parent), new Map()];
  for (const item of items) {
    const key = keyOf(item);
    const child = before?.get(key) ?? { element: make(item), shown: undefined };
    const shown = JSON.stringify(item);
    if (child.shown !== shown) redraw(child.element, item);
    now.set(key, { element: child.element, shown });
  }
  for (const [key, { element }] of before ?? []) if (!now.has(key)) element.remove();
  let next = parent.firstChild;
  for (const { element } of now.values()) {
    if (element === next) next = next?.nextSibling ?? null;
    else parent.insertBefore(element, next);
  }
  known.set(parent, now);
}

/** Replaces all of a row's cells but the first, which holds its link. @param {Element} row @param {(Node | false)[]} cells */
export function refill(row, cells) {
  while (row.children.length > 1) row.lastElementChild?.remove();
  row.append(...cells.filter((cell) => cell !== false));
}
