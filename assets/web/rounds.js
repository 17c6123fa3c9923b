// Joins a chart to the page's timeline: a map shows that round, a curve marks it, and a player moves it.
import { element } from "./elements.js";
import { buildPlayer } from "./player.js";
import { areaOf, pixelOf } from "./plotly.js";
import { paintPoints } from "./points.js";
import { atThisRound, currentRound, lastRoundOf, seek } from "./timeline.js";

const FINGERPRINT_LENGTH = 200;

/**
 * Call this after each drawing. Other candidates rewind the timeline, to show the new problem. Another run on the same
 * candidates takes it to the end, to show what the settings changed.
 * @param {Chart} chart
 */
export function joinTimeline(chart) {
  const [last, { hasPlayer, accuracies } = {}] = [lastRoundOf(chart.plot.data), chart.plot.layout.meta];
  const played = hasPlayer ? chart.plot.data.find(({ meta }) => meta?.frames) : undefined;
  const parts = [played?.meta.pies?.classes ?? played?.customdata, played?.meta.frames.at(-1)];
  const [candidates, end] = parts.map((values) => String(values?.slice(0, FINGERPRINT_LENGTH) ?? ""));
  if (chart.run?.end && chart.run.end !== end) seek(chart.run.candidates === candidates ? Infinity : 0);
  [chart.lastRound, chart.run] = [last, { candidates, end }];
  if (last === undefined || !hasPlayer) chart.player?.root.remove();
  else {
    chart.player ??= buildPlayer();
    if (!chart.player.root.isConnected) chart.root.append(chart.player.root);
    const show = (/** @type {number} */ round) => seek(round < last ? round : Infinity);
    const describe = (/** @type {number} */ round) =>
      `round ${round} of ${last}${accuracies ? `: ${(100 * accuracies[round]).toFixed(1)}% right` : ""}`;
    chart.player.load({ last, show, describe }, Math.min(currentRound(), last));
  }
  markRound(chart);
}

/**
 * Plotly reads a tooltip's confidence from its own copy of the traces, which has that of the last round.
 * @param {Chart} chart
 */
export function hoverAtThisRound({ plot }) {
  for (const [at, { meta, marker }] of atThisRound(plot.data).entries())
    if (meta?.frames && meta.sizes) plot._fullData[at].marker.color = marker.color;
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
