// Regions with boundaries as a Plotly choropleth, and boxes with coordinates as points on it.
import { page } from "../lib/page.js";
import { draw, plain, plotly, token } from "../lib/plot.js";
import { inkOn } from "./colourings.js";

/**
 * @typedef {import("./map.js").Mark} Mark
 * @typedef {{type: string, coordinates: any[]}} Geometry
 * @typedef {{type: "FeatureCollection", features: {id: string, geometry: Geometry, properties: {label: number[], width: number}}[], attribution: string}} Outlines
 */

const LETTER_PIXELS = 6.5;
const NORTH_SOUTH_LIMIT = 85;

/** @param {Mark} mark */
const hoverText = ({ lines: [name, ...rest] }) => [`<b>${plain(name)}</b>`, ...rest.map(plain)].join("<br>");

/**
 * Plotly colours a choropleth by numbers, so each colour in use gets a number and a stop on the scale.
 * @param {Outlines} outlines
 * @param {Mark[]} marks
 */
function choropleth(outlines, marks) {
  const colours = [...new Set(marks.map((mark) => mark.paint.colour))];
  return {
    type: "choropleth",
    geojson: outlines,
    locations: marks.map((mark) => mark.key),
    z: marks.map((mark) => colours.indexOf(mark.paint.colour)),
    zmin: 0,
    zmax: colours.length,
    colorscale: [...colours, colours[0]].map((colour, at) => [at / colours.length, colour]),
    showscale: false,
    marker: { line: { color: token("--line-strong"), width: 0.6 } },
    hovertext: marks.map(hoverText),
    hoverinfo: "text",
    customdata: marks.map((mark) => mark.key),
  };
}

/** The regions behind the points. @param {Outlines} outlines */
function backdrop(outlines) {
  const [ids, colour] = [outlines.features.map((feature) => feature.id), token("--page")];
  return { ...choropleth(outlines, []), locations: ids, z: ids.map(() => 0), zmax: 1, colorscale: [[0, colour], [1, colour]], hoverinfo: "skip" };
}

/** The names that fit inside their regions. @param {Outlines} outlines @param {Mark[]} marks @param {number} pixelsPerDegree */
function names(outlines, marks, pixelsPerDegree) {
  const places = new Map(outlines.features.map((feature) => [feature.id, feature.properties]));
  const fitting = marks.filter((mark) => (places.get(mark.key)?.width ?? 0) * pixelsPerDegree > mark.label.length * LETTER_PIXELS);
  return {
    type: "scattergeo",
    mode: "text",
    lon: fitting.map((mark) => places.get(mark.key)?.label[0]),
    lat: fitting.map((mark) => places.get(mark.key)?.label[1]),
    text: fitting.map((mark) => plain(mark.label)),
    textfont: { size: 10, color: fitting.map((mark) => inkOn(mark.paint.colour)) },
    hoverinfo: "skip",
  };
}

/** The boxes of one school share its coordinates, so they are set out in a spiral. @param {Mark[]} marks @param {number} spacing In degrees. */
function points(marks, spacing) {
  const seen = new Map();
  const places = marks.map(({ place: [lon, lat] = [0, 0] }) => {
    const before = seen.get(`${lon} ${lat}`) ?? 0;
    seen.set(`${lon} ${lat}`, before + 1);
    const [radius, angle] = [spacing * Math.sqrt(before), before * Math.PI * (3 - Math.sqrt(5))];
    return [lon + radius * Math.cos(angle), lat + radius * Math.sin(angle) * Math.cos((lat * Math.PI) / 180)];
  });
  return {
    type: "scattergeo",
    mode: "markers",
    lon: places.map(([lon]) => lon),
    lat: places.map(([, lat]) => lat),
    marker: {
      size: marks.map((mark) => (mark.selected ? 20 : marks.length > 300 ? 9 : 14)),
      color: marks.map((mark) => mark.paint.colour),
      opacity: 1,
      line: { color: token("--text"), width: marks.map((mark) => (mark.selected ? 3 : 0.7)) },
    },
    hovertext: marks.map(hoverText),
    hoverinfo: "text",
    customdata: marks.map((mark) => mark.key),
  };
}

/** The view's edges in degrees, with some room around, and its height over its width. @param {number[][]} places */
function frameOf(places) {
  const [lon, lat] = [0, 1].map((axis) => {
    const [low, high] = places.reduce(([low, high], place) => [Math.min(low, place[axis]), Math.max(high, place[axis])], [Infinity, -Infinity]);
    const room = Math.max((high - low) * 0.04, 0.003);
    return [low - room, high + room].map((edge) => (axis ? Math.max(Math.min(edge, NORTH_SOUTH_LIMIT), -NORTH_SOUTH_LIMIT) : edge));
  });
  const stretch = 1 / Math.cos(((lat[0] + lat[1]) * Math.PI) / 360);
  return { lon, lat, span: lon[1] - lon[0], shape: ((lat[1] - lat[0]) * stretch) / (lon[1] - lon[0]) };
}

/** @param {HTMLElement} element @param {(key: string) => void} onPick */
export function geoMap(element, onPick) {
  const plot = /** @type {any} */ (element);
  const zoom = () => plot.layout?.geo?.projection?.scale ?? 1;
  /** @type {[Outlines, Mark[], string] | undefined} */
  let shown;
  let drawing = Promise.resolve();
  let listening = false;
  let held = false;

  async function redraw() {
    // Drawing during a drag would throw the map back to where the drag began.
    if (!shown || held || !element.clientWidth) return;
    const [outlines, marks, revision] = shown;
    const corners = outlines.features.flatMap(({ geometry }) => geometry.coordinates.flat(geometry.type === "Polygon" ? 1 : 2));
    const frame = frameOf([...corners, ...marks.flatMap(({ place }) => (place ? [place] : []))]);
    const width = element.clientWidth;
    const height = Math.round(Math.min(Math.max(width * frame.shape, 220), Math.max(innerHeight * 0.62, 300)));
    const pixelsPerDegree = Math.min(width, height / frame.shape) / frame.span;
    // The frame takes the element's shape, so that a zoomed map has all of the element to fill.
    const middle = { lon: (frame.lon[0] + frame.lon[1]) / 2, lat: (frame.lat[0] + frame.lat[1]) / 2 };
    const reach = Math.min(width / pixelsPerDegree / 2, 179);
    element.style.height = `${height}px`;
    const traces = marks[0].isBox
      ? [backdrop(outlines), points(marks, 9 / pixelsPerDegree / Math.sqrt(zoom()))]
      : [choropleth(outlines, marks), names(outlines, marks, pixelsPerDegree * zoom())];
    const geo = {
      visible: false,
      bgcolor: "rgba(0,0,0,0)",
      fitbounds: false,
      projection: { type: "mercator" },
      lonaxis: { range: [middle.lon - reach, middle.lon + reach] },
      lataxis: { range: frame.lat },
    };
    const layout = { geo, width, height, uirevision: revision, dragmode: "pan", showlegend: false, margin: { l: 0, r: 0, t: 0, b: 0 } };
    await draw(element, traces, layout, { topojsonURL: `${page.static}geo/`, scrollZoom: true, responsive: false });
    if (listening) return;
    listening = true;
    plot.on("plotly_click", (/** @type {any} */ event) => onPick(event.points[0].customdata));
    plot.on("plotly_relayout", queue);
  }

  const queue = () => (drawing = drawing.then(redraw, redraw));

  element.addEventListener("pointerdown", () => (held = true), true);
  for (const name of ["pointerup", "pointercancel"]) {
    addEventListener(name, () => {
      if (held) setTimeout(queue, 300);
      held = false;
    }, true);
  }
  addEventListener("resize", queue);

  return {
    /** @param {Outlines} outlines @param {Mark[]} marks @param {string} revision The zoom is kept while this stays the same. */
    show(outlines, marks, revision) {
      shown = marks.length ? [outlines, marks, revision] : undefined;
      return queue();
    },
    /** @param {number} factor */
    async zoomBy(factor) {
      await drawing;
      (await plotly()).relayout(element, { "geo.projection.scale": Math.max(zoom() * factor, 1) });
    },
  };
}
