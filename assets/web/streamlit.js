// All use of Streamlit's private parts in the browser, apart from style.css. Check these with each release of it.

// A request to run the script is field 11 of Streamlit's BackMsg, and a protocol buffer starts with that field's tag.
const RERUN_TAG = (11 << 3) | 2;
const OWN_REQUEST_WITHIN = 100;
let ownRequestUntil = 0;

const app = () => /** @type {HTMLElement} */ (document.querySelector('[data-testid="stApp"]'));

export const isConnected = () => app().dataset.testConnectionState === "CONNECTED";

/** @param {() => void} listener */
export function onConnectionChange(listener) {
  new MutationObserver(listener).observe(app(), { attributeFilter: ["data-test-connection-state"] });
}

/**
 * Streamlit shows a widget's new value at once, but gives no sign that it has asked the server for a new page.
 * @param {() => void} listener Called for each such request that `rerun` did not make.
 */
export function onRequest(listener) {
  const send = WebSocket.prototype.send;
  WebSocket.prototype.send = function (data) {
    send.call(this, data);
    if (!this.url.includes("/_stcore/stream") || /** @type {Uint8Array} */ (data)[0] !== RERUN_TAG) return;
    if (performance.now() > ownRequestUntil) listener();
    ownRequestUntil = 0;
  };
}

/** @param {Component} component */
export function rerun(component) {
  ownRequestUntil = performance.now() + OWN_REQUEST_WITHIN;
  component.setTriggerValue("rerun", Date.now());
}

export const scrollToTop = () => document.querySelector('[data-testid="stMain"]')?.scrollTo(0, 0);

/**
 * Streamlit leaves a gap beside every element, even an empty one.
 * @param {HTMLElement} inside
 * @param {boolean} isEmpty
 */
export function collapseIf(inside, isEmpty) {
  const container = inside.closest('[data-testid="stElementContainer"]');
  if (container instanceof HTMLElement) container.style.display = isEmpty ? "none" : "";
}

/** Return where the sidebar ends, in pixels from the window's left edge; 0 if it is closed or the page has none. */
export function sidebarEdge() {
  const box = document.querySelector('[data-testid="stSidebar"]')?.getBoundingClientRect();
  return box && box.width > 1 ? Math.max(Math.round(box.right), 0) : 0;
}

/** @type {ResizeObserver | undefined} */
let sidebarWatcher;

/** @param {() => void} listener It takes the place of any earlier one. */
export function onSidebarChange(listener) {
  sidebarWatcher?.disconnect();
  sidebarWatcher = new ResizeObserver(listener);
  for (const node of document.querySelectorAll('[data-testid="stSidebar"]')) {
    sidebarWatcher.observe(node);
    node.addEventListener("transitionend", listener);
  }
}
