// Draws every panel, as ucl/panels/markup.py rendered it, and fades each while a choice that it reads is ahead of it.
import { createChart } from "./chart.js";
import { createChecks } from "./checks.js";
import { createCurves } from "./curves.js";
import { element } from "./elements.js";
import { saveFile, sayNotSaved } from "./files.js";
import { morph } from "./morph.js";
import * as moves from "./moves.js";
import * as outbox from "./outbox.js";
import { createPlayground } from "./playground.js";
import { createReview } from "./review.js";
import { createSketch } from "./sketch.js";
import { createStory } from "./story.js";

/** @type {Record<string, (name: string, send: (event: ChartEvent) => void) => Widget>} */
const WIDGETS = {
  chart: createChart,
  checks: createChecks,
  curves: createCurves,
  playground: createPlayground,
  sketch: createSketch,
  review: createReview,
  story: createStory,
};

/** @type {Map<string, Panel>} */
const panels = new Map();
/** @type {Report["outdated"]} */
let outdated = {};
// Thirty previews a second look smooth, and leave a core for the fits where the server is on the same machine.
const SHORTEST_FRAME = 30;
const LONGEST_FRAME = 300;
// A section that comes much later than the press that asked for it must not pull the reader away.
const LONGEST_WAIT_FOR_AN_ANCHOR = 5000;
let awaited = { anchor: "", until: 0 };

/** @param {string} name */
export function panelCalled(name) {
  const known = panels.get(name);
  if (known) return known;
  const root = element("div", { className: "ucl-panel ucl-stack" });
  root.dataset.panel = name;
  /** @type {Panel} */
  const panel = { name, root, reads: [], widgets: new Map(), sections: {}, downloads: [], onDraw: () => {} };
  root.addEventListener("click", ({ target }) => press(panel, /** @type {Element} */ (target).closest("button")));
  root.addEventListener("click", scrollToAnchor);
  panels.set(name, panel);
  fade(panel);
  return panel;
}

/**
 * A link within the page must make no entry in the history, since Streamlit ignores Back to an address with a "#".
 * @param {MouseEvent} event
 */
function scrollToAnchor(event) {
  const link = /** @type {Element} */ (event.target).closest('a[href^="#"]');
  if (link instanceof HTMLAnchorElement && scrollTo(link.hash.slice(1))) event.preventDefault();
}

/**
 * Return whether the page has this anchor.
 * @param {string} id
 */
function scrollTo(id) {
  const anchor = id ? document.getElementById(id) : null;
  if (!anchor) return false;
  anchor.tabIndex = -1;
  anchor.scrollIntoView();
  anchor.focus();
  return true;
}

/**
 * @param {Panel} panel
 * @param {HTMLButtonElement | null} button
 */
function press(panel, button) {
  const { press: target, file, copy, anchor } = button?.dataset ?? {};
  if (anchor && !scrollTo(anchor)) awaited = { anchor, until: performance.now() + LONGEST_WAIT_FOR_AN_ANCHOR };
  if (target) outbox.post({ kind: "event", panel: panel.name, target });
  if (copy) getSelection()?.selectAllChildren(/** @type {Element} */ (button?.previousElementSibling));
  if (copy) navigator.clipboard?.writeText(String(getSelection())); // without HTTPS, the code is only selected
  if (!button || !file || button.ariaBusy) return;
  button.ariaBusy = "true";
  // The file must include all that the visitor has done so far, so it waits until its panel is current.
  panel.downloads.push({ file, button });
  fade(panel);
}

/**
 * @param {Panel} panel
 * @param {PanelContent} content A part that is null is as it was.
 */
function draw(panel, { html, widgets, reads, isUnfinished, caption, upload }) {
  Object.assign(panel.root.dataset, { caption, upload });
  panel.reads = reads ?? panel.reads;
  panel.root.ariaBusy = String(isUnfinished);
  if (html !== null) morph(panel.root, element("template", { innerHTML: html }).content);
  for (const [name, widget] of panel.widgets) {
    if (name in widgets) continue;
    widget.remove?.();
    panel.widgets.delete(name);
  }
  /** @type {Panel["sections"]} */
  const sections = {};
  for (const holder of /** @type {NodeListOf<HTMLElement>} */ (panel.root.querySelectorAll("[data-widget]"))) {
    const { widget: name = "", kind = "" } = holder.dataset;
    const whole = Object.entries(widgets[name]).map(([key, text]) => [key, text ?? panel.sections[name][key]]);
    sections[name] = Object.fromEntries(whole);
    /** @param {ChartEvent} event */
    const send = (event) => outbox.post({ kind: "event", panel: panel.name, target: name, event });
    const widget = panel.widgets.get(name) ?? WIDGETS[kind](name, send);
    panel.widgets.set(name, widget);
    if (widget.root.parentNode !== holder) holder.append(widget.root);
    widget.show(sections[name]);
  }
  panel.sections = sections;
  if (moves.isDragging()) keepLit(panel);
  panel.onDraw();
}

/**
 * A panel that keeps getting frames is following the hand, though it is always one move behind.
 * @param {Panel} panel
 */
function keepLit(panel) {
  panel.root.classList.add("ucl-following");
  clearTimeout(panel.timer);
  panel.timer = setTimeout(() => panel.root.classList.remove("ucl-following"), LONGEST_FRAME);
}

/**
 * A panel stays unfaded while its widgets can follow all that is ahead of it by themselves.
 * @param {Panel} panel
 */
function fade(panel) {
  const underWay = outbox.pendingNames().filter((name) => name === outbox.EVERYTHING || panel.reads.includes(name));
  const reasons = [...new Set([...(outdated[panel.name] ?? [outbox.EVERYTHING]), ...underWay])];
  const followed = [...panel.widgets.values()].map((widget) => widget.follow(reasons));
  const isFaded = reasons.length > 0 && !(followed.length && followed.every(Boolean));
  panel.root.classList.toggle("ucl-outdated", isFaded);
  if (panel.root.dataset.behind !== String(reasons)) panel.root.dataset.behind = String(reasons);
  if (reasons.length) return;
  for (const { file, button } of panel.downloads.splice(0)) {
    const isStillOffered = panel.root.querySelector(`[data-file="${CSS.escape(file)}"]`);
    if (!isStillOffered) sayNotSaved(file, "The results are being made again. Ask once they are there.");
    (isStillOffered ? saveFile(file) : Promise.resolve()).finally(() => (button.ariaBusy = null));
  }
}

let [isFadingDue, fadedAt] = [false, 0];
outbox.events.addEventListener("change", () => {
  if (!isFadingDue) requestAnimationFrame(fadeAll);
  isFadingDue = true;
});

/** @param {number} now */
function fadeAll(now) {
  isFadingDue = now - fadedAt < SHORTEST_FRAME;
  if (isFadingDue) return void requestAnimationFrame(fadeAll);
  fadedAt = now;
  panels.forEach(fade);
}

/** @param {Pick<Report, "outdated" | "panels">} report */
export function drawPanels(report) {
  for (const name of Object.keys(outdated).filter((name) => !(name in report.outdated))) {
    const panel = panelCalled(name);
    draw(panel, { html: "", widgets: {}, reads: [], isUnfinished: false, caption: "", upload: "" });
    for (const { file } of panel.downloads.splice(0)) sayNotSaved(file, "You left before it was ready. Ask again.");
    panel.root.removeAttribute("aria-busy");
  }
  outdated = report.outdated;
  for (const [name, content] of Object.entries(report.panels)) {
    draw(panelCalled(name), content);
    fade(panelCalled(name));
  }
  if (performance.now() < awaited.until && scrollTo(awaited.anchor)) awaited.until = 0;
  outbox.events.dispatchEvent(new Event("change"));
}

/** The theme or the size of the text may have changed. */
export function restylePanels() {
  for (const { widgets, sections } of panels.values())
    for (const [name, widget] of widgets) widget.show(sections[name]);
}
