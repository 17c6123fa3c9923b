// While a slider is ahead of the server, the confidences, regions and α are drawn from the browser's own values.
// Maps are repainted directly, since Plotly takes too long over a frame.
import { addressOf } from "./files.js";
import * as moves from "./moves.js";
import { rewriteLegend } from "./plotly.js";
import { paintPoints } from "./points.js";
import { propagate, regionOf } from "./propagation.js";
import { areEqual } from "./sections.js";
import { decode } from "./theme.js";

const OF_CONFIDENCES = ["n_neighbors", "sigma", "beta"];
const OF_REGIONS = [...OF_CONFIDENCES, "tau_low", "tau_high"];
const OF_FEATURES = [...OF_REGIONS, "rho", "alpha"];
/**
 * The sliders that each kind of preview follows.
 * @type {Record<string, string[]>}
 */
const FOLLOWED = {
  confidences: OF_CONFIDENCES,
  pies: OF_CONFIDENCES,
  regions: OF_REGIONS,
  histogram: OF_REGIONS,
  prototypes: ["alpha"],
};

/** @type {NeighbourTable | undefined} */
let table;
let [tableName, wantedName] = ["", ""];
let computed = { settings: "", confidence: new Float64Array() };

/**
 * Until a table has come, the charts that need it are faded during a move, as any other is.
 * @param {string} name
 */
async function fetchTable(name) {
  if (name === wantedName || moves.isDragging()) return;
  wantedName = name;
  const answer = await fetch(addressOf(name)).catch(() => undefined);
  const content = answer?.ok ? await answer.json().catch(() => undefined) : undefined;
  if (name !== wantedName) return;
  if (content) [tableName, table] = [name, decode(content, {}, 1)];
  else wantedName = "";
}

/**
 * Every row's confidence in one class; NaN where it is no candidate.
 * @param {NeighbourTable} table
 * @param {number} focus
 */
function confidenceIn(table, focus) {
  const { n_neighbors, sigma, beta } = moves.values;
  const settings = String([tableName, n_neighbors, sigma, beta]);
  if (computed.settings !== settings) computed = { settings, confidence: propagate(table, moves.values) };
  const column = new Float64Array(table.nRows).fill(Number.NaN);
  for (let cell = 0; cell < table.classes.length; cell++) {
    if (table.classes[cell] === focus) column[table.rows[cell]] = computed.confidence[cell];
  }
  return column;
}

/**
 * The legend's entries read "12 positive", or "12 positive prototypes".
 * @param {Plot} plot
 * @param {Trace[]} traces Their names read likewise, and their lengths are the new counts.
 */
function recount(plot, traces) {
  rewriteLegend(plot, (words) => {
    const trace = traces.find(({ name }) => name.split(" ")[1] === words.split(" ")[1]);
    return (trace?.name ?? words).replace(/^\S+/, (trace?.x.length ?? 0).toLocaleString("en"));
  });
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
    chart.root.classList.add("ucl-unfinished", "ucl-previewed");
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
      return { ...trace, x, y, tiles, marker: { ...trace.marker, opacity } };
    });
    recount(chart.plot, chart.previewed);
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
    const [faintest, strongest] = trace.meta.opacities ?? [trace.marker.opacity, trace.marker.opacity];
    return { ...trace, marker: { ...trace.marker, opacity: faintest + alpha * (strongest - faintest) } };
  });
  recount(
    chart.plot,
    chart.previewed.filter(({ meta }) => meta?.event === "prototype"),
  );
  paintPoints(chart);
}

/**
 * Returns whether the chart now shows all the sliders' values, and so need not fade.
 * @param {Chart} chart
 */
export function preview(chart) {
  const { plot, reasons } = chart;
  const about = plot.layout?.meta?.preview;
  // The server offers only the table of its newest figure.
  if (about?.table && !reasons.length && areEqual(chart.sections, chart.shown)) fetchTable(about.table);
  if (!about || !(reasons.length || chart.previewed) || !reasons.every((name) => OF_FEATURES.includes(name)))
    return false;
  if (about.table && about.table !== tableName) return false;
  const inputs = String(FOLLOWED[about.kind].map((name) => moves.values[name]));
  if (inputs !== chart.previewedFor) {
    if (about.kind === "prototypes") paintPrototypes(chart);
    else if (table) FROM_CONFIDENCES[about.kind](chart, confidenceIn(table, about.focus));
    chart.previewedFor = inputs;
    chart.root.dataset.previews = String(Number(chart.root.dataset.previews ?? 0) + 1);
  }
  return reasons.every((name) => FOLLOWED[about.kind].includes(name));
}
