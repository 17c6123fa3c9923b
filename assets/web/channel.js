// The channel to the server: the outbox's actions go up, and reports on the panels come down.
// It is a websocket. Where a proxy passes none, the same messages travel as plain requests.
import * as outbox from "./outbox.js";
import { isConnected } from "./streamlit.js";

const RECONNECT_AFTER = [200, 500, 2000, 5000, 15000];
const ADDRESS = new URL("../live", import.meta.url);

/** @type {AbortController | undefined} */
let open;
let [token, failures, timer] = ["", 0, 0];
/** The page's address, until a new session has been told it. */
let address = "";
/** @type {(report: Report) => void} */
let receive;

/**
 * @param {() => object} message
 * @param {AbortSignal} signal
 * @param {(report: Report | null) => void} onReport
 * @returns {Promise<unknown>} It ends with the connection.
 */
function overSocket(message, signal, onReport) {
  const socket = new WebSocket(ADDRESS.href.replace(/^http/, "ws"));
  const send = () => socket.readyState === WebSocket.OPEN && socket.send(JSON.stringify(message()));
  outbox.carryWith(send);
  socket.onopen = send;
  socket.onmessage = ({ data }) => onReport(JSON.parse(data));
  signal.onabort = () => socket.close();
  return new Promise((resolve) => socket.addEventListener("close", resolve));
}

/**
 * @param {() => object} message
 * @param {AbortSignal} signal
 * @param {(report: Report | null) => void} onReport
 */
async function overRequests(message, signal, onReport) {
  /** @param {boolean} listens */
  const post = (listens) => fetch(ADDRESS, { method: "POST", body: JSON.stringify({ ...message(), listens }), signal });
  // An action that fails to arrive is repeated by the outbox, and the loop below notices a lost server.
  outbox.carryWith(() => post(false).catch(() => {}));
  for (let answer = await post(true); answer.ok; answer = await post(true)) onReport(await answer.json());
}

export function reconnect() {
  clearTimeout(timer);
  open?.abort();
  open = new AbortController();
  const [{ signal }, connection] = [open, String(Math.random())];
  const message = () => {
    const whole = { token, connection, address, ...outbox.message() };
    address = "";
    return whole;
  };
  /** @param {Report | null} report */
  const onReport = (report) => {
    failures = 0;
    if (report && !signal.aborted) receive(report);
  };
  const tryAgain = () => {
    if (signal.aborted || !isConnected()) return; // Streamlit's return brings the channel back too
    timer = setTimeout(reconnect, RECONNECT_AFTER[Math.min(failures++, RECONNECT_AFTER.length - 1)]);
  };
  // Every second attempt that follows a failure goes the other way.
  (failures % 2 ? overRequests : overSocket)(message, signal, onReport).then(tryAgain, tryAgain);
}

/**
 * A new session knows only the address that the page was loaded with, so it is told the present one.
 * @param {string} newToken
 * @param {(report: Report) => void} onReport
 */
export function connect(newToken, onReport) {
  if (newToken === token) return;
  [address, token, receive, failures] = [token && location.search, newToken, onReport, 0];
  reconnect();
}
