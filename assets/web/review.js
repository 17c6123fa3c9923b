// The review queue: one item at a time, settled with one key.
import { element } from "./elements.js";
import * as outbox from "./outbox.js";

const KEYS = [..."1234567890abcdefghijklmnopqrstuvwxyz"];
const MOST_OPTIONS = 9;

const OWN_CHANGES = ["reviews", "review_skipped"];

/**
 * The decisions that the server's queue may not reflect yet.
 * @type {Decision[]}
 */
let recent = [];
const isSaving = () => outbox.pendingActions().some(({ kind }) => kind === "decision");
const root = element("section", { className: "ucl-review", ariaLabel: "The item to check" });
/** @type {ReviewData} */
let data;
/** The item on show. It stays while the model refits, so that a key never settles an item that was not seen. */
let current = /** @type {ReviewItem | undefined} */ (undefined);
/** @type {ReviewItem[]} */
let history = [];
let lastAction = "";
const card = element("div");
const status = element("p", { className: "ucl-caption", role: "status" });
root.append(card, status);

/**
 * With few classes, each keeps its key from item to item. With many, the keys go to the item's candidates.
 * @param {ReviewItem} item
 */
const labelsWithKeys = (item) =>
  data.classes.length <= KEYS.length
    ? data.classes.map((_, label) => label)
    : item.options.slice(0, MOST_OPTIONS).map(({ label }) => label);

/**
 * The server's queue may still hold a row that has been dealt with here.
 * @param {number} row
 */
function isDone(row) {
  const last = recent.filter((decision) => decision.row === row).at(-1);
  return Boolean(last && last.verb !== "undo");
}

const nextItem = () => data.items.find(({ row }) => !isDone(row));
const undoable = () => history.at(-1) ?? (recent.length ? null : data.previous);

/** @param {Omit<Decision, "kind" | "key">} decision */
function decide(decision) {
  recent.push({ kind: "decision", key: data.key, ...decision });
  outbox.post(recent[recent.length - 1]);
}

/** @param {number} [label] Without one, the item is skipped. */
function settle(label) {
  if (!current) return;
  const { row, isRandom, title } = current;
  decide(label === undefined ? { row, verb: "skip" } : { row, verb: "settle", name: data.classes[label], isRandom });
  lastAction = label === undefined ? `Skipped ${title}.` : `${title} is “${data.classes[label]}”.`;
  history.push(current);
  show(nextItem());
}

function undo() {
  const item = undoable();
  if (!item) return;
  history.pop();
  decide({ row: item.row, verb: "undo" });
  lastAction = `${item.title} is open again.`;
  show(item);
}

/**
 * @param {string} key
 * @param {string} words
 * @param {() => void} onclick
 */
const button = (key, words, onclick) =>
  element("button", { type: "button", onclick }, element("kbd", {}, key), element("span", {}, words));

/**
 * @param {ReviewItem} item
 * @param {number} label
 * @param {number} place
 */
function classButton(item, label, place) {
  const option = item.options.find((each) => each.label === label);
  const node = button(KEYS[place], data.classes[label], () => settle(label));
  if (option?.votes) node.append(element("small", {}, `${option.votes} ${option.votes > 1 ? "votes" : "vote"}`));
  node.classList.toggle("ucl-candidate", Boolean(option?.isCandidate));
  node.classList.toggle("ucl-choice", label === item.choice);
  return node;
}

function anyClass() {
  const options = data.classes.map((name, label) => element("option", { value: label }, name));
  const list = element("select", { ariaLabel: "Another class" }, element("option", { value: "" }, "Another class…"));
  list.append(...options);
  const confirm = button("", "Settle", () => list.value && settle(Number(list.value)));
  return element("span", { className: "ucl-any-class" }, list, confirm);
}

/** @param {Look} look */
const picture = ({ picture, title }) => picture && element("img", { src: picture, alt: title });

/** @param {ReviewItem} item */
function opinions({ choice, confidence, majority }) {
  const model = `The model says “${data.classes[choice]}” (${Math.min(Math.round(100 * confidence), 99)}%).`;
  if (majority === null) return model;
  return `${model} ${majority < 0 ? "The votes are tied." : `The majority says “${data.classes[majority]}”.`}`;
}

/** @param {ReviewItem} item */
function describe(item) {
  const labels = labelsWithKeys(item);
  const neighbours = item.neighbours.map((near) =>
    element(
      "li",
      { title: near.title },
      picture(near),
      element("b", {}, data.classes[near.label]),
      !near.picture && element("span", {}, near.text || near.title),
    ),
  );
  const words = element(
    "div",
    {},
    element("h3", { className: "ucl-heading" }, item.title),
    item.reason && element("p", { className: item.isRandom ? "ucl-notice" : "ucl-notice ucl-warning" }, item.reason),
    item.text && element("blockquote", { tabIndex: 0 }, item.text),
    item.features && element("p", { className: "ucl-caption" }, item.features),
    element("p", {}, opinions(item)),
  );
  return [
    element("div", { className: "ucl-item" }, picture(item), words),
    element(
      "div",
      { className: "ucl-classes" },
      ...labels.map((label, place) => classButton(item, label, place)),
      labels.length < data.classes.length && anyClass(),
    ),
    actions(),
    neighbours.length > 0 && element("p", { className: "ucl-caption" }, "The nearest items whose label is settled:"),
    element("ul", { className: "ucl-neighbours" }, ...neighbours),
  ];
}

function actions() {
  const item = current;
  return element(
    "div",
    { className: "ucl-actions" },
    item && button("Enter", "Agree", () => settle(item.choice)),
    item && button("→", "Skip", () => settle()),
    button("←", "Undo", undo),
  );
}

/** Otherwise Enter would press whichever button was last clicked. */
const takeFocus = () => /** @type {HTMLElement | null} */ (card.firstChild)?.focus({ preventScroll: true });

/** @param {ReviewItem | undefined} item */
function show(item) {
  const hadFocus = card.contains(document.activeElement);
  current = item;
  const none = element("p", {}, recent.length ? "Fetching more items…" : "There is nothing more to check here.");
  card.replaceChildren(element("div", { tabIndex: -1 }, ...(item ? describe(item) : [none, actions()])));
  if (hadFocus) takeFocus();
  root.dataset.row = item ? String(item.row) : "";
  showStatus();
}

function showStatus() {
  status.textContent = lastAction && `${lastAction} ${isSaving() ? "Saving…" : "Saved."}`;
  status.classList.toggle("ucl-provisional", isSaving());
}

addEventListener(
  "keydown",
  (event) => {
    const target = /** @type {HTMLElement} */ (event.target);
    const isForOthers =
      target.closest("input:not([type=checkbox]), textarea, select, [role=dialog], [role=menu]") ||
      (event.key === "Enter" && target.closest("button:not([aria-selected=true]), a, summary"));
    if (!root.offsetParent || isForOthers || event.ctrlKey || event.metaKey || event.altKey || event.repeat) return;
    const label = current && labelsWithKeys(current)[KEYS.indexOf(event.key.toLowerCase())];
    if (event.key === "ArrowLeft" || event.key === "Backspace") undo();
    else if (event.key === "ArrowRight") settle();
    else if (event.key === "Enter" && current) settle(current.choice);
    else if (label !== undefined) settle(label);
    else return;
    takeFocus();
    event.preventDefault();
    event.stopPropagation(); // Streamlit has keys of its own, and its tabs take the arrows
  },
  { capture: true },
);

addEventListener("beforeunload", (event) => {
  if (isSaving()) event.preventDefault();
});

/** @returns {Widget} */
export function createReview() {
  let isArriving = true;
  return {
    root,
    show({ about }) {
      const before = data;
      data = JSON.parse(about);
      const isOtherData = before?.key !== data.key || String(before.classes) !== String(data.classes);
      if (isOtherData) [history, recent, lastAction] = [[], [], ""];
      if (!current || isArriving || isOtherData || before.scope !== data.scope) show(nextItem());
    },
    follow(reasons) {
      const hasCaughtUp = !reasons.length && recent.length > 0;
      if (hasCaughtUp) recent = [];
      if (hasCaughtUp && !current) show(nextItem());
      else showStatus();
      if (isArriving && root.isConnected) {
        isArriving = false;
        if (!document.activeElement?.closest("input")) takeFocus();
      }
      return reasons.every((name) => OWN_CHANGES.includes(name));
    },
  };
}
