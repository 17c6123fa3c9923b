// Paints a map's figure with a pen. The screen, the small sketches and the saved files all come from here.
// Plotly's SVG takes over 100 ms for a thousand points, and WebGL is no faster on a machine without a graphics card.
import { paintCallouts } from "./callouts.js";
import { at, paintLines, paintMarkers, paintPies } from "./marks.js";
import { SHADING_OPACITY, shadingOf } from "./shading.js";
import { plainText } from "./theme.js";

// From this many points in view, shapes can't be told apart anyway, and squares are ten times faster.
const CROWD = 8000;
const [SMALLEST_PICTURE, LARGEST_PICTURE] = [22, 44];
/** The side in pixels of a map on which markers have the sizes that the figure gives. */
const USUAL_SIDE = 460;

/**
 * Return what the sizes of markers are multiplied by on a map of this size.
 * @param {{ width: number, height: number }} area
 */
export const markerScale = ({ width, height }) => (Math.sqrt(width * height) / USUAL_SIDE) ** 0.7;

/**
 * @param {Scene} scene
 * @param {Trace[]} traces
 * @returns {Projection}
 */
function projectionOf({ width, height, ranges, isMoving }, traces) {
  const [[x0, x1], [y0, y1]] = ranges;
  /** @type {Projection["isInView"]} */
  const isInView = (x, y) => x >= x0 && x <= x1 && y >= y0 && y <= y1;
  let count = 0;
  for (const { x, y } of traces.filter(({ meta }) => meta?.event === "sample")) {
    for (let i = 0; i < x.length; i++) count += Number(isInView(x[i], y[i]));
  }
  return {
    ...{ width, height, ranges, isInView, count, scale: markerScale({ width, height }), isCrowded: count > CROWD },
    place: (x, y) => [(width * (x - x0)) / (x1 - x0), (height * (y1 - y)) / (y1 - y0)],
    // While the map is being dragged, a crowd is thinned out so that it keeps up with the pointer.
    stride: isMoving ? Math.ceil((count + 1) / CROWD) : 1,
  };
}

/**
 * @param {Pen} pen
 * @param {Trace} trace A heat map of the class that wins at each place.
 * @param {Scene} scene
 * @param {Projection} projection
 */
function paintShading(pen, { x, y, z, meta }, { memory }, { place }) {
  if (memory.shaded !== z) [memory.shaded, memory.shading] = [z, shadingOf(z.flat(), meta.colors)];
  const [[left, top], [right, bottom]] = [place(x[0], y[y.length - 1]), place(x[x.length - 1], y[0])];
  pen.globalAlpha = SHADING_OPACITY;
  pen.drawImage(memory.shading, left, top, right - left, bottom - top);
}

/**
 * Each picture hangs from its row's marker, which is painted over it. One that would cover another is left out.
 * @param {Pen} pen
 * @param {Trace[]} traces
 * @param {TilePainter} paintTile
 * @param {Projection} projection
 * @param {number} size
 */
function paintRowsPictures(pen, traces, paintTile, { place, isInView }, size) {
  /** @type {number[][]} */
  const taken = [];
  pen.globalAlpha = 1;
  for (const { x, y, tiles, marker } of traces.filter((trace) => trace.tiles).reverse()) {
    for (let i = 0; i < x.length; i++) {
      const point = place(x[i], y[i]);
      const isCovered = () => taken.some((other) => other.every((value, axis) => Math.abs(value - point[axis]) < size));
      if (!isInView(x[i], y[i]) || at(marker.opacity, i) < 0.2 || isCovered()) continue;
      taken.push(point);
      paintTile(pen, tiles[i], point[0] - size / 2, point[1], size);
    }
  }
}

/**
 * The classes' names come first, so that they keep their places while the pictures change.
 * @param {Scene} scene
 * @param {Trace[]} traces
 * @param {number} scale
 * @returns {Callout[]}
 */
function calloutsOf({ layout }, traces, scale) {
  const size = Math.round(layout.font.size * Math.min(Math.max(1.25 * scale, 1), 1.6));
  const names = layout.meta.names.map((/** @type {Loose} */ { x, y, text, font }) => ({
    ...{ x, y, text: plainText(text), colour: font.color, size: 1.15 * size },
    font: `${font.weight} ${size}px ${layout.font.family}`,
  }));
  const pictures = traces.flatMap(({ x, y, marker, meta }) =>
    (meta?.pictures ?? []).map((/** @type {string} */ picture, /** @type {number} */ i) => ({
      ...{ x: x[i], y: y[i], picture, colour: marker.color, size: Math.round(meta.pictureSize * scale) },
    })),
  );
  return [...names, ...pictures.filter(({ picture }) => picture).reverse()];
}

/**
 * Returns whether the rows' own pictures were painted, as they are once a map is zoomed in far enough.
 * @param {Pen} pen
 * @param {Scene} scene
 */
export function paintScene(pen, scene) {
  const { traces } = scene;
  const projection = projectionOf(scene, traces);
  const roomForEach = 0.8 * Math.sqrt((scene.width * scene.height) / Math.max(projection.count, 1));
  const isZoomedIn = scene.ranges.some(([low, high], axis) => high - low < 0.9 * scene.layout.meta.spans[axis]);
  const paintTile = isZoomedIn && roomForEach >= SMALLEST_PICTURE ? scene.tilePainter?.() : undefined;
  if (paintTile) paintRowsPictures(pen, traces, paintTile, projection, Math.min(roomForEach, LARGEST_PICTURE));
  for (const trace of traces) {
    if (trace.type === "heatmap") paintShading(pen, trace, scene, projection);
    else if (trace.mode === "lines") paintLines(pen, trace, projection);
    else if (trace.meta?.pies) paintPies(pen, trace, projection);
    else if (trace.x[0] !== null) paintMarkers(pen, trace, projection);
  }
  const callouts =
    scene.isMoving || paintTile || scene.layout.meta.small ? [] : calloutsOf(scene, traces, projection.scale);
  if (callouts.length) paintCallouts(pen, callouts, scene, projection);
  return Boolean(paintTile);
}

/**
 * Return a pen for a canvas that has been given this size and been cleared.
 * @param {HTMLCanvasElement} canvas
 * @param {{ width: number, height: number }} size
 */
export function freshPen(canvas, { width, height }) {
  const density = Number(canvas.closest("[data-density]")?.getAttribute("data-density") ?? devicePixelRatio);
  const [across, down] = [width, height].map((length) => Math.round(length * density));
  if (canvas.width !== across || canvas.height !== down) [canvas.width, canvas.height] = [across, down];
  const pen = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d", { willReadFrequently: true }));
  pen.setTransform(density, 0, 0, density, 0, 0);
  pen.clearRect(0, 0, width, height);
  return pen;
}

/**
 * Move what the painter takes care of from a map's layout into its `meta`.
 * @param {Loose} layout
 */
export function prepareLayout(layout) {
  const [caption, ...names] = layout.annotations;
  const spans = [layout.xaxis, layout.yaxis].map(({ range }) => range[1] - range[0]);
  Object.assign(layout.meta, { caption: caption?.text ?? "", names, spans });
  Object.assign(layout, { annotations: [], showlegend: false, margin: { l: 1, r: 1, t: 1, b: 1, autoexpand: false } });
}
