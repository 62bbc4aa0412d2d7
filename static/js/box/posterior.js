// A small chart of one choice's posterior, drawn from a forecast alone.
import { percent, t } from "../lib/i18n.js";
import { draw, plain, plotly, token } from "../lib/plot.js";
import { rateCurve } from "./curve.js";
import { densityAxes, line, percents, shaded } from "./traces.js";

/** @typedef {{choice: string, label?: string, colour?: string}} Options */

/** What each element is still to show. @type {WeakMap<HTMLElement, [any, Options]>} */
const waiting = new WeakMap();

/**
 * Draws after the next paint, so that a tap is never kept waiting, and only the latest of the forecasts given by then.
 * Give the element a height in CSS. It rejects if Plotly cannot be loaded, and tries again on the next call.
 * @param {HTMLElement} element @param {any} forecast @param {Options} options
 */
export async function drawPosterior(element, forecast, options) {
  waiting.set(element, [forecast, options]);
  await plotly();
  await new Promise((resolve) => requestAnimationFrame(() => setTimeout(resolve)));
  const latest = waiting.get(element);
  if (!latest) return;
  waiting.delete(element);
  await drawNow(element, ...latest);
}

/** @param {HTMLElement} element @param {any} forecast @param {Options} options */
function drawNow(element, forecast, { choice, label = choice, colour = token("--accent") }) {
  const { rate, final } = forecast.choices[choice];
  const curve = rateCurve(rate);
  /** @type {object[]} */
  const traces = [shaded(curve, rate.interval, t("Rate"), colour), { ...line(curve, "", { color: colour, width: 2.5 }), showlegend: false }];
  if (final?.interval && !forecast.withheld) {
    const style = { color: token("--text"), width: 3 };
    traces.push({ x: percents(final.interval), y: [0.06, 0.06], name: t("Final share"), mode: "lines+markers", line: style, marker: { symbol: "line-ns", size: 10, line: style } });
  }
  const [low, high] = rate.interval.map((/** @type {number} */ bound) => percent(bound));
  element.role = "img";
  element.ariaLabel = t("The rate of {choice} is probably between {low} and {high}.", { choice: label, low, high });
  const layout = { ...densityAxes("", [0, 1], 1), showlegend: true, legend: { title: { text: plain(label) }, font: { size: 12 } } };
  return draw(element, traces, layout, { staticPlot: true });
}
