// Boxes without coordinates, and regions without boundaries, as grids of links.
import { fill, h } from "../lib/dom.js";
import { byName } from "../lib/picker.js";
import { viewLink } from "../lib/query.js";
import { inkOn } from "./colourings.js";
import { keep } from "./keep.js";

/** @typedef {import("./map.js").Mark} Mark */

/**
 * Boxes are grouped by their area, as far as that lies below the region in view.
 * @param {HTMLElement} element
 * @param {Mark[]} marks
 * @param {string[]} path
 */
export function drawTiles(element, marks, path) {
  /** @type {Map<string, {area: string[], marks: Mark[]}>} */
  const groups = new Map();
  for (const mark of marks) {
    const area = mark.isBox ? mark.path : path;
    const key = JSON.stringify([location.search, mark.isBox, area]);
    if (!groups.has(key)) groups.set(key, { area, marks: [] });
    groups.get(key)?.marks.push(mark);
  }
  const listed = [...groups].map(([key, group]) => ({ key, title: group.area.slice(path.length).join(" › "), ...group }));
  keep(
    element,
    listed.sort((a, b) => byName(a.title, b.title)),
    ({ key }) => key,
    ({ title, area, marks: [first] }) =>
      h("section", {}, title && h("h2", {}, h("a", viewLink({ path: area, box: null }), title)), h("div", { class: first.isBox ? "tiles" : "tiles wide" })),
    (section, group) => keep(/** @type {Element} */ (section.lastElementChild), group.marks, (mark) => mark.key, makeTile, paintTile),
  );
}

/** @param {Mark} mark */
function makeTile(mark) {
  if (mark.isBox) return h("a", { href: mark.href, "data-box": mark.key });
  return h("a", { ...viewLink({ path: mark.path, box: null }), "data-region": mark.key });
}

/** @param {HTMLElement} tile @param {Mark} mark */
function paintTile(tile, { label, lines, paint, selected }) {
  tile.style.cssText = `background:${paint.colour};color:${inkOn(paint.colour)}`;
  tile.title = lines.join("\n");
  tile.ariaLabel = lines.join(", ");
  tile.ariaCurrent = selected ? "true" : null;
  fill(tile, h("b", {}, label), h("span", {}, paint.short));
}
