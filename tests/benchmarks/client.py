"""A visitor without a browser, who speaks Streamlit's protocol and the live channel's as a browser would."""

import asyncio
import json
import time
from contextlib import asynccontextmanager
from urllib.parse import parse_qsl

from streamlit.proto.BackMsg_pb2 import BackMsg
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg
from websockets.asyncio.client import connect


class Client:
    def __init__(self, page, query):
        self.page, self.query, self.token, self.poll, self.text = page, query, None, None, ""
        self.live, self.number, self.answered, self.address = None, 0, asyncio.Event(), {}

    async def run(self, fragment=""):
        message = BackMsg()
        message.rerun_script.query_string = self.query
        message.rerun_script.fragment_id, message.rerun_script.is_auto_rerun = fragment, bool(fragment)
        await self.page.send(message.SerializeToString())
        while not self._read_page(await asyncio.wait_for(self.page.recv(), 120)):
            pass

    def _read_page(self, content):
        """Whether this message ends the run."""
        assert b"secret" not in content, "saw another's upload"
        message = ForwardMsg.FromString(content)
        kind, element = message.WhichOneof("type"), message.delta.new_element
        assert not element.HasField("exception"), element.exception.message
        if element.HasField("bidi_component") and '"token"' in element.bidi_component.json:
            self.token = json.loads(element.bidi_component.json)["token"]
        elif kind == "auto_rerun":
            self.poll = message.auto_rerun
        elif element.HasField("html"):
            self.poll = None if "<style>" in element.html.body else self.poll
            self.text += element.html.body
        return kind == "script_finished" and message.script_finished != ForwardMsg.FINISHED_EARLY_FOR_RERUN

    async def keep_polling(self):
        while self.poll:
            await asyncio.sleep(self.poll.interval)
            await self.run(self.poll.fragment_id)

    async def listen(self):
        async for text in self.live:
            message = json.loads(text)
            assert message["kind"] != "rerun", "the live channel gave up"
            if message["kind"] == "state" and message["query"]:
                self.address = dict(parse_qsl(message["query"]))
            elif message["kind"] == "text" and message["name"] == "score" and message["move"] == self.number:
                self.answered.set()

    async def drag(self, name, values):
        """Pass through the values and let go. Returns the seconds from then to the accuracy."""
        for position, value in enumerate([*values, values[-1]]):
            self.number += 1
            self.answered.clear()
            move = {"number": self.number, "moves": {name: [self.number, value]}, "hasTable": True}
            await self.live.send(json.dumps(move | {"isDragging": position < len(values)}))
            start = time.perf_counter()
            await asyncio.sleep(0.05 if position < len(values) else 0)
        await asyncio.wait_for(self.answered.wait(), 60)
        return time.perf_counter() - start


@asynccontextmanager
async def visiting(address, query):
    root, options = address.replace("http", "ws"), {"max_size": None, "proxy": None, "open_timeout": 60}
    async with connect(f"{root}/_stcore/stream", subprotocols=["streamlit"], **options) as page:
        client = Client(page, query)
        await client.run()
        async with connect(f"{root}/ucl/live", **options) as client.live, asyncio.TaskGroup() as group:
            await client.live.send(client.token)
            tasks = [group.create_task(client.listen()), group.create_task(client.keep_polling())]
            yield client
            for task in tasks:
                task.cancel()
