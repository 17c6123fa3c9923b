// One page of a visitor's checks (ucl/panels/own_data/review_queue.py). Each can be changed or reopened.
import { decide, isRefused, outcomeOf } from "./decisions.js";
import { element } from "./elements.js";
import { DECIDED } from "./outbox.js";

const CHOOSING_KEY = /^(Arrow.+|Page.+|Home|End|\S)$/u;

/** @returns {Widget} */
export function createChecks() {
  const list = element("ul");
  const status = element("p", { className: "ucl-caption", role: "status" });
  /** @type {CheckListData} */
  let data;
  let drawn = "";
  /**
   * The decisions that `data` may not reflect yet.
   * @type {Decision[]}
   */
  let recent = [];
  /** @type {Decision | undefined} */
  let last;

  /** @param {ListedCheck} check */
  function entry({ row, title, name, shown, isRandom, isInData }) {
    const stored = () => recent.filter((each) => each.row === row && !isRefused(each)).at(-1)?.name ?? name;
    /** @param {Pick<Decision, "verb" | "name">} change */
    const send = (change) => {
      last = decide({ key: data.key, row, title, isRandom, was: stored(), ...change });
      recent.push(last);
    };
    const options = [...new Set([...data.classes, shown])].map((each) =>
      element("option", { value: each, selected: each === shown, disabled: !data.classes.includes(each) }, each),
    );
    const menu = element("select", { ariaLabel: `The class of ${title}`, disabled: !isInData }, ...options);
    menu.onchange = () => {
      send({ verb: "settle", name: menu.value });
      menu.parentElement?.focus(); // the next key is meant for the queue
    };
    // A closed menu would take an arrow or a letter for a choice, which would change the check unseen.
    menu.onkeydown = (event) => {
      if (!event.altKey && !event.ctrlKey && !event.metaKey && CHOOSING_KEY.test(event.key)) event.preventDefault();
    };
    const words = isInData ? "Reopen" : "Remove";
    const reopen = element("button", { type: "button", ariaLabel: `${words} ${title}` }, words);
    reopen.onclick = () => {
      menu.disabled = reopen.disabled = true;
      send({ verb: "reopen" });
    };
    const heading = element("span", {}, title, isRandom && element("small", {}, " at random"));
    return element("li", { tabIndex: -1, ariaLabel: title }, heading, menu, reopen);
  }

  function draw() {
    const focused = list.contains(document.activeElement) && document.activeElement?.ariaLabel;
    list.replaceChildren(...data.checks.map(entry));
    [...list.querySelectorAll(/** @type {"li"} */ ("li, select"))]
      .find(({ ariaLabel }) => ariaLabel === focused)
      ?.focus();
  }

  return {
    root: element("div", { className: "ucl-checks" }, list, status),
    show({ about }) {
      data = JSON.parse(about);
      if (about !== drawn && !recent.length) draw();
      drawn = about;
    },
    follow(reasons) {
      // The list waits for the server to catch up, so that it does not jump back under the visitor's hand.
      if (!reasons.length && recent.length) {
        recent = [];
        draw();
      }
      status.textContent = last ? outcomeOf(last) : "";
      return reasons.every((name) => DECIDED.includes(name));
    },
  };
}
