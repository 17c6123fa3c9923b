"""From releasing a slider to the repainted Overview, in Chromium: python -m tests.benchmarks.latency"""

import io
import os
import shutil
import tempfile
import time

import numpy as np

from tests.benchmarks.common import synthetic
from tests.browser.driver import Visitor, launch, serve
from ucl._parameters import MODEL_PARAMETERS

# Each map's time is that of the first frame after its last change; accuracy's is that of its first new figure.
_WATCH = """() => {
  window.marks = {};
  addEventListener("pointerup", () => (window.marks = { release: performance.now() }), true);
  const stamp = (name) => requestAnimationFrame(() => setTimeout(() => (window.marks[name] = performance.now())));
  let shown = "";
  new MutationObserver((changes) => {
    for (const { target, attributeName } of changes) if (attributeName === "data-draws") stamp(target.dataset.chart);
    const now = document.querySelector('[data-stat="held-out"] strong')?.textContent;
    if (now && now !== shown && now !== "…" && !window.marks.accuracy) stamp("accuracy");
    shown = now ?? shown;
  }).observe(document.body, { subtree: true, childList: true, attributes: true });
}"""


def first_start(browser):
    with tempfile.TemporaryDirectory() as empty:
        visitor, start = Visitor(browser, ""), time.perf_counter()
        with serve(env=os.environ | {"XDG_CACHE_HOME": empty}) as (address, _):
            visitor.page.goto(address)
            visitor.page.wait_for_function("document.querySelectorAll('.ucl-chart[data-draws]').length === 4")
            drawn = time.perf_counter() - start
            visitor.page.wait_for_selector('[data-stat="held-out"]:not(.ucl-provisional)')
            print(f"start: all views at {drawn:.1f} s, ten draws at {time.perf_counter() - start:.1f} s")
            visitor.page.close()


def moves(browser, address, dataset):
    """Every move is to a setting that the server has not seen, made while the last one's folds may still run."""
    visitor, rng, times = Visitor(browser, address).open(f"?v=2&dataset={dataset}"), np.random.default_rng(0), []
    visitor.page.wait_for_function("document.body.textContent.includes('until UMAP') === false", timeout=400_000)
    visitor.settle().page.evaluate(_WATCH)
    spans = {"sigma": (0.6, 1), "beta": (0.6, 1), "tau_high": (0.5, 0.9), "tau_low": (0.08, 0.4), "rho": (0.05, 0.35)}
    for name in [*MODEL_PARAMETERS] * 4:
        visitor.grab(name, rng.uniform(*spans.get(name, (0.1, 0.9))))
        visitor.page.mouse.up()
        visitor.page.wait_for_timeout(1500)
        marks = visitor.page.evaluate("window.marks")
        times.append({view: (mark - marks["release"]) / 1000 for view, mark in marks.items()})
    views = ("confidences", "partitions", "prototypes", "accuracy")
    medians = (f"{view} {np.median([move[view] for move in times if view in move]):.2f} s" for view in views)
    whole = np.median([max(move.get(view, 0) for view in views) for move in times if len(move) > 1])
    print(f"{dataset}: {', '.join(medians)}; all four {whole:.2f} s")
    visitor.page.close()


def large_map(browser, address):
    data = synthetic(100_000, 2, 3)
    np.savez(content := io.BytesIO(), X=data.X, candidates=data.candidates)
    visitor = (
        Visitor(browser, address).open("data").upload("large.npz", content.getvalue()).go("Pipeline", "Partitions")
    )
    visitor.page.get_by_role("button", name="Fit all rows").click()
    visitor.page.get_by_text("All 100,000 rows").wait_for(timeout=300_000)
    plot, mouse = visitor.settle().plot("partitions"), visitor.page.mouse
    plot.hover()
    plot.get_by_label("Pan").click()
    x, y = visitor.pixel("partitions", 0, 0)
    mouse.move(x, y)
    mouse.down()
    start = time.perf_counter()
    mouse.move(x + 120, y, steps=40)  # each step waits for the frame that handles it
    print(f"100,000 points: {(time.perf_counter() - start) / 40 * 1000:.0f} ms a frame while panning")


if __name__ == "__main__":
    with launch(shutil.which("chromium")) as browser:
        first_start(browser)
        with serve() as (address, _):
            moves(browser, address, "fashion")
            moves(browser, address, "lost")
            large_map(browser, address)
