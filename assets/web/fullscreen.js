// Lets any panel with a picture or a table fill the window. The sliders stay at hand, in the sidebar or beneath it.
import { element } from "./elements.js";
import { onSidebarChange, sidebarEdge } from "./streamlit.js";

const WORTH_ENLARGING = ".ucl-chart, .ucl-table, .ucl-gallery, .ucl-playground, .ucl-review, .ucl-sketches";
const page = document.documentElement;
const close = element(
  "button",
  { type: "button", className: "ucl-leave ucl-button", onclick: leave },
  "Leave full screen",
);

/** @type {Panel | undefined} */
let enlarged;
/** @type {WeakMap<Panel, HTMLButtonElement>} */
const buttons = new WeakMap();

function makeRoomForSliders() {
  page.style.setProperty("--sidebar", `${sidebarEdge()}px`);
  page.classList.toggle("ucl-docked", Boolean(enlarged) && sidebarEdge() === 0);
}

/** @param {Panel} panel */
function enter(panel) {
  leave();
  enlarged = panel;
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
  buttons.get(panel)?.focus({ preventScroll: true });
}

addEventListener("keydown", ({ key, defaultPrevented }) => key === "Escape" && !defaultPrevented && leave());
addEventListener("resize", () => enlarged && makeRoomForSliders());

/**
 * Give a panel its button, in the margin beside it, or take that away. Call this after each drawing.
 * @param {Panel} panel
 */
export function offerFullScreen(panel) {
  const { root } = panel;
  const button = buttons.get(panel) ?? element("button", { type: "button", className: "ucl-enlarge" });
  buttons.set(
    panel,
    Object.assign(button, { ariaLabel: "Full screen", title: "Full screen", onclick: () => enter(panel) }),
  );
  root.classList.toggle("ucl-one-chart", root.querySelectorAll("[data-kind=chart]").length === 1);
  if (!root.querySelector(WORTH_ENLARGING)) button.remove();
  else if (button.previousSibling !== root) root.after(button);
  if (enlarged === panel && !root.firstChild) leave();
}
