// Joins a chart to the page's timeline: a map shows that round, a curve marks it, and a player moves it.
import { element } from "./elements.js";
import { buildPlayer } from "./player.js";
import { areaOf, pixelOf } from "./plotly.js";
import { paintPoints } from "./points.js";
import { currentRound, lastRoundOf, seek } from "./timeline.js";

/**
 * Call this after each drawing. The round stays as it is, unless the figure is of another run of propagation.
 * @param {Chart} chart
 */
export function joinTimeline(chart) {
  const last = lastRoundOf(chart.plot.data);
  if (chart.lastRound !== undefined && chart.lastRound !== last) seek(Infinity);
  chart.lastRound = last;
  if (last === undefined || !chart.plot.layout.meta.hasPlayer) chart.player?.root.remove();
  else {
    chart.player ??= buildPlayer();
    if (!chart.player.root.isConnected) chart.root.append(chart.player.root);
    const show = (/** @type {number} */ round) => seek(round < last ? round : Infinity);
    chart.player.load({ last, show, describe: (round) => `round ${round} of ${last}` });
  }
  markRound(chart);
}

/** @param {Chart} chart */
function markRound(chart) {
  chart.player?.mark(Math.min(currentRound(), chart.lastRound ?? 0));
  const last = chart.plot.layout?.meta?.timeline;
  if (last === undefined) return chart.cursor?.remove();
  chart.cursor ??= element("div", { className: "ucl-cursor" });
  if (!chart.cursor.isConnected) chart.root.append(chart.cursor);
  const area = areaOf(chart.plot);
  const [left] = pixelOf(area, Math.min(currentRound(), last), 0);
  chart.cursor.style.cssText = `left:${left}px;top:${area.top}px;height:${area.height}px`;
}

/** @param {Chart} chart */
export function showRound(chart) {
  markRound(chart);
  if (chart.lastRound !== undefined) paintPoints(chart);
}
