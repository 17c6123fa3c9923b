// A review's decisions. Each is numbered and repeated until the server confirms it, so that none waits and none is lost.

const REPEAT_AFTER = 3000;
const sender = String(Math.random());

/** @type {Decision[]} */
let pending = [];
let [newest, key, timer] = [0, "", 0];
/** @type {Component["setTriggerValue"]} */
let trigger = () => {};

function send() {
  clearTimeout(timer);
  if (!pending.length) return;
  trigger("event", { sender, key, decisions: pending, sentAt: Date.now() });
  timer = setTimeout(send, REPEAT_AFTER);
}

/** @param {Omit<Decision, "number">} decision */
export function decide(decision) {
  pending.push({ ...decision, number: ++newest });
  send();
}

/** @param {Component} component */
export function confirm({ data, setTriggerValue }) {
  const confirmed = data.confirmed[0] === sender ? data.confirmed[1] : 0;
  pending = data.key === key ? pending.filter(({ number }) => number > confirmed) : [];
  [key, trigger] = [data.key, setTriggerValue];
}

export const countUnsaved = () => pending.length;

/**
 * Whether the server's queue still holds a row that has been dealt with here.
 * @param {number} row
 */
export function isDone(row) {
  const last = pending.filter((decision) => decision.row === row).at(-1);
  return Boolean(last && last.action !== "undo");
}

addEventListener("beforeunload", (event) => {
  if (pending.length) event.preventDefault();
});
