// Keeps a press from reaching a control that came under the finger too late to have been meant.
// Loading this module guards the whole page against double taps. The keyboard is never held up.

const CONTROL = "button, a, summary, label, input, select, textarea";
// The usual limit of a double click, and about the time that it takes to notice a change.
const SOON_MS = 500;
const NEAR_PX = 32;

/** @typedef {{control: Element, x: number, y: number, at: number}} Press */

/** The last that was let through. @type {Press | undefined} */
let last;
/** The one that the press under way follows closely. @type {Press | undefined} */
let first;

/** @param {Event} event */
const controlOf = ({ target }) => (target instanceof Element ? target.closest(CONTROL) : null);

/** Whether this is the second half of a double tap whose first half took its own control away. @param {MouseEvent} event */
function fallsThrough(event) {
  const { clientX: x, clientY: y } = event;
  const control = controlOf(event);
  if (!first || !control || control === first.control) return false;
  const moved = Math.hypot(x - first.x, y - first.y);
  const isKey = control.matches(".key");
  if (moved > NEAR_PX || (isKey && first.control.matches(".key"))) return false;
  // Voice control, switches and scripts press the very centre of what they have found. A finger hardly ever does.
  const { left, top, width, height } = control.getBoundingClientRect();
  if (Math.hypot(x - left - width / 2, y - top - height / 2) < 1.5 && (isKey || moved > 1.5)) return false;
  return !first.control.contains(document.elementFromPoint(first.x, first.y));
}

/** @param {MouseEvent} event */
function guard(event) {
  if (event.type === "click" && event.detail === 0) return;
  if (fallsThrough(event)) {
    event.preventDefault();
    event.stopImmediatePropagation();
  } else if (event.type === "pointerup") {
    const control = controlOf(event);
    last = control ? { control, x: event.clientX, y: event.clientY, at: event.timeStamp } : undefined;
  }
}

addEventListener("pointerdown", ({ timeStamp }) => (first = last && timeStamp - last.at < SOON_MS ? last : undefined), true);
for (const type of /** @type {const} */ (["pointerup", "mousedown", "click"])) addEventListener(type, guard, true);
// A dialog may close long after its button was pressed, just as an impatient finger comes down again.
addEventListener("close", ({ target, timeStamp }) => last?.control.matches("button") && last.control.closest("dialog") === target && (last.at = timeStamp), true);

/**
 * Makes a change that the reader does not expect. The controls that it adds or moves take no press for a moment.
 * @param {Element} area
 * @param {() => void} change
 */
export function steadily(area, change) {
  const places = () => new Map([...area.querySelectorAll(CONTROL)].map((control) => [control, control.getBoundingClientRect()]));
  const before = places();
  change();
  for (const [control, { x, y }] of places()) {
    const was = before.get(control);
    if (!was || Math.hypot(x - was.x, y - was.y) > 4) control.animate({ pointerEvents: ["none", "none"] }, SOON_MS);
  }
}
