// What every page has: word of a lost connection, and on a phone one slider at a time beneath the pictures.
import { element } from "./elements.js";
import { startAt } from "./moves.js";
import { buildSlider } from "./sliders.js";
import { isConnected, onConnectionChange } from "./streamlit.js";

const QUIET_LOSS = 1200;
const tabs = element("div");
const dock = element("div", { className: "ucl-dock" }, tabs);

/** @param {Slider} slider */
function buildTab(slider) {
  const tab = element(
    "button",
    { type: "button", name: slider.name, ariaLabel: `Show ${slider.label}` },
    slider.symbol,
  );
  tab.onclick = () => {
    for (const other of tabs.children) other.ariaPressed = String(other === tab);
    dock.replaceChildren(tabs, buildSlider(slider));
  };
  return tab;
}

/** @param {() => void} onReturn */
export function watchConnection(onReturn) {
  const words = "The connection to the server is lost, so what you see may be out of date. Reconnecting…";
  const reload = element("button", { type: "button", onclick: () => location.reload() }, "Reload");
  const banner = element("div", { className: "ucl-banner", role: "alert", hidden: true }, words, reload);
  document.body.append(banner);
  let timer = 0;
  onConnectionChange(() => {
    if (!isConnected()) {
      timer ||= setTimeout(() => (banner.hidden = false), QUIET_LOSS);
    } else if (timer) {
      clearTimeout(timer);
      [timer, banner.hidden] = [0, true];
      onReturn();
    }
  });
}

/**
 * @param {HTMLElement} parent
 * @param {Slider[]} sliders
 * @param {string[]} offered The names of those that act on this page.
 */
export function showDock(parent, sliders, offered) {
  for (const { name, first } of sliders) startAt(name, first);
  if (!tabs.firstChild) tabs.append(...sliders.map(buildTab));
  dock.hidden = !offered.length;
  const buttons = [...tabs.querySelectorAll("button")];
  for (const tab of buttons) tab.hidden = !offered.includes(tab.name);
  const pressed = buttons.find((tab) => !tab.hidden && tab.ariaPressed === "true");
  if (dock.parentNode === parent && pressed) return;
  if (dock.parentNode !== parent) parent.append(dock);
  (pressed ?? buttons.find((tab) => !tab.hidden))?.click();
}
