// Steps through a long list. The place in it is the query's `offset`.
import { fill, h } from "./dom.js";
import { t } from "./i18n.js";
import { queryValue, setQuery } from "./query.js";

export const PAGE_SIZE = 50;

/** The `offset` and `limit` to ask the API for. */
export const pageInQuery = (limit = PAGE_SIZE) => ({ offset: Math.max(Math.trunc(Number(queryValue("offset"))) || 0, 0), limit });

/**
 * Says which rows are shown, with buttons for the others. Call it with each answer's total.
 * @param {HTMLElement} element
 * @param {number} total
 */
export function pager(element, total, limit = PAGE_SIZE) {
  const { offset } = pageInQuery(limit);
  // A live list can shrink until the page in view is past its end.
  if (offset && offset >= total) return setQuery({ offset: Math.max(Math.ceil(total / limit) - 1, 0) * limit || null }, { replace: true });
  // The buttons are made once, so that an update does not take the focus from them.
  if (!element.children.length) {
    /** @param {number} rows @param {string} label */
    const step = (rows, label) =>
      h("button", { type: "button", onclick: () => setQuery({ offset: Math.max(pageInQuery().offset + rows, 0) || null }) }, label);
    element.classList.add("row", "spread");
    fill(element, step(-limit, t("Previous page")), h("span", { class: "muted small" }), step(limit, t("Next page")));
  }
  const [back, place, forward] = element.children;
  element.hidden = total <= limit && !offset;
  place.textContent = t("{first}–{last} of {total}", { first: offset + 1, last: Math.min(offset + limit, total), total });
  back.toggleAttribute("disabled", offset === 0);
  forward.toggleAttribute("disabled", offset + limit >= total);
}
