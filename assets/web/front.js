// Starts the site's front page: the story, and the list of lessons with the student's marks.
import { exchangeMarks } from "./answers.js";
import { openStates } from "./states.js";

async function showMarks() {
  const answers = new Map((await exchangeMarks()).answers);
  for (const card of /** @type {NodeListOf<HTMLElement>} */ (document.querySelectorAll("[data-lesson]"))) {
    const mark = card.parentElement?.dataset[String(answers.get(card.dataset.lesson ?? ""))];
    card.querySelector("h3 span")?.replaceChildren(mark ?? "");
  }
}

showMarks();
addEventListener("pageshow", showMarks); // Back may show the page as it was left
await openStates();
