// The websocket to the server: the outbox's actions go up, and reports on the panels come down.
import * as outbox from "./outbox.js";
import { isConnected } from "./streamlit.js";

const RECONNECT_AFTER = [200, 500, 2000, 5000, 15000];
const ADDRESS = new URL("../live", import.meta.url).href.replace(/^http/, "ws");

/** @type {WebSocket | undefined} */
let open;
let [token, failures, timer] = ["", 0, 0];
/** The page's address, until a new session has been told it. */
let address = "";
/** @type {(report: Report) => void} */
let receive;

export function reconnect() {
  clearTimeout(timer);
  open?.close();
  const socket = new WebSocket(ADDRESS);
  open = socket;
  const send = () => {
    if (socket.readyState !== WebSocket.OPEN) return;
    socket.send(JSON.stringify({ token, address, ...outbox.message() }));
    address = "";
  };
  outbox.carryWith(send);
  socket.onopen = send;
  socket.onmessage = ({ data }) => {
    failures = 0;
    if (socket === open) receive(JSON.parse(data));
  };
  socket.onclose = () => {
    if (socket !== open || !isConnected()) return; // Streamlit's return brings the channel back too
    timer = setTimeout(reconnect, RECONNECT_AFTER[Math.min(failures++, RECONNECT_AFTER.length - 1)]);
  };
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
