// Paints one trace of a map: its markers, pies or lines.
import { paintPie } from "./pies.js";

// biome-ignore format: a shape reads best on one line
const X = [[0, -0.5], [0.6, -1.1], [1.1, -0.6], [0.5, 0], [1.1, 0.6], [0.6, 1.1]];
// biome-ignore format: a shape reads best on one line
const PLUS = [[-0.4, -0.4], [-0.4, -1.2], [0.4, -1.2], [0.4, -0.4], [1.2, -0.4], [1.2, 0.4]];
/** @param {number[][]} half */
const mirrored = (half) => [...half, ...half.map(([x, y]) => [-x, -y])];
/** @param {number} corner */
const ofStar = (corner) => [Math.sin, Math.cos].map((wave) => -(corner % 2 ? 0.6 : 1.4) * wave((corner * Math.PI) / 5));
// biome-ignore format: a shape reads best on one line
/**
 * Plotly's symbols, by its names. Any other is a circle.
 * @type {Record<string, number[][]>}
 */
const OUTLINES = {
  square: mirrored([[-0.85, -0.85], [0.85, -0.85]]),
  diamond: mirrored([[0, -1.3], [1.3, 0]]),
  "triangle-up": [[-1.15, 0.65], [1.15, 0.65], [0, -1.15]],
  "triangle-down": [[-1.15, -0.65], [1.15, -0.65], [0, 1.15]],
  bowtie: [[-1, -1], [1, 1], [1, -1], [-1, 1]],
  star: Array.from({ length: 10 }, (_, corner) => ofStar(corner)),
  cross: mirrored(PLUS),
  x: mirrored(X),
};
const SHADES = 64;

/**
 * A marker's property is one value for all its points, or one for each.
 * @param {any} value
 * @param {number} index
 */
export const at = (value, index) => value?.[index] ?? value;

/** @param {string} hex */
export const channelsOf = (hex) => [1, 3, 5].map((start) => parseInt(hex.slice(start, start + 2), 16));

/** @param {[number, string][]} stops */
export function shadesOf(stops) {
  return Array.from({ length: SHADES + 1 }, (_, step) => {
    const upper = Math.max(
      stops.findIndex(([place]) => place >= step / SHADES),
      1,
    );
    const [[start, low], [end, high]] = [stops[upper - 1], stops[upper]];
    const share = (step / SHADES - start) / (end - start);
    return `rgb(${channelsOf(low).map((value, i) => Math.round(value + share * (channelsOf(high)[i] - value)))})`;
  });
}

/**
 * @param {Pen} pen
 * @param {Trace} trace
 * @param {Projection} projection
 */
export function paintMarkers(pen, { x, y, marker }, { place, isInView, scale, isCrowded, stride }) {
  const shades = marker.colorscale && shadesOf(marker.colorscale);
  const [outline, isOpen] = [OUTLINES[marker.symbol], marker.symbol === "circle-open"];
  // Setting a canvas's style is slow, so it is set only when it changes.
  let [fill, alpha] = ["", -1];
  pen.strokeStyle = marker.line?.color ?? marker.color;
  pen.lineWidth = (marker.line?.width ?? 0) * Math.min(scale, 1);
  for (let i = 0; i < x.length; i += x.length > stride ? stride : 1) {
    if (!isInView(x[i], y[i])) continue;
    const [left, top] = place(x[i], y[i]);
    const radius = (scale * at(marker.size, i)) / 2;
    const colour = shades ? shades[Math.round(SHADES * marker.color[i])] : marker.color;
    if (colour !== fill) pen.fillStyle = fill = colour;
    if ((at(marker.opacity, i) ?? 1) !== alpha) pen.globalAlpha = alpha = at(marker.opacity, i) ?? 1;
    if (isCrowded && !marker.line?.width) {
      pen.fillRect(Math.round(left - radius), Math.round(top - radius), Math.ceil(radius), Math.ceil(radius));
      continue;
    }
    pen.beginPath();
    if (outline) for (const [across, down] of outline) pen.lineTo(left + across * radius, top + down * radius);
    else pen.arc(left, top, radius, 0, 2 * Math.PI);
    if (!isOpen) pen.fill();
    if (!marker.line?.width) continue;
    pen.closePath();
    pen.stroke();
  }
}

/**
 * @param {Pen} pen
 * @param {Trace} trace
 * @param {Projection} projection
 */
export function paintPies(pen, { x, y, marker, meta: { pies } }, { place, isInView, scale }) {
  for (let row = 0; row < x.length; row++) {
    if (!isInView(x[row], y[row])) continue;
    /** @type {[string, number][]} */
    const slices = [];
    for (let cell = pies.starts[row]; cell < pies.starts[row + 1]; cell++) {
      slices.push([pies.colors[pies.classes[cell]], pies.shares[cell]]);
    }
    pen.globalAlpha = at(marker.opacity, row);
    paintPie(pen, place(x[row], y[row]), (scale * marker.size) / 2, slices);
  }
}

/**
 * A trace of lines has three points for each: its ends, and a gap. A line's strength multiplies its width.
 * @param {Pen} pen
 * @param {Trace} trace
 * @param {Projection} projection
 */
export function paintLines(pen, { x, y, line, opacity, meta }, { place, scale, stride }) {
  Object.assign(pen, { strokeStyle: line.color, globalAlpha: opacity });
  for (let i = 0; i < x.length; i += 3 * stride) {
    const width = line.width * Math.sqrt(scale) * (meta.strengths?.[i / 3] ?? 1);
    if (width < 0.05) continue;
    const [start, end] = [place(x[i], y[i]), place(x[i + 1], y[i + 1])];
    pen.lineWidth = width;
    pen.beginPath();
    pen.moveTo(start[0], start[1]);
    pen.lineTo(end[0], end[1]);
    pen.stroke();
  }
}

/**
 * Return the points of a trace of lines that join pairs of a map's rows.
 * @param {ArrayLike<number>} pairs
 * @param {Rows} rows
 */
export function linesBetween(pairs, rows) {
  const [x, y] = [rows.x, rows.y].map((places) => {
    const points = new Float32Array(1.5 * pairs.length).fill(Number.NaN);
    for (let end = 0; end < pairs.length; end++) points[end + (end >> 1)] = places[pairs[end]];
    return points;
  });
  return { x, y };
}
