// The buttons that save a chart as SVG or PNG, and its data as CSV.
import { saveBlob, saveFile } from "./files.js";
import { forPrint } from "./print.js";

/** @param {string} label */
function plainText(label) {
  /** @type {Record<string, string>} */
  const entities = { "&lt;": "<", "&gt;": ">", "&amp;": "&" };
  return label
    .replaceAll("<br>", "; ")
    .replace(/<\/?b>/g, "")
    .replace(/&(lt|gt|amp);/g, (entity) => entities[entity]);
}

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

/** @param {Figure} figure */
function chartCsv({ data, layout }) {
  /**
   * @param {Loose | undefined} axis
   * @param {number} position
   */
  const named = (axis, position) => axis?.ticktext?.[Math.round(position)] ?? position;
  /** @type {(string | number | undefined)[][]} */
  const rows = [["series", "x", "y", "value", "row", "about"]];
  for (const trace of data.filter(({ name }) => name !== "interface")) {
    const { name, x, y, z, meta } = trace;
    /**
     * @param {number} a
     * @param {number} b
     */
    const place = (a, b) => [name, named(layout.xaxis, a), named(layout.yaxis, b)];
    /** @param {number} row */
    const number = (row) => (meta?.event === "sample" ? row + 1 : undefined);
    if (z) {
      for (const [j, line] of (trace.customdata ?? z).entries()) {
        for (const [i, value] of line.entries()) {
          rows.push([...place(x?.[i] ?? i, y?.[j] ?? j), value, number(meta?.rows?.[i]), ""]);
        }
      }
      continue;
    }
    for (let i = 0; i < x.length; i++) {
      const shade = at(trace.marker?.color, i);
      const about = at(trace.text ?? trace.hovertext, i);
      rows.push([...place(x[i], y[i]), typeof shade === "number" ? shade : "", number(trace.customdata?.[i]), about]);
    }
  }
  return `\ufeff${rows.map((row) => row.map(cell).join(",")).join("\r\n")}\r\n`;
}

/** @param {Chart} chart */
function saveCsv({ plot, name, about }) {
  if (about.csv) saveFile(about.csv, `${name}.csv`);
  else saveBlob(new Blob([chartCsv(plot)], { type: "text/csv" }), `${name}.csv`);
}

/**
 * @param {string} label
 * @param {() => unknown} click
 */
function button(label, click) {
  const svg = `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 20 20"><text x="10" y="14" text-anchor="middle"
    font-size="10" font-weight="700" font-family="sans-serif" fill="#7d8896">${label}</text></svg>`;
  return { name: label, title: `Download as ${label}`, icon: { svg }, click };
}

/** @param {Chart} chart */
export function exportButtons(chart) {
  /** @type {(format: string, scale: number) => () => unknown} */
  const image = (format, scale) => () => {
    const { figure, width, height } = forPrint(chart);
    Plotly.downloadImage(figure, { format, scale, width, height, filename: chart.name });
  };
  return [button("SVG", image("svg", 1)), button("PNG", image("png", 4)), button("CSV", () => saveCsv(chart))];
}
