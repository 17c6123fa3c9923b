// While a slider is ahead of the server, the confidences, regions and α are drawn from the browser's own values.
// Maps are repainted directly, since Plotly takes too long over a frame.
import * as moves from "./moves.js";
import { paintPoints } from "./points.js";
import { propagate, regionOf } from "./propagation.js";
import { decode } from "./theme.js";

/** @type {NeighbourTable | undefined} */
let table;
let tableKey = "";
let computed = { settings: "", confidence: new Float64Array() };

export const hasTable = () => Boolean(table);

/** @param {{ key: string, table: string }} message */
export function setTable(message) {
  [tableKey, table] = [message.key, decode(JSON.parse(message.table), {}, 1)];
}

/**
 * Every row's confidence in one class; NaN where it is no candidate.
 * @param {NeighbourTable} table
 * @param {number} focus
 */
function confidenceIn(table, focus) {
  const { n_neighbors, sigma, beta } = moves.values;
  const settings = String([tableKey, n_neighbors, sigma, beta]);
  if (computed.settings !== settings) computed = { settings, confidence: propagate(table, moves.values) };
  const column = new Float64Array(table.nRows).fill(Number.NaN);
  for (let cell = 0; cell < table.classes.length; cell++) {
    if (table.classes[cell] === focus) column[table.rows[cell]] = computed.confidence[cell];
  }
  return column;
}

/**
 * @param {Plot} plot
 * @param {string} name A trace's, which starts with its count.
 * @param {number} count
 */
function recount(plot, name, count) {
  const words = name.replace(/^\S+/, "");
  for (const entry of plot.querySelectorAll(".legendtext")) {
    if (entry.textContent?.endsWith(words)) entry.textContent = count.toLocaleString("en") + words;
  }
}

/** @type {Record<string, (chart: Chart, confidence: Float64Array) => void>} */
const FROM_CONFIDENCES = {
  confidences(chart, confidence) {
    chart.stopPlaying?.();
    chart.previewed = chart.plot.data.map((trace) => {
      if (!trace.meta?.sizes) return trace;
      const [smallest, largest] = trace.meta.sizes;
      const color = Float32Array.from(trace.customdata, (row) => confidence[row]);
      const size = color.map((share) => smallest + share * (largest - smallest));
      return { ...trace, marker: { ...trace.marker, color, size } };
    });
    paintPoints(chart);
  },

  pies(chart) {
    chart.stopPlaying?.();
    [chart.previewed, chart.shares] = [chart.plot.data, computed.confidence];
    chart.root.classList.add("ucl-unfinished");
    paintPoints(chart);
  },

  regions(chart, confidence) {
    const traces = chart.plot.data.filter((trace) => trace.meta?.region);
    /** @type {Record<string, Loose>} */
    const groups = Object.fromEntries(
      traces.map(({ meta }) => [meta.region, { x: [], y: [], opacity: [], tiles: [] }]),
    );
    for (const { x, y, customdata, marker, tiles } of traces) {
      for (let i = 0; i < x.length; i++) {
        const group = groups[regionOf(confidence[customdata[i]] || 0, moves.values)];
        group.x.push(x[i]);
        group.y.push(y[i]);
        group.tiles.push(tiles?.[i]);
        group.opacity.push(marker.opacity[i] ?? marker.opacity);
      }
    }
    chart.previewed = traces.map((trace) => {
      const { x, y, opacity, tiles } = groups[trace.meta.region];
      recount(chart.plot, trace.name, x.length);
      return { ...trace, x, y, tiles, marker: { ...trace.marker, opacity } };
    });
    paintPoints(chart);
  },

  histogram(chart, confidence) {
    const { plot } = chart;
    chart.previewed = plot.data;
    const counts = Object.fromEntries(plot.data.map(({ meta, x }) => [meta.region, new Array(x.length).fill(0)]));
    for (const share of confidence.filter((value) => value >= 0)) {
      const bins = counts[regionOf(share, moves.values)];
      bins[Math.min(Math.floor(share * bins.length), bins.length - 1)]++;
    }
    Plotly.restyle(plot, { y: plot.data.map(({ meta }) => counts[meta.region]) });
  },
};

/**
 * The server's newest prototypes, with the uncertain ones as solid as the browser's α.
 * @param {Chart} chart
 */
function paintPrototypes(chart) {
  const { alpha } = moves.values;
  chart.previewed = (chart.sketched ?? chart.plot.data).map((trace) => {
    if (trace.meta?.event !== "prototype") return trace;
    recount(chart.plot, trace.name, trace.x.length);
    const [faintest, strongest] = trace.meta.opacities ?? [trace.marker.opacity, trace.marker.opacity];
    return { ...trace, marker: { ...trace.marker, opacity: faintest + alpha * (strongest - faintest) } };
  });
  paintPoints(chart);
}

/**
 * Returns whether the chart now shows the browser's values, and so need not be marked as outdated.
 * @param {Chart} chart
 */
export function preview(chart) {
  const about = chart.plot.layout?.meta?.preview;
  if (!about || !chart.shown || !(moves.isOutdated(chart.shown) || chart.previewed)) return false;
  const { n_neighbors, sigma, beta, tau_low, tau_high, alpha } = moves.values;
  const cuts = ["confidences", "pies"].includes(about.kind) ? [] : [tau_low, tau_high];
  const isOfAlpha = about.kind === "prototypes";
  if (!isOfAlpha && (!table || about.table !== tableKey)) return false;
  const inputs = String(isOfAlpha ? alpha : [n_neighbors, sigma, beta, cuts]);
  if (inputs !== chart.previewedFor) {
    if (isOfAlpha) paintPrototypes(chart);
    else if (table) FROM_CONFIDENCES[about.kind](chart, confidenceIn(table, about.focus));
    chart.previewedFor = inputs;
    chart.root.dataset.previews = String(Number(chart.root.dataset.previews ?? 0) + 1);
  }
  return !isOfAlpha;
}
