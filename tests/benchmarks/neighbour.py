"""A visitor's moves while another runs the heaviest things allowed: python -m tests.benchmarks.neighbour"""

import asyncio
import io
import tempfile
from concurrent.futures import ThreadPoolExecutor

import numpy as np

from tests.benchmarks.classroom import megabytes
from tests.benchmarks.common import synthetic
from tests.browser.driver import Visitor, launch, new_tab
from tests.dashboard.client import visiting
from tests.dashboard.server import serve


async def moves(address, seed):
    """Each to a value that the server has not seen."""
    rng, times = np.random.default_rng(seed), []
    async with visiting(address, f"?v=2&seed={seed}") as client:
        for _ in range(15):
            times.append(await client.drag("beta", [round(rng.uniform(0.7, 0.99), 2)]))
            await asyncio.sleep(1)
    return times


def exact_birdsong(visitor):
    visitor.open("?v=1&dataset=birdsong&solver=exact").page.get_by_role("button", name="Run it").click()


def all_of_a_large_file(visitor):
    data = synthetic(200_000, 200, 10)
    np.savez(content := io.BytesIO(), X=data.X, candidates=data.candidates)
    with tempfile.NamedTemporaryFile(suffix=".npz") as file:
        file.write(content.getvalue())
        file.flush()
        visitor.open("data").page.locator("input[type=file]").set_input_files(file.name)
        visitor.page.get_by_role("button", name="Fit all rows").click(timeout=120_000)


def main():
    with serve() as (address, process), launch() as browser, ThreadPoolExecutor(1) as pool:
        for seed, start in enumerate((exact_birdsong, all_of_a_large_file), start=1):
            start(visitor := Visitor(new_tab(browser), address))
            times = pool.submit(asyncio.run, moves(address, seed)).result()
            memory = f"{megabytes(process):,} MB in all"
            print(f"{start.__name__}: median {np.median(times):.2f} s, slowest {max(times):.2f} s; {memory}")
            visitor.page.context.close()


if __name__ == "__main__":
    main()
