// Draws a figure from Python with Plotly.react: always the newest, whether Streamlit or the live channel brought it.
import { placeCuts } from "./cuts.js";
import { exportButtons } from "./export.js";
import { followLink, forgetUnusedLinks, leadLink } from "./link.js";
import * as moves from "./moves.js";
import { listenForPicks } from "./picking.js";
import { showPicturesOnHover } from "./pictures.js";
import { attachPlayer } from "./player.js";
import { paintPoints, takeOverPoints } from "./points.js";
import { preview } from "./preview.js";
import { areEqual, figureOf } from "./sections.js";
import { isDark } from "./theme.js";

const POSTPONEMENT = 450;
const TOOLBAR_HEIGHT = 30;
const isTouch = matchMedia("(hover: none)").matches;

const plotlyReady = new Promise((resolve, reject) => {
  const script = document.createElement("script");
  script.src = new URL("../plotly/plotly.min.js", import.meta.url).href;
  script.onload = resolve;
  script.onerror = reject;
  document.head.append(script);
});

/**
 * Streamlit may unmount a chart and mount it again. Keeping the charts here keeps their zoom.
 * @type {Map<string, Chart>}
 */
const charts = new Map();

/**
 * @param {ChartData} data
 * @param {Chart["send"]} send
 */
function create(data, send) {
  const root = document.createElement("div");
  root.className = "ucl-chart";
  root.dataset.chart = data.name;
  const plot = /** @type {Plot} */ (root.appendChild(document.createElement("div")));
  plot.setAttribute("role", "figure");
  const resizer = new ResizeObserver(() => {
    if (plot.clientWidth && plot.clientWidth !== chart.width) {
      chart.width = plot.clientWidth;
      if (plot.layout) Plotly.relayout(plot, { width: chart.width });
    }
  });
  /** @type {Chart} */
  const chart = { root, plot, data, send, resizer, width: 0, queue: Promise.resolve() };
  resizer.observe(plot);
  charts.set(data.name, chart);
  return chart;
}

/** @param {Chart} chart */
function listen(chart) {
  leadLink(chart, charts);
  listenForPicks(chart);
  showPicturesOnHover(chart);
  chart.plot.on("plotly_afterplot", () => paintPoints(chart));
  chart.plot.on("plotly_relayouting", () => paintPoints(chart, true));
}

/**
 * A swipe scrolls the page until a tool is picked, and the tools, which no hover can hide, get room of their own.
 * @param {Loose} layout
 */
function fitToTouch(layout) {
  layout.dragmode = false;
  return layout.meta?.small ? 0 : TOOLBAR_HEIGHT;
}

/** @param {Chart} chart */
async function draw(chart) {
  await plotlyReady;
  const { data, plot, root } = chart;
  if (!root.isConnected) return;
  const dark = isDark(root);
  const look = `${dark} ${data.scale} ${data.height}`;
  // Plotly is slow, so it waits until a move's last answers are in. Until then the preview stands in for it.
  const isPostponed = Boolean(chart.previewed) && chart.look === look && moves.millisecondsSinceMove() < POSTPONEMENT;
  root.classList.toggle("ucl-postponed", isPostponed);
  clearTimeout(chart.timer);
  if (isPostponed) {
    if (data.preview === "prototypes") chart.sketched = figureOf(data.sections, dark ? data.dark : {}, data.scale).data;
    chart.timer = setTimeout(() => show(chart, chart.data), POSTPONEMENT / 2);
  } else if (!areEqual(data.sections, chart.shown?.sections) || chart.look !== look || chart.previewed) {
    const figure = figureOf(data.sections, dark ? data.dark : {}, data.scale);
    takeOverPoints(figure);
    if (isTouch) root.style.setProperty("--toolbar", `${fitToTouch(figure.layout)}px`);
    const tools = figure.layout.meta?.map ? ["zoom2d", "pan2d", "lasso2d", "resetScale2d"] : [];
    chart.config ??= {
      displaylogo: false,
      showTips: false,
      doubleClick: "reset",
      displayModeBar: figure.layout.meta?.small ? false : "hover",
      modeBarButtons: [[...tools, ...exportButtons(chart)]],
    };
    chart.stopPlaying?.();
    chart.width ||= plot.clientWidth;
    chart.previewed = chart.sketched = chart.shares = undefined;
    const layout = { ...figure.layout, width: chart.width || undefined, height: data.height };
    await Plotly.react(plot, figure.data, layout, chart.config);
    if (!chart.shown) listen(chart);
    paintPoints(chart); // Plotly reports no drawing if only a preview had differed
    await followLink(chart);
    attachPlayer(chart);
    root.dataset.draws = String(Number(root.dataset.draws ?? 0) + 1);
  }
  if (!isPostponed || data !== chart.shown) chart.previewedFor = undefined;
  Object.assign(chart, { shown: data, look });
  followMoves(chart);
}

/** @param {Chart} chart */
function followMoves(chart) {
  if (!chart.shown || !chart.root.isConnected) return;
  placeCuts(chart);
  const isCurrent = preview(chart) || !moves.isOutdated(chart.shown);
  chart.root.classList.toggle("ucl-outdated", !isCurrent);
}

let frame = 0;
moves.events.addEventListener("change", () => {
  cancelAnimationFrame(frame);
  frame = requestAnimationFrame(() => {
    for (const chart of charts.values()) followMoves(chart);
  });
});

/**
 * @param {Chart} chart
 * @param {ChartData} data
 */
function show(chart, data) {
  if (!moves.isOlder(data, chart.data)) chart.data = data;
  chart.plot.style.height = `${chart.data.height}px`;
  chart.plot.setAttribute("aria-label", chart.data.label);
  chart.queue = chart.queue.then(() => draw(chart)).catch(console.error);
}

/**
 * What the live channel last sent of each chart. Its next message leaves out the sections that are the same.
 * @type {Map<string, ChartData>}
 */
const sentLive = new Map();

/** @param {ChartData} data */
export function updateChart(data) {
  const earlier = sentLive.get(data.name)?.sections ?? {};
  for (const name of Object.keys(data.sections)) data.sections[name] ??= earlier[name];
  sentLive.set(data.name, data);
  const chart = charts.get(data.name);
  if (chart) show(chart, data);
}

/** @param {Component} component */
export function renderChart({ data, parentElement, setTriggerValue }) {
  /** @type {Chart["send"]} */
  const send = (event) => setTriggerValue("event", event);
  const chart = charts.get(data.name) ?? create(data, send);
  if (chart.root.parentNode !== parentElement) parentElement.append(chart.root);
  chart.send = send;
  const live = sentLive.get(data.name);
  show(chart, live && moves.isOlder(data, live) ? live : data);
}

/** @param {Component} component */
export function releaseChart({ data }) {
  setTimeout(() => {
    const chart = charts.get(data.name);
    if (!chart || chart.root.isConnected) return;
    charts.delete(data.name);
    forgetUnusedLinks(charts);
    chart.stopPlaying?.();
    chart.resizer.disconnect();
    chart.queue.then(() => Plotly.purge(chart.plot));
  }, 1000);
}
