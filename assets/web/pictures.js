// Rows' own pictures: beside the pointer, and in place of the dots once a map is zoomed in.
import { element } from "./elements.js";
import { addressOf } from "./files.js";
import { areaOf, pixelOf } from "./plotly.js";

const HOVER_SIDE = 84;
/** @type {Map<string, HTMLImageElement>} */
const sheets = new Map();

/**
 * The chart's sheet of pictures, once it has arrived. It is first fetched when this is asked.
 * @param {Chart} chart
 * @param {() => void} onArrival
 * @returns {TilePainter | undefined}
 */
export function picturePainter(chart, onArrival) {
  const { name, columns, side } = chart.plot.layout.meta.sheet;
  const sheet = sheets.get(name) ?? element("img", { src: addressOf(name) });
  sheets.set(name, sheet);
  sheet.onerror = () => sheets.delete(name);
  if (!sheet.complete || !sheet.naturalWidth) {
    sheet.addEventListener("load", onArrival, { once: true });
    return undefined;
  }
  return (pen, tile, left, top, size) =>
    pen.drawImage(sheet, (tile % columns) * side, Math.floor(tile / columns) * side, side, side, left, top, size, size);
}

/** @param {Chart} chart */
export function showPicturesOnHover(chart) {
  const { plot, root } = chart;
  const card = element("canvas", { className: "ucl-hovered", width: HOVER_SIDE, height: HOVER_SIDE, hidden: true });
  /** @type {Loose | undefined} */
  let point;
  root.append(card);

  function show() {
    const tile = point?.data.tiles?.[point.pointNumber];
    const paint = tile === undefined ? undefined : picturePainter(chart, show);
    const pen = card.getContext("2d");
    card.hidden = !paint;
    if (!point || !paint || !pen) return;
    paint(pen, tile, 0, 0, HOVER_SIDE);
    // Plotly's label is level with the point, so the picture goes above or below that.
    const [left, top] = pixelOf(areaOf(plot), point.x, point.y);
    const gap = top > HOVER_SIDE + 45 ? -HOVER_SIDE - 45 : 45;
    card.style.left = `${Math.min(Math.max(left - HOVER_SIDE / 2, 0), plot.clientWidth - HOVER_SIDE)}px`;
    card.style.top = `${top + gap}px`;
  }

  plot.on("plotly_hover", ({ points }) => {
    point = points[0];
    show();
  });
  plot.on("plotly_unhover", () => {
    point = undefined;
    show();
  });
}
