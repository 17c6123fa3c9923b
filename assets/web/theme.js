// Fits a figure to the visitor's theme and text size, and unpacks its binary vectors.

/** @param {Element} element */
export function isDark(element) {
  const hex = getComputedStyle(element).getPropertyValue("--st-background-color").trim();
  return parseInt(hex.slice(1, 3), 16) < 128;
}

/** @param {Element} element */
export const textScale = (element) => Number(getComputedStyle(element).getPropertyValue("--ucl-text-scale")) || 1;

/** @param {{ dtype: string, bdata: string }} packed */
function unpack({ dtype, bdata }) {
  const text = atob(bdata);
  const bytes = new Uint8Array(text.length);
  for (let index = 0; index < text.length; index++) bytes[index] = text.charCodeAt(index);
  return new (dtype === "f4" ? Float32Array : Int32Array)(bytes.buffer);
}

/**
 * @param {any} value
 * @param {Record<string, string>} swaps
 * @param {number} scale
 * @returns {any}
 */
export function decode(value, swaps, scale, key = "") {
  if (typeof value === "string") return key.includes("color") ? (swaps[value] ?? value) : value;
  if (Array.isArray(value)) return value.map((item) => decode(item, swaps, scale, key));
  if (value === null || typeof value !== "object" || ArrayBuffer.isView(value)) return value;
  if ("bdata" in value) return unpack(value);
  for (const name of Object.keys(value)) value[name] = decode(value[name], swaps, scale, name);
  if (key.endsWith("font") && value.size) value.size *= scale;
  return value;
}

/**
 * Return the words of a label that was escaped for Plotly.
 * @param {string} label
 */
export function plainText(label) {
  /** @type {Record<string, string>} */
  const entities = { "&lt;": "<", "&gt;": ">", "&amp;": "&", "&#37;": "%" };
  return label
    .replaceAll("<br>", "; ")
    .replace(/<\/?[bi]>/g, "")
    .replace(/&(lt|gt|amp|#37);/g, (entity) => entities[entity]);
}
