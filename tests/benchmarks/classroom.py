"""Twenty websocket clients share one loopback server: python -m tests.benchmarks.classroom [MINUTES]

Each moves a slider every five seconds and, like a browser, polls for the folds. One real browser holds an upload.
"""

import asyncio
import shutil
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from urllib.parse import parse_qsl

import numpy as np
import psutil
from streamlit.proto.BackMsg_pb2 import BackMsg
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg
from websockets.asyncio.client import connect

from tests.browser.driver import Visitor, launch, serve
from ucl.datasets.template import TEMPLATE

CLIENTS, PAUSE = 20, 5
RANGES = {
    "n_neighbors": (1, 50),
    "beta": (0, 0.99),
    "tau_high": (0.5, 0.95),
    "tau_low": (0.02, 0.45),
    "alpha": (0, 1),
    "rho": (0.02, 1),
}


class Client:
    def __init__(self, socket, number):
        self.socket, self.rng = socket, np.random.default_rng(number)
        self.query, self.widgets, self.values, self.poll = f"v=1&seed={number + 1}", {}, {}, None
        self.own_seed = str(number + 1)

    async def run(self, fragment=""):
        message = BackMsg()
        message.rerun_script.query_string = self.query
        message.rerun_script.fragment_id, message.rerun_script.is_auto_rerun = fragment, bool(fragment)
        for name, value in self.values.items():
            state = message.rerun_script.widget_states.widgets.add(id=self.widgets[name])
            (state.string_array_value if name == "sigma" else state.double_array_value).data.append(value)
        await self.socket.send(message.SerializeToString())
        while not self.read(await asyncio.wait_for(self.socket.recv(), 60)):
            pass

    def read(self, content):
        """Whether this message ends the run."""
        assert b"secret" not in content, "saw another's upload"
        message = ForwardMsg.FromString(content)
        kind, element = message.WhichOneof("type"), message.delta.new_element
        assert not element.HasField("exception"), element.exception.message
        if element.HasField("slider"):
            self.widgets[element.slider.id.rpartition("sidebar-")[2]] = element.slider.id
        elif kind == "page_info_changed":
            self.query = message.page_info_changed.query_string
        elif kind == "auto_rerun":
            self.poll = message.auto_rerun
        elif element.HasField("html") and "<style>" in element.html.body:
            self.poll = None
        return kind == "script_finished" and message.script_finished != ForwardMsg.FINISHED_EARLY_FOR_RERUN

    async def move(self):
        name = self.rng.choice([*RANGES, "sigma"])
        if name == "sigma":
            self.values[name] = str(self.rng.choice(["0.1", "0.3", "0.5", "2", "4"]))
        else:
            self.values[name] = round(self.rng.uniform(*RANGES[name]), 0 if name == "n_neighbors" else 2)
        start = time.perf_counter()
        await self.run()
        seconds, query = time.perf_counter() - start, dict(parse_qsl(self.query))
        assert query.pop("seed") == self.own_seed, "saw another's settings"
        for key, value in query.items():
            assert key == "v" or float(value) == float(self.values[{"k": "n_neighbors"}.get(key, key)])
        return seconds


async def student(address, number, seconds):
    async with connect(
        address.replace("http", "ws") + "/_stcore/stream", subprotocols=["streamlit"], max_size=None, proxy=None
    ) as socket:
        client, times = Client(socket, number), []
        await client.run()
        due = time.monotonic() + client.rng.uniform(0, PAUSE)
        for _ in range(seconds // PAUSE):
            while (left := due - time.monotonic()) > 0:
                await asyncio.sleep(min(left, client.poll.interval) if client.poll else left)
                if client.poll and time.monotonic() < due:
                    await client.run(client.poll.fragment_id)
            times.append(await client.move())
            due += PAUSE
        return times


async def lesson(address, process, seconds):
    students = asyncio.gather(*(student(address, number, seconds) for number in range(CLIENTS)))
    memory = []
    while not students.done():
        await asyncio.wait([students], timeout=seconds / 6)
        memory.append(psutil.Process(process.pid).memory_info().rss >> 20)
    times = np.concatenate(students.result())
    print(
        f"{len(times)} moves, no errors: "
        f"median {np.median(times):.2f} s, 95th percentile {np.quantile(times, 0.95):.2f} s"
    )
    print("server memory in MB, at equal intervals:", memory)


if __name__ == "__main__":
    with serve() as (address, process), launch(shutil.which("chromium")) as browser, ThreadPoolExecutor(1) as pool:
        Visitor(browser, address).open("data").upload("secret.csv", TEMPLATE)
        pool.submit(asyncio.run, lesson(address, process, 60 * int((sys.argv[1:] or [1])[0]))).result()
