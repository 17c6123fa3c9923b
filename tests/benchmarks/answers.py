"""How soon the default studies answer, in a browser and from a cold cache: python -m tests.benchmarks.answers"""

import sys
import time

from tests.browser.driver import Visitor, launch, new_tab
from tests.dashboard.server import serve

RANKING = "sensitivity?v=2&sensitivity_view=ranking"
ANSWERS = {
    "accuracy": "lower with distances to all rows",
    "ablation": "than with P/U/N",
    "sensitivity": "points lower with",
    RANKING: "The variance comes most from",
}
"""For each page, words that it shows once it has a first answer."""


def main():
    with launch() as browser:
        for page in sys.argv[1:] or ANSWERS:
            with serve() as (address, _):
                visitor, start = Visitor(new_tab(browser), address), time.monotonic()
                visitor.page.goto(f"{address}/{page}")
                visitor.page.get_by_text(ANSWERS[page]).first.wait_for(timeout=120_000)
                first = time.monotonic() - start
                visitor.settle().page.context.close()
                print(f"/{page}: a first answer at {first:.1f} s, and the last at {time.monotonic() - start:.1f} s")


if __name__ == "__main__":
    main()
