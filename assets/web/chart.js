// Draws a figure from Python with Plotly.react, and reports clicks, lassos and drags back.
import { attachCuts } from "./cuts.js";
import { exportButtons } from "./export.js";
import { followLink, forgetUnusedLinks, leadLink } from "./link.js";
import { attachPlayer } from "./player.js";
import { paintPoints, takeOverPoints } from "./points.js";
import { decode, isDark } from "./theme.js";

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

/**
 * Plotly prefers the smallest marker under the pointer, so the rows beneath a prototype would hide it.
 * @param {Plot} plot
 * @param {MouseEvent} event
 */
function prototypeUnder(plot, { target, clientX, clientY }) {
  if (!(target instanceof Element)) return undefined;
  const box = target.getBoundingClientRect();
  const [[x0, x1], [y0, y1]] = [plot._fullLayout.xaxis.range, plot._fullLayout.yaxis.range];
  let nearest;
  let smallestGap = Infinity;
  for (const [curveNumber, { x, y, marker, meta, visible }] of plot.data.entries()) {
    if (meta?.event !== "prototype" || visible === "legendonly") continue;
    for (let pointNumber = 0; pointNumber < x.length; pointNumber++) {
      const across = box.left + (box.width * (x[pointNumber] - x0)) / (x1 - x0) - clientX;
      const down = box.bottom - (box.height * (y[pointNumber] - y0)) / (y1 - y0) - clientY;
      const gap = Math.hypot(across, down);
      if (gap < Math.min(marker.size[pointNumber] / 2, smallestGap)) {
        nearest = { curveNumber, pointNumber };
        smallestGap = gap;
      }
    }
  }
  return nearest;
}

/** @param {Chart} chart */
function listen(chart) {
  leadLink(chart, charts);
  paintPoints(chart);
  chart.plot.on("plotly_afterplot", () => paintPoints(chart));
  chart.plot.on("plotly_relayouting", () => paintPoints(chart, true));
  chart.plot.on("plotly_beforehover", (event) => {
    const prototype = prototypeUnder(chart.plot, event);
    if (prototype) queueMicrotask(() => Plotly.Fx.hover(chart.plot, [prototype]));
    return !prototype;
  });
  chart.plot.on("plotly_click", ({ points: [point] }) => {
    const { event, rows } = point.data.meta ?? {};
    if (event) chart.send({ kind: event, id: rows ? rows[point.x] : point.customdata, x: point.x, y: point.y });
  });
  chart.plot.on("plotly_selected", (selection) => {
    if (!selection?.lassoPoints && !selection?.range) return;
    /** @type {Loose[]} */
    const points = selection.points;
    const samples = points.filter((point) => point.data.meta?.event === "sample");
    chart.send({ kind: "lasso", ids: [...new Set(samples.map((point) => point.customdata))] });
    // Python greys out the rest on every map, so Plotly's own outline and dimming can go.
    Plotly.update(chart.plot, { selectedpoints: null }, { selections: [] });
  });
}

/** @param {Chart} chart */
async function draw(chart) {
  await plotlyReady;
  const { data, plot, root } = chart;
  const dark = isDark(root);
  const look = `${dark} ${data.scale} ${data.height}`;
  if (chart.drawn === data.figure && chart.look === look) return;
  const figure = decode(JSON.parse(data.figure), dark ? data.dark : {}, data.scale);
  takeOverPoints(figure);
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
  await Plotly.react(
    plot,
    figure.data,
    { ...figure.layout, width: chart.width || undefined, height: data.height },
    chart.config,
  );
  if (!chart.drawn) listen(chart);
  await followLink(chart);
  Object.assign(chart, { drawn: data.figure, look });
  attachPlayer(chart);
  attachCuts(chart, charts);
  root.dataset.draws = String(Number(root.dataset.draws ?? 0) + 1);
}

/** @param {Component} component */
export function render({ data, parentElement, setTriggerValue }) {
  /** @type {Chart["send"]} */
  const send = (event) => setTriggerValue("event", event);
  const chart = charts.get(data.name) ?? create(data, send);
  if (chart.root.parentNode !== parentElement) parentElement.append(chart.root);
  chart.plot.style.height = `${data.height}px`;
  chart.plot.setAttribute("aria-label", data.label);
  chart.data = data;
  chart.send = send;
  // One draw at a time, always of the newest figure.
  chart.queue = chart.queue.then(() => draw(chart)).catch(console.error);
}

/** @param {Component} component */
export function release({ data }) {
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
