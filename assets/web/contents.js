// Starts the course's index.html, and marks the lessons that the student has done.
import { storedAnswers } from "./answers.js";

function showMarks() {
  const answers = storedAnswers();
  for (const card of /** @type {NodeListOf<HTMLElement>} */ (document.querySelectorAll("[data-lesson]"))) {
    const mark = card.parentElement?.dataset[String(answers.get(card.dataset.lesson ?? ""))];
    card.querySelector("h3 span")?.replaceChildren(mark ?? "");
  }
}

showMarks();
addEventListener("pageshow", showMarks); // Back may show the page as it was left
