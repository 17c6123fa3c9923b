"""A hundred visitors share one loopback server: python -m tests.benchmarks.classroom [MINUTES [VISITORS]]

Each drags a random slider to a random value every five seconds, on the default data. One real browser holds an upload.
"""

import asyncio
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import psutil

from tests.browser.driver import Visitor, launch, new_tab
from tests.dashboard.client import visiting
from tests.dashboard.server import serve
from ucl._parameters import MODEL_PARAMETERS, SIGMA
from ucl.dashboard.state.address import from_query
from ucl.datasets.template import TEMPLATE

PAUSE, ARRIVAL_SECONDS = 5, 40
RANGES = {
    "n_neighbors": (1, 50),
    "beta": (0, 0.99),
    "tau_high": (0.5, 0.95),
    "tau_low": (0.02, 0.45),
    "alpha": (0, 1),
    "rho": (0.02, 1),
}


def random_drag(rng):
    name = str(rng.choice([*RANGES, "sigma"]))
    if name == "sigma":
        return name, rng.choice(SIGMA.stops, 4).tolist()
    return name, np.linspace(*rng.uniform(*RANGES[name], 2), 4).round(0 if name == "n_neighbors" else 2).tolist()


async def student(address, number, start, seconds):
    rng, times = np.random.default_rng(number), []
    own = {name: parameter.default for name, parameter in MODEL_PARAMETERS.items()}
    await asyncio.sleep(rng.uniform(0, ARRIVAL_SECONDS - 10))
    async with visiting(address, "?v=2") as client:
        for due in start + rng.uniform(0, PAUSE) + np.arange(0, seconds, PAUSE):
            await asyncio.sleep(due - time.monotonic())
            name, values = random_drag(rng)
            times.append(await client.drag(name, values))
            own[name] = values[-1]
            shown = from_query(client.query).settings
            assert own == {name: getattr(shown, name) for name in own}, "lost a move, or saw another's"
            assert "secret" not in client.text, "saw another's upload"
    return times


def megabytes(process):
    server = psutil.Process(process.pid)
    return sum(each.memory_info().rss for each in (server, *server.children())) >> 20


async def lesson(address, process, seconds, n_visitors):
    start, memory = time.monotonic() + ARRIVAL_SECONDS, []
    students = asyncio.gather(*(student(address, number, start, seconds) for number in range(n_visitors)))
    await asyncio.wait([students], timeout=ARRIVAL_SECONDS)
    while not students.done():
        memory.append(megabytes(process))
        await asyncio.wait([students], timeout=seconds / 10)
    times = np.concatenate(students.result())
    print(
        f"{len(times)} moves, none lost: median {np.median(times):.2f} s, 95% within {np.quantile(times, 0.95):.2f} s"
    )
    print("MB of the server and its workers, at equal intervals:", memory)


if __name__ == "__main__":
    minutes, n_visitors = [*map(int, sys.argv[1:]), *(10, 100)[len(sys.argv) - 1 :]]
    with serve() as (address, process), launch() as browser, ThreadPoolExecutor(1) as pool:
        Visitor(new_tab(browser), address).open("data").upload("secret.csv", TEMPLATE)
        pool.submit(asyncio.run, lesson(address, process, 60 * minutes, n_visitors)).result()
