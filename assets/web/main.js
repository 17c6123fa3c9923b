// Joins the scripts to Streamlit, whose component gives them places on the page (ucl/dashboard/widgets/component.py).
import { writeAddress } from "./address.js";
import * as channel from "./channel.js";
import { takeRefusals } from "./decisions.js";
import { showDock, watchConnection } from "./dock.js";
import { findFilesWith } from "./files.js";
import * as moves from "./moves.js";
import * as outbox from "./outbox.js";
import { drawPanels, restylePanels } from "./panels.js";
import { placePanel } from "./places.js";
import { showSliders } from "./sliders.js";
import * as streamlit from "./streamlit.js";

// The server must get a request of Streamlit's before the action that stands for it, which travels on another socket.
const HEAD_START = 30;
const RERUN_AGAIN_AFTER = 4000;

/** @type {Component | undefined} */
let dock;
/** @type {Report | undefined} */
let newest;
let rerun = { of: 0, timer: 0 };

/** Write the address and renew the layout, once the server has seen all actions and Streamlit shows its page. */
function keepInStep() {
  if (!dock || !newest) return;
  const isOutdated = newest.outdatedArrangement === dock.data.arrangement;
  dock.parentElement.dataset.arrangement = isOutdated ? "outdated" : "current";
  if (moves.isDragging() || outbox.pendingActions().length || newest.page !== dock.data.page) return;
  if (newest.query) writeAddress(newest.query);
  if (!isOutdated || rerun.of === dock.data.arrangement || !streamlit.isConnected()) return;
  clearTimeout(rerun.timer);
  const askAgain = () => {
    rerun.of = 0;
    keepInStep();
  };
  rerun = { of: dock.data.arrangement, timer: setTimeout(askAgain, RERUN_AGAIN_AFTER) };
  streamlit.rerun(dock);
}

/** @param {Report} report */
function receive(report) {
  newest = report;
  takeRefusals(report);
  outbox.confirm(report.confirmed);
  moves.adopt(report.values);
  drawPanels(report);
  keepInStep();
}

/** After a restart or a long absence the server has forgotten this page, and only a run of its script renews it. */
function resume() {
  channel.reconnect();
  if (dock) streamlit.rerun(dock);
}

/** On a phone, a lesson's verdict stands beneath its pictures, which change their height while they are drawn anew. */
function holdVerdictInView() {
  const lesson = document.querySelector(".st-key-lesson");
  const observer = new ResizeObserver(() =>
    lesson?.querySelector(".ucl-verdict")?.scrollIntoView({ block: "nearest" }),
  );
  if (lesson) observer.observe(lesson);
  for (const type of ["pointerdown", "wheel", "keydown"])
    addEventListener(type, () => observer.disconnect(), { once: true });
}

/** @param {Component} component */
function renderDock(component) {
  const [{ data, parentElement }, before] = [component, dock?.data];
  dock = component;
  if (!before) {
    streamlit.onRequest(() => outbox.post({ kind: "request" }, HEAD_START));
    watchConnection(resume);
  }
  if (before?.token !== data.token) [newest, rerun.of] = [undefined, 0];
  // Another lesson starts at its top, though it is on the same page.
  if (before && before.place !== data.place) streamlit.scrollToTop();
  else if (before && !before.isRevealed && data.isRevealed) holdVerdictInView();
  findFilesWith((name) => new URL(`../files/${data.fileKey}?${new URLSearchParams({ name })}`, import.meta.url).href);
  channel.connect(data.token, receive);
  showDock(parentElement, data.sliders, data.offered);
  restylePanels();
  keepInStep();
}

/** @param {Component} component */
function renderPanel({ data, parentElement }) {
  placePanel(parentElement, data.name, typeof data.height === "number" ? `${data.height}px` : data.height, (panel) =>
    // A panel that has not been drawn yet keeps its room.
    streamlit.collapseIf(parentElement, !panel.root.firstChild && !(data.height && !panel.reads.length)),
  );
}

/** @type {Record<string, (component: Component) => void>} */
const RENDERERS = {
  scripts: () => {}, // it is mounted only to have them loaded
  dock: renderDock,
  panel: renderPanel,
  sliders: ({ data, parentElement }) => showSliders(parentElement, data.sliders),
};

/** @param {Component} component */
export const render = (component) => RENDERERS[component.data.kind](component);
