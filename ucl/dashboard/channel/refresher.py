"""Keeps one visitor's panels up to date. This is the only place where the dashboard computes a panel."""

import logging
import threading
import time
from collections.abc import Callable, Set

from ucl._runtime.environment import Cancelled
from ucl._runtime.jobs import Urgency
from ucl._runtime.worker import WorkerFailed
from ucl.dashboard.background.workplace import WORKERS
from ucl.dashboard.state.arrangement import Arrangement, Drawn, Placement, reasons_to_redraw
from ucl.dashboard.state.session import Session
from ucl.datasets.errors import DatasetError
from ucl.panels.frame import slow_fits
from ucl.panels.markup import render
from ucl.panels.panel import Step, View
from ucl.panels.presenting import present
from ucl.panels.values import Button, Line, Notice

POLL_OF_SCRIPT = 0.015
_LIFE_OF_A_PREVIEWED_PANEL = 0.5
"""Seconds for which a drag leaves a panel to the browser, if that can redraw the panel's picture by itself."""
_SHORTEST_INTERVAL, _LONGEST_INTERVAL = 0.3, 2.0
"""Seconds between two looks at background work."""
_RESTS_FOR_EACH_DRAWING = 5
"""Drawing holds up the work that it shows, so it may take only a small share of the time."""
_log = logging.getLogger(__name__)


class Refresher:
    def __init__(self, visitor: Session, announce: Callable[[], None]) -> None:
        """`announce` is called whenever there may be something new to tell the browser."""
        self._visitor, self._announce = visitor, announce
        self._woken = threading.Event()
        self.is_stopped = False
        self.waiting: Set[str] = set()
        """The names of the panels that wait for a slow fit."""

    def wake(self) -> None:
        self._woken.set()

    def stop(self) -> None:
        self.is_stopped = True
        self._woken.set()

    def run(self) -> None:
        while not self.is_stopped:
            if self._visitor.is_arranging():
                time.sleep(POLL_OF_SCRIPT)
                continue
            self._woken.clear()
            started = time.monotonic()
            try:
                self.refresh()
            except Cancelled:
                self._woken.set()
                time.sleep(POLL_OF_SCRIPT)
            except Exception:
                _log.exception("A page's panels could not be refreshed.")
            self._rest(time.monotonic() - started)

    def _rest(self, seconds_spent: float) -> None:
        interval = min(max(_RESTS_FOR_EACH_DRAWING * seconds_spent, _SHORTEST_INTERVAL), _LONGEST_INTERVAL)
        self._woken.wait(_LONGEST_INTERVAL if WORKERS.is_crowded else interval)

    def refresh(self) -> None:
        """Draw each panel that a choice or a job has outdated, the earliest steps first."""
        visitor, arrangement = self._visitor, self._visitor.arrangement
        if arrangement is None or (visitor.is_dragging and WORKERS.is_crowded):
            return  # on a crowded server, moves that have ended go first
        for name in visitor.drawn.keys() - arrangement.placements.keys():
            visitor.drawn.pop(name, None)
        if not visitor.is_dragging:
            visitor.workspace.refresh()
        view = visitor.view()
        with visitor.workplace.working(Urgency.PAGE):
            if not visitor.is_dragging:
                arrangement.check(visitor.view())
            due = self._without_waiting(self._due(arrangement, view), arrangement, view)
        if due or self.waiting or arrangement.is_outdated:
            self._announce()
        for placement in due:
            if self._is_unwanted(placement, arrangement, view):
                raise Cancelled
            if not self._must_wait_for_a_lull(placement, view) and not self._is_left_to_the_browser(placement):
                self._draw(placement, arrangement, view)

    def _due(self, arrangement: Arrangement, view: View) -> list[Placement]:
        def is_due(placement: Placement) -> bool:
            drawn = self._visitor.drawn.get(placement.name)
            is_outdated = bool(reasons_to_redraw(drawn, placement, values))
            return drawn is None or is_outdated or drawn.was_pressed or drawn.needs.has_news()

        def order(placement: Placement) -> tuple[bool, int]:
            reads = placement.reads(view.choices)
            # A worker's prototypes come with the earlier steps, which the server then need not compute itself.
            return is_worker_first and not reads >= Step.PROTOTYPES, sum(reads >= step for step in Step)

        values, visitor = view.choices.all_values(), self._visitor
        has_previews = any(drawn.needs.is_previewed for drawn in visitor.drawn.values())
        is_worker_first = WORKERS.is_crowded or (visitor.is_dragging and has_previews)
        return sorted(filter(is_due, arrangement.placements.values()), key=order)

    def _without_waiting(self, due: list[Placement], arrangement: Arrangement, view: View) -> list[Placement]:
        needing_fit = {
            placement.name
            for placement in due
            if placement.reads(view.choices) >= Step.GRAPH and placement.panel is not slow_fits.slow_fit
        }
        try:
            must_wait = arrangement.waits_for_fit and needing_fit and not slow_fits.readiness(view).is_ready
        except DatasetError:  # each panel will say so
            must_wait = False
        self.waiting = needing_fit if must_wait else set()
        return [placement for placement in due if placement.name not in self.waiting]

    def _must_wait_for_a_lull(self, placement: Placement, view: View) -> bool:
        """A study is not started during a drag, nor while other visitors' moves are queueing."""
        if not self._visitor.is_hurried() or not placement.reads(view.choices) >= Step.STUDY:
            return False
        return bool(reasons_to_redraw(self._visitor.drawn.get(placement.name), placement, view.choices.all_values()))

    def _is_left_to_the_browser(self, placement: Placement) -> bool:
        drawn = self._visitor.drawn.get(placement.name)
        if drawn is None or not (self._visitor.is_dragging and drawn.needs.is_previewed):
            return False
        return time.monotonic() - drawn.made_at < _LIFE_OF_A_PREVIEWED_PANEL

    def _is_unwanted(self, placement: Placement, arrangement: Arrangement, view: View) -> bool:
        """During a drag, a frame is finished even if it is behind, or a moving hand would never see one."""
        visitor = self._visitor
        if self.is_stopped or (visitor.arrangement or arrangement).placements.get(placement.name) != placement:
            return True
        if visitor.is_dragging or not self._woken.is_set():
            return False
        now, then = visitor.choices.all_values(), view.choices.all_values()
        return any(now[name] != then[name] for name in placement.reads(view.choices))

    def _draw(self, placement: Placement, arrangement: Arrangement, view: View) -> None:
        name, panel, arguments = placement
        try:
            with self._visitor.workplace.working(
                Urgency.PAGE, lambda *_: self._is_unwanted(placement, arrangement, view)
            ):
                rendered = present(panel, view, name, *arguments)
        except (DatasetError, WorkerFailed) as error:
            rendered = render(_failure(str(error)), name)
        except Exception as error:
            _log.exception("The panel %r failed.", name)
            rendered = render(_failure(f"This could not be computed ({type(error).__name__}: {error})."), name)
        values = view.choices.all_values()
        inputs = {read: values[read] for read in placement.reads(view.choices)}
        self._visitor.drawn[name] = Drawn(placement, inputs, rendered, view.needs)
        self._announce()


def _failure(cause: str) -> Line:
    return Line([Notice(cause, "error"), Button("Try again", {})])
