// A map's legend. It stands beneath the map as text, so that however long it is, the map keeps its size.
import { element } from "./elements.js";
import { at, paintMarkers, shadesOf } from "./marks.js";
import { SvgPen } from "./svg.js";
import { plainText } from "./theme.js";

export const KEY_SIDE = 14;
const SCALE_WIDTH = 48;

/**
 * Return the traces that have an entry, in the legend's order.
 * @param {Trace[]} traces
 */
export function entriesOf(traces) {
  const entries = traces.map((trace) => ({ trace, words: plainText(trace.name ?? "") }));
  return entries
    .filter(({ trace, words }) => words && trace.showlegend !== false && trace.type !== "heatmap")
    .sort((a, b) => (a.trace.legendrank ?? 1000) - (b.trace.legendrank ?? 1000));
}

/**
 * Paint the sign of a trace, and return its width.
 * @param {Pen} pen
 * @param {Trace} trace
 * @param {number} left
 * @param {number} top
 */
export function paintKey(pen, { marker, line }, left, top) {
  pen.globalAlpha = 1;
  if (marker?.colorscale) {
    const shades = shadesOf(marker.colorscale).filter((_, step) => step % 8 === 0);
    for (const [step, shade] of shades.entries()) {
      pen.fillStyle = shade;
      pen.fillRect(left + (step * SCALE_WIDTH) / shades.length, top + 3, SCALE_WIDTH / shades.length + 0.3, 8);
    }
    return SCALE_WIDTH;
  }
  if (marker) {
    const key = { ...marker, size: Math.min(Math.max(at(marker.size, 0) ?? 9, 7), 10), opacity: 1 };
    const place = () => [left + KEY_SIDE / 2, top + KEY_SIDE / 2];
    const projection = /** @type {Projection} */ (
      /** @type {unknown} */ ({ place, isInView: () => true, scale: 1, stride: 1 })
    );
    paintMarkers(pen, { x: [0], y: [0], marker: key }, projection);
  } else {
    pen.fillStyle = line.color;
    pen.fillRect(left, top + KEY_SIDE / 2 - 1, KEY_SIDE, 2);
  }
  return KEY_SIDE;
}

/**
 * @param {HTMLElement} root
 * @param {Scene} scene
 */
export function showLegend(root, { traces, layout }) {
  const entries = entriesOf(traces).map((entry) => {
    const pen = new SvgPen();
    return { ...entry, key: pen.toSvg(paintKey(pen, entry.trace, 0, 0), KEY_SIDE) };
  });
  const shape = JSON.stringify(entries.map(({ key }) => key));
  if (root.dataset.shape !== shape) {
    root.dataset.shape = shape;
    const keys = entries.map(({ key }) => element("div", { innerHTML: key }, element("span")));
    root.replaceChildren(...keys, element("small"));
  }
  /**
   * @param {Element | null} node
   * @param {string} words
   */
  const say = (node, words) => node && node.textContent !== words && node.replaceChildren(words);
  for (const [place, { words }] of entries.entries()) say(root.children[place].lastElementChild, words);
  say(root.lastElementChild, layout.meta.caption);
}
