// The histogram's two draggable cuts, which are the sliders τl and τh in another place.
import * as moves from "./moves.js";

const CUTS = { tau_low: "τl", tau_high: "τh" };
/** @type {Record<string, number>} */
const KEY_STEPS = { ArrowLeft: -0.01, ArrowDown: -0.01, ArrowRight: 0.01, ArrowUp: 0.01, Home: -1, End: 1 };

/**
 * @param {Chart} chart
 * @param {HTMLElement} track
 * @param {string} name
 * @param {string} symbol
 */
function addHandle({ plot }, track, name, symbol) {
  const handle = track.appendChild(document.createElement("div"));
  Object.assign(handle, { role: "slider", tabIndex: 0, ariaLabel: `${symbol} cut`, ariaValueMin: 0, ariaValueMax: 1 });
  handle.append(document.createElement("span"));
  /** @param {number} value */
  const move = (value) => moves.drag(name, Math.min(Math.max(Math.round(100 * value) / 100, 0), 1));
  let grabbedAt = 0;
  /** @param {PointerEvent} event */
  const valueAt = ({ clientX }) => {
    const [box, [start, end]] = [track.getBoundingClientRect(), plot.layout.xaxis.range];
    return start + ((clientX - box.left) / box.width) * (end - start);
  };
  handle.onpointerdown = (event) => {
    handle.setPointerCapture(event.pointerId);
    grabbedAt = valueAt(event) - moves.values[name];
  };
  handle.onpointermove = (event) => handle.hasPointerCapture(event.pointerId) && move(valueAt(event) - grabbedAt);
  handle.onkeydown = (event) => {
    if (!KEY_STEPS[event.key]) return;
    event.preventDefault();
    move(moves.values[name] + KEY_STEPS[event.key]);
  };
  moves.letGoWith(handle);
}

/** @param {Chart} chart */
export function placeCuts(chart) {
  const { meta, margin, xaxis } = chart.plot.layout ?? {};
  if (!meta?.cuts) {
    chart.track?.remove();
    chart.track = undefined;
    return;
  }
  if (!chart.track) {
    chart.track = chart.root.appendChild(document.createElement("div"));
    chart.track.className = "ucl-cuts";
    for (const [name, symbol] of Object.entries(CUTS)) addHandle(chart, chart.track, name, symbol);
  }
  chart.track.style.inset = `${margin.t}px ${margin.r}px ${margin.b}px ${margin.l}px`;
  const [start, end] = xaxis.range;
  for (const [which, [name, symbol]] of Object.entries(CUTS).entries()) {
    const [handle, value] = [chart.track.querySelectorAll("div")[which], moves.values[name] ?? meta.cuts[which]];
    handle.style.left = `${(100 * (value - start)) / (end - start)}%`;
    handle.ariaValueNow = String(value);
    handle.children[0].textContent = `${symbol} ${value.toFixed(2)}`;
  }
}
