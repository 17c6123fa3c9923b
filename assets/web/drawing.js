// The painted points, and their code for the link (ucl/datasets/drawing.py). The browser owns them while it paints.

export const SIDE = 128;
const VERSION = "1";
const REPEAT_AFTER = 3000;
const sender = String(Math.random());

/** @param {string} text */
export const bytesOf = (text) =>
  Uint8Array.from(atob(text.replaceAll("-", "+").replaceAll("_", "/")), (letter) => letter.charCodeAt(0));

/**
 * @param {string} code
 * @returns {Point[]}
 */
export function decodePoints(code) {
  const bytes = bytesOf(code.slice(VERSION.length));
  return Array.from({ length: bytes.length / 3 }, (_, index) => {
    const packed = (bytes[3 * index] << 16) | (bytes[3 * index + 1] << 8) | bytes[3 * index + 2];
    return { x: (packed >> 16) & 127, y: (packed >> 9) & 127, label: (packed >> 6) & 7, candidates: packed & 63 };
  });
}

/** @param {Point[]} points */
export function encodePoints(points) {
  const bytes = points.flatMap(({ x, y, label, candidates }) => {
    const packed = (x << 16) | (y << 9) | (label << 6) | candidates;
    return [packed >> 16, (packed >> 8) & 255, packed & 255];
  });
  return (
    VERSION +
    btoa(String.fromCharCode(...bytes))
      .replaceAll("+", "-")
      .replaceAll("/", "_")
  );
}

/** @param {number} marks A bit for each class. */
export const classesIn = (marks) => [0, 1, 2, 3, 4, 5].filter((label) => marks & (1 << label));

let [newest, timer] = [0, 0];
/** @type {Component["setTriggerValue"]} */
let trigger = () => {};

/**
 * It is repeated until the server has it.
 * @param {string} code
 */
export function send(code, number = ++newest) {
  clearTimeout(timer);
  trigger("event", { sender, number, code, sentAt: Date.now() });
  timer = setTimeout(() => send(code, number), REPEAT_AFTER);
}

let confirmed = 0;
/**
 * Returns whether the server has seen every stroke, so that its drawing can be believed.
 * @param {Component} component
 */
export function confirm({ data, setTriggerValue }) {
  trigger = setTriggerValue;
  if (data.confirmed[0] === sender) confirmed = Math.max(confirmed, data.confirmed[1]);
  if (confirmed === newest) clearTimeout(timer);
  return confirmed === newest;
}
