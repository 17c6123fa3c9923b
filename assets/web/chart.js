// Draws a figure from Python with Plotly.react. It keeps its zoom when the figure changes, and can play and drag.
import { placeCuts } from "./cuts.js";
import { element } from "./elements.js";
import * as moves from "./moves.js";
import { listenForPicks } from "./picking.js";
import { showPicturesOnHover } from "./pictures.js";
import { plotlyReady } from "./plotly.js";
import { paintPoints, takeOverMap } from "./points.js";
import { preview } from "./preview.js";
import { hoverAtThisRound, joinTimeline, showRound } from "./rounds.js";
import { areEqual, figureOf } from "./sections.js";
import { isDark, textScale } from "./theme.js";
import * as timeline from "./timeline.js";
import { forgetUnusedZooms, keepZoom, setZoom } from "./zoom.js";

const POSTPONEMENT = 450;
const isTouch = matchMedia("(hover: none)").matches;

/** @type {Set<Chart>} */
const charts = new Set();
timeline.events.addEventListener("change", () => {
  for (const chart of charts) if (chart.shown) showRound(chart);
});

/**
 * @param {string} name
 * @param {Chart["send"]} send
 * @returns {Widget}
 */
export function createChart(name, send) {
  const plot = /** @type {Plot} */ (element("div", { role: "figure" }));
  const [canvas, legend] = [element("canvas"), element("div", { className: "ucl-legend", hidden: true })];
  const root = element("div", { className: "ucl-chart" }, canvas, plot, legend);
  root.dataset.chart = name;
  /** @type {Chart} */
  const chart = {
    ...{ name, root, plot, canvas, legend, send, sections: {}, about: { dark: {} }, reasons: [] },
    ...{ memory: {}, queue: Promise.resolve() },
  };
  const resizer = new ResizeObserver(() => redraw(chart));
  resizer.observe(plot);
  charts.add(chart);
  return {
    root,
    chart,
    show(sections) {
      [chart.sections, chart.about] = [sections, JSON.parse(sections.about)];
      const { height, isMap, isSmall } = chart.about;
      root.style.setProperty("--own-height", typeof height === "number" ? `${height}px` : (height ?? "var(--height)"));
      root.classList.toggle("ucl-map", isMap);
      root.classList.toggle("ucl-small", isSmall);
      plot.ariaLabel = chart.about.label ?? "";
      redraw(chart);
    },
    follow(reasons) {
      chart.reasons = reasons;
      return followSliders(chart);
    },
    remove() {
      charts.delete(chart);
      chart.player?.stop();
      if (chart.player && ![...charts].some((other) => other.player)) timeline.seek(0);
      resizer.disconnect();
      root.remove();
      chart.queue.then(() => chart.shown && Plotly.purge(plot));
      // The maps of a study give way to its progress for a moment, and their zoom outlasts that.
      setTimeout(() => forgetUnusedZooms(charts), 1000);
    },
  };
}

/** @param {Chart} chart */
function redraw(chart) {
  chart.root.classList.add("ucl-undrawn");
  chart.queue = chart.queue.then(() => draw(chart)).catch(console.error);
}

/**
 * Returns whether the chart shows the sliders' values, though its figure does not.
 * @param {Chart} chart
 */
function followSliders(chart) {
  if (!chart.shown || !chart.root.isConnected) return false;
  placeCuts(chart);
  const isFollowing = preview(chart);
  if (chart.previewed && chart.player) timeline.seek(Infinity); // a preview is of the last round
  // A slider that has come back to the figure's own value brings no new figure to end the preview.
  if (chart.previewed && !chart.reasons.length) chart.timer ||= setTimeout(() => redraw(chart), POSTPONEMENT / 2);
  return isFollowing;
}

/**
 * @param {Chart} chart
 * @param {boolean} isZoomed
 */
function shareZoom(chart, isZoomed) {
  if (!chart.plot.layout.meta?.map) return;
  for (const other of setZoom(chart, charts, isZoomed)) {
    other.look = undefined;
    redraw(other);
  }
}

/** @param {Chart} chart */
function listen(chart) {
  chart.plot.on("plotly_relayout", (edit) => /"[xy]axis/.test(JSON.stringify(edit)) && shareZoom(chart, true));
  chart.plot.on("plotly_doubleclick", () => shareZoom(chart, false));
  listenForPicks(chart);
  showPicturesOnHover(chart);
  chart.plot.on("plotly_beforehover", () => hoverAtThisRound(chart));
  chart.plot.on("plotly_afterplot", () => paintPoints(chart));
  chart.plot.on("plotly_relayouting", () => paintPoints(chart, true));
}

/**
 * Returns whether the newest figure has the same data and class as the one that is being previewed.
 * @param {Chart} chart
 */
const isSamePreview = ({ sections, plot }) =>
  JSON.stringify(JSON.parse(sections.layout).meta?.preview) === JSON.stringify(plot.layout.meta.preview);

/** @param {Chart} chart */
async function draw(chart) {
  await Promise.all([plotlyReady, document.fonts.ready]); // the names on a map are measured in the page's font
  const { sections, about, plot, root } = chart;
  const size = { width: plot.clientWidth, height: plot.clientHeight };
  if (!size.width) return; // the chart is drawn once it has a place
  const look = String([isDark(root), textScale(root), size.width, size.height]);
  const figure = () => figureOf(sections, isDark(root) ? about.dark : {}, textScale(root));
  clearTimeout(chart.timer);
  chart.timer = 0;
  // Plotly is slow, so it waits until the hand has come to rest. Until then, the preview stands in for it.
  const isMoving = chart.previewed && moves.millisecondsSinceMove() < POSTPONEMENT;
  if (isMoving && chart.look === look && isSamePreview(chart)) {
    if (plot.layout.meta.preview.kind === "prototypes" && sections !== chart.sketchedFrom) {
      [chart.sketched, chart.sketchedFrom, chart.previewedFor] = [figure().data, sections, undefined];
    }
    chart.timer = setTimeout(() => redraw(chart), POSTPONEMENT / 2);
    followSliders(chart);
    return;
  }
  if (!areEqual(sections, chart.shown) || chart.look !== look || chart.previewed) {
    await plotFigure(chart, figure(), size);
    if (!chart.shown) listen(chart);
    Object.assign(chart, { shown: sections, look });
    root.dataset.draws = String(Number(root.dataset.draws ?? 0) + 1);
  }
  root.classList.toggle("ucl-undrawn", sections !== chart.sections);
  followSliders(chart);
}

/**
 * @param {Chart} chart
 * @param {Figure} figure
 * @param {{ width: number, height: number }} size
 */
async function plotFigure(chart, figure, size) {
  const { meta, font } = figure.layout;
  font.family = getComputedStyle(chart.root).getPropertyValue("--ucl-font") || font.family;
  if (meta?.map) takeOverMap(figure);
  if (meta?.map) keepZoom(chart, figure.layout);
  if (isTouch) figure.layout.dragmode = false; // a swipe scrolls the page until a tool is picked
  if (chart.config?.isMap !== meta?.map) chart.config = undefined;
  const reset = { name: "reset", title: "Reset axes", icon: Plotly.Icons.home, click: () => shareZoom(chart, false) };
  // Plotly draws everything afresh whenever it is given other buttons, so they are made once.
  chart.config ??= {
    isMap: meta?.map,
    displaylogo: false,
    showTips: false,
    doubleClick: false,
    displayModeBar: meta?.map && !meta.small ? "hover" : false,
    modeBarButtons: [["zoom2d", "pan2d", "lasso2d", reset]],
  };
  chart.previewed = chart.previewedFor = chart.sketched = chart.sketchedFrom = undefined;
  chart.rows = figure.rows;
  await Plotly.react(chart.plot, figure.data, { ...figure.layout, ...size }, chart.config);
  paintPoints(chart); // Plotly reports no drawing if only a preview had differed
  joinTimeline(chart);
}
