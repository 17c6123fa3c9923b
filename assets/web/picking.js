// Clicks, taps and lassos on a chart, reported to Python.
import { areaOf, hoverOver, pixelOf } from "./plotly.js";
import { markerScale } from "./scene.js";

const FINGER = 16;
const STILL = 6;

/**
 * Plotly prefers the smallest marker under the pointer, so the rows beneath a prototype would hide it.
 * @param {Plot} plot
 * @param {MouseEvent} event
 * @param {number} reach In pixels; a finger needs more than a small marker has.
 */
function prototypeUnder(plot, { clientX, clientY }, reach = 0) {
  const [box, area] = [plot.getBoundingClientRect(), areaOf(plot)];
  let nearest;
  let smallestGap = Infinity;
  for (const [curveNumber, { x, y, marker, meta }] of plot.data.entries()) {
    if (meta?.event !== "prototype") continue;
    for (let pointNumber = 0; pointNumber < x.length; pointNumber++) {
      const [left, top] = pixelOf(area, x[pointNumber], y[pointNumber]);
      const gap = Math.hypot(box.left + left - clientX, box.top + top - clientY);
      if (gap < Math.min(Math.max((markerScale(area) * marker.size[pointNumber]) / 2, reach), smallestGap)) {
        nearest = { curveNumber, pointNumber };
        smallestGap = gap;
      }
    }
  }
  return nearest;
}

/** @param {Chart} chart */
export function listenForPicks(chart) {
  const { plot } = chart;
  let isOnPrototype = false;
  // Plotly's click is on whatever was last hovered over, and a tap has no hover before it.
  plot.addEventListener("pointerdown", (down) => {
    const prototype = prototypeUnder(plot, down, down.pointerType === "touch" ? FINGER : 0);
    isOnPrototype = Boolean(prototype);
    if (!prototype) return;
    const id = plot.data[prototype.curveNumber].customdata[prototype.pointNumber];
    const over = new AbortController();
    /** @param {PointerEvent} up */
    const finish = (up) => {
      over.abort();
      const isClick =
        up.type === "pointerup" && Math.hypot(up.clientX - down.clientX, up.clientY - down.clientY) < STILL;
      if (isClick) chart.send({ kind: "prototype", id, x: 0, y: 0 });
    };
    addEventListener("pointerup", finish, { signal: over.signal, capture: true });
    addEventListener("pointercancel", finish, { signal: over.signal, capture: true });
  });
  plot.on("plotly_beforehover", (event) => {
    const prototype = prototypeUnder(plot, event);
    if (prototype) queueMicrotask(() => hoverOver(plot, prototype));
    return !prototype;
  });
  plot.on("plotly_click", ({ points: [point] }) => {
    const event = point.data.meta?.event;
    if (!event || event === "prototype" || isOnPrototype) return;
    chart.send({ kind: event, id: point.customdata, x: point.x, y: point.y });
  });
  plot.on("plotly_selected", (selection) => {
    if (!selection?.lassoPoints && !selection?.range) return;
    /** @type {Loose[]} */
    const points = selection.points;
    const samples = points.filter((point) => point.data.meta?.event === "sample");
    chart.send({ kind: "lasso", ids: [...new Set(samples.map((point) => point.customdata))] });
    // Python greys out the rest on every map, so Plotly's own outline and dimming can go.
    Plotly.update(plot, { selectedpoints: null }, { selections: [] });
  });
}
