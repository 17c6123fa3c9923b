// A chart as a figure for a paper: what the screen shows, one column wide and in the light theme.
import { entriesOf, KEY_SIDE, paintKey } from "./legend.js";
import { sceneOf } from "./points.js";
import { paintScene } from "./scene.js";
import { SvgPen } from "./svg.js";
import { decode, textScale } from "./theme.js";
import { currentRound, lastRoundOf } from "./timeline.js";

// In pixels, of which an inch has 96: 3.5 inches, with text of 8 points.
const WIDTH = 336;
const FONT_SIZE = 11;
const ROW_HEIGHT = 17;
const LONGEST_LINE = 34;
const [CAPTION_SIZE, LONGEST_CAPTION_LINE] = [9, 68];
const COLOUR_BAR_HEIGHT = 44;

// A saved picture can't use the page's font, and its text is measured in the one named here.
const FONT = { size: FONT_SIZE, family: "Helvetica, Arial, sans-serif" };

/**
 * Return a copy of a figure in the light theme, and in the font of a saved picture.
 * @param {Chart} chart
 * @param {Figure} figure
 * @returns {Figure}
 */
function onPaper({ root, about: { dark } }, figure) {
  const light = Object.fromEntries(Object.entries(dark).map(([day, night]) => [night, day]));
  const copy = decode(structuredClone(figure), light, 1 / textScale(root));
  Object.assign(copy.layout.font, FONT);
  return copy;
}

/**
 * @param {string} text
 * @param {number} longest
 */
const linesOf = (text, longest) => text.match(new RegExp(`\\S.{0,${longest - 1}}(?=\\s|$)|\\S+`, "g")) ?? [];

/**
 * @param {Loose | undefined} title
 * @returns {Loose | undefined}
 */
function wrapped(title) {
  if (!title?.text || title.text.includes("<br>")) return title;
  return { ...title, text: linesOf(title.text, LONGEST_LINE).join("<br>") };
}

/**
 * Put a caption above a chart of this height, and return the height of both.
 * @param {Loose} layout
 * @param {string} caption
 * @param {number} height
 */
function withCaption(layout, caption, height) {
  const lines = linesOf(caption, LONGEST_CAPTION_LINE);
  if (!lines.length) return height;
  const added = 1.3 * CAPTION_SIZE * (lines.length + 1);
  const text = lines.map((line) => line.replaceAll("&", "&amp;").replaceAll("<", "&lt;")).join("<br>");
  // Labels widen the left margin by an unknown amount, so the caption is placed from the plot's top right corner.
  const corner = { xref: "paper", yref: "paper", x: 1, y: 1, xanchor: "right", yanchor: "bottom", showarrow: false };
  const place = { ...corner, xshift: layout.margin.r, yshift: layout.margin.t + 4, width: WIDTH - 6, align: "left" };
  layout.annotations = [...(layout.annotations ?? []), { text, font: { size: CAPTION_SIZE }, ...place }];
  layout.margin.t += added;
  return height + added;
}

/** @param {Figure} figure */
function heightOf({ data, layout }) {
  const rowHeight = data.some((trace) => trace.texttemplate) ? 2 * ROW_HEIGHT : ROW_HEIGHT;
  const rows = layout.yaxis?.showticklabels ? layout.yaxis.ticktext?.length : 0;
  return rows ? 90 + rowHeight * rows : 0.75 * WIDTH;
}

/** @param {number} at */
const cutLine = (at) => ({ type: "line", x0: at, x1: at, y0: 0, y1: 1, yref: "paper", line: { width: 1.5 } });

/** @param {Chart} chart A chart other than a map. */
export function forPrint(chart) {
  const { data, layout } = onPaper(chart, { data: chart.plot.data, layout: chart.plot.layout });
  const round = layout.meta?.timeline && Number.isFinite(currentRound()) ? [currentRound()] : [];
  layout.shapes = [...(layout.shapes ?? []), ...[...(layout.meta?.cuts ?? []), ...round].map(cutLine)];
  for (const axis of [layout.xaxis, layout.yaxis]) axis.title = wrapped(axis.title);
  let height = heightOf({ data, layout });
  for (const trace of data.filter(({ texttemplate }) => texttemplate)) {
    trace.textfont = { ...trace.textfont, size: 10 };
    if (trace.colorbar?.orientation !== "h") continue;
    trace.colorbar.title = wrapped(trace.colorbar.title);
    layout.margin.t += COLOUR_BAR_HEIGHT;
    height += COLOUR_BAR_HEIGHT;
  }
  height = withCaption(layout, chart.about.caption ?? "", height);
  return { figure: { data, layout }, width: WIDTH, height };
}

/**
 * Write a map's legend and caption beneath it, and return where they end.
 * @param {SvgPen} pen
 * @param {Figure} figure
 * @param {number} top
 */
function writeLegend(pen, { data, layout }, top) {
  const last = lastRoundOf(data);
  const round = last === undefined ? "" : `round ${Math.min(Math.round(currentRound()), last)} of ${last}`;
  const entries = entriesOf(data);
  const notes = [round, layout.meta.caption].filter(Boolean).map((words) => ({ trace: undefined, words }));
  pen.font = `400 ${FONT.size}px ${FONT.family}`;
  let left = 0;
  for (const { trace, words } of [...entries, ...notes]) {
    const keyWidth = trace ? paintKey(new SvgPen(), trace, 0, 0) + 3 : 0;
    const width = keyWidth + pen.measureText(words).width;
    if (left && left + width > WIDTH) [left, top] = [0, top + ROW_HEIGHT];
    if (trace) paintKey(pen, trace, left, top);
    Object.assign(pen, { fillStyle: layout.font.color, globalAlpha: 1 });
    pen.fillText(words, left + keyWidth, top + KEY_SIDE - 3);
    left += width + 10;
  }
  return top + ROW_HEIGHT;
}

/** @param {Chart} chart */
export function mapAsSvg(chart) {
  const shown = sceneOf(chart);
  const figure = onPaper(chart, { data: shown.traces, layout: shown.layout });
  const [map, page, height] = [new SvgPen(), new SvgPen(), (WIDTH * shown.height) / shown.width];
  paintScene(map, { ...shown, traces: figure.data, layout: figure.layout, width: WIDTH, height, memory: {} });
  page.parts.push('<rect width="100%" height="100%" fill="#fff"/>', map.toSvg(WIDTH, height));
  page.add("rect", { x: 0.5, y: 0.5, width: WIDTH - 1, height: height - 1, fill: "none", stroke: "#c9d0d8" });
  return page.toSvg(WIDTH, writeLegend(page, figure, height + 4));
}
