// All that the visitor does is an action. Each is numbered, and repeated until the server confirms it, so that the page
// never waits for the server and nothing is lost. ucl/dashboard/channel/actions.py applies them.

const REPEAT_AFTER = 4000;
export const sender = String(Math.random());
/** In a list of reasons to fade, this stands for a change of any choice. */
export const EVERYTHING = "everything";
/** The choices that a decision in the review changes. */
export const DECIDED = ["reviews", "review_skipped", "review_reopened"];

/** @type {(Action & { number: number })[]} */
let pending = [];
let [newest, timer] = [0, 0];
let carry = () => {};

/** Fires "change" when an action is posted or confirmed. */
export const events = new EventTarget();
export const message = () => ({ sender, actions: pending });
export const pendingActions = () => pending;

/** @param {() => void} carrier It takes `message()` to the server, if it can. */
export function carryWith(carrier) {
  carry = carrier;
}

function send() {
  clearTimeout(timer);
  if (!pending.length) return;
  carry();
  timer = setTimeout(send, REPEAT_AFTER);
}

/**
 * Values that are set one after the other travel as one action, so that a slow line gets only the newest.
 * @param {Action} action
 * @param {number} wait Milliseconds before it is sent.
 * @returns {number} The action's number.
 */
export function post(action, wait = 0) {
  const last = pending.at(-1);
  if (action.kind === "set" && last?.kind === "set") {
    pending = [...pending.slice(0, -1), { ...action, values: { ...last.values, ...action.values }, number: ++newest }];
  } else pending = [...pending, { ...action, number: ++newest }];
  events.dispatchEvent(new Event("change"));
  clearTimeout(timer);
  if (wait > 0) timer = setTimeout(send, wait);
  else send();
  return newest;
}

/** @param {Report["confirmed"]} confirmed */
export function confirm([confirmedSender, number]) {
  if (confirmedSender === sender) pending = pending.filter((action) => action.number > number);
}

/** The names of the choices that unconfirmed actions may change. */
export function pendingNames() {
  return pending.flatMap((action) => {
    // A user's rule's sliders are named as in mine:rule.margin, and panels read them all under one name.
    if (action.kind === "set") {
      return Object.keys(action.values).flatMap((name) => (name.includes(":") ? [name, "rule_arguments"] : name));
    }
    return action.kind === "decision" ? DECIDED : [EVERYTHING];
  });
}
