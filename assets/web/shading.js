// Decision regions with smooth borders, from the class that wins in each cell of a coarse grid.
import { element } from "./elements.js";
import { channelsOf } from "./marks.js";

const PIXELS_A_CELL = 8;
export const SHADING_OPACITY = 0.22;

/**
 * The weights of four cells in a row at each pixel between the middle two: a cubic B-spline.
 * Each pixel goes to the class with most weight around it, which turns the grid's steps into curves.
 */
const WEIGHTS = Array.from({ length: PIXELS_A_CELL }, (_, pixel) => {
  const t = (pixel + 0.5) / PIXELS_A_CELL;
  return [(1 - t) ** 3, 3 * t ** 3 - 6 * t ** 2 + 4, -3 * t ** 3 + 3 * t ** 2 + 3 * t + 1, t ** 3];
});

/**
 * Return a picture that reaches from the centre of the grid's first cell to that of its last.
 * @param {ArrayLike<number>} winners A square grid, row by row from the bottom.
 * @param {string[]} colours
 */
export function shadingOf(winners, colours) {
  const side = Math.sqrt(winners.length);
  const size = (side - 1) * PIXELS_A_CELL;
  const image = new ImageData(size, size);
  const pixels = new Uint32Array(image.data.buffer);
  const packed = colours.map((colour) => new Uint32Array(Uint8Array.of(...channelsOf(colour), 255).buffer)[0]);
  /** @param {number} place */
  const within = (place) => Math.min(Math.max(place, 0), side - 1);
  const [around, totals] = [new Int32Array(16), new Float32Array(colours.length)];

  /**
   * @param {number} across
   * @param {number} up
   */
  function strongestAt(across, up) {
    for (const label of around) totals[label] = 0;
    let best = around[0];
    for (let cell = 0; cell < 16; cell++) {
      totals[around[cell]] += WEIGHTS[across][cell & 3] * WEIGHTS[up][cell >> 2];
      if (totals[around[cell]] > totals[best]) best = around[cell];
    }
    return best;
  }

  for (let row = 0; row < side - 1; row++) {
    for (let column = 0; column < side - 1; column++) {
      for (let cell = 0; cell < 16; cell++) {
        around[cell] = winners[within(row - 1 + (cell >> 2)) * side + within(column - 1 + (cell & 3))];
      }
      const isPlain = around.every((label) => label === around[0]);
      for (let up = 0; up < PIXELS_A_CELL; up++) {
        const start = (size - 1 - row * PIXELS_A_CELL - up) * size + column * PIXELS_A_CELL;
        for (let across = 0; across < PIXELS_A_CELL; across++) {
          pixels[start + across] = packed[isPlain ? around[0] : strongestAt(across, up)];
        }
      }
    }
  }
  const canvas = element("canvas", { width: size, height: size });
  canvas.getContext("2d")?.putImageData(image, 0, 0);
  return canvas;
}
