// A map's zoom outlasts its figures, and maps that name the same link zoom and pan together.
// Plotly's own `uirevision` loses the zoom of axes that share a scale.
import { areaOf } from "./plotly.js";

/**
 * The ranges of the maps that have been zoomed, by `keyOf`.
 * @type {Map<string, number[][]>}
 */
const zooms = new Map();

/**
 * @param {Chart} chart
 * @param {Loose | undefined} layout
 */
const keyOf = ({ name }, layout) => layout?.meta?.link || `${name} ${layout?.uirevision}`;

/**
 * Give a map's new layout the ranges that it has been zoomed to.
 * @param {Chart} chart
 * @param {Loose} layout
 */
export function keepZoom(chart, layout) {
  const zoom = zooms.get(keyOf(chart, layout));
  for (const [index, axis] of [layout.xaxis, layout.yaxis].entries()) {
    Object.assign(axis, { uirevision: false }, zoom && { range: [...zoom[index]] });
  }
}

/**
 * Note a map's zoom, or with none reset it. Return the maps that share it, which must be drawn again.
 * @param {Chart} chart
 * @param {Set<Chart>} charts
 * @param {boolean} isZoomed
 */
export function setZoom(chart, charts, isZoomed) {
  const key = keyOf(chart, chart.plot.layout);
  if (isZoomed) zooms.set(key, areaOf(chart.plot).ranges);
  else zooms.delete(key);
  return [...charts].filter((other) => keyOf(other, other.plot.layout) === key && !(isZoomed && other === chart));
}

/**
 * A zoom lasts only while one of its maps is on the page.
 * @param {Set<Chart>} charts
 */
export function forgetUnusedZooms(charts) {
  const used = new Set([...charts].map((chart) => keyOf(chart, chart.plot.layout)));
  for (const key of zooms.keys()) if (!used.has(key)) zooms.delete(key);
}
