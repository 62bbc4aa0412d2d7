// A list that changes under its reader. What has not changed stays in place, and keeps the focus.
import { fill, h } from "./dom.js";
import { steadily } from "./presses.js";

/** @type {WeakMap<Element, string>} */
const shownIn = new WeakMap();

/**
 * @template Item
 * @param {HTMLElement} list
 * @param {Item[]} items
 * @param {(item: Item) => HTMLElement} draw
 * @param {string} [empty] What to say if there is none.
 */
export function showItems(list, items, draw, empty) {
  const change = () => arrange(list, items, draw, empty);
  // The first showing replaces nothing that a press could have been meant for.
  if (list.children.length) steadily(list, change);
  else change();
}

/** @type {typeof showItems} */
function arrange(list, items, draw, empty) {
  const wanted = new Map(items.map((item) => [JSON.stringify(item), item]));
  for (const element of [...list.children]) if (!wanted.has(shownIn.get(element) ?? "")) element.remove();
  const kept = new Map([...list.children].map((element) => [shownIn.get(element), element]));
  for (const [index, [content, item]] of [...wanted].entries()) {
    const element = kept.get(content) ?? draw(item);
    shownIn.set(element, content);
    if (list.children[index] !== element) list.insertBefore(element, list.children[index] ?? null);
  }
  if (!items.length && empty) fill(list, h("p", { class: "card empty" }, empty));
}
