// The review queue: one item at a time, settled with one key.
import { element } from "./elements.js";
import { Outbox } from "./outbox.js";

const KEYS = [..."1234567890abcdefghijklmnopqrstuvwxyz"];
const MOST_OPTIONS = 9;

/** @type {Outbox<Decision>} */
const decisions = new Outbox();
const root = element("section", { className: "ucl-review", ariaLabel: "The item to check" });
/** @type {ReviewData} */
let data;
/** It stays while the model refits, so that a key never settles an item that she has not seen. */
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
  const last = decisions.pending.filter((decision) => decision.row === row).at(-1);
  return Boolean(last && last.action !== "undo");
}

const nextItem = () => data.items.find(({ row }) => !isDone(row));
const undoable = () => history.at(-1) ?? (decisions.pending.length ? null : data.previous);

/** @param {number} [label] Without one, the item is skipped. */
function settle(label) {
  if (!current) return;
  const { row, isRandom, title } = current;
  decisions.post({ key: data.key, row, isRandom, label, action: label === undefined ? "skip" : "settle" });
  lastAction = label === undefined ? `Skipped ${title}.` : `${title} is “${data.classes[label]}”.`;
  history.push(current);
  show(nextItem());
}

function undo() {
  const item = undoable();
  if (!item) return;
  history.pop();
  decisions.post({ key: data.key, row: item.row, action: "undo" });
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
  const isWaiting = decisions.pending.length > 0;
  const none = element("p", {}, isWaiting ? "Fetching more items…" : "There is nothing more to check here.");
  card.replaceChildren(element("div", { tabIndex: -1 }, ...(item ? describe(item) : [none, actions()])));
  if (hadFocus) takeFocus();
  root.dataset.row = item ? String(item.row) : "";
  showStatus();
}

function showStatus() {
  const isSaving = decisions.pending.length > 0;
  status.textContent = lastAction && `${lastAction} ${isSaving ? "Saving…" : "Saved."}`;
  status.classList.toggle("ucl-provisional", isSaving);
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
  if (decisions.pending.length) event.preventDefault();
});

/** @param {Component} component */
export function renderReview(component) {
  const before = data;
  data = component.data;
  decisions.confirm(component);
  const isArriving = root.parentNode !== component.parentElement;
  if (isArriving) component.parentElement.append(root);
  const isOtherData = before?.key !== data.key || String(before.classes) !== String(data.classes);
  if (isOtherData) [history, lastAction] = [[], ""];
  if (!current || isOtherData || before.scope !== data.scope) show(nextItem());
  else showStatus();
  if (isArriving && !document.activeElement?.closest("input")) takeFocus();
}
