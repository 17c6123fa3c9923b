"""A visitor without a browser, who speaks Streamlit's protocol and the channel's as a browser would."""

import asyncio
import json
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import asynccontextmanager
from urllib.parse import parse_qsl

from streamlit.proto.BackMsg_pb2 import BackMsg
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg
from websockets.asyncio.client import connect

from tests.panels.tab import words_in


class Client:
    def __init__(self, streamlit, channel, path):
        self.streamlit, self.channel, (self.page, _, self.link) = streamlit, channel, path.partition("?")
        self.dock, self.fixed_html, self.panels, self.report = {}, "", {}, None
        self.n_actions, self._news = 0, asyncio.Condition()

    async def run_script(self):
        request, self.fixed_html = BackMsg(), ""
        request.rerun_script.page_name, request.rerun_script.query_string = self.page, self.link
        await self.streamlit.send(request.SerializeToString())
        while True:
            message = ForwardMsg.FromString(await asyncio.wait_for(self.streamlit.recv(), 120))
            kind, element = message.WhichOneof("type"), message.delta.new_element
            assert kind != "page_not_found" and not element.HasField("exception"), element.exception.message
            if element.HasField("bidi_component") and '"token"' in element.bidi_component.json:
                self.dock = json.loads(element.bidi_component.json)
            elif "<style>" not in element.html.body:
                self.fixed_html += element.html.body
            if kind == "script_finished" and message.script_finished != ForwardMsg.FINISHED_EARLY_FOR_RERUN:
                return

    async def send(self, *actions):
        numbered = [action | {"number": self.n_actions + at} for at, action in enumerate(actions, start=1)]
        self.n_actions += len(actions)
        message = {"token": self.dock["token"], "connection": "only", "sender": "client", "actions": numbered}
        await self.channel.send(json.dumps(message))

    async def listen(self):
        async for text in self.channel:
            report = json.loads(text)
            for name, content in report["panels"].items():
                self.panels[name] = _completed(content, self.panels.get(name, {}))
            if report["outdatedArrangement"] == self.dock["arrangement"]:
                await self.run_script()
                continue
            async with self._news:
                self.report = report
                self._news.notify_all()

    async def until(self, holds):
        """Wait until all actions are confirmed and the condition holds."""
        async with asyncio.timeout(120), self._news:
            await self._news.wait_for(lambda: self.report and self.report["confirmed"][1] == self.n_actions and holds())

    async def settle(self):
        def is_final(name, reasons):
            return reasons == ["a slow fit"] or not (reasons or self.panels[name]["isUnfinished"])

        await self.until(lambda: all(is_final(*entry) for entry in self.report["outdated"].items()))

    async def drag(self, name, values):
        """Pass through the values and let go. Returns the seconds from then to the Overview's accuracy."""
        for value in values:
            await self.send({"kind": "set", "values": {name: value}, "isDragging": True})
            await asyncio.sleep(0.05)
        await self.send({"kind": "set", "values": {}, "isDragging": False})
        start = time.perf_counter()
        await self.until(lambda: not self.report["outdated"]["headline"])
        return time.perf_counter() - start

    @property
    def query(self):
        return dict(parse_qsl(self.report["query"]))

    @property
    def text(self):
        return words_in(self.fixed_html + "".join(self.panels[name]["html"] for name in self.report["outdated"]))


def _completed(content, before):
    """Fill in the parts that a report left out because they are as they were."""
    widgets = {
        name: {key: before["widgets"][name][key] if text is None else text for key, text in sections.items()}
        for name, sections in content["widgets"].items()
    }
    return before | {key: part for key, part in content.items() if part is not None} | {"widgets": widgets}


@asynccontextmanager
async def visiting(address, path):
    root, options = address.replace("http", "ws"), {"max_size": None, "proxy": None, "open_timeout": 60}
    async with connect(f"{root}/_stcore/stream", subprotocols=["streamlit"], **options) as streamlit:
        client = Client(streamlit, None, path)
        await client.run_script()
        async with connect(f"{root}/ucl/live", **options) as client.channel, asyncio.TaskGroup() as group:
            await client.send()
            listening = group.create_task(client.listen())
            yield client
            listening.cancel()


def fresh_load(address, path):
    """Return a client that has opened the page, waited for all its results, and left."""

    async def load():
        async with visiting(address, path) as client:
            await client.settle()
            return client

    with ThreadPoolExecutor(1) as thread:  # Playwright has an event loop running in this one
        return thread.submit(asyncio.run, load()).result()
