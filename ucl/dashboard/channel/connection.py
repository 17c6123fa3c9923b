"""One browser's open channel."""

import asyncio
import json
import threading
from collections.abc import Mapping
from typing import Any

from starlette.concurrency import run_in_threadpool

from ucl.dashboard.background.workplace import WORKERS
from ucl.dashboard.channel.actions import apply_actions
from ucl.dashboard.channel.refresher import POLL_OF_SCRIPT, Refresher
from ucl.dashboard.channel.reports import Reporter
from ucl.dashboard.state.session import Session
from ucl.panels.frame import slider_curves

_GATHERING, _GATHERING_IN_A_DRAG = 0.01, 0.04
"""Seconds for which news waits for more, since panels are ready in quick succession and each report has its cost."""


class Connection:
    def __init__(self, visitor: Session) -> None:
        self._visitor = visitor
        self._loop, self._has_news = asyncio.get_running_loop(), asyncio.Event()
        self._refresher, self._reporter = Refresher(visitor, self._announce), Reporter(visitor)
        visitor.hang_up()
        visitor.wake, visitor.hang_up = self._wake, self.close
        threading.Thread(target=self._refresher.run, daemon=True, name="refresher").start()

    @property
    def is_open(self) -> bool:
        return not self._refresher.is_stopped

    async def receive(self, message: Mapping[str, Any]) -> None:
        await run_in_threadpool(apply_actions, self._visitor, message)
        if not (self._visitor.is_dragging and WORKERS.is_crowded):  # a crowded server answers once the hand has let go
            self._wake()

    async def next_report(self) -> str | None:
        """Wait for news; return None once the connection is closed.

        A report is made only when the last has been sent, so a slow line gets fewer frames and not a backlog.
        """
        while True:
            await self._has_news.wait()
            await asyncio.sleep(_GATHERING_IN_A_DRAG if self._visitor.is_dragging else _GATHERING)
            # Streamlit's script may be changing the choices, and a report would call the old ones current.
            while self.is_open and self._visitor.is_arranging():
                await asyncio.sleep(POLL_OF_SCRIPT)
            if not self.is_open:
                return None
            self._has_news.clear()
            if report := self._reporter.report(self._refresher.waiting):
                return json.dumps(report, separators=(",", ":"))

    def close(self) -> None:
        self._refresher.stop()
        self._announce()
        if self._visitor.hang_up == self.close:  # no newer connection has taken its place
            self._visitor.wake = self._visitor.hang_up = lambda: None
            self._visitor.is_dragging = False
            self._visitor.jobs.forget(slider_curves.JOB)

    def _wake(self) -> None:
        self._refresher.wake()
        self._announce()

    def _announce(self) -> None:
        if not self._loop.is_closed() and not self._has_news.is_set():
            self._loop.call_soon_threadsafe(self._has_news.set)
