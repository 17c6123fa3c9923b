// Starts a lesson of the course without a server (ucl/site).
import { exchangeMarks } from "./answers.js";
import { sayNotSaved } from "./files.js";
import { openStates } from "./states.js";

/** @param {string} selector */
const part = (selector) => /** @type {HTMLElement} */ (document.querySelector(selector));
const quiz = /** @type {HTMLFormElement} */ (part(".ucl-quiz"));

const { page, startOf, goTo, followAddress } = await openStates(async (state, { slug, answer, verdicts }) => {
  const guess = Number(new URLSearchParams(location.hash.slice(1)).get("guess")) || null;
  const verdict = state.part ? verdicts[String(guess && guess === answer)] : "";
  part("[data-side=start]").hidden = !("title-start" in state.panels);
  quiz.hidden = state.part > 0;
  if (part(".ucl-answer").dataset.verdict === verdict) return;
  part(".ucl-answer").innerHTML = part(".ucl-answer").dataset.verdict = verdict;
  // An answer that is opened by its address has been seen, whatever guess that address names.
  if (verdict) await exchangeMarks({ slug, guess: null, isRight: null });
});

quiz.onsubmit = async (event) => {
  event.preventDefault();
  const guess = Number(new FormData(quiz).get("guess")) || null;
  const stored = exchangeMarks({ slug: page.slug, guess, isRight: guess === null ? null : guess === page.answer });
  goTo(startOf(1), String(guess ?? ""));
  if (!(await stored).isStored) sayNotSaved("Your answer", "This browser or learning platform did not store it.");
};

followAddress();
part(".ucl-quiz button").removeAttribute("disabled");
