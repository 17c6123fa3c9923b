// The sliders' values. The browser owns them, and takes the server's only for sliders that have no move under way.
import * as outbox from "./outbox.js";

const SEND_INTERVAL = 40;

/** @type {Record<string, number>} */
export const values = {};
/**
 * The values when the hand came down, while it is down.
 * @type {Record<string, number> | undefined}
 */
let atGrab;
let [movedAt, sentAt] = [-Infinity, 0];

/** Fires "change" when values have changed. */
export const events = new EventTarget();
export const isDragging = () => Boolean(atGrab);
export const millisecondsSinceMove = () => performance.now() - movedAt;

/**
 * A cut that passes the other takes it along, and lets it go again on the way back.
 * @param {string} name
 * @param {number} value
 */
export function drag(name, value) {
  if (atGrab && values[name] === value) return;
  atGrab ??= { ...values };
  const wanted = { [name]: value };
  if (name === "tau_low") wanted.tau_high = Math.max(atGrab.tau_high, value);
  if (name === "tau_high") wanted.tau_low = Math.min(atGrab.tau_low, value);
  const changes = Object.fromEntries(Object.entries(wanted).filter(([key, each]) => values[key] !== each));
  Object.assign(values, changes);
  movedAt = performance.now();
  if (movedAt > sentAt) sentAt = Math.max(movedAt, sentAt + SEND_INTERVAL);
  events.dispatchEvent(new Event("change"));
  outbox.post({ kind: "set", values: changes, isDragging: true }, sentAt - movedAt);
}

export function letGo() {
  if (!atGrab) return;
  atGrab = undefined;
  outbox.post({ kind: "set", values: {}, isDragging: false });
}

/**
 * A key counts as a drag while it is down, so that a held arrow starts no slow work on its way.
 * @param {HTMLElement} control
 */
export function letGoWith(control) {
  for (const type of ["keyup", "blur", "pointerup", "pointercancel", "touchend", "touchcancel"]) {
    control.addEventListener(type, letGo);
  }
}

/** @param {Record<string, number>} reported */
export function adopt(reported) {
  const underWay = outbox.pendingNames();
  for (const [name, value] of Object.entries(reported)) if (!underWay.includes(name)) values[name] = value;
  events.dispatchEvent(new Event("change"));
}

/**
 * Give a slider a value to show until the server's first report.
 * @param {string} name
 * @param {number} value
 */
export function startAt(name, value) {
  if (!(name in values)) values[name] = value;
}
