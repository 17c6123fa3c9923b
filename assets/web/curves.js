// Under each slider, what the held-out score would be along its range. All share one scale, so a flat one matters little.
import { element } from "./elements.js";

const [WIDTH, HEIGHT] = [100, 16];
// In shares. Without a least span, noise would fill the height wherever nothing matters.
const LEAST_SPAN = 0.05;

/** @type {Record<string, [number, number][]>} */
let curves = {};
/** The curves that the server has yet to measure again. They stay, faded, until their successors come. */
let missing = /** @type {string[]} */ ([]);
let reasons = /** @type {string[]} */ ([]);
let [measure, dataKey] = ["", ""];

/** Fires "change" when the curves, or their fading, may have changed. */
export const events = new EventTarget();
const announce = () => events.dispatchEvent(new Event("change"));

/**
 * This widget has nothing of its own to show. The sliders draw its curves.
 * @returns {Widget}
 */
export function createCurves() {
  return {
    root: element("div"),
    show({ about }) {
      const { curves: fresh, ...of } = JSON.parse(about);
      curves = { ...(of.data === dataKey ? curves : {}), ...fresh };
      missing = Object.keys(curves).filter((name) => !(name in fresh));
      [measure, dataKey] = [of.measure, of.data];
    },
    follow(now) {
      reasons = now;
      announce();
      return true;
    },
    remove() {
      curves = {};
      announce();
    },
  };
}

/** @param {number} share */
const percent = (share) => `${(100 * share).toFixed(0)}%`;

/**
 * Returns the function that redraws it.
 * @param {HTMLElement} root
 * @param {Slider} slider
 * @param {(value: number) => number} shareOf
 */
export function attachCurve(root, { name, symbol }, shareOf) {
  const holder = root.appendChild(document.createElement("figure"));
  holder.innerHTML = `<svg viewBox="0 0 ${WIDTH} ${HEIGHT}" preserveAspectRatio="none"><polygon/><polyline/></svg>`;
  holder.setAttribute("role", "img");
  /** @type {unknown} */
  let drawn;
  return () => {
    const curve = curves[name] ?? [];
    // A slider moves along its own curve, so only other changes outdate that.
    holder.classList.toggle("ucl-outdated", missing.includes(name) || reasons.some((moved) => moved !== name));
    if (drawn === curves) return;
    drawn = curves;
    const everyScore = Object.values(curves).flatMap((points) => points.map(([, score]) => score));
    const top = Math.max(...everyScore);
    const span = Math.max(top - Math.min(...everyScore), LEAST_SPAN);
    const points = curve.map(([value, score]) => [WIDTH * shareOf(value), 1 + ((HEIGHT - 2) * (top - score)) / span]);
    const floor = points.length ? [points[points.length - 1][0], HEIGHT, points[0][0], HEIGHT] : [];
    holder.querySelector("polyline")?.setAttribute("points", points.join(" "));
    holder.querySelector("polygon")?.setAttribute("points", [...points, floor].join(" "));
    const scores = curve.map(([, score]) => score);
    const range = `${percent(Math.min(...scores))} to ${percent(Math.max(...scores))}`;
    holder.title = holder.ariaLabel = curve.length ? `${measure} along ${symbol}: from ${range}` : "";
    holder.ariaHidden = String(!curve.length);
  };
}
