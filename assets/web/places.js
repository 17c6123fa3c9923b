// Puts a panel into its place on a page, with its buttons for the full screen and for a slide.
import { offerFullScreen } from "./fullscreen.js";
import { panelCalled } from "./panels.js";
import { offerSlide } from "./slides.js";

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
    offerFullScreen(panel);
    offerSlide(panel);
  };
  parent.classList.add("ucl-place");
  if (panel.root.parentNode !== parent) parent.replaceChildren(panel.root);
  panel.onDraw();
}
