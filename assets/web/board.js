// One of the playground's two boards: a method's decision regions, under the points as pies.
import { bytesOf, classesIn, SIDE } from "./drawing.js";
import { element } from "./elements.js";
import { between, paintPie } from "./pies.js";
import { SHADING_OPACITY, shadingOf } from "./shading.js";

const PIXELS = 800;
const RADIUS = 11;
const MARGIN = 3;

/** @param {number} place Along x; y runs the other way. */
const toPixel = (place) => ((place + 0.5) * PIXELS) / SIDE;

export function buildBoard() {
  const canvas = element("canvas", { width: PIXELS, height: PIXELS, role: "img" });
  const [title, words] = [element("b"), element("span")];
  const pen = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
  /** @type {{ words: string, beliefs: Uint8Array, winners?: Uint8Array }[]} */
  let frames = [];
  /** @type {{ winners?: Uint8Array, colours?: string, picture?: HTMLCanvasElement }} */
  let shaded = {};

  /** @param {BoardData} data */
  function load(data) {
    title.textContent = canvas.ariaLabel = data.title;
    words.textContent = data.error ?? "";
    frames = (data.frames ?? []).map((frame) => ({
      words: frame.words,
      beliefs: bytesOf(frame.beliefs),
      winners: frame.winners ? bytesOf(frame.winners) : undefined, // the first frame is before any learning
    }));
  }

  /**
   * @param {Uint8Array} winners
   * @param {string[]} colours
   */
  function paintRegions(winners, colours) {
    if (shaded.winners !== winners || shaded.colours !== String(colours)) {
      shaded = { winners, colours: String(colours), picture: shadingOf(winners, colours) };
    }
    pen.globalAlpha = SHADING_OPACITY;
    if (shaded.picture) pen.drawImage(shaded.picture, 0, 0, PIXELS, PIXELS);
    pen.globalAlpha = 1;
  }

  /**
   * Without a `position`, the frames are of another drawing, and every point has equal slices.
   * @param {{ points: Point[], colours: string[], position?: number, selected?: Point, probe?: { x: number, y: number } }} scene
   */
  function paint({ points, colours, position, selected, probe }) {
    const frame = position === undefined ? undefined : frames[Math.round(position)];
    const beliefs =
      frame &&
      between(
        frames.map((each) => each.beliefs),
        position ?? 0,
      );
    pen.clearRect(0, 0, PIXELS, PIXELS);
    if (frame?.winners) paintRegions(frame.winners, colours);
    if (frame || frames.length) words.textContent = frame?.words ?? "";
    let cell = 0;
    for (const point of points) {
      const labels = classesIn(point.candidates);
      const centre = [toPixel(point.x), PIXELS - toPixel(point.y)];
      paintPie(
        pen,
        centre,
        RADIUS,
        labels.map((label) => [colours[label], beliefs ? beliefs[cell++] / 255 : 1 / labels.length]),
      );
      if (point !== selected) continue;
      Object.assign(pen, { strokeStyle: getComputedStyle(canvas).color, lineWidth: MARGIN });
      pen.beginPath();
      pen.arc(centre[0], centre[1], RADIUS + 2 * MARGIN, 0, 2 * Math.PI);
      pen.stroke();
    }
    if (!probe) return;
    pen.fillStyle = getComputedStyle(canvas).color;
    pen.beginPath();
    pen.arc(toPixel(probe.x), PIXELS - toPixel(probe.y), RADIUS, 0, 2 * Math.PI);
    pen.fill();
  }

  /** @param {PointerEvent} event */
  function placeOf({ clientX, clientY }) {
    const box = canvas.getBoundingClientRect();
    return {
      x: (SIDE * (clientX - box.left)) / box.width - 0.5,
      y: (SIDE * (box.bottom - clientY)) / box.height - 0.5,
    };
  }

  const root = element("figure", {}, canvas, element("figcaption", {}, title, " ", words));
  return { root, canvas, load, paint, placeOf };
}
