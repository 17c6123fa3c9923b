// Maps that name the same link zoom and pan together.
import { areaOf } from "./plotly.js";

/**
 * The ranges of each link that has been zoomed.
 * @type {Map<string, number[][]>}
 */
const zooms = new Map();

/**
 * @param {Figure} figure
 * @returns {string | undefined}
 */
const linkOf = (figure) => figure.layout?.meta?.link;

/** @param {number[][]} ranges */
const asEdit = ([x, y]) => ({ "xaxis.range": [...x], "yaxis.range": [...y] });

/**
 * Call this after each drawing, which knows only the figure's own ranges.
 * @param {Chart} chart
 */
export async function followLink({ plot }) {
  const zoom = zooms.get(linkOf(plot) ?? "");
  if (zoom) await Plotly.relayout(plot, asEdit(zoom));
}

/**
 * @param {Chart} chart
 * @param {Set<Chart>} charts
 */
export function leadLink({ plot }, charts) {
  plot.on("plotly_relayout", (edit) => {
    const link = linkOf(plot);
    if (!link || !Object.keys(edit).some((name) => /^[xy]axis/.test(name))) return;
    const ranges = areaOf(plot).ranges;
    // The others report the same ranges back, which ends here.
    if (String(ranges) === String(zooms.get(link))) return;
    zooms.set(link, ranges);
    for (const other of charts) {
      if (other.plot !== plot && linkOf(other.plot) === link) Plotly.relayout(other.plot, asEdit(ranges));
    }
  });
}

/**
 * A zoom lasts only while one of its maps is on the page.
 * @param {Set<Chart>} charts
 */
export function forgetUnusedLinks(charts) {
  const used = new Set([...charts].map(({ plot }) => linkOf(plot)));
  for (const link of zooms.keys()) if (!used.has(link)) zooms.delete(link);
}
