// A map on the page. Plotly keeps its axes, hover and lasso, and all that is seen is painted on a canvas beneath those.
import { showLegend } from "./legend.js";
import { picturePainter } from "./pictures.js";
import { areaOf, withHiddenMarkers } from "./plotly.js";
import { freshPen, paintScene, prepareLayout } from "./scene.js";
import { atThisRound } from "./timeline.js";

const CLEAR = "rgba(0,0,0,0)";

/**
 * Keep Plotly from drawing anything of a map.
 * @param {Figure} figure
 */
export function takeOverMap({ data, layout }) {
  prepareLayout(layout);
  layout.paper_bgcolor = layout.plot_bgcolor = CLEAR;
  for (const trace of data) {
    if (trace.meta?.event) trace.marker = withHiddenMarkers(trace.marker);
    else trace.visible = false;
  }
}

/**
 * Return what a map shows at this moment: in a preview, at the timeline's round, and at its zoom.
 * @param {Chart} chart
 * @returns {Scene}
 */
export function sceneOf(chart) {
  const { plot, memory } = chart;
  const traces = chart.previewed ?? atThisRound(plot.data);
  const repaint = () => paintPoints(chart);
  return {
    ...areaOf(plot),
    traces,
    ...{ layout: plot.layout, rows: /** @type {Rows} */ (chart.rows), memory, repaint },
    tilePainter: plot.layout.meta.sheet && (() => picturePainter(chart, repaint)),
  };
}

/** @param {Chart} chart */
export function paintPoints(chart, isMoving = false) {
  const { plot, root, canvas, legend } = chart;
  const isMap = Boolean(plot.layout?.meta?.map);
  [canvas.hidden, legend.hidden] = [!isMap, !isMap || plot.layout.meta.small];
  if (!isMap) return;
  const [scene, { left, top, width, height }] = [sceneOf(chart), areaOf(plot)];
  const box = `left:${left}px;top:${top}px;width:${width}px;height:${height}px`;
  if (canvas.dataset.box !== box) canvas.style.cssText = canvas.dataset.box = box;
  root.classList.toggle("ucl-pictured", paintScene(freshPen(canvas, scene), { ...scene, isMoving }));
  showLegend(legend, scene);
}
