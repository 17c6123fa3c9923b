"""How long `ucl course` takes, how large the site is, and how soon each page is drawn from disk."""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from tests.browser.driver import launch, new_tab
from tests.browser.test_without_a_server import DRAWN


def seconds_to_draw(browser, path):
    page = new_tab(browser, offline=True)
    page.goto(path.as_uri())
    page.wait_for_function(DRAWN, polling=10)
    seconds = page.evaluate("performance.now()") / 1000
    page.context.close()
    return seconds


def main(folder):
    start = time.perf_counter()
    command = [os.environ["UCL_COMMAND"]] if "UCL_COMMAND" in os.environ else [sys.executable, "-m", "ucl"]
    subprocess.run([*command, "course", "-o", folder], check=True, cwd=tempfile.gettempdir())
    megabytes = sum(path.stat().st_size for path in folder.iterdir()) / 1e6
    print(f"Built in {time.perf_counter() - start:.0f} s, {megabytes:.1f} MB")
    with launch() as browser:
        for path in sorted(set(folder.glob("*.html")) - {folder / "marks.html"}):
            print(f"{path.name}: {seconds_to_draw(browser, path):.2f} s")


if __name__ == "__main__":
    main(Path(sys.argv[1] if len(sys.argv) > 1 else tempfile.mkdtemp()).resolve())
