// A chart as a figure for a paper: one column wide, in the light theme, without what only helps on screen.
import { withAllPoints } from "./points.js";
import { decode, textScale } from "./theme.js";

// In pixels, of which an inch has 96: 3.5 inches, with text of 8 points.
const WIDTH = 336;
const FONT_SIZE = 11;
const ROW_HEIGHT = 17;
const LONGEST_LINE = 34;

/** @param {Loose} part */
const isContent = (part) => part.name !== "interface";

/**
 * @param {Loose | undefined} title
 * @returns {Loose | undefined}
 */
function wrapped(title) {
  if (!title?.text || title.text.includes("<br>")) return title;
  const lines = title.text.match(new RegExp(`\\S.{0,${LONGEST_LINE - 1}}(?=\\s|$)|\\S+`, "g"));
  return { ...title, text: lines.join("<br>") };
}

/** @param {Figure} figure */
function heightOf({ data, layout }) {
  if (layout.meta?.map) return WIDTH;
  const rowHeight = data.some((trace) => trace.texttemplate) ? 2 * ROW_HEIGHT : ROW_HEIGHT;
  const rows = layout.yaxis?.showticklabels ? layout.yaxis.ticktext?.length : 0;
  return rows ? 90 + rowHeight * rows : 0.75 * WIDTH;
}

/** @param {number} at */
const cutLine = (at) => ({ type: "line", x0: at, x1: at, y0: 0, y1: 1, yref: "paper", line: { width: 1.5 } });

/**
 * It keeps the visitor's zoom, hidden traces and round of propagation.
 * @param {Chart} chart
 */
export function forPrint({ plot, root, about: { dark } }) {
  const light = Object.fromEntries(Object.entries(dark).map(([day, night]) => [night, day]));
  /** @type {Figure} */
  const figure = withAllPoints(plot);
  const { data, layout } = decode(structuredClone(figure), light, 1 / textScale(root));
  // A saved picture can't use the page's font, and its margins are measured with the one named here.
  Object.assign(layout.font, { size: FONT_SIZE, family: "Helvetica, Arial, sans-serif" });
  layout.shapes = [...(layout.shapes ?? []).filter(isContent), ...(layout.meta?.cuts ?? []).map(cutLine)];
  for (const axis of [layout.xaxis, layout.yaxis]) axis.title = wrapped(axis.title);
  for (const trace of data) {
    // Cells carry their numbers, so a colour bar would only take their room.
    if (trace.texttemplate) Object.assign(trace, { showscale: false, textfont: { ...trace.textfont, size: 10 } });
    if (typeof trace.marker?.opacity === "object") trace.marker.opacity = 0.9; // a selection dims the other rows
  }
  return { figure: { data: data.filter(isContent), layout }, width: WIDTH, height: heightOf(figure) };
}
