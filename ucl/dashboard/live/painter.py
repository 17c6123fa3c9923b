"""Redraws one visitor's live parts for her newest move, and sends what has changed."""

import logging
import threading
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from typing import Any
from urllib.parse import urlencode

from ucl._parameters import MODEL_PARAMETERS
from ucl._runtime.context import Cancelled
from ucl.dashboard.background.turns import Urgency
from ucl.dashboard.live import curves, neighbour_table
from ucl.dashboard.state.drawing import Drawing, NeedsPage, Part, Snapshot, drawing_on
from ucl.dashboard.state.navigation import query_of
from ucl.dashboard.state.page_context import PageContext
from ucl.dashboard.state.session import Session, acting_for
from ucl.dashboard.widgets import component, live, sliders
from ucl.experiments.trials.trial import Trial

Message = dict[str, Any]
_DRAWN_IN_BROWSER = ("confidences", "regions", "histogram")
_INTERVAL = 0.3
"""Seconds between two looks at background work."""


class Painter:
    def __init__(self, visitor: Session, send: Callable[[Message], None]) -> None:
        self._visitor, self._send = visitor, send
        self._wake = visitor.channel = threading.Event()
        self._is_closed = self._has_moved = self._browser_has_table = False
        self._page: Drawing | None = None
        self._parts: list[Part] = []
        """The page's parts, as last drawn."""
        self._painted: Snapshot | None = None
        self._sections: dict[str, dict[str, str]] = {}
        """What the browser has been sent of each chart."""
        self._context: PageContext | None = None
        self._context_of: Snapshot | None = None
        self._table_key = ""
        self._curves: Message = {}

    def note_move(self, browser_has_table: bool) -> None:
        self._has_moved, self._browser_has_table = True, browser_has_table
        self._wake.set()

    def close(self) -> None:
        self._is_closed = True
        if self._visitor.channel is self._wake:
            self._visitor.channel, self._visitor.jobs.is_dragging = None, False
            self._visitor.jobs.forget(curves.JOB)
        self._wake.set()

    def run(self) -> None:
        with acting_for(self._visitor):
            while not self._is_closed:
                self._wake.clear()
                with suppress(Cancelled):
                    self._catch_up()
                self._wake.wait(_INTERVAL)

    def _catch_up(self) -> None:
        visitor, has_moved = self._visitor, self._has_moved
        self._has_moved = False
        now = visitor.snapshot()

        def stop_if_unwanted(*_: object) -> None:
            # During a drag a frame is finished, or a moving hand would never see one.
            if self._is_closed or (visitor.settings != now.settings and not visitor.jobs.is_dragging):
                raise Cancelled

        with drawing_on(Drawing(now, is_page=False)), visitor.jobs.workplace.working(Urgency.PAGE, stop_if_unwanted):
            try:
                self._paint(now, has_moved)
            except Exception as error:
                if not isinstance(error, NeedsPage | ValueError):
                    logging.getLogger(__name__).exception("A live part failed.")
                self._parts = []
                if has_moved or isinstance(error, NeedsPage | ValueError):
                    self._send({"kind": "rerun"})  # the page can say what is wrong

    def _paint(self, now: Snapshot, has_moved: bool) -> None:
        page, context, is_dragging = self._visitor.drawn, self._visitor.context, self._visitor.jobs.is_dragging
        if page is not None and page is not self._page:
            self._page, self._parts, self._painted, self._context = page, page.parts, page.snapshot, None
        if page is None or context is None or not page.is_live or not _only_sliders_moved(page.snapshot, now):
            if has_moved and not is_dragging:
                raise NeedsPage
            self._send_curves({})
            return
        if self._context is None or (self._context_of != now):
            self._context, self._context_of = PageContext(Trial(context.trial.source, now.settings)), now
        context = self._context
        if has_moved:
            self._visitor.query = {} if is_dragging else query_of(now)
            query = urlencode(self._visitor.query)
            self._send({"kind": "state", "values": sliders.model_values(), "query": query} | component.origin())
        if has_moved and not is_dragging and not page.is_all_parts:
            raise NeedsPage
        if page.has_previews:
            self._send_table(context)
        if is_dragging or (page.is_all_parts and self._visitor.being_drawn is page) or has_moved:
            self._paint_parts(context, now, is_dragging)
        if not is_dragging:
            self._send_curves(curves.so_far(context.trial))

    def _paint_parts(self, context: PageContext, now: Snapshot, is_dragging: bool) -> None:
        for position, old in enumerate(self._parts):
            if now != self._painted or old.ticker.is_due():
                if old.ticker.is_due():
                    context = PageContext(context.trial)  # its layout may be what has changed
                part = Part(old.name, old.draw)
                for data in live.draw_part(part, context):
                    if not (is_dragging and self._browser_has_table and data.get("preview") in _DRAWN_IN_BROWSER):
                        self._send(self._without_unchanged(data))
                self._parts = [*self._parts[:position], part, *self._parts[position + 1 :]]
        self._painted = now

    def _without_unchanged(self, data: Message) -> Message:
        if data["kind"] != "chart":
            return data
        old, new = self._sections.get(data["name"], {}), data["sections"]
        self._sections[data["name"]] = new
        return data | {"sections": {name: None if old.get(name) == text else text for name, text in new.items()}}

    def _send_table(self, context: PageContext) -> None:
        key = context.table_key
        if key and key != self._table_key:
            self._table_key = key
            self._send({"kind": "table", "key": key, "table": neighbour_table.as_json(context.trial)})

    def _send_curves(self, message: Message) -> None:
        if message != self._curves:
            self._curves = message
            self._send({"kind": "curves"} | message)


def _only_sliders_moved(before: Snapshot, now: Snapshot) -> bool:
    moved = {name: getattr(now.settings, name) for name in MODEL_PARAMETERS}
    return before.page == now.page and replace(before.settings, **moved) == now.settings
