"""How soon the default studies answer, in a browser and from a cold cache: python -m tests.benchmarks.answers"""

import shutil
import sys
import time

from tests.browser.driver import Visitor, launch, new_tab
from tests.dashboard.server import serve

WIDEST_POINTS, FEWEST_CLEAR = 1.5, 3
PAGES = sys.argv[1:] or ("ablation", "sensitivity")
READ_CHANGES = """() => {
  const trace = document.querySelector(':is([data-chart=differences], [data-chart=curves]) .js-plotly-plot')?.data?.[0];
  if (!trace) return [];
  const [changes, bars] = trace.error_x ? [trace.x, trace.error_x] : [trace.y, trace.error_y];
  return [...changes].map((change, index) => [Math.abs(change), bars.array[index]]).filter(([, width]) => width);
}"""


def watch(visitor, page):
    """The seconds from which the chart stayed precise enough, those until it was final, and its final changes."""
    start, precise_since = time.monotonic(), None
    visitor.page.goto(f"{visitor.address}/{page}")
    while not visitor.page.get_by_text("More repeats").count():
        changes = visitor.page.evaluate(READ_CHANGES)
        n_clear = sum(size > interval for size, interval in changes)
        is_precise = n_clear >= FEWEST_CLEAR and max(interval for _, interval in changes) <= WIDEST_POINTS
        precise_since = (precise_since or time.monotonic() - start) if is_precise else None
        visitor.page.wait_for_timeout(300)
    final = time.monotonic() - start
    return precise_since, final, visitor.settle().page.evaluate(READ_CHANGES)


def main():
    with launch(shutil.which("chromium")) as browser:
        for page in PAGES:
            with serve() as (address, _):
                visitor = Visitor(new_tab(browser), address)
                precise, final, changes = watch(visitor, page)
                visitor.page.context.close()
            n_clear = sum(size > interval for size, interval in changes)
            since = "never" if precise is None else f"from {precise:.1f} s"
            print(f"/{page}: within ±{WIDEST_POINTS} points {since}; final at {final:.1f} s, {n_clear} changes clear")


if __name__ == "__main__":
    main()
