"""How the Overview follows a slider, in Chromium: python -m tests.benchmarks.latency"""

import asyncio
import io
import os
import sys
import tempfile
import time

import numpy as np

from tests.benchmarks.common import synthetic
from tests.browser.driver import Visitor, launch, new_tab
from tests.dashboard.server import serve
from ucl._parameters import MODEL_PARAMETERS, STAGE_PARAMETERS

# A picture is new if it was drawn for another value since the last frame. Reading its pixels would cost frames.
_WATCH = """() => {
  const last = {};
  const find = (selector) => document.querySelector(selector);
  const drawings = (name, chart = find(`[data-chart=${name}]`)) => () => String(Object.values(chart.dataset));
  const [prototypes, headline] = ["prototypes", "headline"].map((name) => find(`[data-panel=${name}]`));
  const readers = {
    confidences: drawings("confidences"),
    partitions: drawings("partitions"),
    prototypes: drawings("prototypes"),
    accuracy: () => headline.dataset.caption, // the settings that it was computed for, since its digits may repeat
    current: () => !prototypes.dataset.behind && !headline.dataset.behind,
  };
  window.changes = [];
  addEventListener("pointerup", () => changes.push(["release", performance.now()]), true);
  (function look() {
    for (const [name, read] of Object.entries(readers)) {
      const now = read();
      if (now !== last[name]) changes.push([name, performance.now()]);
      last[name] = now;
    }
    requestAnimationFrame(look);
  })();
}"""
SPANS = {"tau_high": (0.25, 0.95), "tau_low": (0.02, 0.55), "rho": (0.02, 0.4), "beta": (0.3, 1)}
SECONDS = 2


def first_start(browser):
    with tempfile.TemporaryDirectory() as empty:
        visitor, start = Visitor(new_tab(browser), ""), time.perf_counter()
        with serve(env=os.environ | {"XDG_CACHE_HOME": empty}) as (address, _):
            visitor.page.goto(address)
            visitor.page.wait_for_function("document.querySelectorAll('.ucl-chart[data-draws]').length >= 3")
            drawn = time.perf_counter() - start
            visitor.page.wait_for_selector("text=averaged over 10 tests")
            print(f"start: all views at {drawn:.1f} s, ten draws at {time.perf_counter() - start:.1f} s")
            visitor.page.close()


def drag(visitor, name):
    """Sweep a slider to and fro for two seconds and let go. Returns when each view changed, from the release."""
    low, high = SPANS.get(name, (0, 1))
    visitor.grab(name, low)
    (left, y), (right, _) = visitor.along(name, low), visitor.along(name, high)
    visitor.page.evaluate("changes = []")
    start, n_sweeps = time.perf_counter(), 5.4 if MODEL_PARAMETERS[name].stops else 1.4  # stops are few and far apart
    while (share := (time.perf_counter() - start) / SECONDS) < 1:
        # A real mouse does not wait for the page to have handled its last move, as Playwright's would.
        x = left + (right - left) * (1 - abs(share * n_sweeps % 2 - 1))
        visitor.page._loop.create_task(visitor.page.mouse._impl_obj.move(x, y, 1))
        visitor.page._sync(asyncio.sleep(1 / 60))
    visitor.page.mouse.up()
    changes = visitor.settle().page.evaluate("changes")
    release = next(at for view, at in changes if view == "release")
    return [(view, (at - release) / 1000) for view, at in changes]


def drags(browser, address, dataset):
    visitor = Visitor(new_tab(browser), address).open(f"?v=2&dataset={dataset}")
    visitor.page.wait_for_function("document.body.textContent.includes('until UMAP') === false", timeout=400_000)
    visitor.settle().page.evaluate(_WATCH)
    print(f"{dataset}: new pictures a second, and seconds from the release to the final prototypes and accuracy")
    for name in STAGE_PARAMETERS:
        changes = drag(visitor, name)
        views = ("confidences", "partitions", "prototypes", "accuracy")
        rates = (f"{view} {sum(of == view and at < 0 for of, at in changes) / SECONDS:4.1f}" for view in views)
        final = max(at for view, at in changes if view == "current")
        print(f"  {name:12}{', '.join(rates)}; final {final:.2f}")
        visitor.click("Reset")
    visitor.page.close()


def large_map(browser, address):
    data = synthetic(100_000, 2, 3)
    np.savez(content := io.BytesIO(), X=data.X, candidates=data.candidates)
    visitor = (
        Visitor(new_tab(browser), address)
        .open("data")
        .upload("large.npz", content.getvalue())
        .go("Pipeline", "Partitions")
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
    with launch() as browser:
        first_start(browser)
        with serve() as (address, _):
            for dataset in sys.argv[1:] or ("fashion", "lost"):
                drags(browser, address, dataset)
            if not sys.argv[1:]:
                large_map(browser, address)
