"""Redraws one visitor's live parts for her newest move, and sends what has changed."""

import logging
import threading
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from typing import Any
from urllib.parse import urlencode

from ucl._parameters import MODEL_PARAMETERS
from ucl._runtime.environment import Cancelled
from ucl._runtime.worker import WorkerFailed
from ucl.dashboard.background.turns import Urgency
from ucl.dashboard.background.workplace import POOL
from ucl.dashboard.live import curves, neighbour_table
from ucl.dashboard.page_list import HOME, PAGES
from ucl.dashboard.state.drawing import Drawing, NeedsPage, Part, Snapshot, drawing_on
from ucl.dashboard.state.navigation import query_of
from ucl.dashboard.state.page_context import PageContext
from ucl.dashboard.state.session import Session, acting_for
from ucl.dashboard.widgets import component, live, sliders
from ucl.experiments.trials.trial import Trial

Message = dict[str, Any]
_DRAWN_IN_BROWSER = ("confidences", "pies", "regions", "histogram")
_REST_IN_A_DRAG = 0.12
_INTERVAL, _CROWDED_INTERVAL = 0.3, 2.0
"""Seconds between two looks at background work."""


class Painter:
    def __init__(self, visitor: Session, send: Callable[[Message], None]) -> None:
        self._visitor, self._send = visitor, send
        self._wake = visitor.channel = threading.Event()
        self._let_go = threading.Event()
        self._is_closed = self._has_moved = self._browser_has_table = False
        self._page: Drawing | None = None
        self._parts: list[Part] = []
        """The page's parts, as last drawn."""
        self._sections: dict[str, dict[str, str]] = {}
        """What the browser has been sent of each chart."""
        self._trial: Trial | None = None
        self._failed_at: Snapshot | None = None
        self._table_key = ""
        self._curves: Message = {}

    def note_move(self, is_dragging: bool, browser_has_table: bool) -> None:
        self._has_moved, self._browser_has_table = True, browser_has_table
        if is_dragging:
            self._let_go.clear()
        else:
            self._let_go.set()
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
                self._rest()

    def _rest(self) -> None:
        """Between two frames of a drag, the browser gets the processor for its own pictures."""
        if self._visitor.jobs.is_dragging:
            self._let_go.wait(_REST_IN_A_DRAG)
        self._wake.wait(_CROWDED_INTERVAL if POOL.is_crowded else _INTERVAL)

    def _catch_up(self) -> None:
        visitor = self._visitor
        # A drag that ended through Streamlit is answered by a new page.
        has_moved = self._has_moved and (visitor.jobs.is_dragging or self._let_go.is_set())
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
                if not isinstance(error, NeedsPage | WorkerFailed):
                    logging.getLogger(__name__).exception("A live part failed.")
                if self._visitor.drawn is not None:
                    self._visitor.drawn.is_live = False
                if now != self._failed_at:
                    self._failed_at = now
                    self._send({"kind": "rerun"})  # the page can say what is wrong

    def _paint(self, now: Snapshot, has_moved: bool) -> None:
        visitor = self._visitor
        page, shown, is_dragging = visitor.drawn, visitor.context, visitor.jobs.is_dragging
        is_followed = page is not None and page.is_live and _only_sliders_moved(page.snapshot, now)
        if has_moved and not is_dragging and not (is_followed and page is not None and page.is_all_parts):
            raise NeedsPage
        if page is None or shown is None or not is_followed:
            self._send_curves({})
            return
        if is_dragging and POOL.is_crowded:
            return  # moves that have ended go first, and the browser still draws its own previews
        if page is not self._page:
            self._page, self._parts = page, page.parts[:]
        if self._trial is None or (self._trial.source, self._trial.settings) != (shown.trial.source, now.settings):
            self._trial = Trial(shown.trial.source, now.settings)
        context = PageContext(self._trial)
        if has_moved:
            visitor.query = {} if is_dragging else query_of(now)
            state = {"kind": "state", "values": sliders.model_values(), "query": urlencode(visitor.query)}
            self._send(state | component.origin())
        if page.has_previews:
            self._send_table(context)
        # While Streamlit draws a new page, that will bring every part, unless a move has overtaken it.
        if is_dragging or (page.is_all_parts and (has_moved or visitor.being_drawn is page)):
            self._paint_parts(context, now, is_dragging)
        if not is_dragging and not POOL.is_crowded and PAGES[now.page or HOME].sliders:
            self._send_curves(curves.so_far(context.trial))

    def _paint_parts(self, context: PageContext, now: Snapshot, is_dragging: bool) -> None:
        if POOL.is_crowded and not is_dragging:
            _ = context.trial.stages.features  # the worker's answer then brings the earlier stages too
        for position, old in enumerate(self._parts):
            is_due = old.shows != now or old.ticker.is_due()
            if not is_due or (old.can_wait and (is_dragging or POOL.is_crowded)):
                continue
            part = Part(old.name, old.draw, old.can_wait)
            for data in live.draw_part(part, context):
                if not (is_dragging and self._browser_has_table and data.get("preview") in _DRAWN_IN_BROWSER):
                    self._send(self._without_unchanged(data))
            self._parts[position] = part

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
