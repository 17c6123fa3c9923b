// What a visitor decides about items, from the moment of the key until the server has stored or refused it.
import { sayNotSaved } from "./files.js";
import * as outbox from "./outbox.js";

const MOST_TITLES = 8;

/** @type {WeakSet<Decision>} */
const refused = new WeakSet();
/** @type {Map<number, Decision>} */
const byNumber = new Map();
let warning = { banner: /** @type {HTMLElement | undefined} */ (undefined), titles: new Set() };

export const isSaving = () => outbox.pendingActions().some(({ kind }) => kind === "decision");

/** @param {Decision} decision */
export const isRefused = (decision) => refused.has(decision);

/** @param {Omit<Decision, "kind">} parts */
export function decide(parts) {
  /** @type {Decision} */
  const decision = { kind: "decision", ...parts };
  byNumber.set(outbox.post(decision), decision);
  return decision;
}

/**
 * Return the sentence on what became of a decision.
 * @param {Decision} decision
 */
export function outcomeOf(decision) {
  const { title, name, verb } = decision;
  if (isRefused(decision)) return `Your decision on ${title} was not saved.`;
  if (verb === "skip") return `Skipped ${title}.`;
  return `${verb === "settle" ? `${title} is “${name}”.` : `${title} is open again.`} ${isSaving() ? "Saving…" : "Saved."}`;
}

/**
 * Say which decisions the server has refused. One banner names them all, and stays until it is closed.
 * @param {Pick<Report, "confirmed" | "refusals">} report
 */
export function takeRefusals({ confirmed: [sender], refusals }) {
  for (const [number, reason] of sender === outbox.sender ? refusals : []) {
    const decision = byNumber.get(number);
    if (!decision || isRefused(decision)) continue;
    refused.add(decision);
    const titles = (warning.banner?.isConnected ? warning.titles : new Set()).add(decision.title);
    const more = titles.size > MOST_TITLES ? ` and ${titles.size - MOST_TITLES} more` : "";
    warning.banner?.remove();
    const named = [...titles].slice(-MOST_TITLES).join(", ");
    warning = { titles, banner: sayNotSaved(`Your decision on ${named}${more}`, reason) };
  }
}

addEventListener("beforeunload", (event) => {
  if (isSaving()) event.preventDefault();
});
