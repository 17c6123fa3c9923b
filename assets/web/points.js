// Paints a map's rows on a 2-D canvas beneath Plotly's own layer, which keeps hover, lasso, legend and axes.
// SVG takes over 100 ms for a thousand points, and WebGL is no faster on a machine without a graphics card.
import { picturePainter } from "./pictures.js";
import { paintPie } from "./pies.js";
import { areaOf, withHiddenMarkers } from "./plotly.js";

// biome-ignore format: a shape reads best on one line
const CROSS = [[0, -0.5], [0.6, -1.1], [1.1, -0.6], [0.5, 0], [1.1, 0.6], [0.6, 1.1]];
/** @param {number[][]} half */
const mirrored = (half) => [...half, ...half.map(([x, y]) => [-x, -y])];
// biome-ignore format: a shape reads best on one line
/** @type {Record<string, number[][]>} */
const OUTLINES = {
  square: mirrored([[-1, -1], [1, -1]]),
  diamond: mirrored([[0, -1.3], [1.3, 0]]),
  "triangle-up": [[-1.15, 0.65], [1.15, 0.65], [0, -1.15]],
  "triangle-down": [[-1.15, -0.65], [1.15, -0.65], [0, 1.15]],
  x: mirrored(CROSS),
};
// From this many points in view, shapes can't be told apart anyway, and squares are ten times faster.
const CROWD = 8000;
const SMALLEST_PICTURE = 22;
const LARGEST_PICTURE = 44;
const SHADES = 64;
const CLEAR = "rgba(0,0,0,0)";

/** @param {Trace} trace */
const isPainted = (trace) =>
  trace.type === "scatter" && trace.meta?.event === "sample" && trace.marker.symbol !== "x-thin";
/** @param {Trace} trace */
const isOfPrototypes = (trace) => trace.meta?.event === "prototype";
/**
 * @param {any} value
 * @param {number} index
 */
const at = (value, index) => value[index] ?? value;

/**
 * Leaves a map's rows to `paintPoints`. Decision maps stay with Plotly, whose shading would cover the canvas.
 * @param {Figure} figure
 */
export function takeOverPoints({ data, layout }) {
  if (!layout.meta?.map || data.some((trace) => trace.type === "heatmap")) return;
  layout.meta.background = layout.paper_bgcolor;
  layout.meta.width = layout.xaxis.range[1] - layout.xaxis.range[0];
  layout.paper_bgcolor = layout.plot_bgcolor = CLEAR;
  for (const trace of data.filter(isPainted)) trace.marker = withHiddenMarkers(trace.marker, true);
}

/**
 * The figure as Plotly would draw it alone, for saving.
 * @param {Figure} figure
 */
export function withAllPoints({ data, layout }) {
  const paper = layout.meta?.background ?? layout.paper_bgcolor;
  return {
    data: data.map((trace) =>
      isPainted(trace) ? { ...trace, marker: withHiddenMarkers(trace.marker, false) } : trace,
    ),
    layout: { ...layout, paper_bgcolor: paper, plot_bgcolor: paper },
  };
}

/** @param {[number, string][]} stops */
function shadesOf(stops) {
  /** @param {string} hex */
  const channels = (hex) => [1, 3, 5].map((start) => parseInt(hex.slice(start, start + 2), 16));
  return Array.from({ length: SHADES + 1 }, (_, step) => {
    const upper = Math.max(
      stops.findIndex(([place]) => place >= step / SHADES),
      1,
    );
    const [[start, low], [end, high]] = [stops[upper - 1], stops[upper]];
    const share = (step / SHADES - start) / (end - start);
    return `rgb(${channels(low).map((value, i) => Math.round(value + share * (channels(high)[i] - value)))})`;
  });
}

/**
 * @param {CanvasRenderingContext2D} pen
 * @param {Trace} trace
 * @param {(x: number, y: number) => number[] | false} place
 * @param {boolean} isCrowded
 * @param {number} stride
 */
function paintTrace(pen, { x, y, marker }, place, isCrowded, stride) {
  const shades = marker.colorscale && shadesOf(marker.colorscale);
  const outline = OUTLINES[marker.symbol];
  // Setting a canvas's style is slow, so it is set only when it changes.
  let [fill, alpha] = ["", -1];
  pen.strokeStyle = marker.line?.color;
  for (let i = 0; i < x.length; i += stride) {
    const point = place(x[i], y[i]);
    if (!point) continue;
    const [left, top] = point;
    const radius = at(marker.size, i) / 2;
    const colour = shades ? shades[Math.round(SHADES * marker.color[i])] : marker.color;
    if (colour !== fill) pen.fillStyle = fill = colour;
    if (at(marker.opacity, i) !== alpha) pen.globalAlpha = alpha = at(marker.opacity, i);
    if (isCrowded) {
      pen.fillRect(Math.round(left - radius), Math.round(top - radius), Math.ceil(radius), Math.ceil(radius));
      continue;
    }
    pen.beginPath();
    if (outline) for (const [across, down] of outline) pen.lineTo(left + across * radius, top + down * radius);
    else pen.arc(left, top, radius, 0, 2 * Math.PI);
    pen.fill();
    if (!marker.line?.width) continue;
    pen.closePath();
    pen.stroke();
  }
}

/**
 * @param {CanvasRenderingContext2D} pen
 * @param {Trace} trace
 * @param {(x: number, y: number) => number[] | false} place
 * @param {ArrayLike<number>} shares One for each candidate of each row.
 */
function paintPies(pen, { x, y, marker, meta: { pies } }, place, shares) {
  for (let row = 0; row < x.length; row++) {
    const point = place(x[row], y[row]);
    if (!point) continue;
    /** @type {[string, number][]} */
    const slices = [];
    for (let cell = pies.starts[row]; cell < pies.starts[row + 1]; cell++) {
      slices.push([pies.colors[pies.classes[cell]], shares[cell]]);
    }
    pen.globalAlpha = at(marker.opacity, row);
    paintPie(pen, point, marker.size / 2, slices);
  }
}

/**
 * Each picture hangs from its row's marker, which is painted over it. One that would cover another is left out.
 * @param {Chart} chart
 * @param {CanvasRenderingContext2D} pen
 * @param {Trace[]} traces
 * @param {(x: number, y: number) => number[] | false} place
 * @param {number} size
 */
function paintPictures(chart, pen, traces, place, size) {
  const paint = picturePainter(chart, () => paintPoints(chart));
  chart.root.classList.toggle("ucl-pictured", Boolean(paint));
  if (!paint) return;
  /** @type {number[][]} */
  const taken = [];
  pen.globalAlpha = 1;
  for (const { x, y, tiles, marker } of traces.filter((trace) => trace.tiles).reverse()) {
    for (let i = 0; i < x.length; i++) {
      const point = place(x[i], y[i]);
      const isDimmed = at(marker.opacity, i) < 0.2;
      if (
        !point ||
        isDimmed ||
        taken.some(([left, top]) => Math.abs(left - point[0]) < size && Math.abs(top - point[1]) < size)
      )
        continue;
      taken.push(point);
      paint(pen, tiles[i], point[0] - size / 2, point[1], size);
    }
  }
}

/**
 * While the map is being dragged, a crowd is thinned out so that it keeps up with the pointer.
 * @param {Chart} chart
 */
export function paintPoints(chart, isMoving = false) {
  const { plot, root } = chart;
  if (!plot.layout?.meta?.background) {
    // A chart that was a map must not keep that map's points.
    chart.canvas?.remove();
    chart.canvas = undefined;
    root.classList.remove("ucl-sketched");
    return;
  }
  chart.canvas ??= root.insertBefore(document.createElement("canvas"), plot);
  const { canvas } = chart;
  const { left, top, width, height, ranges } = areaOf(plot);
  const box = `position:absolute;left:${left}px;top:${top}px;width:${width}px;height:${height}px`;
  if (canvas.dataset.box !== box + devicePixelRatio) {
    canvas.dataset.box = box + devicePixelRatio;
    canvas.style.cssText = box;
    [canvas.width, canvas.height] = [width * devicePixelRatio, height * devicePixelRatio];
  }
  const pen = canvas.getContext("2d", { willReadFrequently: true });
  if (!pen) return;
  pen.setTransform(devicePixelRatio, 0, 0, devicePixelRatio, 0, 0);
  pen.clearRect(0, 0, width, height);

  const [[x0, x1], [y0, y1]] = ranges;
  /**
   * @param {number} x
   * @param {number} y
   */
  const isInView = (x, y) => x >= x0 && x <= x1 && y >= y0 && y <= y1;
  /**
   * @param {number} x
   * @param {number} y
   */
  const place = (x, y) => isInView(x, y) && [(width * (x - x0)) / (x1 - x0), (height * (y1 - y)) / (y1 - y0)];
  // A preview has its prototypes painted too, and Plotly's are hidden meanwhile.
  const hasPrototypes = Boolean(chart.previewed?.some(isOfPrototypes));
  root.classList.toggle("ucl-sketched", hasPrototypes);
  const traces = (chart.previewed ?? plot.data).filter(
    (trace) => (isPainted(trace) || (hasPrototypes && isOfPrototypes(trace))) && trace.visible !== "legendonly",
  );
  let count = 0;
  for (const { x, y } of traces) for (let i = 0; i < x.length; i++) count += Number(isInView(x[i], y[i]));
  const stride = isMoving ? Math.ceil((count + 1) / CROWD) : 1;
  const roomForEach = 0.8 * Math.sqrt((width * height) / Math.max(count, 1));
  const isZoomedIn = x1 - x0 < 0.9 * plot.layout.meta.width;
  root.classList.remove("ucl-pictured");
  if (plot.layout.meta.sheet && isZoomedIn && roomForEach >= SMALLEST_PICTURE) {
    paintPictures(chart, pen, traces, place, Math.min(roomForEach, LARGEST_PICTURE));
  }
  for (const trace of traces) {
    if (trace.meta.pies) paintPies(pen, trace, place, chart.shares ?? trace.meta.pies.shares);
    else paintTrace(pen, trace, place, count > CROWD, stride);
  }
}
