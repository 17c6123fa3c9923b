// Native range inputs, which bring their role, their keys and touch with them.
import * as curves from "./curves.js";
import { element } from "./elements.js";
import * as moves from "./moves.js";

/**
 * How to bring each slider on the page up to date.
 * @type {Map<Element, () => void>}
 */
const shown = new Map();
for (const source of [moves.events, curves.events]) {
  source.addEventListener("change", () => {
    for (const [root, refresh] of shown) {
      if (root.isConnected) refresh();
      else shown.delete(root);
    }
  });
}

/**
 * Where a value lies along a slider, from 0 to 1. Stops are evenly spaced, whatever their values.
 * @param {Slider} slider
 * @param {number} value
 */
function shareOf({ low, high, stops }, value) {
  if (!stops.length) return Math.min((value - low) / (high - low), 1);
  const above = Math.max(
    stops.findIndex((stop) => stop >= value),
    1,
  );
  return (above - 1 + (value - stops[above - 1]) / (stops[above] - stops[above - 1])) / (stops.length - 1);
}

/** @param {Slider} slider */
export function buildSlider(slider) {
  const { name, label, explanation, low, high, step, stops, first, unset } = slider;
  moves.startAt(name, first);
  const root = document.createElement("div");
  root.className = "ucl-slider";
  root.dataset.slider = name;
  root.innerHTML = `<div><span></span><output aria-hidden="true"></output></div>
    <input type="range"><p role="tooltip"></p>`;
  const [title, output, input, tip] = /** @type {[Element, Element, HTMLInputElement, Element]} */ (
    /** @type {unknown} */ (root.querySelectorAll("span, output, input, p"))
  );
  title.textContent = input.ariaLabel = label;
  tip.textContent = input.ariaDescription = explanation;
  Object.assign(input, stops.length ? { min: 0, max: stops.length - 1, step: 1 } : { min: low, max: high, step });

  let isKeyDown = false;
  input.addEventListener("keydown", () => (isKeyDown = true));
  for (const type of ["keyup", "blur"]) input.addEventListener(type, () => (isKeyDown = false));
  input.addEventListener("input", () =>
    moves.drag(name, stops.length ? stops[input.valueAsNumber] : input.valueAsNumber),
  );
  // A screen reader changes the value with neither a key nor a pointer.
  input.addEventListener("change", () => isKeyDown || moves.letGo());
  moves.letGoWith(input);

  const drawCurve = slider.hasCurve ? curves.attachCurve(root, slider, (value) => shareOf(slider, value)) : () => {};
  let shownWords = "";
  function refresh() {
    const isSet = moves.values[name] !== null && moves.values[name] >= low;
    const value = Math.min(isSet ? moves.values[name] : unset, high);
    drawCurve();
    const digits = Math.max(2, -Math.floor(Math.log10(step)));
    const number = stops.length || Number.isInteger(step) ? String(value) : value.toFixed(digits);
    const words = typeof moves.values[name] === "string" ? String(moves.values[name]) : number;
    if (words === shownWords) return;
    shownWords = words;
    const share = shareOf(slider, value);
    input.valueAsNumber = stops.length ? Math.round(share * (stops.length - 1)) : value;
    output.textContent = input.ariaValueText = words;
    root.style.setProperty("--share", String(share));
  }
  refresh();
  shown.set(root, refresh);
  return root;
}

/**
 * @param {HTMLElement} parent
 * @param {Slider[]} sliders
 */
export function showSliders(parent, sliders) {
  const shape = JSON.stringify(sliders.map((slider) => ({ ...slider, first: 0 })));
  const old = /** @type {HTMLElement | null} */ (parent.querySelector(".ucl-sliders"));
  if (old?.dataset.shape === shape && [...old.children].every((root) => shown.has(root))) return;
  const group = element("div", { className: "ucl-sliders" }, ...sliders.map(buildSlider));
  group.dataset.shape = shape;
  parent.replaceChildren(group);
}
