// The painted points, and their code for the link (ucl/datasets/drawing.py).

export const SIDE = 128;
const VERSION = "1";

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
