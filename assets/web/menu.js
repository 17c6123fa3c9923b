// A panel's one menu: the full screen, a slide, and each of its charts' description and files.
import { maySave } from "./consent.js";
import { element } from "./elements.js";
import { saveCsv, saveImage } from "./export.js";
import { canEnlarge, enlarge } from "./fullscreen.js";
import { canBeSlide, headingOver, saveChartAsSlide, savePanelAsSlides } from "./slides.js";

/** These panels float over the page, or are a form. */
const WITHOUT_MENU = /^(mistake-reason|queue)/;
/** @type {WeakMap<Panel, HTMLElement>} */
const menus = new WeakMap();

/**
 * @param {string} words
 * @param {() => unknown} onclick
 * @param {string} ariaLabel
 */
const item = (words, onclick, ariaLabel = words) =>
  element("button", { type: "button", className: "ucl-button", ariaLabel, onclick }, words);

/**
 * @param {Panel} panel
 * @param {Chart} chart
 * @param {boolean} isAlone Whether it is the panel's only chart.
 */
function sectionOf(panel, chart, isAlone) {
  const saving = { SVG: () => saveImage(chart, "svg"), PNG: () => saveImage(chart, "png"), CSV: () => saveCsv(chart) };
  const files = Object.entries(saving).map(([format, save]) =>
    item(format, async () => (!chart.about.isMap || (await maySave(chart.root))) && save(), `Download as ${format}`),
  );
  const slide = isAlone ? [] : [item("Slide", () => saveChartAsSlide(panel, chart.root), "Download as a slide")];
  const title = isAlone ? "" : (headingOver(chart.root)?.firstChild?.textContent ?? "");
  const section = element(
    "section",
    {},
    element("p", {}, element("b", {}, title), chart.about.label ?? ""),
    element("div", { className: "ucl-line" }, ...files, ...slide),
  );
  section.dataset.filesOf = chart.name;
  return section;
}

/** @param {Panel} panel */
function buildMenu(panel) {
  const list = element("div", { popover: "auto" });
  const opener = element("button", { type: "button", ariaLabel: "Panel menu", popoverTargetElement: list });
  opener.title = "Full screen, slide and files";
  // The list is made as it opens, since a panel's charts come and go.
  list.addEventListener("beforetoggle", ({ newState }) => {
    if (newState !== "open") return;
    const charts = [...panel.widgets.values()].flatMap(({ chart }) => (chart && !chart.about.isSmall ? [chart] : []));
    const fullScreen = canEnlarge(panel) ? [item("Full screen", () => enlarge(panel, opener))] : [];
    const slide = item("Save as a slide", () => savePanelAsSlides(panel));
    list.replaceChildren(
      element("div", { className: "ucl-line" }, ...fullScreen, slide),
      ...charts.map((chart) => sectionOf(panel, chart, charts.length === 1)),
    );
    const { right, bottom } = opener.getBoundingClientRect();
    list.style.cssText = `--right:${innerWidth - right}px;--top:${bottom}px`;
  });
  list.onclick = ({ target }) => target instanceof HTMLButtonElement && list.hidePopover();
  return element("div", { className: "ucl-menu" }, opener, list);
}

/**
 * Give a panel its menu, in the margin beside it, or take that away. Call this after each drawing.
 * @param {Panel} panel
 */
export function offerMenu(panel) {
  const menu = menus.get(panel) ?? buildMenu(panel);
  menus.set(panel, menu);
  menu.classList.toggle("ucl-of-words", !canEnlarge(panel));
  if (!canBeSlide(panel) || WITHOUT_MENU.test(panel.name)) menu.remove();
  else if (menu.previousSibling !== panel.root) panel.root.after(menu);
}
