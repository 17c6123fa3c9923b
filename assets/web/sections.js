// Puts a figure together from the sections in which it travels (to_sections in ucl/figures/for_browser.py).
import { linesBetween } from "./marks.js";
import { decode } from "./theme.js";

/**
 * @param {Sections} sections
 * @param {Record<string, string>} swaps
 * @param {number} scale
 * @returns {Figure}
 */
export function figureOf({ about, layout, rows, ...traces }, swaps, scale) {
  /** @param {string} text */
  const read = (text) => decode(JSON.parse(text), swaps, scale);
  const figure = { layout: read(layout), data: Object.values(traces).map(read) };
  /** @type {Record<string, any[]>} */
  const columns = rows ? read(rows) : {};
  for (const trace of figure.data.filter(({ meta }) => meta?.event === "sample")) {
    for (const [name, column] of Object.entries(columns)) {
      trace[name] = Array.from(trace.customdata, (/** @type {number} */ row) => column[row]);
    }
  }
  // A prototype shows the picture of its most central member.
  for (const trace of figure.data.filter(({ meta }) => meta?.central && columns.tiles)) {
    trace.tiles = Array.from(trace.meta.central, (/** @type {number} */ row) => columns.tiles[row]);
  }
  const places = /** @type {Rows} */ (/** @type {unknown} */ (columns));
  for (const trace of figure.data.filter(({ meta }) => meta?.pairs)) {
    Object.assign(trace, linesBetween(trace.meta.pairs, places));
  }
  return { ...figure, rows: places };
}

/**
 * @param {Sections} a
 * @param {Sections | undefined} b
 */
export function areEqual(a, b) {
  const names = Object.keys(a);
  return names.length === Object.keys(b ?? {}).length && names.every((name) => a[name] === b?.[name]);
}
