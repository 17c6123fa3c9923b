// Saves a panel, or one chart of it, as 16:9 pictures. They are laid out off screen, and drawn by the page's own code.
import { createChart } from "./chart.js";
import { maySave } from "./consent.js";
import { element } from "./elements.js";
import { saveBlob, sayNotSaved } from "./files.js";
import { createSketch } from "./sketch.js";
import { asPng } from "./snapshot.js";

// A slide is 960 by 540 in style.css, and is saved at twice that.
const DENSITY = 2;
const [LOWEST_MAP, SMALLEST_SCALE, LONGEST_LINK, LONGEST_WAIT] = [200, 0.8, 300, 10000];
const PICTURES = "[data-widget]:not([data-kind=curves]), .ucl-table, .ucl-gallery, .ucl-picture";
const WORDS = ".ucl-stat, .ucl-prose, .ucl-equation, .ucl-example, .ucl-code";
const CONTROLS = ".ucl-button, .ucl-progress, .ucl-tools, .ucl-player, .ucl-details";
/** Sentences that ask for a gesture, which a picture can't take. */
const INVITATIONS = /(?<=^|\. )(Or click|Click|Drag|Press) [^.]*\./g;
const THEME = ["background-color", "text-color", "primary-color", "secondary-background-color", "code-font"];

/** @param {Panel} panel */
export const canBeSlide = (panel) => Boolean(panel.root.querySelector(`${PICTURES}, ${WORDS}`));

/** @param {Panel} panel */
export const savePanelAsSlides = (panel) => saveSlides(panel, [...panel.root.children], panel.name);

/**
 * @param {Panel} panel
 * @param {HTMLElement} chart
 */
export function saveChartAsSlide(panel, chart) {
  const holder = /** @type {HTMLElement} */ (chart.parentElement);
  const reading = holder.nextElementSibling?.matches(".ucl-caption") ? [holder.nextElementSibling] : [];
  return saveSlides(panel, [holder, ...reading], holder.dataset.widget ?? panel.name);
}

/**
 * Return the heading that stands above this part of the page, in its column.
 * @param {Element} part
 */
export function headingOver(part) {
  const box = part.getBoundingClientRect();
  const above = [...document.querySelectorAll(".ucl-heading")].filter((heading) => {
    const { left, right, bottom } = heading.getBoundingClientRect();
    const isBefore = heading.compareDocumentPosition(part) & Node.DOCUMENT_POSITION_FOLLOWING;
    return isBefore && bottom <= box.top + 1 && left <= box.left + 20 && right >= box.right - 20;
  });
  return above.at(-1);
}

/** A page on disk is named by its file, since its whole address would tell the reader's folders. */
function link() {
  const { protocol, href, origin, pathname, hash } = location;
  if (protocol === "file:") return decodeURIComponent(pathname.replace(/.*\//, "")) + hash;
  if (pathname.includes("/token-")) return ""; // the address of a notebook's dashboard is a secret
  return href.length > LONGEST_LINK ? origin + pathname : href;
}

/**
 * Return a copy of a part of a panel without its controls. Its charts are new ones, which `widgets` gains.
 * @param {Panel} panel
 * @param {Element} block
 * @param {Map<Widget, Sections>} widgets
 */
function copyOf(panel, block, widgets) {
  const copy = element("div", {}, block.cloneNode(true));
  const canvases = block.querySelectorAll("canvas");
  for (const [at, canvas] of [...copy.querySelectorAll("canvas")].entries()) {
    if (canvas.width && canvas.height) canvas.getContext("2d")?.drawImage(canvases[at], 0, 0);
  }
  for (const holder of /** @type {NodeListOf<HTMLElement>} */ (copy.querySelectorAll("[data-widget]"))) {
    const { widget: name = "", kind } = holder.dataset;
    if (kind !== "chart" && kind !== "sketch") continue;
    const widget = kind === "chart" ? createChart(name, () => {}) : createSketch();
    holder.replaceChildren(widget.root);
    widgets.set(widget, panel.sections[name]);
  }
  const offers = ".ucl-line:has([data-file])";
  for (const control of copy.querySelectorAll(`${CONTROLS}, ${offers}`)) control.remove();
  for (const caption of copy.querySelectorAll(".ucl-caption")) {
    caption.textContent = caption.textContent.replace(INVITATIONS, "");
  }
  for (const node of copy.querySelectorAll("[id]")) node.removeAttribute("id");
  const first = copy.firstElementChild;
  return first?.textContent || first?.matches(PICTURES) || first?.querySelector(PICTURES) ? [first] : [];
}

/**
 * @param {Map<Widget, Sections>} widgets
 * @param {Element} within
 */
async function draw(widgets, within) {
  for (const [widget, sections] of widgets) if (within.contains(widget.root)) widget.show(sections);
  const deadline = performance.now() + LONGEST_WAIT;
  do await new Promise((resolve) => setTimeout(resolve, 60));
  while (within.querySelector(".ucl-undrawn") && performance.now() < deadline);
}

/**
 * Deal the blocks to as few slides as hold them at a legible size. A caption stays with its picture.
 * @param {Element[]} blocks
 * @param {number} room
 */
function intoSlides(blocks, room) {
  /** @type {Element[][]} */
  const slides = [[]];
  for (const block of blocks) {
    const slide = slides[slides.length - 1];
    const height = block.getBoundingClientRect().bottom - (slide[0] ?? block).getBoundingClientRect().top;
    const hasPicture = slide.some((each) => each.matches(PICTURES) || each.querySelector(PICTURES));
    const hasRoom = height <= room / SMALLEST_SCALE && !block.matches("h2");
    if (!hasPicture || hasRoom || block.matches(".ucl-caption")) slide.push(block);
    else slides.push([...(slide.at(-1)?.matches(".ucl-heading") ? slide.splice(-1) : []), block]);
  }
  return slides;
}

/**
 * Let the charts take up the room that is to spare, or give some up; and shrink whatever still overflows.
 * @param {HTMLElement} content
 * @param {number} room
 * @param {Map<Widget, Sections>} widgets
 */
async function fit(content, room, widgets) {
  content.style.cssText = "";
  const plots = /** @type {HTMLElement[]} */ ([...content.querySelectorAll("[role=figure]")]);
  const nLines = new Set(plots.map((plot) => Math.round(plot.getBoundingClientRect().top / 60))).size;
  const spare = (room - content.offsetHeight) / nLines;
  // Only a map can give up room, since any other chart's height is what its labels need.
  const heights = plots.map(({ offsetHeight: now, parentElement }) =>
    Math.max(now + spare, parentElement?.matches(".ucl-map") ? Math.min(LOWEST_MAP, now) : now),
  );
  for (const [at, plot] of plots.entries()) plot.style.height = `${Math.floor(heights[at])}px`;
  const isOneNumber = content.children.length === 1 && content.firstElementChild?.matches(".ucl-stat");
  const scale = isOneNumber ? 2.5 : Math.min(room / content.offsetHeight, 1);
  content.style.width = `${100 / scale}%`;
  await draw(widgets, content);
  content.style.scale = String(Math.min(scale, room / content.offsetHeight));
}

/**
 * @param {Panel} panel
 * @param {Element[]} originals The parts of the panel to show.
 * @param {string} name
 */
async function saveSlides(panel, originals, name) {
  const fileName = `${name}-slide.png`;
  if (panel.root.dataset.behind) {
    return sayNotSaved(fileName, "The picture is still catching up with your last move. Ask again in a moment.");
  }
  if (!(await maySave(panel.root))) return;
  /** @type {Map<Widget, Sections>} */
  const widgets = new Map();
  const [title, content] = [element("header"), element("div", { className: "ucl-stack" })];
  const settings = originals.length < 3 && JSON.parse(panel.sections[name]?.about ?? "{}").caption;
  const words = [settings || panel.root.dataset.caption, link()].map((each) => each && element("p", {}, each));
  const body = element("div", {}, content);
  const slide = element("div", { className: "ucl-slide" }, title, body, element("footer", {}, ...words));
  const stage = element("div", { className: "ucl-off-screen", inert: true }, slide);
  slide.dataset.density = String(DENSITY);
  const theme = getComputedStyle(panel.root);
  for (const each of THEME) slide.style.setProperty(`--st-${each}`, theme.getPropertyValue(`--st-${each}`));
  let heading = headingOver(originals[0]);
  const pageTitle = document.querySelector(".ucl-title");
  try {
    const blocks = originals.flatMap((block) => copyOf(panel, block, widgets));
    content.append(...blocks);
    showTitle(title, pageTitle, heading);
    document.body.append(stage);
    await draw(widgets, content);
    const slides = intoSlides(blocks, body.offsetHeight);
    for (const [at, ofSlide] of slides.entries()) {
      if (ofSlide.length > 1 && ofSlide[0].matches(".ucl-heading")) heading = ofSlide.shift();
      showTitle(title, pageTitle, heading);
      content.replaceChildren(...ofSlide);
      await draw(widgets, content);
      await fit(content, body.offsetHeight, widgets);
      const png = await asPng(slide, DENSITY);
      if (png) saveBlob(png, slides.length > 1 ? `${name}-slide-${at + 1}.png` : fileName);
    }
  } catch (error) {
    sayNotSaved(fileName, `This browser could not draw it (${error}).`);
  } finally {
    for (const widget of widgets.keys()) widget.remove?.();
    stage.remove();
  }
}

/**
 * The page's title and the panel's heading each have a first part and a lesser one.
 * @param {HTMLElement} header
 * @param {Element | null} pageTitle
 * @param {Element | undefined} heading
 */
function showTitle(header, pageTitle, heading) {
  /** @param {Element | null | undefined} of */
  const partsOf = (of) => [of?.firstChild?.textContent?.trim(), of?.querySelector("span")?.textContent ?? ""];
  const [[page, question], [own, detail]] = [partsOf(pageTitle), partsOf(heading)];
  header.replaceChildren(own ? `${page}: ${own}` : (page ?? ""), " ", element("span", {}, own ? detail : question));
}
