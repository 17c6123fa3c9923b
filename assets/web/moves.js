// The browser owns the sliders' values. It numbers every move, and believes the server only once that has seen them all.

const SEND_INTERVAL = 40;
const REPEAT_AFTER = 4000;

/** @type {Record<string, number>} */
export const values = {};
/**
 * The moves that the server has not confirmed: each slider's newest number and value.
 * @type {Record<string, [number, number]>}
 */
let pending = {};
let [newest, revision, isHeld, sentAt, timer] = [0, 0, false, 0, 0];
/**
 * The values when the hand came down.
 * @type {Record<string, number> | undefined}
 */
let atGrab;

/** Fires "change" when values have changed, with the names that the visitor moved, if any, as `detail`. */
export const events = new EventTarget();
/** Set by live.js. */
export const routes = { deliver: /** @type {(message: MovesMessage, isRepeat: boolean) => void} */ (() => {}) };

export const isDragging = () => isHeld;
export const millisecondsSinceMove = () => (isHeld ? 0 : performance.now() - sentAt);
/** @param {Origin} origin */
export const isOutdated = ({ move }) => move < newest;

/**
 * @param {Origin} a
 * @param {Origin | undefined} b
 */
export const isOlder = (a, b) => Boolean(b && (a.revision - b.revision || (a.drawnAt ?? 0) - (b.drawnAt ?? 0)) < 0);

/** @returns {MovesMessage} */
export const message = () => ({ number: newest, moves: pending, isDragging: isHeld });

/** @param {string[]} moved */
const announce = (moved) => events.dispatchEvent(new CustomEvent("change", { detail: moved }));

function send(isRepeat = false) {
  clearTimeout(timer);
  sentAt = performance.now();
  routes.deliver(message(), isRepeat);
  timer = isHeld ? 0 : setTimeout(() => send(true), REPEAT_AFTER);
}

/** @param {Record<string, number>} changes */
function record(changes) {
  newest++;
  for (const [name, value] of Object.entries(changes)) pending[name] = [newest, value];
  Object.assign(values, changes);
  announce(Object.keys(changes));
  clearTimeout(timer);
  const wait = isHeld ? sentAt + SEND_INTERVAL - performance.now() : 0;
  if (wait > 0) timer = setTimeout(send, wait);
  else send();
}

/**
 * A cut that passes the other takes it along, and lets it go again on the way back.
 * @param {string} name
 * @param {number} value
 */
export function drag(name, value) {
  atGrab ??= { ...values };
  if (isHeld && values[name] === value) return;
  isHeld = true;
  const changes = { [name]: value };
  if (name === "tau_low") changes.tau_high = Math.max(atGrab.tau_high, value);
  if (name === "tau_high") changes.tau_low = Math.min(atGrab.tau_low, value);
  record(changes);
}

export function letGo() {
  if (!isHeld) return;
  [isHeld, atGrab] = [false, undefined];
  record({});
}

/**
 * @param {Origin & { values: Record<string, number> }} state
 */
export function confirm(state) {
  if (state.revision < revision) return;
  revision = state.revision;
  pending = Object.fromEntries(Object.entries(pending).filter(([, [number]]) => number > state.move));
  if (isOutdated(state) || isHeld) return;
  clearTimeout(timer);
  newest = state.move;
  Object.assign(values, state.values);
  announce([]);
}

/**
 * For a slider that appears while moves are under way.
 * @param {Record<string, number>} given
 */
export function fillIn(given) {
  for (const [name, value] of Object.entries(given)) values[name] ??= value;
}

/**
 * A new session knows only the address that Streamlit last wrote, and not the moves since.
 * @param {string[]} names
 */
export function moveAgain(names) {
  record(Object.fromEntries(names.map((name) => [name, values[name]])));
}
