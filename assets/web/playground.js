// The playground: the tools, and what a stroke does with each.
import { buildBoard } from "./board.js";
import { classesIn, decodePoints, encodePoints, SIDE } from "./drawing.js";
import { element } from "./elements.js";
import * as moves from "./moves.js";
import * as outbox from "./outbox.js";
import { buildPlayer } from "./player.js";
import { isDark } from "./theme.js";

// In places, of which a board has 128 across.
const [SPACING, SCATTER, REACH] = [3.5, 3, 6];
const FALSE_LABELS = { one: "one at random", two: "two at random", partner: "always the next class", none: "none" };
/** @type {Record<string, string>} */
const HINTS = {
  erase: "Drag over the points to remove.",
  edit: "Click or tap a point.",
  classify: "Click or tap anywhere, to see beneath the boards how UCL would label a new point there.",
};

/** @type {PlaygroundData} */
let data;
/** @type {Point[]} */
let points = [];
/** @type {string[]} */
const earlier = [];
/** A class's number, "erase", "edit" or "classify". */
let tool = /** @type {number | string} */ (0);
/** @type {Point | undefined} */
let selected;
/** @type {{ x: number, y: number } | undefined} */
let probe;
let [position, isPainting, loaded] = [0, false, ""];
/** The boards open on their first frame. Once the visitor has played or changed something, they show the last. */
let hasActed = false;
moves.events.addEventListener("change", () => (hasActed ||= moves.isDragging()));

const boards = [buildBoard(), buildBoard()];
const player = buildPlayer();
const tools = element("div", { className: "ucl-tools" });
const hint = element("div", { className: "ucl-tools", role: "status" });
const falseLabels = element("select");
falseLabels.append(...Object.entries(FALSE_LABELS).map(([value, words]) => element("option", { value }, words)));
const moreTools = element("details");
const pictures = element("div", { className: "ucl-boards" }, ...boards.map((board) => board.root));
const root = element("div", { className: "ucl-playground" }, tools, hint, pictures, player.root);

const colours = () => data.colours.map((colour) => (isDark(root) ? (data.dark[colour] ?? colour) : colour));

function repaint() {
  const isCurrent = encodePoints(points) === data.code;
  const isLearning = !data.problem && data.boards.some((board) => !board.frames && !board.error);
  root.classList.toggle("ucl-provisional", !isCurrent || isLearning);
  root.dataset.points = String(points.length);
  const scene = { points, colours: colours(), selected, probe, position: isCurrent ? position : undefined };
  for (const board of boards) board.paint(scene);
}

/** @param {() => void} change */
function commit(change) {
  earlier.push(encodePoints(points));
  change();
  finish();
}

function finish() {
  hasActed = true;
  outbox.post({ kind: "set", values: { drawing: encodePoints(points) }, isDragging: false });
  showHint();
  repaint();
}

/**
 * @param {string} words
 * @param {() => void} onclick
 * @param {boolean} [isPressed]
 * @param {number} [label]
 */
function button(words, onclick, isPressed, label) {
  const node = element("button", { type: "button", onclick }, words);
  if (isPressed !== undefined) node.ariaPressed = String(isPressed);
  if (label === undefined) return node;
  node.dataset.class = words;
  node.style.setProperty("--colour", colours()[label]);
  return node;
}

function showTools() {
  /** @param {number | string} choice */
  const pick = (choice) => () => {
    [tool, selected] = [choice, undefined];
    showTools();
    /** @type {HTMLElement} */ (tools.querySelector('[aria-pressed="true"]')).focus();
    repaint();
  };
  function undo() {
    const code = earlier.pop();
    if (code === undefined) return;
    [points, selected] = [decodePoints(code), undefined];
    finish();
  }
  tools.replaceChildren(
    "Paint",
    ...data.names.map((name, label) => button(name, pick(label), tool === label, label)),
    button("Erase", pick("erase"), tool === "erase"),
    button("Undo", undo),
    moreTools,
  );
  moreTools.replaceChildren(
    element("summary", {}, "More tools"),
    button("Change candidates", pick("edit"), tool === "edit"),
    button("Classify a point", pick("classify"), tool === "classify"),
    button("Clear", () => commit(() => ([points, selected] = [[], undefined]))),
    element("label", {}, "False candidates of new points: ", falseLabels),
  );
  showHint();
}

function showHint() {
  const point = selected;
  if (point) {
    /** @param {number} label */
    const toggle = (label) => () =>
      commit(() => (point.candidates = point.candidates ^ (1 << label) || point.candidates));
    const choices = data.names.map((name, label) =>
      button(name, toggle(label), classesIn(point.candidates).includes(label), label),
    );
    hint.replaceChildren(`This point was painted as ${data.names[point.label]}. Its candidates:`, ...choices);
  } else if (typeof tool === "string") {
    hint.replaceChildren(HINTS[tool]);
  } else if (points.length >= data.mostPoints) {
    hint.replaceChildren(`A drawing holds ${data.mostPoints} points. Erase some to paint more.`);
  } else {
    hint.replaceChildren(data.problem || "Press Play to watch both methods learn, or drag on a board to paint.");
  }
}

/**
 * False candidates come from the classes on the board, or while those are few, from the first three.
 * @param {number} label
 */
function candidatesFor(label) {
  const inUse = classesIn(points.reduce((marks, point) => marks | (1 << point.label), 0b111 | (1 << label)));
  const others = [...inUse.filter((other) => other > label), ...inUse.filter((other) => other < label)];
  let marks = 1 << label;
  if (falseLabels.value === "partner") return marks | (1 << others[0]);
  for (let left = { one: 1, two: 2 }[falseLabels.value] ?? 0; left > 0; left--) {
    marks |= 1 << others.splice(Math.floor(Math.random() * others.length), 1)[0];
  }
  return marks;
}

/**
 * @param {{ x: number, y: number }} a
 * @param {{ x: number, y: number }} b
 */
const gap = (a, b) => Math.hypot(a.x - b.x, a.y - b.y);

/** @param {ReturnType<typeof buildBoard>} board */
function listen({ canvas, placeOf }) {
  let last = { x: -SIDE, y: -SIDE };

  /** @param {PointerEvent} event */
  function stroke(event) {
    const place = placeOf(event);
    if (tool === "erase") points = points.filter((point) => gap(point, place) > REACH);
    else if (typeof tool === "number" && gap(place, last) > SPACING && points.length < data.mostPoints) {
      /** @param {number} value */
      const scattered = (value) =>
        Math.min(Math.max(Math.round(value + SCATTER * (2 * Math.random() - 1)), 0), SIDE - 1);
      points.push({ x: scattered(place.x), y: scattered(place.y), label: tool, candidates: candidatesFor(tool) });
      last = place;
    }
    repaint();
  }

  canvas.onpointerdown = (event) => {
    if (!data.canPaint || event.button || (event.pointerType === "touch" && canvas !== boards[0].canvas)) return;
    if (tool === "classify") {
      const { x, y } = placeOf(event);
      probe = { x: Math.min(Math.max(Math.round(x), 0), SIDE - 1), y: Math.min(Math.max(Math.round(y), 0), SIDE - 1) };
      outbox.post({ kind: "set", values: { playground_point: `${probe.x},${probe.y}` }, isDragging: false });
      repaint();
      const showExplanation = () =>
        document
          .querySelector("[data-panel=classified-point]")
          ?.scrollIntoView({ block: "nearest", behavior: "smooth" });
      setTimeout(showExplanation, 600);
      return;
    }
    if (tool === "edit") {
      const place = placeOf(event);
      selected = points.filter((point) => gap(point, place) < REACH).sort((a, b) => gap(a, place) - gap(b, place))[0];
      showHint();
      repaint();
      return;
    }
    canvas.setPointerCapture(event.pointerId);
    player.stop();
    earlier.push(encodePoints(points));
    [isPainting, last] = [true, { x: -SIDE, y: -SIDE }];
    stroke(event);
  };
  canvas.onpointermove = (event) => isPainting && stroke(event);
  canvas.onpointerup = canvas.onpointercancel = () => {
    if (!isPainting) return;
    isPainting = false;
    finish();
  };
}
boards.forEach(listen);

/** @param {string} about */
function load(about) {
  const before = data;
  data = JSON.parse(about);
  if (!before) points = decodePoints(data.code);
  probe = data.point ? { x: data.point[0], y: data.point[1] } : undefined;
  player.root.hidden = Boolean(data.problem);
  tools.hidden = hint.hidden = !data.canPaint;
  const learned = JSON.stringify(data.boards);
  if (learned !== loaded) {
    const last = data.nFrames - 1;
    [loaded, position] = [learned, hasActed ? last : 0];
    for (const [side, board] of boards.entries()) board.load(data.boards[side]);
    /** @param {number} next */
    const show = (next) => {
      [position, hasActed] = [next, true];
      repaint();
    };
    player.load({ last, show, isEven: true, describe: (frame) => `frame ${frame} of ${last}` }, position);
  }
  if (!before || before.problem !== data.problem || !root.contains(document.activeElement)) showTools();
  repaint();
}

/** @returns {Widget} */
export function createPlayground() {
  return {
    root,
    show: ({ about }) => load(about),
    follow(reasons) {
      // The server's drawing replaces the browser's only when it is known to include every stroke.
      if (!reasons.length && !isPainting && data.code !== encodePoints(points)) {
        earlier.push(encodePoints(points));
        [points, selected] = [decodePoints(data.code), undefined];
        showHint();
        repaint();
      }
      return reasons.every((name) => name === "drawing" || name === "playground_point");
    },
    remove() {
      player.stop();
      [hasActed, loaded] = [false, ""];
    },
  };
}
