"""From a key to the next item's frame, in a review of 2,000 rows: python -m tests.benchmarks.next_item"""

import io

import numpy as np

from tests.benchmarks.common import synthetic
from tests.browser.driver import Visitor, launch, new_tab
from tests.dashboard.server import serve

PRESS = """async () => {
  const review = document.querySelector(".ucl-review"), before = review.dataset.row, start = performance.now();
  document.body.dispatchEvent(new KeyboardEvent("keydown", { key: "Enter", bubbles: true }));
  do await new Promise(requestAnimationFrame); while (!review.dataset.row || review.dataset.row === before);
  return (performance.now() - start) / 1000;
}"""

if __name__ == "__main__":
    data = synthetic(2000, 50, 10)
    np.savez(content := io.BytesIO(), X=data.X, candidates=data.candidates)
    with serve() as (address, _), launch() as browser:
        visitor = (
            Visitor(new_tab(browser), address)
            .open("data")
            .upload("rows.npz", content.getvalue())
            .go("Your data", "Results")
        )
        seconds = []
        for _ in range(100):
            seconds.append(visitor.page.evaluate(PRESS))
            visitor.page.wait_for_timeout(300)
        checked = visitor.settle().stat("checked")
        print(f"{checked} checks, three a second: median {np.median(seconds):.3f} s, worst {max(seconds):.3f} s")
