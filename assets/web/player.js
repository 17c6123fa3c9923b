// Play, pause and scrub the rounds of propagation, without asking the server.

const SECONDS = 7;

/** @param {Chart} chart */
function build(chart) {
  const bar = chart.root.appendChild(document.createElement("div"));
  bar.className = "ucl-player";
  bar.innerHTML =
    '<button type="button">▶ Play</button><input type="range" min="0" step="1" aria-label="Round"><output></output>';
  return bar;
}

/** @param {Chart} chart */
export function attachPlayer(chart) {
  const index = chart.plot.data.findIndex((trace) => trace.meta?.frames);
  if (index < 0) return;
  /** @type {{ frames: Float32Array[], rounds: Int32Array, sizes: number[] }} */
  const { frames, rounds, sizes } = chart.plot.data[index].meta;
  chart.player ??= build(chart);
  const [button, slider, label] = /** @type {[HTMLButtonElement, HTMLInputElement, HTMLOutputElement]} */ ([
    ...chart.player.children,
  ]);
  const last = frames.length - 1;
  let animation = 0;

  /** @param {number} position */
  function mark(position) {
    slider.valueAsNumber = Math.round(position);
    label.textContent = `round ${rounds[Math.round(position)]} of ${rounds[last]}`;
  }

  /** @param {number} position */
  function show(position) {
    const [before, after, share] = [frames[Math.floor(position)], frames[Math.ceil(position)], position % 1];
    const shades = before.map((value, row) => value + share * (after[row] - value));
    const widths = shades.map((value) => sizes[0] + value * (sizes[1] - sizes[0]));
    mark(position);
    Plotly.restyle(chart.plot, { "marker.color": [shades], "marker.size": [widths] }, [index]);
  }

  function stop() {
    cancelAnimationFrame(animation);
    animation = 0;
    button.textContent = "▶ Play";
  }

  function play() {
    // Time runs on a logarithmic scale, because most of the change is in the first rounds.
    const from = Number(slider.value) < last ? Math.log1p(Number(slider.value)) / Math.log1p(last) : 0;
    const start = performance.now();
    const step = () => {
      const elapsed = from + (performance.now() - start) / (1000 * SECONDS);
      show(Math.min(Math.expm1(elapsed * Math.log1p(last)), last));
      if (elapsed < 1) animation = requestAnimationFrame(step);
      else stop();
    };
    button.textContent = "❚❚ Pause";
    step();
  }

  slider.max = String(last);
  mark(last);
  slider.oninput = () => {
    stop();
    show(Number(slider.value));
  };
  button.onclick = () => (animation ? stop() : play());
  chart.stopPlaying = stop;
}
