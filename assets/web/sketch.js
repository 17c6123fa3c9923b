// A small map that is only looked at. It needs no Plotly, so a page can have dozens.
import { element } from "./elements.js";
import { freshPen, paintScene, prepareLayout } from "./scene.js";
import { figureOf } from "./sections.js";
import { isDark } from "./theme.js";

/** @returns {Widget} */
export function createSketch() {
  const root = element("canvas", { className: "ucl-sketch", role: "img" });
  /** @type {Sections} */
  let sections;
  let look = "";

  function paint() {
    const size = { width: root.clientWidth, height: root.clientHeight };
    const now = JSON.stringify([sections, size, isDark(root)]);
    if (!size.width || look === now) return;
    look = now;
    const about = JSON.parse(sections.about);
    const { data, layout, rows } = figureOf(sections, isDark(root) ? about.dark : {}, 1);
    prepareLayout(layout);
    const [across, up] = [
      layout.meta.spans[0] / size.width,
      (layout.meta.spans[1] * layout.yaxis.scaleratio) / size.height,
    ];
    const ranges = [layout.xaxis, layout.yaxis].map(({ range: [low, high] }, axis) => {
      const extra = ((high - low) * (Math.max(across, up) / [across, up][axis] - 1)) / 2;
      return [low - extra, high + extra];
    });
    root.ariaLabel = about.label;
    const scene = {
      ...size,
      ranges,
      traces: data,
      layout,
      rows: /** @type {Rows} */ (rows),
      memory: {},
      repaint: paint,
    };
    paintScene(freshPen(root, size), scene);
  }

  const resizer = new ResizeObserver(paint);
  resizer.observe(root);
  return {
    root,
    show(next) {
      sections = next;
      paint();
    },
    follow: () => false,
    remove: () => resizer.disconnect(),
  };
}
