// The controls of a page without a server. They choose among the states that ucl/site computed beforehand.
import { element } from "./elements.js";
import * as moves from "./moves.js";
import { openPrepared, showState } from "./prepared.js";
import { buildSlider } from "./sliders.js";

/**
 * @param {PreparedControl} control
 * @param {(value: unknown) => void} choose
 */
function buildControl({ name, kind, options, label, titles = [], slider }, choose) {
  if (slider) return { name, root: buildSlider(slider), refresh: () => {} };
  const box = element("input", { type: "checkbox", role: "switch", onchange: () => choose(box.checked) });
  const menu = element("select", { onchange: () => choose(options[menu.selectedIndex]) });
  menu.append(...titles.map((title) => element("option", {}, title)));
  const radios = options.map((value) => element("input", { type: "radio", name, onchange: () => choose(value) }));
  const choices = radios.map((radio, at) => element("label", {}, radio, titles[at]));
  const root =
    kind === "radios"
      ? element("div", { className: "ucl-quiz ucl-line", role: "radiogroup", ariaLabel: label }, ...choices)
      : element("label", {}, ...(kind === "switch" ? [box, label] : [label, menu]));
  /** @param {unknown} value */
  const refresh = (value) => ([box.checked, menu.selectedIndex] = [value === true, options.indexOf(value)]);
  return { name, root, refresh };
}

/**
 * Show the page's first state. Each control goes into the element that names it, or else among the `.ucl-controls`.
 * @param {(state: PreparedState, page: Prepared) => void} onShow
 */
export async function openStates(onShow = () => {}) {
  const page = await openPrepared((values) => goTo(nearest(values)));
  let [state, isInAddress] = [page.states[0], false];
  /** @param {number} part */
  const startOf = (part) => page.states.find((each) => each.part === part) ?? page.states[0];

  /**
   * Return the state that has the first of these values, and is otherwise most like what the controls show.
   * @param {Loose} values
   */
  function nearest(values) {
    const [wanted, [moved]] = [{ ...moves.values, ...values }, Object.keys(values)];
    /** @param {PreparedState} other */
    const distance = (other) =>
      page.controls.reduce((sum, { name, options }) => {
        const gap = Math.abs(options.indexOf(other.values[name]) - options.indexOf(wanted[name]));
        return sum + gap * (name === moved ? 1000 : 1);
      }, 0);
    const ofPart = page.states.filter((each) => each.part === (values[page.partName] ?? state.part));
    return ofPart.reduce((best, other) => (distance(other) < distance(best) ? other : best));
  }

  /** @param {PreparedState} of */
  function queryOf(of) {
    const moved = Object.entries(of.values).filter(([name, value]) => value !== startOf(of.part).values[name]);
    return new URLSearchParams([...(of.part ? [[page.partName, String(of.part)]] : []), ...moved]);
  }

  /**
   * Each state that the student rests at is one entry in the history.
   * @param {PreparedState} next
   * @param {string | null} guess Her answer, which stays in the address while she stays in this part.
   */
  function goTo(next, guess = new URLSearchParams(location.hash.slice(1)).get("guess")) {
    const query = queryOf(next);
    if (guess) query.set("guess", guess);
    const isNew = isInAddress && !moves.isDragging() && location.hash.slice(1) !== String(query);
    if (isNew) history.pushState({}, "", `#${query}`);
    show(next);
  }

  const controls = page.controls.map((each) => buildControl(each, (value) => goTo(nearest({ [each.name]: value }))));
  const restart = element("button", { type: "button", className: "ucl-button ucl-tertiary" }, "Back to the start");
  restart.onclick = () => goTo(startOf(state.part));
  const shared = document.querySelector(".ucl-controls");
  for (const { name, root } of controls) (document.querySelector(`[data-control=${name}]`) ?? shared)?.append(root);
  shared?.append(restart);

  /** @param {PreparedState} next */
  function show(next) {
    state = next;
    moves.adopt(
      Object.fromEntries(Object.entries(state.values).filter(([name]) => shared || state.offered.includes(name))),
    );
    for (const { name, root, refresh } of controls) {
      root.hidden = root.parentNode === shared && !state.offered.includes(name);
      refresh(state.values[name]);
    }
    restart.style.visibility = state === startOf(state.part) ? "hidden" : "";
    onShow(state, page);
    showState(page, state);
  }

  function showAddress() {
    const query = new URLSearchParams(location.hash.slice(1));
    query.delete("guess");
    show(
      page.states.find((each) => String(queryOf(each)) === String(query)) ?? startOf(Number(query.get(page.partName))),
    );
  }

  function followAddress() {
    isInAddress = true;
    addEventListener("popstate", showAddress);
    showAddress();
  }

  show(state);
  return { page, startOf, goTo, followAddress };
}
