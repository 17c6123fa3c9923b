// The review queue: one item at a time, settled with one key.
import { decide, isRefused, isSaving, outcomeOf } from "./decisions.js";
import { element } from "./elements.js";
import { DECIDED } from "./outbox.js";

const MOST_OPTIONS = 9;
/** Past this many classes, those that nobody offered for an item are folded away. Their keys work all the same. */
const MOST_UNFOLDED = 6;
/** Milliseconds after a key in which the next may be on its way, so that the item on show must not be replaced. */
const AT_WORK = 2000;

/**
 * The decisions that the server's queue may not reflect yet.
 * @type {Decision[]}
 */
let recent = [];
const root = element("section", { className: "ucl-review", ariaLabel: "The item to check" });
/** @type {ReviewData} */
let data;
/** The item on show. It stays while the model refits, so that a key never settles an item that was not seen. */
let current = /** @type {ReviewItem | undefined} */ (undefined);
/** @type {{ item: ReviewItem, decision: Decision }[]} */
let history = [];
/** What the status line tells of: the last decision, or a sentence. */
let news = /** @type {Decision | string} */ ("");
let decidedAt = Number.NEGATIVE_INFINITY;
const card = element("div");
const status = element("p", { className: "ucl-caption", role: "status" });
root.append(card, status);

/**
 * Return each class's key, and the classes that get a button. With many classes, those are the item's candidates.
 * @param {ReviewItem} item
 */
function keysOn(item) {
  const [keys, spare] = [[...data.keys], [...data.spareKeys]];
  if (keys.every(Boolean)) return { keys, labels: data.classes.map((_, label) => label) };
  const labels = item.options.slice(0, MOST_OPTIONS).map(({ label }) => label);
  for (const label of labels) keys[label] ||= spare.shift() ?? "";
  return { keys, labels };
}

/**
 * The server's queue may still hold a row that has been dealt with here.
 * @param {number} row
 */
function isDone(row) {
  const last = recent.filter((decision) => decision.row === row && !isRefused(decision)).at(-1);
  return Boolean(last && last.verb !== "undo");
}

const nextItem = () => data.items?.find(({ row }) => !isDone(row));

/**
 * @param {ReviewItem} item
 * @param {Pick<Decision, "verb" | "name">} change
 */
function send({ row, title, isRandom, was }, change) {
  const decision = decide({ key: data.key, row, title, isRandom, was, ...change });
  recent.push(decision);
  [news, decidedAt] = [decision, performance.now()];
  return decision;
}

/** @param {number} [label] Without one, the item is skipped. */
function settle(label) {
  if (!current) return;
  const decision = send(
    current,
    label === undefined ? { verb: "skip" } : { verb: "settle", name: data.classes[label] },
  );
  history.push({ item: { ...current, was: decision.name ?? current.was }, decision });
  show(nextItem());
}

function undo() {
  history = history.filter(({ decision }) => !isRefused(decision));
  const item = history.pop()?.item ?? (recent.length ? null : data.previous);
  if (!item) return;
  send(item, { verb: "undo" });
  show({ ...item, was: null });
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
 * @param {string} key
 */
function classButton(item, label, key) {
  const option = item.options.find((each) => each.label === label);
  const node = button(key, data.classes[label], () => settle(label));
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
function describe(item) {
  const { keys, labels } = keysOn(item);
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
    element("p", {}, `The model says “${data.classes[item.choice]}” (${item.sureness}).`),
    item.voters && element("p", { className: "ucl-caption" }, item.voters),
  );
  const isListed = (/** @type {number} */ label) => item.options.some((option) => option.label === label);
  const folded = labels.length > MOST_UNFOLDED ? labels.filter((label) => !isListed(label)) : [];
  /**
   * @param {number[]} some
   * @param {HTMLElement | false} last
   */
  const buttons = (some, last = false) =>
    element("div", { className: "ucl-classes" }, ...some.map((label) => classButton(item, label, keys[label])), last);
  return [
    element("div", { className: "ucl-item" }, picture(item), words),
    buttons(
      labels.filter((label) => !folded.includes(label)),
      labels.length < data.classes.length && anyClass(),
    ),
    folded.length > 0 && element("details", {}, element("summary", {}, "Other classes"), buttons(folded)),
    actions(),
    neighbours.length > 0 && element("p", { className: "ucl-caption" }, "Nearest settled items:"),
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
  const isWaiting = recent.length > 0 || data.model === undefined;
  const none = element("p", {}, isWaiting ? "Fetching more items…" : "There is nothing more to check here.");
  root.hidden = !item && !data.items;
  card.replaceChildren(element("div", { tabIndex: -1 }, ...(item ? describe(item) : [none, actions()])));
  if (hadFocus) takeFocus();
  root.dataset.row = item ? String(item.row) : "";
  showStatus();
}

function showStatus() {
  status.textContent = typeof news === "string" ? news : outcomeOf(news);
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
    const key = event.key.toLowerCase();
    const label = (current ? keysOn(current).keys : data.keys).indexOf(key);
    if (key === "arrowleft" || key === "backspace") undo();
    else if (label < 0 && key !== "arrowright" && key !== "enter") return;
    else if (!current) news = "No item was on show, so that key did nothing.";
    else if (key === "arrowright") settle();
    else settle(key === "enter" ? current.choice : label);
    showStatus();
    takeFocus();
    event.preventDefault();
    event.stopPropagation(); // Streamlit has keys of its own, and its tabs take the arrows
  },
  { capture: true },
);

/**
 * Take the server's new queue, and replace the item on show if there is a reason to.
 * @param {ReviewData} next
 * @param {boolean} isArriving
 */
function receive(next, isArriving) {
  const before = data;
  const isOtherData = before?.key !== next.key || String(before.classes) !== String(next.classes);
  const stored = new Map(next.latest);
  if (isOtherData) [history, recent, news] = [[], [], ""];
  if (next.items || isOtherData || isArriving) data = next;
  else {
    const items = before.items?.filter(({ row }) => !isDone(row) && !stored.has(row));
    data = { ...next, items, filters: before.filters };
  }
  if (data.reopened && data.reopened.row !== before?.reopened?.row && !isDone(data.reopened.row)) {
    show(data.reopened);
    root.scrollIntoView({ block: "nearest" });
    return takeFocus();
  }
  if (!current || isArriving || isOtherData || before.filters !== data.filters) return show(nextItem());
  if (performance.now() - decidedAt < AT_WORK || recent.length) return;
  const name = stored.get(current.row);
  const isCheckedElsewhere = name !== undefined && name !== current.was;
  if (isCheckedElsewhere) news = `${current.title} has been checked as “${name}” in another tab.`;
  if (isCheckedElsewhere || (data.model && data.model !== before.model)) show(nextItem());
}

/** @returns {Widget} */
export function createReview() {
  let isArriving = true;
  return {
    root,
    show: ({ about }) => receive(JSON.parse(about), isArriving),
    follow(reasons) {
      const hasCaughtUp = !reasons.length && recent.length > 0;
      if (hasCaughtUp) recent = [];
      if (hasCaughtUp && !current) show(nextItem());
      else showStatus();
      if (isArriving && root.isConnected && !root.hidden) {
        isArriving = false;
        if (!document.activeElement?.closest("input")) takeFocus();
      }
      return reasons.every((name) => DECIDED.includes(name));
    },
  };
}
