"""One browser's open channel, and its reports: which actions have arrived, and which panels are outdated or new."""

import asyncio
import json
import threading
from collections.abc import Mapping, Set
from typing import Any
from urllib.parse import urlencode

from starlette.concurrency import run_in_threadpool

from ucl.dashboard.background.workplace import WORKERS
from ucl.dashboard.channel.actions import apply_actions, slider_values
from ucl.dashboard.channel.refresher import POLL_OF_SCRIPT, Refresher
from ucl.dashboard.state import address
from ucl.dashboard.state.arrangement import Drawn, reasons_to_redraw
from ucl.dashboard.state.session import Session
from ucl.panels.frame import slider_curves

_GATHERING, _GATHERING_IN_A_DRAG = 0.01, 0.04
"""Seconds for which news waits for more, since panels are ready in quick succession and each report has its cost."""
_WAITING = "a slow fit"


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


class Reporter:
    """Remembers what one connection has been sent, and leaves that out of the next report."""

    def __init__(self, visitor: Session) -> None:
        self._visitor = visitor
        self._sent: dict[str, Drawn] = {}
        self._last_state: dict[str, Any] = {}

    def report(self, waiting: Set[str]) -> dict[str, Any] | None:
        """Return None if there is nothing new. `waiting` names the panels that wait for a slow fit."""
        visitor, arrangement = self._visitor, self._visitor.arrangement
        if arrangement is None:
            return None
        # The number is read before the choices, so that it never confirms an action that they do not include.
        confirmed, choices = visitor.confirmed, visitor.choices
        values = choices.all_values()
        drawn = {name: visitor.drawn.get(name) for name in arrangement.placements}
        state = {
            "confirmed": confirmed,
            "refusals": visitor.refusals,
            "values": slider_values(choices),
            "page": visitor.page,
            "query": "" if visitor.is_dragging else urlencode(address.to_query(choices, visitor.page or "")),
            "outdatedArrangement": arrangement.number if arrangement.is_outdated else 0,
            "outdated": {
                name: [_WAITING] if name in waiting else reasons_to_redraw(drawn[name], placement, values)
                for name, placement in arrangement.placements.items()
            },
        }
        new = {name: now for name, now in drawn.items() if now is not None and now is not self._sent.get(name)}
        panels = {name: _content(now, self._sent.get(name)) for name, now in new.items()}
        self._sent = {name: sent for name, sent in self._sent.items() if name in drawn} | new
        is_news, self._last_state = bool(panels) or state != self._last_state, state
        return state | {"panels": panels} if is_news else None


def _content(now: Drawn, before: Drawn | None) -> dict[str, Any]:
    """None stands for a part that is as it was."""
    html, widgets = now.rendered.html, before.rendered.widgets if before else {}
    has_same_reads = before is not None and before.inputs.keys() == now.inputs.keys()
    return {
        "html": None if before and before.rendered.html == html else html,
        "widgets": {name: _changed(sections, widgets.get(name, {})) for name, sections in now.rendered.widgets.items()},
        "reads": None if has_same_reads else list(now.inputs),
        "caption": now.rendered.caption,
        "upload": now.rendered.upload,
        "isUnfinished": now.needs.is_unfinished,
    }


def _changed(sections: Mapping[str, str], before: Mapping[str, str]) -> dict[str, str | None]:
    return {name: None if before.get(name) == text else text for name, text in sections.items()}
