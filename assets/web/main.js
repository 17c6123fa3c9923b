// What Streamlit's component calls. Charts and text may also come over the live channel, so each says how new it is.
import { releaseChart, renderChart } from "./chart.js";
import { renderDock } from "./dock.js";
import { renderPlayground } from "./playground.js";
import { renderReview } from "./review.js";
import { releaseSliders, renderSliders } from "./sliders.js";
import { renderText } from "./text.js";

/** @type {string | undefined} */
let place;

/**
 * Another lesson starts at its top, though it is on the same page.
 * @param {Component} component
 */
function scrollToTop({ data }) {
  if (data.place !== place) document.querySelector('[data-testid="stMain"]')?.scrollTo(0, 0);
  place = data.place;
}

/** @type {Record<string, (component: Component) => void>} */
const RENDERERS = {
  chart: renderChart,
  text: renderText,
  sliders: renderSliders,
  dock: renderDock,
  review: renderReview,
  playground: renderPlayground,
  scroll: scrollToTop,
};

/** @param {Component} component */
export const render = (component) => RENDERERS[component.data.kind](component);

/** @param {Component} component */
export function release(component) {
  if (component.data.kind === "chart") releaseChart(component);
  else releaseSliders();
}
