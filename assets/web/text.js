// Text that follows the sliders. Python has escaped it.
import * as moves from "./moves.js";

/** @type {Map<string, { root: HTMLElement, data?: TextData }>} */
const texts = new Map();

function markOutdated() {
  for (const { root, data } of texts.values()) root.classList.toggle("ucl-outdated", !data || moves.isOutdated(data));
}
moves.events.addEventListener("change", markOutdated);

/** @param {TextData} data */
export function updateText(data) {
  const text = texts.get(data.name) ?? { root: document.createElement("div") };
  texts.set(data.name, text);
  if (!moves.isOlder(data, text.data)) {
    if (data.html !== text.data?.html) text.root.innerHTML = data.html;
    text.data = data;
    text.root.className = "ucl-text";
    markOutdated();
  }
  return text.root;
}

/** @param {Component} component */
export function renderText({ data, parentElement }) {
  const root = updateText(data);
  if (root.parentNode !== parentElement) parentElement.append(root);
}
