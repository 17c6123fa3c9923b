"""Whose work may start next. Short work has a lane of its own, so that no long fit can hold up a slider."""

import math
import threading
import time
from collections.abc import Hashable, Sequence
from dataclasses import dataclass, field
from itertools import takewhile

from ucl._runtime.jobs import Urgency

SHORT_SECONDS = 1.0
LONG_LANES = 2
_QUIET_SECONDS = 0.7
_CROWDED_SECONDS = 1.0
"""Work that a short lull lets in would only make the next moves queue again."""


@dataclass(eq=False)
class Ticket:
    visitor: Hashable
    urgency: Urgency
    seconds: float
    n_bytes: int
    started: float | None = field(default=None, init=False)
    has_turn: threading.Event = field(default_factory=threading.Event, init=False)

    @property
    def is_long(self) -> bool:
        """Whether the work counts as long, by its estimate or because it has run far past that."""
        lasted = 0 if self.started is None else time.monotonic() - self.started
        return max(self.seconds, lasted / 2) > SHORT_SECONDS


@dataclass
class Turns:
    n_cores: int
    max_bytes: int
    waiting: list[Ticket] = field(default_factory=list)
    running: list[Ticket] = field(default_factory=list)
    granted_at: float = 0.0
    _busy_at: float = 0.0
    _queued_at: float = -math.inf

    @property
    def is_crowded(self) -> bool:
        """Whether visitors' moves take up every core, or had to queue for one a moment ago."""
        return time.monotonic() - self._queued_at < _CROWDED_SECONDS or self._n_moves() >= self.n_cores

    def grant(self) -> None:
        """Start all that may start, the most urgent first."""
        self.granted_at = time.monotonic()
        for ticket in self._in_order():
            if self._may_start(ticket):
                self.waiting.remove(ticket)
                self.running.append(ticket)
                ticket.started = time.monotonic()
                ticket.has_turn.set()
        if self._n_moves() > self.n_cores:
            self._queued_at = time.monotonic()

    def n_ahead_of(self, ticket: Ticket) -> int:
        ahead = [*self.running, *takewhile(lambda other: other is not ticket, self._in_order())]
        return sum(other.is_long and other is not ticket for other in ahead)

    def leave(self, ticket: Ticket) -> None:
        (self.waiting if ticket.started is None else self.running).remove(ticket)
        if ticket.urgency is not Urgency.SPARE:
            self._busy_at = time.monotonic()

    def _n_moves(self) -> int:
        return sum(ticket.urgency is Urgency.PAGE and not ticket.is_long for ticket in [*self.running, *self.waiting])

    def _in_order(self) -> Sequence[Ticket]:
        return sorted(self.waiting, key=lambda ticket: ticket.urgency)

    def _may_start(self, ticket: Ticket) -> bool:
        running = self.running
        if ticket.urgency is Urgency.SPARE:
            return not running and time.monotonic() - self._busy_at > _QUIET_SECONDS
        # One worker is always left for the short work of pages.
        n_workers = self.n_cores + LONG_LANES - (ticket.is_long or ticket.urgency is not Urgency.PAGE)
        if len(running) >= n_workers:
            return False
        long = [other for other in running if other.is_long]
        if not ticket.is_long:
            return len(running) - len(long) < self.n_cores
        has_a_lane = any((other.visitor, other.urgency) == (ticket.visitor, ticket.urgency) for other in long)
        fits = sum(other.n_bytes for other in long) + ticket.n_bytes <= self.max_bytes
        return len(long) < LONG_LANES and fits and not has_a_lane
