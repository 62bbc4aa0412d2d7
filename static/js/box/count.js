// "Count my own box": the browser keeps the count, and asks the server only for its analysis.
import { Count } from "../count/count.js";
import { keypad, progress } from "../count/keypad.js";
import { outlook } from "../count/outlook.js";
import { runForm } from "../count/run-form.js";
import { api, ApiError } from "../lib/api.js";
import { ask } from "../lib/dialog.js";
import { fill, find, h, toast } from "../lib/dom.js";
import { t } from "../lib/i18n.js";
import { page } from "../lib/page.js";
import { steadily } from "../lib/presses.js";
import { onQuery, queryValue, setQuery } from "../lib/query.js";
import { coalesce } from "./coalesce.js";
import { colourOf, ownForm } from "./own-form.js";
import { asRequest, exampleInView, EXAMPLES, freshBox, save, savedBox } from "./own.js";
import { analysisView, viewInQuery } from "./view.js";
import { blockName } from "./words.js";

const RETRY_MS = 3000;

let box = freshBox();
let example = exampleInView();
/** The parts that show the count, made anew when the choices change. @type {{show: (count: Count) => void}[]} */
let displays = [];
/** The forecast in brief, beside the buttons, on screens too narrow for the charts to be in view. */
let glance = outlook([]);
let builtFor = "";
let retry = 0;

const blocks = h("ul", { class: "blocks stack tight" });
const form = ownForm(change);
const view = analysisView((at) => analyse({ at, history: false, choice: view.choice() }));
const choices = () => box.names.map((label, place) => ({ id: String(place), label, colour: colourOf(place) }));

/** @param {object} [more] */
function analyse(more) {
  const request = asRequest(box);
  const choice = request.choices.find((id) => id === queryValue("choice"));
  return api("POST", "/api/v1/own-box", { ...request, ...viewInQuery(), choice, ...more });
}

const refresh = coalesce(async () => {
  const named = choices();
  clearTimeout(retry);
  try {
    const analysis = await analyse();
    view.show(analysis, named);
    glance.show(analysis.forecast, { isOver: analysis.complete });
    glance.element.hidden = analysis.level !== 0.9;
    find("#failure").textContent = "";
  } catch (error) {
    if (!(error instanceof ApiError)) throw error;
    find("#failure").textContent = `${error.message} ${t("You can go on counting, but the forecast is out of date.")}`;
    glance.element.hidden = true;
    if (error.status !== 422) retry = setTimeout(refresh, RETRY_MS);
  }
});

/** @param {Partial<import("./own.js").OwnBox>} changes */
function change(changes) {
  Object.assign(box, changes);
  find("#unsaved").textContent = save(box) ? "" : t("This browser is not saving the count. A reload would lose it.");
  show();
}

/** @param {import("../count/count.js").TallyEvent} event */
function tap(event) {
  if (event.type === "undo") change({ ballots: box.ballots.slice(0, -1) });
  else if (box.ballots.length >= page.limits.ballots) toast(t("A box holds at most {limit} ballots.", { limit: page.limits.ballots }));
  else change({ ballots: [...box.ballots, event.type === "ballot" ? Number(event.choice) : null] });
}

/** @param {import("../count/count.js").RunEvent} event */
function addBlock({ type: _, ...block }) {
  const runs = [...box.runs, block];
  if (runs.length > page.limits.blocks || runs.reduce((sum, { ballots }) => sum + ballots, 0) > page.limits.ballots) {
    throw new Error(t("A forecast takes at most {blocks} blocks, with {ballots} ballots in all.", page.limits));
  }
  change({ runs });
}

/** @param {import("./own.js").OwnBox["runs"][number]} block */
function blockItem(block) {
  const remove = h("button", { type: "button", class: "small", onclick: () => change({ runs: box.runs.filter((other) => other !== block) }) }, t("Remove"));
  return h("li", { class: "row spread" }, h("span", {}, `${box.names[Number(block.choice)]}: ${blockName(block)}`), remove);
}

function show() {
  if (builtFor !== JSON.stringify(box.names)) {
    builtFor = JSON.stringify(box.names);
    const parts = [progress(choices()), keypad(choices(), tap)];
    displays = parts;
    glance = outlook(choices());
    fill(find("#taps"), parts.map(({ element }) => element), glance.element);
    fill(find("#runs"), runForm(choices(), addBlock), blocks);
  }
  const count = new Count(box.ballots.map((place) => (place === null ? { type: "invalid" } : { type: "ballot", choice: String(place) })));
  count.size = box.size;
  for (const display of displays) display.show(count);
  if (box.mode === "runs") steadily(blocks, () => fill(blocks, box.runs.map(blockItem)));
  for (const mode of ["taps", "runs"]) {
    find(`#${mode}`).hidden = mode !== box.mode;
    find(`[data-mode=${mode}]`).ariaPressed = String(mode === box.mode);
  }
  find("[data-action=clear]").hidden = box.ballots.length + box.runs.length === 0;
  form.guard(box);
  refresh();
}

/** @param {import("./own.js").OwnBox | null} saved */
function open(saved) {
  [box, example] = [saved ?? freshBox(), exampleInView()];
  form.fill(box, !saved && example < 0);
  for (const [place, button] of exampleButtons.entries()) button.ariaPressed = String(place === example);
  ownButton.hidden = example < 0;
  show();
}

/** @param {number} place */
function pickExample(place) {
  setQuery({ example: place + 1, choice: null, quantity: "rate" });
  change(freshBox());
  form.fill(box, false);
  find(".own-analysis").scrollIntoView({ block: "start" });
}

const exampleButtons = EXAMPLES.map(({ name }, place) => h("button", { type: "button", "data-example": place + 1, onclick: () => pickExample(place) }, name));
const ownButton = h("button", { type: "button", class: "primary", onclick: () => setQuery({ example: null, choice: null, quantity: null }) }, t("Back to my own count"));
fill(find("#examples"), exampleButtons, ownButton);

for (const mode of /** @type {const} */ (["taps", "runs"])) find(`[data-mode=${mode}]`).addEventListener("click", () => change({ mode }));
find("[data-action=clear]").addEventListener("click", async () => {
  const warning = h("p", {}, t("All ballots and blocks are removed from this browser. The choices stay."));
  if (await ask(t("Clear the count?"), [warning], { confirm: t("Clear the count"), danger: true })) change({ ballots: [], runs: [] });
});
// Another tab went on with the count.
addEventListener("storage", () => open(savedBox() ?? box));
onQuery(() => (example === exampleInView() ? refresh() : open(savedBox())));
open(savedBox());
