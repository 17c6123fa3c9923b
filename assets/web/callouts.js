// The names and pictures that stand on a map. Each goes to the free room nearest its place, so that it covers no point.
import { element } from "./elements.js";

const CELL = 4;
const CLEARANCE = 6.5;
const SHORTEST_LEADER = 12;
const MOST_KEPT_PICTURES = 300;
/** @type {Map<string, HTMLImageElement>} */
const pictures = new Map();

/** Keeps track of which cells of a map hold a point or a callout. */
class Room {
  /**
   * @param {Rows} rows
   * @param {Projection} projection
   */
  constructor({ x, y }, { place, isInView, width, height, scale }) {
    this.columns = Math.floor(width / CELL);
    this.lines = Math.floor(height / CELL);
    this.taken = new Uint8Array(this.columns * this.lines);
    const radius = CLEARANCE * scale;
    for (let row = 0; row < x.length; row++) {
      if (!isInView(x[row], y[row])) continue;
      const [left, top] = place(x[row], y[row]);
      this.take({ left: left - radius, top: top - radius, width: 2 * radius, height: 2 * radius });
    }
  }

  /** @param {Box} box */
  take({ left, top, width, height }) {
    const [first, last] = [
      Math.max(Math.floor(left / CELL), 0),
      Math.min(Math.ceil((left + width) / CELL), this.columns),
    ];
    for (let line = Math.max(Math.floor(top / CELL), 0); line < Math.min((top + height) / CELL, this.lines); line++) {
      this.taken.fill(1, line * this.columns + first, line * this.columns + last);
    }
  }

  /**
   * Take and return the free box of this size that is nearest to a point, if there is any.
   * @param {number[]} point
   * @param {number} width
   * @param {number} height
   * @returns {Box | undefined}
   */
  claim(point, width, height) {
    const [wide, high] = [Math.ceil(width / CELL), Math.ceil(height / CELL)];
    // For each column, how many lines in a row have had room for the width up to that column.
    const depths = new Uint16Array(this.columns);
    let [nearest, smallestGap] = [/** @type {Box | undefined} */ (undefined), Infinity];
    for (let line = 0; line < this.lines; line++) {
      for (let column = 0, run = 0; column < this.columns; column++) {
        run = this.taken[line * this.columns + column] ? 0 : run + 1;
        depths[column] = run >= wide ? depths[column] + 1 : 0;
        if (depths[column] < high) continue;
        const [left, top] = [(column + 1 - wide) * CELL, (line + 1 - high) * CELL];
        const gap = (left + width / 2 - point[0]) ** 2 + (top + height / 2 - point[1]) ** 2;
        if (gap < smallestGap) [nearest, smallestGap] = [{ left, top, width, height }, gap];
      }
    }
    if (nearest) this.take(nearest);
    return nearest;
  }
}

/**
 * @param {string} source
 * @param {() => void} onArrival
 */
function pictureAt(source, onArrival) {
  if (pictures.size > MOST_KEPT_PICTURES) pictures.clear();
  const picture = pictures.get(source) ?? element("img", { src: source });
  pictures.set(source, picture);
  if (!picture.complete) picture.addEventListener("load", onArrival, { once: true });
  return picture;
}

/**
 * Return where each callout goes. One that finds no room is left out.
 * @param {Pen} pen
 * @param {Callout[]} callouts
 * @param {Rows} rows
 * @param {Projection} projection
 * @returns {(Box | undefined)[]}
 */
function arrange(pen, callouts, rows, projection) {
  const room = new Room(rows, projection);
  return callouts.map(({ x, y, text, font, size }) => {
    if (!projection.isInView(x, y)) return undefined;
    pen.font = font ?? pen.font;
    return room.claim(projection.place(x, y), text ? pen.measureText(text).width + 4 : size, size);
  });
}

/**
 * @param {Pen} pen
 * @param {Callout & Box} callout
 * @param {Projection} projection
 */
function paintLeader(pen, { x, y, picture, colour, left, top, width, height }, { place }) {
  const [fromLeft, fromTop] = place(x, y);
  const toLeft = Math.min(Math.max(fromLeft, left), left + width);
  const toTop = Math.min(Math.max(fromTop, top), top + height);
  if (!picture && Math.hypot(toLeft - fromLeft, toTop - fromTop) < SHORTEST_LEADER) return;
  Object.assign(pen, { strokeStyle: colour, lineWidth: 1, globalAlpha: 0.55 });
  pen.beginPath();
  pen.moveTo(fromLeft, fromTop);
  pen.lineTo(toLeft, toTop);
  pen.stroke();
}

/**
 * @param {Pen} pen
 * @param {Callout[]} callouts
 * @param {Scene} scene
 * @param {Projection} projection
 */
export function paintCallouts(pen, callouts, { rows, memory, repaint }, projection) {
  // A drag repaints a map many times a second, and its callouts stay where they are meanwhile.
  const key = JSON.stringify([projection.ranges, projection.width, projection.height, callouts]);
  if (memory.calloutsKey !== key) [memory.calloutsKey, memory.boxes] = [key, arrange(pen, callouts, rows, projection)];
  /** @type {(Callout & Box)[]} */
  const placed = callouts
    .map((callout, index) => memory.boxes[index] && { ...callout, ...memory.boxes[index] })
    .filter(Boolean);
  for (const callout of placed) paintLeader(pen, callout, projection);
  pen.globalAlpha = 1;
  for (const { text, font, picture, colour, left, top, width, height } of placed) {
    pen.fillStyle = colour;
    if (text) {
      pen.font = font ?? pen.font;
      pen.fillText(text, left + 2, top + 0.76 * height);
    } else if (picture) {
      const image = pictureAt(picture, repaint);
      pen.fillRect(left + 1, top + 1, width - 2, height - 2);
      if (image.naturalWidth) pen.drawImage(image, left + 3, top + 3, width - 6, height - 6);
    }
  }
}
