// The live channel: a websocket that carries moves to the server and redrawn parts back. Without it, a move goes
// through Streamlit when the hand lets go, and the whole page is drawn again.
import { updateChart } from "./chart.js";
import { showCurves } from "./curves.js";
import * as moves from "./moves.js";
import { hasTable, setTable } from "./preview.js";
import { updateText } from "./text.js";

const RECONNECT_AFTER = [500, 2000, 5000, 15000];

/** @type {WebSocket | undefined} */
let socket;
let [token, failures, hasHeard] = ["", 0, false];
let page = { isAllParts: false, hasParts: false, liveNames: /** @type {string[]} */ ([]) };
/** @type {Map<Element, Component["setTriggerValue"]>} */
const triggers = new Map();
/** The sliders that have moved since Streamlit last wrote the address. */
const movedLive = new Set();

/** What the last live move wrote. */
let address = { revision: 0, url: "" };
let pageRevision = 0;

function rerun() {
  for (const element of triggers.keys()) if (!element.isConnected) triggers.delete(element);
  [...triggers.values()].at(-1)?.("event", { ...moves.message(), sentAt: Date.now() });
}

moves.routes.deliver = (message, isRepeat) => {
  const names = Object.keys(message.moves);
  const isLive = socket?.readyState === WebSocket.OPEN && names.every((name) => page.liveNames.includes(name));
  const isEnough = isLive && (message.isDragging ? page.hasParts : page.isAllParts && !isRepeat);
  if (isEnough) {
    for (const name of names) movedLive.add(name);
    socket?.send(JSON.stringify({ ...message, hasTable: hasTable() }));
  } else if (!message.isDragging) rerun();
};

/** @param {Origin & { values: Record<string, number>, query: string }} state */
function confirm(state) {
  moves.confirm(state);
  if (!state.query || moves.isOutdated(state) || state.revision < pageRevision) return;
  address = { revision: state.revision, url: `${location.pathname}?${state.query}` };
  if (location.search !== `?${state.query}`) history.pushState({}, "", address.url);
}

/** @type {Record<string, (message: any) => unknown>} */
const receivers = {
  state: confirm,
  chart: updateChart,
  text: updateText,
  table: setTable,
  curves: showCurves,
  rerun: () => moves.isDragging() || rerun(),
};

function connect() {
  const url = new URL("../live", import.meta.url);
  url.protocol = url.protocol.replace("http", "ws");
  const opened = new WebSocket(url);
  socket = opened;
  opened.onopen = () => opened.send(token);
  opened.onmessage = ({ data }) => {
    const message = JSON.parse(data);
    [failures, hasHeard] = [0, true];
    receivers[message.kind]?.(message);
  };
  opened.onclose = () => {
    if (socket !== opened) return;
    if (hasHeard && isConnected()) rerun(); // Streamlit takes over whatever was on its way
    hasHeard = false;
    setTimeout(reconnect, RECONNECT_AFTER[Math.min(failures++, RECONNECT_AFTER.length - 1)]);
  };
}

function reconnect() {
  if (socket?.readyState !== WebSocket.CLOSED) return;
  if (isConnected()) connect();
  else setTimeout(reconnect, RECONNECT_AFTER[0]);
}

export const streamlitApp = () => /** @type {HTMLElement} */ (document.querySelector('[data-testid="stApp"]'));
export const isConnected = () => streamlitApp().dataset.testConnectionState === "CONNECTED";

/** While the connection was lost, moves could not be sent and the server paused its work. */
export const catchUp = rerun;

/**
 * Every component with sliders brings their values, and a way to reach Streamlit.
 * @param {Component} component
 */
export function join({ data, parentElement, setTriggerValue }) {
  triggers.set(parentElement, setTriggerValue);
  if (data.token !== token) {
    token = data.token;
    const old = socket;
    connect();
    old?.close();
    if (movedLive.size) moves.moveAgain([...movedLive]);
  }
  moves.fillIn(data.values);
  moves.confirm(data);
}

/** @param {Loose} data */
export function describePage({ isAllParts, hasParts, sliders, revision }) {
  pageRevision = revision;
  // A page that a live move has overtaken brought its own, older address.
  if (revision < address.revision) history.replaceState({}, "", address.url);
  page = { isAllParts, hasParts, liveNames: sliders.map((/** @type {Slider} */ { name }) => name) };
}
