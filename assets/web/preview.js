// While a slider is ahead of the server, the confidences, regions and α are drawn from the browser's own values.
// Maps are repainted directly, since Plotly takes too long over a frame.
import { addressOf } from "./files.js";
import { linesBetween } from "./marks.js";
import * as moves from "./moves.js";
import { paintPoints } from "./points.js";
import { propagate, regionOf, weightsOf } from "./propagation.js";
import { areEqual } from "./sections.js";
import { decode } from "./theme.js";
import { seek, withConfidences } from "./timeline.js";

const OF_CONFIDENCES = ["n_neighbors", "sigma", "beta"];
const OF_REGIONS = [...OF_CONFIDENCES, "tau_low", "tau_high"];
const OF_FEATURES = [...OF_REGIONS, "rho", "alpha"];
/**
 * The sliders that each kind of preview follows.
 * @type {Record<string, string[]>}
 */
const FOLLOWED = {
  graph: ["n_neighbors", "sigma"],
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
 * Return a trace of other rows. Its name starts with their number, as in "12 positive".
 * @param {Trace} trace
 * @param {Loose} parts
 */
const recounted = (trace, parts) => ({
  ...trace,
  ...parts,
  name: trace.name.replace(/^\S+/, parts.x.length.toLocaleString("en")),
});

/**
 * @param {Chart} chart
 * @param {(trace: Trace) => ArrayLike<number>} confidencesOf
 */
function paintConfidences(chart, confidencesOf) {
  chart.previewed = withConfidences(chart.plot.data, confidencesOf);
  chart.player?.stop();
  seek(Infinity);
  paintPoints(chart);
}

/**
 * Draw the graph's edges as graph_map in ucl/figures/maps.py does, at the browser's k and σ.
 * @param {Chart} chart
 * @param {NeighbourTable} table
 */
function paintGraph(chart, table) {
  const width = table.neighbours.length / table.nRows;
  const k = Math.min(moves.values.n_neighbors, width);
  const weights = weightsOf(table, k, moves.values.sigma);
  const { groups } = chart.plot.layout.meta;
  /** @type {{ pairs: number[], strengths: number[] }[]} */
  const [within, across] = [0, 1].map(() => ({ pairs: [], strengths: [] }));
  for (let edge = 0; edge < weights.length; edge++) {
    const row = Math.floor(edge / k);
    const other = table.neighbours[row * width + (edge % k)];
    const isAcross = groups[row] !== groups[other] && Math.min(groups[row], groups[other]) >= 0;
    (isAcross ? across : within).pairs.push(row, other);
    (isAcross ? across : within).strengths.push(Math.sqrt(weights[edge]));
  }
  chart.previewed = chart.plot.data.map((trace) => {
    if (!trace.meta?.edges) return trace;
    const { pairs, strengths } = trace.meta.edges === "across" ? across : within;
    return { ...trace, ...linesBetween(pairs, /** @type {Rows} */ (chart.rows)), meta: { ...trace.meta, strengths } };
  });
  paintPoints(chart);
}

/** @type {Record<string, (chart: Chart, confidence: Float64Array) => void>} */
const FROM_CONFIDENCES = {
  confidences: (chart, confidence) =>
    paintConfidences(chart, ({ customdata }) => Float32Array.from(customdata, (row) => confidence[row])),

  pies: (chart) => paintConfidences(chart, () => computed.confidence),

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
    chart.previewed = chart.plot.data.map((trace) => {
      if (!trace.meta?.region) return trace;
      const { opacity, ...rows } = groups[trace.meta.region];
      return recounted(trace, { ...rows, marker: { ...trace.marker, opacity } });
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
    if (!trace.meta?.opacities) return trace;
    const [faintest, strongest] = trace.meta.opacities;
    return { ...trace, marker: { ...trace.marker, opacity: faintest + alpha * (strongest - faintest) } };
  });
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
    else if (table && about.kind === "graph") paintGraph(chart, table);
    else if (table) FROM_CONFIDENCES[about.kind](chart, confidenceIn(table, about.focus));
    chart.previewedFor = inputs;
    chart.root.dataset.previews = String(Number(chart.root.dataset.previews ?? 0) + 1);
  }
  return reasons.every((name) => FOLLOWED[about.kind].includes(name));
}
