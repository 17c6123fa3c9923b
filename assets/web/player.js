// Play, pause and scrub rounds of learning, without asking the server.
import { element } from "./elements.js";

const SECONDS = 7;

export function buildPlayer() {
  const button = element("button", { type: "button" }, "▶ Play");
  const slider = element("input", { type: "range", min: 0, step: 1, ariaLabel: "Round" });
  const label = element("output");
  /** @type {Rounds} */
  let rounds;
  let animation = 0;

  /** @param {number} position */
  function mark(position) {
    slider.valueAsNumber = Math.round(position);
    label.textContent = rounds.describe(Math.round(position));
  }

  /** @param {number} position */
  function show(position) {
    mark(position);
    rounds.show(position);
  }

  function stop() {
    cancelAnimationFrame(animation);
    animation = 0;
    button.textContent = "▶ Play";
  }

  function play() {
    const { last, isEven } = rounds;
    // Unless the frames are already spaced so, time is logarithmic, because most of the change is in the first rounds.
    const [toTime, toPosition] = isEven ? [Number, Number] : [Math.log1p, Math.expm1];
    const from = slider.valueAsNumber < last ? toTime(slider.valueAsNumber) / toTime(last) : 0;
    const start = performance.now();
    const step = () => {
      const elapsed = from + (performance.now() - start) / (1000 * SECONDS);
      show(Math.min(toPosition(elapsed * toTime(last)), last));
      if (elapsed < 1) animation = requestAnimationFrame(step);
      else stop();
    };
    button.textContent = "❚❚ Pause";
    step();
  }

  /**
   * @param {Rounds} next
   * @param {number} position
   */
  function load(next, position) {
    stop();
    rounds = next;
    slider.max = String(next.last);
    mark(position);
  }

  slider.oninput = () => {
    stop();
    show(slider.valueAsNumber);
  };
  button.onclick = () => (animation ? stop() : play());
  return { root: element("div", { className: "ucl-player" }, button, slider, label), load, mark, stop };
}
