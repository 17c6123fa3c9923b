// Puts a panel into its place on a page, with its menu.
import { leaveIfEmpty } from "./fullscreen.js";
import { offerMenu } from "./menu.js";
import { panelCalled } from "./panels.js";

/**
 * @param {HTMLElement} parent
 * @param {string} name
 * @param {string} height That of its chart, as a length of CSS.
 * @param {(panel: Panel) => void} onDraw
 */
export function placePanel(parent, name, height, onDraw = () => {}) {
  const panel = panelCalled(name);
  panel.root.style.setProperty("--height", height);
  panel.onDraw = () => {
    onDraw(panel);
    panel.root.classList.toggle("ucl-one-chart", panel.root.querySelectorAll("[data-kind=chart]").length === 1);
    leaveIfEmpty(panel);
    offerMenu(panel);
  };
  parent.classList.add("ucl-place");
  if (panel.root.parentNode !== parent) parent.replaceChildren(panel.root);
  panel.onDraw();
}
