// A box's forecast at a glance: the leading choices' posteriors and intervals. Plain SVG, so that drawing it never
// keeps a tap waiting. Styled by keypad.css.
import { rateCurve } from "../box/curve.js";
import { fill, h, swatch } from "../lib/dom.js";
import { chance, percent, t } from "../lib/i18n.js";
import { write } from "./keypad.js";

const MOST_SHOWN = 3;

/** @param {string} tag @param {Record<string, string>} attributes */
function svg(tag, attributes) {
  const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  return element;
}

/** The curve, and the area under it within the interval. @param {{beta: number[], interval: number[]}} rate @param {string} colour */
function posterior(rate, colour) {
  const { x, y } = rateCurve(rate);
  const [low, high] = rate.interval;
  const points = x.map((share, step) => `${share.toFixed(4)},${(1 - 0.95 * y[step]).toFixed(3)}`);
  const inside = points.filter((_, step) => x[step] >= low && x[step] <= high);
  const foot = (point = "0,1") => `${point.split(",")[0]},1`;
  const shaded = [foot(inside[0]), ...inside, foot(inside.at(-1))];
  return [svg("polygon", { points: shaded.join(" "), fill: colour }), svg("polyline", { points: points.join(" "), stroke: colour })];
}

/** @param {import("./keypad.js").Choice[]} choices */
export function outlook(choices) {
  const heading = h("p", { class: "outlook-heading muted" });
  const rows = h("div", { class: "outlook-rows" });
  const chart = svg("svg", { viewBox: "0 0 1 1", preserveAspectRatio: "none" });
  const caption = h("small", { class: "muted" }, t("Posterior of the rate"));
  const names = h("div", { class: "outlook-names" });
  const axis = h("div", { class: "outlook-axis muted" }, [0, 0.5, 1].map((share) => h("span", {}, percent(share, 0))));
  const figure = h("div", { class: "outlook-chart", role: "img", "aria-label": t("Each choice’s posterior, with its 90% interval shaded") }, caption, names, chart, axis);
  const element = h("div", { class: "outlook" }, heading, rows, figure);
  /** @type {unknown} */
  let drawn;

  /** @param {any} forecast @param {boolean} isOver Whether no ballot is left to read. */
  function draw(forecast, isOver) {
    const known = choices.filter(({ id }) => forecast.choices[id]);
    const mean = (/** @type {{id: string}} */ { id }) => forecast.choices[id].rate.mean;
    const leaders = [...known].sort((first, second) => mean(second) - mean(first)).slice(0, MOST_SHOWN);
    // Few choices keep their places, so that the eye need not search for them.
    const shown = forecast.withheld ? [] : known.length <= MOST_SHOWN ? known : leaders;
    figure.hidden = isOver || !shown.length;
    fill(
      rows,
      shown.map(({ id, label, colour }) => {
        const { rate, final } = forecast.choices[id];
        const [share, [low, high]] = final?.interval ? [final.share, final.interval] : [rate.mean, rate.interval];
        return h(
          "p",
          { "data-forecast": id },
          h("span", {}, swatch(colour), label),
          h("strong", { class: "number" }, percent(share, isOver ? 1 : 0)),
          h("span", { class: "number" }, !isOver && `${percent(low, 0)} – ${percent(high, 0)}`),
          h("span", { class: "number muted" }, !isOver && final?.win != null && t("wins: {chance}", { chance: chance(final.win) })),
        );
      }),
    );
    fill(chart, shown.flatMap(({ id, colour }) => posterior(forecast.choices[id].rate, colour)));
    fill(names, shown.map((choice, line) => h("span", { style: `--at:${100 * mean(choice)}%;--line:${line}` }, choice.label)));
  }

  /**
   * @param {any} forecast As the API gives it.
   * @param {{isOver?: boolean, isOld?: boolean}} [state]
   */
  function show(forecast, { isOver = false, isOld = false } = {}) {
    if (forecast && forecast !== drawn) draw(forecast, isOver);
    drawn = forecast;
    rows.hidden = !forecast;
    if (!forecast) figure.hidden = true;
    element.classList.toggle("old", isOld);
    write(heading, headingOf(forecast, isOver, isOld));
  }

  return { element, show };
}

/** @param {any} forecast @param {boolean} isOver @param {boolean} isOld */
function headingOf(forecast, isOver, isOld) {
  if (!forecast) return t("The forecast comes once the server has the first ballots.");
  if (forecast.withheld) return t("No forecast: the ballots look sorted into piles.");
  if (isOld) return t("Old forecast: it lacks your latest taps");
  if (isOver) return t("Shares of the valid votes");
  if (forecast.flags.includes("separate_runs")) return t("Each choice from its own runs: the shares need not add up");
  const hasSize = Object.values(forecast.choices).some(({ final }) => final);
  return hasSize ? t("Forecast of the final share, with 90% interval") : t("Share of the votes, with 90% interval");
}
