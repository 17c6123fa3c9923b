// Draws a figure from Python with Plotly.react, and reports clicks, lassos and drags back.
import { attachCuts } from "./cuts.js";
import { exportButtons } from "./export.js";
import { attachPlayer } from "./player.js";
import { paintPoints, takeOverPoints } from "./points.js";
import { decode, isDark } from "./theme.js";

const plotlyReady = new Promise((resolve, reject) => {
  const script = document.createElement("script");
  script.src = new URL("../plotly/plotly.min.js", import.meta.url);
  script.onload = resolve;
  script.onerror = reject;
  document.head.append(script);
});

// Charts outlive a remount by Streamlit, so that zoom does too.
const charts = new Map();

function create(name) {
  const root = document.createElement("div");
  root.className = "ucl-chart";
  root.dataset.chart = name;
  const plot = root.appendChild(document.createElement("div"));
  plot.setAttribute("role", "figure");
  const chart = { name, root, plot, queue: Promise.resolve() };
  chart.resizer = new ResizeObserver(() => {
    if (plot.clientWidth && plot.clientWidth !== chart.width) {
      chart.width = plot.clientWidth;
      if (plot.layout) Plotly.relayout(plot, { width: chart.width });
    }
  });
  chart.resizer.observe(plot);
  charts.set(name, chart);
  return chart;
}

// Plotly prefers the smallest marker under the pointer, so the rows beneath a prototype would hide it.
function prototypeUnder(plot, { target, clientX, clientY }) {
  if (!target?.getBoundingClientRect) return undefined;
  const box = target.getBoundingClientRect();
  const share = (value, [low, high]) => (value - low) / (high - low);
  let best;
  plot.data.forEach(({ x, y, marker, meta, visible }, curveNumber) => {
    if (meta?.event !== "prototype" || visible === "legendonly") return;
    x.forEach((_, pointNumber) => {
      const across = box.left + box.width * share(x[pointNumber], plot.layout.xaxis.range) - clientX;
      const down = box.bottom - box.height * share(y[pointNumber], plot.layout.yaxis.range) - clientY;
      const gap = Math.hypot(across, down);
      if (gap < Math.min(marker.size[pointNumber] / 2, best?.gap ?? Infinity)) best = { curveNumber, pointNumber, gap };
    });
  });
  return best;
}

function listen(chart) {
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
    const samples = selection.points.filter((point) => point.data.meta?.event === "sample");
    chart.send({ kind: "lasso", ids: [...new Set(samples.map((point) => point.customdata))] });
    // Python greys out the rest on every map, so Plotly's own outline and dimming can go.
    Plotly.update(chart.plot, { selectedpoints: null }, { selections: [] });
  });
}

async function draw(chart) {
  await plotlyReady;
  const { data, plot, root } = chart;
  const dark = isDark(root);
  const look = `${dark} ${data.scale} ${data.height}`;
  if (chart.drawn === data.figure && chart.look === look) return;
  const figure = decode(JSON.parse(data.figure), dark ? data.dark : {}, data.scale);
  takeOverPoints(figure);
  const tools = figure.layout.meta?.map ? ["zoom2d", "pan2d", "lasso2d", "resetScale2d"] : [];
  chart.config ??= { displaylogo: false, showTips: false, doubleClick: "reset", modeBarButtons: [[...tools, ...exportButtons(chart.name)]] };
  chart.stopPlaying?.();
  chart.width ||= plot.clientWidth;
  await Plotly.react(plot, figure.data, { ...figure.layout, width: chart.width || undefined, height: data.height }, chart.config);
  if (!chart.drawn) listen(chart);
  Object.assign(chart, { drawn: data.figure, look });
  attachPlayer(chart);
  attachCuts(chart, charts);
  root.dataset.draws = Number(root.dataset.draws ?? 0) + 1;
}

export function render({ data, parentElement, setTriggerValue }) {
  const chart = charts.get(data.name) ?? create(data.name);
  if (chart.root.parentNode !== parentElement) parentElement.append(chart.root);
  chart.plot.style.height = `${data.height}px`;
  chart.plot.setAttribute("aria-label", data.label);
  chart.data = data;
  chart.send = (event) => setTriggerValue("event", event);
  // One draw at a time, always of the newest figure.
  chart.queue = chart.queue.then(() => draw(chart)).catch(console.error);
}

export function release({ data }) {
  setTimeout(() => {
    const chart = charts.get(data.name);
    if (!chart || chart.root.isConnected) return;
    charts.delete(data.name);
    chart.stopPlaying?.();
    chart.resizer.disconnect();
    chart.queue.then(() => Plotly.purge(chart.plot));
  }, 1000);
}
