// Follows the reader's scrolling through the story, and animates its picture (ucl/panels/story.py) from step to step.
import { element } from "./elements.js";
import * as outbox from "./outbox.js";
import { areaOf, pixelOf } from "./plotly.js";
import { lastRoundOf, seek } from "./timeline.js";

const FADE = 600;
const SPREADING = 5000;
const isStill = matchMedia("(prefers-reduced-motion: reduce)");
const steps = () => [...document.querySelectorAll('[class*="story-step-"]')];

/** @returns {Widget} */
export function createStory() {
  /** It holds a copy of the last step's map, which fades out over the next. */
  const root = element("canvas", { ariaHidden: "true" });
  const stop = new AbortController();
  /** @type {{ step: number, picture: string, places: number[][] }} */
  let shown = { step: -1, picture: "", places: [] };
  let [wanted, animation, flights] = [-1, 0, [""]];
  const panel = () => /** @type {HTMLElement} */ (root.closest(".ucl-panel"));
  const chart = () => /** @type {HTMLElement} */ (panel().querySelector("[data-chart=story-map]"));
  const plot = () => /** @type {Plot} */ (chart().querySelector("[role=figure]"));
  const pictures = () => [...panel().querySelectorAll(":scope > .ucl-gallery img")];

  /** The step that is being read is the last one to start above the middle of the room beside or beneath the picture. */
  function followScrolling() {
    const { bottom, width } = panel().getBoundingClientRect();
    const line = width > 0.8 * innerWidth ? (bottom + innerHeight) / 2 : 0.55 * innerHeight;
    const step = Math.max(steps().filter((each) => each.getBoundingClientRect().top < line).length - 1, 0);
    for (const [number, each] of steps().entries()) each.toggleAttribute("data-current", number === step);
    if (step !== wanted) outbox.post({ kind: "set", values: { story_step: step }, isDragging: false });
    wanted = step;
  }

  /** Tell each opening picture how far away its place on the map is. The style sheet moves it there and back. */
  function aimPictures() {
    if (!plot().layout?.meta?.map) return;
    const [area, origin] = [areaOf(plot()), plot().getBoundingClientRect()];
    flights = pictures().map((picture, at) => {
      const { left, top, width } = /** @type {Element} */ (picture.parentElement).getBoundingClientRect();
      const [x, y] = pixelOf(area, shown.places[at][0], shown.places[at][1]);
      return `--flight:${origin.left + x - left - width / 2}px ${origin.top + y - top - picture.clientHeight / 2}px`;
    });
    showFlights();
  }
  const showFlights = () => pictures().map((picture, at) => picture.setAttribute("style", flights[at] ?? ""));

  function spreadBeliefs(start = performance.now()) {
    const [share, last] = [(performance.now() - start) / SPREADING, lastRoundOf(plot().data ?? []) ?? 1];
    seek(share < 1 ? Math.expm1(share ** 2 * Math.log1p(last)) : Infinity);
    if (share < 1) animation = requestAnimationFrame(() => spreadBeliefs(start));
  }

  function keepOldMap() {
    const map = /** @type {HTMLCanvasElement | null} */ (chart()?.querySelector("canvas"));
    if (!map?.width || map.hidden || isStill.matches) return;
    Object.assign(root, { width: map.width, height: map.height });
    root.style.cssText = map.style.cssText;
    root.getContext("2d")?.drawImage(map, 0, 0);
    const fade = { duration: FADE, delay: FADE / 4, fill: /** @type {const} */ ("both") };
    root.animate({ opacity: [1, 0] }, fade);
    map.animate({ opacity: [0, 1] }, fade);
  }

  const drawings = new MutationObserver(aimPictures);
  const listening = { capture: true, passive: true, signal: stop.signal };
  addEventListener("scroll", followScrolling, listening);
  addEventListener(
    "keyup",
    ({ key }) => key === "Tab" && document.activeElement?.closest('[class*="story-step-"]')?.scrollIntoView(),
    listening,
  );
  return {
    root,
    follow: () => true,
    show({ about }) {
      const before = shown;
      shown = JSON.parse(about);
      showFlights();
      panel().dataset.picture = shown.picture;
      drawings.observe(panel(), { subtree: true, attributeFilter: ["data-draws"] });
      for (const step of steps()) step.setAttribute("tabindex", "0");
      if (before.step < 0) {
        wanted = shown.step;
        requestAnimationFrame(followScrolling);
      }
      if (shown.picture === before.picture) return;
      keepOldMap();
      cancelAnimationFrame(animation);
      if (shown.picture === "beliefs" && !isStill.matches) spreadBeliefs();
      else if (shown.picture === "beliefs") seek(Infinity);
    },
    remove() {
      stop.abort();
      drawings.disconnect();
      cancelAnimationFrame(animation);
      seek(0);
    },
  };
}
