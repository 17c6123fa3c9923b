// What Streamlit's component calls. Charts and text may also come over the live channel, so each says how new it is.
import { releaseChart, renderChart } from "./chart.js";
import { renderDock } from "./dock.js";
import { renderReview } from "./review.js";
import { releaseSliders, renderSliders } from "./sliders.js";
import { renderText } from "./text.js";

/** @param {Component} component */
export function render(component) {
  const renderers = {
    chart: renderChart,
    text: renderText,
    sliders: renderSliders,
    dock: renderDock,
    review: renderReview,
  };
  renderers[/** @type {keyof typeof renderers} */ (component.data.kind)](component);
}

/** @param {Component} component */
export function release(component) {
  if (component.data.kind === "chart") releaseChart(component);
  else releaseSliders();
}
