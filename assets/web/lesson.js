// Starts a lesson of the course without a server (ucl/site). Its controls choose among states computed beforehand.
import { storeAnswer, storedAnswers } from "./answers.js";
import { element } from "./elements.js";
import { sayNotSaved } from "./files.js";
import * as moves from "./moves.js";
import { openPrepared, showState } from "./prepared.js";
import { buildSlider } from "./sliders.js";

/** @param {string} selector */
const part = (selector) => /** @type {HTMLElement} */ (document.querySelector(selector));
const quiz = /** @type {HTMLFormElement} */ (part(".ucl-quiz"));
const lesson = /** @type {Prepared & PreparedLesson} */ (await openPrepared((values) => goTo(nearest(values))));
let state = lesson.states[0];
/** @type {boolean | null | undefined} */
let isRight;

/** @param {boolean} isRevealed */
const statesWhen = (isRevealed) => lesson.states.filter((each) => each.isRevealed === isRevealed);

/**
 * Return the state that has the first of these values, and is otherwise most like the present one.
 * @param {Loose} values
 */
function nearest(values) {
  const [wanted, [moved]] = [{ ...state.values, ...values }, Object.keys(values)];
  /** @param {PreparedState} other */
  const distance = (other) =>
    lesson.controls.reduce((sum, { name, options }) => {
      const gap = Math.abs(options.indexOf(other.values[name]) - options.indexOf(wanted[name]));
      return sum + gap * (name === moved ? 1000 : 1);
    }, 0);
  return statesWhen(state.isRevealed).reduce((best, other) => (distance(other) < distance(best) ? other : best));
}

/** @param {PreparedState} of */
function hashOf(of) {
  const start = statesWhen(of.isRevealed)[0].values;
  const moved = Object.entries(of.values).filter(([name, value]) => value !== start[name]);
  const query = String(new URLSearchParams([...(of.isRevealed ? [["revealed", "1"]] : []), ...moved]));
  return query && `#${query}`;
}

/**
 * Each state that the student rests at is one entry in the history.
 * @param {PreparedState} next
 */
function goTo(next) {
  show(next);
  if (!moves.isDragging() && location.hash !== hashOf(next)) history.pushState({}, "", hashOf(next) || "#");
}

/** @param {LessonControl} control */
function buildControl({ name, kind, options, label, titles, slider }) {
  if (slider) return { name, root: buildSlider(slider), refresh: () => {} };
  const box = element("input", { type: "checkbox", role: "switch" });
  const menu = element("select", {}, ...(titles ?? []).map((title) => element("option", {}, title)));
  box.onchange = () => goTo(nearest({ [name]: box.checked }));
  menu.onchange = () => goTo(nearest({ [name]: options[menu.selectedIndex] }));
  const refresh = () => {
    [box.checked, menu.selectedIndex] = [state.values[name] === true, options.indexOf(state.values[name])];
  };
  return { name, root: element("label", {}, ...(kind === "switch" ? [box, label] : [label, menu])), refresh };
}

const controls = lesson.controls.map(buildControl);
const restart = element(
  "button",
  { type: "button", className: "ucl-button ucl-tertiary", onclick: () => goTo(statesWhen(state.isRevealed)[0]) },
  "Back to the lesson's settings",
);
part(".ucl-controls").append(restart, ...controls.map(({ root }) => root));

/** @param {PreparedState} next */
function show(next) {
  state = next;
  moves.adopt(state.values);
  for (const { name, root, refresh } of controls) {
    root.hidden = !state.offered.includes(name);
    refresh();
  }
  restart.hidden = state === statesWhen(state.isRevealed)[0];
  part("[data-side=start]").hidden = !("title-start" in state.panels);
  quiz.hidden = state.isRevealed;
  // After a reload the guess is gone, and the stored mark says how it went.
  const mark = isRight === undefined ? (storedAnswers().get(lesson.slug) ?? null) : isRight;
  const verdict = state.isRevealed ? lesson.verdicts[String(mark)] : "";
  if (part(".ucl-answer").dataset.verdict !== verdict) {
    part(".ucl-answer").innerHTML = part(".ucl-answer").dataset.verdict = verdict;
  }
  showState(lesson, state);
}

quiz.onsubmit = (event) => {
  event.preventDefault();
  const guess = new FormData(quiz).get("guess");
  isRight = guess === null ? null : Number(guess) === lesson.answer;
  if (!storeAnswer(lesson.slug, isRight)) sayNotSaved("Your answer", "This browser lets the page store nothing.");
  goTo(statesWhen(true)[0]);
};

function showAddress() {
  const isRevealed = new URLSearchParams(location.hash.slice(1)).has("revealed");
  show(lesson.states.find((each) => hashOf(each) === location.hash) ?? statesWhen(isRevealed)[0]);
}

addEventListener("popstate", showAddress);
showAddress();
part(".ucl-quiz button").removeAttribute("disabled");
