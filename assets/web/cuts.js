// The histogram's two draggable cuts. The map and the bars follow during the drag; Python hears of it on release.

const NAMES = ["τl", "τh"];
/** @type {Record<string, number>} */
const KEY_STEPS = { ArrowLeft: -0.01, ArrowDown: -0.01, ArrowRight: 0.01, ArrowUp: 0.01 };

/**
 * @param {number} value
 * @param {number} low
 * @param {number} high
 */
const clamp = (value, low, high) => Math.min(Math.max(value, low), high);

/**
 * @param {number} confidence
 * @param {number[]} cuts
 */
function regionOf(confidence, [low, high]) {
  // The margin absorbs float32's rounding of a confidence that sits exactly on a cut.
  return confidence > high + 1e-7 ? "POSITIVE" : confidence < low - 1e-7 ? "NEGATIVE" : "UNCERTAIN";
}

/** @param {Plot} plot */
function withRegions(plot) {
  const indices = plot.data.flatMap((trace, index) => (trace.meta?.region ? [index] : []));
  return { indices, traces: indices.map((index) => plot.data[index]) };
}

/**
 * @param {Chart} map
 * @param {number[]} cuts
 */
function recolourMap(map, cuts) {
  const { indices, traces } = withRegions(map.plot);
  if (!traces.length) return;
  if (!map.points || map.pointsOf !== map.drawn) {
    map.pointsOf = map.drawn;
    map.points = traces.flatMap(({ x, y, customdata, text, marker, meta }) =>
      Array.from(x, (_, i) => ({
        x: x[i],
        y: y[i],
        customdata: customdata[i],
        text: text?.[i],
        "marker.opacity": marker.opacity[i] ?? marker.opacity,
        confidence: meta.confidence[i],
      })),
    );
  }
  const { points } = map;
  const groups = traces.map(({ meta }) => points.filter((point) => regionOf(point.confidence, cuts) === meta.region));
  /** @type {Loose} */
  const update = { name: groups.map((group, i) => `${traces[i].meta.letter} ${group.length.toLocaleString("en")}`) };
  for (const field of ["x", "y", "customdata", "text", "marker.opacity"]) {
    update[field] = groups.map((group) => group.map((point) => point[field]));
  }
  Plotly.restyle(map.plot, update, indices);
}

/**
 * @param {Plot} plot
 * @param {number[]} cuts
 */
function recolourBars(plot, cuts) {
  const { indices, traces } = withRegions(plot);
  const counts = Object.fromEntries(traces.map(({ meta, x }) => [meta.region, new Array(x.length).fill(0)]));
  for (const confidence of plot.layout.meta.confidence) {
    const bins = counts[regionOf(confidence, cuts)];
    bins[Math.min(Math.floor(confidence * bins.length), bins.length - 1)]++;
  }
  Plotly.restyle(plot, { y: traces.map(({ meta }) => counts[meta.region]) }, indices);
}

/** @param {Chart} chart */
function build(chart) {
  const track = chart.root.appendChild(document.createElement("div"));
  track.className = "ucl-cuts";
  track.innerHTML = NAMES.map(
    (name) =>
      `<div role="slider" tabindex="0" aria-label="${name} cut" aria-valuemin="0" aria-valuemax="1"><span></span></div>`,
  ).join("");
  return track;
}

/**
 * @param {Chart} chart
 * @param {Map<string, Chart>} charts
 */
export function attachCuts(chart, charts) {
  const { meta, margin, xaxis } = chart.plot.layout;
  if (!meta?.cuts) {
    chart.track?.remove();
    chart.track = undefined;
    return;
  }
  chart.track ??= build(chart);
  const { track } = chart;
  track.style.inset = `${margin.t}px ${margin.r}px ${margin.b}px ${margin.l}px`;
  const [start, end] = xaxis.range;
  const cuts = [...meta.cuts];
  let frame = 0;

  track.querySelectorAll("div").forEach((handle, which) => {
    const place = () => {
      handle.style.left = `${(100 * (cuts[which] - start)) / (end - start)}%`;
      handle.setAttribute("aria-valuenow", cuts[which]);
      handle.children[0].textContent = `${NAMES[which]} ${cuts[which].toFixed(2)}`;
    };
    /** @param {number} value */
    const move = (value) => {
      cuts[which] = clamp(Math.round(100 * value) / 100, which ? cuts[0] : 0, which ? 1 : cuts[1]);
      place();
      cancelAnimationFrame(frame);
      frame = requestAnimationFrame(() => {
        recolourBars(chart.plot, cuts);
        for (const other of charts.values()) if (other.plot.layout?.meta?.map) recolourMap(other, cuts);
      });
    };
    const commit = () => chart.send({ kind: "cut", cut: which, value: cuts[which] });

    place();
    handle.onpointerdown = (event) => handle.setPointerCapture(event.pointerId);
    handle.onpointermove = (event) => {
      if (!handle.hasPointerCapture(event.pointerId)) return;
      const box = track.getBoundingClientRect();
      move(start + ((event.clientX - box.left) / box.width) * (end - start));
    };
    handle.onlostpointercapture = commit;
    handle.onkeydown = (event) => {
      if (!KEY_STEPS[event.key]) return;
      event.preventDefault();
      move(cuts[which] + KEY_STEPS[event.key]);
    };
    handle.onkeyup = (event) => KEY_STEPS[event.key] && commit();
  });
}
