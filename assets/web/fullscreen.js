// Lets any panel with a picture or a table fill the window. The sliders stay at hand, in the sidebar or beneath it.
import { element } from "./elements.js";
import { onSidebarChange, sidebarEdge } from "./streamlit.js";

const WORTH_ENLARGING = ".ucl-chart, .ucl-table, .ucl-gallery, .ucl-playground, .ucl-sketches";
const page = document.documentElement;
const close = element(
  "button",
  { type: "button", className: "ucl-leave ucl-button", onclick: leave },
  "Leave full screen",
);

/** @type {Panel | undefined} */
let enlarged;
/** @type {HTMLElement | undefined} */
let focusAfterwards;

function makeRoomForSliders() {
  page.style.setProperty("--sidebar", `${sidebarEdge()}px`);
  page.classList.toggle("ucl-docked", Boolean(enlarged) && sidebarEdge() === 0);
}

/**
 * @param {Panel} panel
 * @param {HTMLElement} opener It gets the focus back afterwards.
 */
export function enlarge(panel, opener) {
  leave();
  [enlarged, focusAfterwards] = [panel, opener];
  // The page keeps its length, and so its scroll position.
  panel.root.parentElement?.style.setProperty("min-height", `${panel.root.offsetHeight}px`);
  panel.root.classList.add("ucl-full");
  page.classList.add("ucl-has-full");
  document.body.append(close);
  close.focus();
  onSidebarChange(makeRoomForSliders);
  makeRoomForSliders();
}

function leave() {
  if (!enlarged) return;
  const panel = enlarged;
  enlarged = undefined;
  panel.root.parentElement?.style.removeProperty("min-height");
  panel.root.classList.remove("ucl-full");
  page.classList.remove("ucl-has-full", "ucl-docked");
  close.remove();
  focusAfterwards?.focus({ preventScroll: true });
}

addEventListener("keydown", ({ key, defaultPrevented }) => key === "Escape" && !defaultPrevented && leave());
addEventListener("resize", () => enlarged && makeRoomForSliders());

/** @param {Panel} panel */
export const canEnlarge = (panel) => Boolean(panel.root.querySelector(WORTH_ENLARGING));

/** @param {Panel} panel */
export function leaveIfEmpty(panel) {
  if (enlarged === panel && !panel.root.firstChild) leave();
}
