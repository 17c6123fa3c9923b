// What every page has: word of a lost connection, and on a phone one slider at a time beneath the pictures.
import { catchUp, describePage, isConnected, join, streamlitApp } from "./live.js";
import { buildSlider } from "./sliders.js";

const QUIET_LOSS = 1200;
/** @type {HTMLElement | undefined} */
let dock;

/** @param {Slider[]} sliders */
function buildDock(sliders) {
  const root = document.createElement("div");
  root.className = "ucl-dock";
  const tabs = root.appendChild(document.createElement("div"));
  for (const slider of sliders) {
    const tab = tabs.appendChild(document.createElement("button"));
    Object.assign(tab, {
      type: "button",
      name: slider.name,
      textContent: slider.symbol,
      ariaLabel: `Show ${slider.label}`,
    });
    tab.onclick = () => {
      for (const other of tabs.children) other.ariaPressed = String(other === tab);
      root.replaceChildren(tabs, buildSlider(slider));
    };
  }
  return root;
}

function watchConnection() {
  const banner = document.body.appendChild(document.createElement("div"));
  Object.assign(banner, { className: "ucl-offline", role: "alert", hidden: true });
  banner.innerHTML = `The connection to the server is lost, so what you see may be out of date. Reconnecting…
    <button type="button">Reload</button>`;
  banner.children[0].addEventListener("click", () => location.reload());
  let timer = 0;
  new MutationObserver(() => {
    if (!isConnected()) {
      timer ||= setTimeout(() => (banner.hidden = false), QUIET_LOSS);
    } else if (timer) {
      clearTimeout(timer);
      [timer, banner.hidden] = [0, true];
      setTimeout(catchUp, 300); // once Streamlit has enabled its widgets
    }
  }).observe(streamlitApp(), { attributeFilter: ["data-test-connection-state"] });
}

/** @param {Component} component */
export function renderDock(component) {
  const { data, parentElement } = component;
  join(component);
  describePage(data);
  if (!dock) watchConnection();
  dock ??= buildDock(data.sliders);
  dock.hidden = !data.offered.length;
  const tabs = [...dock.children[0].querySelectorAll("button")];
  for (const tab of tabs) tab.hidden = !data.offered.includes(tab.name);
  const pressed = tabs.find((tab) => !tab.hidden && tab.ariaPressed === "true");
  if (dock.parentNode === parentElement && pressed) return;
  if (dock.parentNode !== parentElement) parentElement.append(dock);
  (pressed ?? tabs.find((tab) => !tab.hidden))?.click();
}
