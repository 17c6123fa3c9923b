"""A loopback relay that stands for a poor line: it delays everything, and can be cut."""

import asyncio
import threading
import time
from contextlib import contextmanager, suppress
from urllib.parse import urlsplit


class Line:
    def __init__(self, target):
        self.delay, self.is_cut, self.address = 0.0, False, ""
        self._port, self._writers, self._loop = urlsplit(target).port, set(), asyncio.new_event_loop()

    def cut(self):
        self.is_cut = True
        for writer in list(self._writers):
            self._loop.call_soon_threadsafe(writer.transport.abort)

    async def _relay(self, reader, writer):
        if self.is_cut:
            writer.transport.abort()
            return
        far_reader, far_writer = await asyncio.open_connection("127.0.0.1", self._port)
        self._writers |= {writer, far_writer}
        await asyncio.gather(self._carry(reader, far_writer), self._carry(far_reader, writer))
        self._writers -= {writer, far_writer}

    async def _carry(self, reader, writer):
        under_way = asyncio.Queue()

        async def deliver():
            while (item := await under_way.get()) is not None:
                await asyncio.sleep(item[0] - time.monotonic())
                if not writer.is_closing():
                    writer.write(item[1])
            writer.close()

        delivering = asyncio.create_task(deliver())
        with suppress(OSError):
            while data := await reader.read(1 << 16):
                under_way.put_nowait((time.monotonic() + self.delay, data))
        under_way.put_nowait(None)
        await delivering


@contextmanager
def line_to(target):
    line = Line(target)
    threading.Thread(target=line._loop.run_forever, daemon=True).start()
    server = asyncio.run_coroutine_threadsafe(asyncio.start_server(line._relay, "127.0.0.1", 0), line._loop).result()
    line.address = f"http://127.0.0.1:{server.sockets[0].getsockname()[1]}"
    try:
        yield line
    finally:
        line.cut()
        line._loop.call_soon_threadsafe(server.close)
