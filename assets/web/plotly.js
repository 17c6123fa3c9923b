// Holds all use of Plotly's private parts. Check these with each release of it.

/** The dashboard's component loads Plotly beside these scripts. A page without a server has loaded it before them. */
export const plotlyReady = /** @type {Loose} */ (globalThis).uclPlotly ?? Promise.resolve();

/**
 * The plot area in pixels from the plot's corner, and the ranges that it shows now, even in the middle of a pan.
 * @param {Plot} plot
 */
export function areaOf(plot) {
  const { xaxis, yaxis } = /** @type {Loose} */ (plot)._fullLayout;
  /** @type {number[][]} */
  const ranges = [[...xaxis.range], [...yaxis.range]];
  return { left: xaxis._offset, top: yaxis._offset, width: xaxis._length, height: yaxis._length, ranges };
}

/**
 * Where a point lies, in pixels from the plot's corner.
 * @param {ReturnType<typeof areaOf>} area
 * @param {number} x
 * @param {number} y
 */
export function pixelOf({ left, top, width, height, ranges: [[x0, x1], [y0, y1]] }, x, y) {
  return [left + (width * (x - x0)) / (x1 - x0), top + (height * (y1 - y)) / (y1 - y0)];
}

/**
 * Keep Plotly from drawing a trace's markers. It still offers all of them to hover and lasso.
 * @param {Loose} marker
 */
export const withHiddenMarkers = (marker) => ({ ...marker, maxdisplayed: 1, showscale: false });

/**
 * @param {Plot} plot
 * @param {{ curveNumber: number, pointNumber: number }} point
 */
export const hoverOver = (plot, point) => Plotly.Fx.hover(plot, [point]);
