// Saves a chart as SVG or PNG, and its data as CSV.
import { element } from "./elements.js";
import { saveBlob, saveFile } from "./files.js";
import { sceneOf } from "./points.js";
import { forPrint, mapAsSvg } from "./print.js";
import { plainText } from "./theme.js";

const PNG_SCALE = 4;

/** @param {string | number | undefined} value */
function cell(value) {
  if (typeof value === "number") return Number.isNaN(value) ? "" : String(Number(value.toPrecision(7)));
  const text = plainText(value ?? "");
  // The apostrophe keeps a spreadsheet from running a name as a formula.
  return `"${(/^\s*[=+\-@]/.test(text) ? `'${text}` : text).replaceAll('"', '""')}"`;
}

/**
 * @param {any} values
 * @param {number} index
 */
function at(values, index) {
  return typeof values === "object" ? values?.[index] : undefined;
}

/**
 * @param {Trace[]} data
 * @param {Loose} layout
 */
function chartCsv(data, layout) {
  /**
   * @param {Loose | undefined} axis
   * @param {number} position
   */
  const named = (axis, position) => axis?.ticktext?.[Math.round(position)] ?? position;
  /** @type {(string | number | undefined)[][]} */
  const rows = [["series", "x", "y", "value", "row", "about"]];
  for (const trace of data.filter(({ name, meta }) => !meta?.isLines && (name || meta?.event))) {
    const { name, x, y, z, meta } = trace;
    /**
     * @param {number} a
     * @param {number} b
     */
    const place = (a, b) => [name, named(layout.xaxis, a), named(layout.yaxis, b)];
    /**
     * A row is called what the page calls it.
     * @param {number} point
     */
    const rowAt = (point) =>
      meta?.event === "sample"
        ? (/^<b>(.*?)<\/b>/.exec(trace.text?.[point])?.[1] ?? trace.customdata[point] + 1)
        : undefined;
    if (z) {
      for (const [j, line] of (trace.customdata ?? z).entries()) {
        for (const [i, value] of line.entries()) {
          rows.push([...place(x?.[i] ?? i, y?.[j] ?? j), value, undefined, ""]);
        }
      }
      continue;
    }
    for (let i = 0; i < x.length; i++) {
      const shade = at(trace.marker?.color, i);
      const about = at(trace.text ?? trace.hovertext, i);
      rows.push([...place(x[i], y[i]), typeof shade === "number" ? shade : "", rowAt(i), about]);
    }
  }
  return `\ufeff${rows.map((row) => row.map(cell).join(",")).join("\r\n")}\r\n`;
}

/** @param {Chart} chart */
export function saveCsv(chart) {
  const { plot, name, about } = chart;
  if (about.csv) return saveFile(about.csv, `${name}.csv`);
  const traces = plot.layout.meta?.map ? sceneOf(chart).traces : plot.data;
  saveBlob(new Blob([chartCsv(traces, plot.layout)], { type: "text/csv" }), `${name}.csv`);
}

/**
 * @param {Chart} chart
 * @param {"svg" | "png"} format
 */
export async function saveImage(chart, format) {
  if (!chart.plot.layout.meta?.map) {
    const { figure, width, height } = forPrint(chart);
    const scale = format === "png" ? PNG_SCALE : 1;
    return Plotly.downloadImage(figure, { format, scale, width, height, filename: chart.name });
  }
  const svg = new Blob([mapAsSvg(chart)], { type: "image/svg+xml" });
  if (format === "svg") return saveBlob(svg, `${chart.name}.svg`);
  const image = element("img", { src: URL.createObjectURL(svg) });
  await image.decode();
  const canvas = element("canvas", { width: PNG_SCALE * image.width, height: PNG_SCALE * image.height });
  canvas.getContext("2d")?.drawImage(image, 0, 0, canvas.width, canvas.height);
  URL.revokeObjectURL(image.src);
  canvas.toBlob((png) => png && saveBlob(png, `${chart.name}.png`));
}
