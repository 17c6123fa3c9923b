"""The worker processes that all visitors' fits run in: few, stoppable, and within a budget of memory."""

import math
import pickle
import threading
import time
from collections.abc import Hashable, Sequence
from dataclasses import dataclass, field
from itertools import takewhile
from typing import Any

import joblib

from ucl._runtime.environment import WAITING, Cancelled, Work, checkpoint
from ucl._runtime.jobs import Urgency
from ucl._runtime.local_modules import pickle_with_source
from ucl._runtime.worker import Worker, WorkerFailed
from ucl.dashboard.background import budget, in_worker
from ucl.dashboard.background.budget import describe_bytes

SHORT_SECONDS = 1.0
LONG_LANES = 2
_QUIET_SECONDS = 0.7
_CROWDED_SECONDS = 1.0
"""Work that a short lull lets in would only make the next moves queue again."""
_MOST_CORES = 8
_POLL = 0.4
_THREADED_SECONDS = 0.5  # shorter work is mostly the interpreter's, and gains little from threads
_KEPT_DATASETS = 8
# The server and the browser, which is often on the same machine, must stay quick however busy the workers are.
_NICENESS, _LIBRARY_NICENESS = 8, 19
# A worker that has grown past this is replaced, which is the only sure way to give its memory back.
_MOST_IDLE_BYTES = 700 * 2**20
_MORE_MEMORY = "Use fewer rows or the command line, or start the server with a larger UCL_MEMORY_GB."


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
    """Whose work may start next. Short work has a lane of its own, so that no long fit can hold up a slider."""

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


@dataclass(eq=False)
class _Member:
    library: str = ""
    """The slow module that it is kept for, if any."""
    worker: Worker = field(init=False)
    is_busy: bool = False
    last_visitor: Hashable = None
    data_keys: list[str] = field(default_factory=list)
    private_to: set[Hashable] = field(default_factory=set)
    """The visitors whose own data it has seen."""
    is_retiring: bool = False

    def __post_init__(self) -> None:
        modules = filter(None, (in_worker.__name__, self.library))
        self.worker = Worker(*modules, niceness=_LIBRARY_NICENESS if self.library else _NICENESS)


class Workers:
    def __init__(self, n_cores: int | None = None, max_bytes: int = budget.WORK_BYTES) -> None:
        self._turns = Turns(n_cores or min(joblib.cpu_count(), _MOST_CORES), max_bytes)
        self._members: list[_Member] = []
        self._lock = threading.Lock()
        self._is_closed = False

    def run(self, work: Work[Any], visitor: Hashable, urgency: Urgency, is_private: bool = False) -> Any:
        """Wait for a turn and then for the result. Both waits pass checkpoints, and so can be cancelled."""
        if work.n_bytes > self._turns.max_bytes:
            needed, allowed = describe_bytes(work.n_bytes), describe_bytes(self._turns.max_bytes)
            raise WorkerFailed(f"This needs about {needed} of memory, and the server allows {allowed}. {_MORE_MEMORY}")
        ticket = Ticket(visitor, urgency, work.seconds, work.n_bytes)
        member = None
        with self._lock:
            self._turns.waiting.append(ticket)
            self._turns.grant()
        try:
            member = self._wait_for_turn(ticket, work.library)
            if is_private:
                member.private_to.add(visitor)
            is_surely_short = work.seconds < SHORT_SECONDS / 2 and not (work.has_user_code or work.reads_a_file)
            if is_surely_short and not member.worker.is_ready:
                return work.run_here()  # sooner than the process can start
            return self._call(member, work, ticket)
        finally:
            self._leave(ticket, member)

    @property
    def is_crowded(self) -> bool:
        return self._turns.is_crowded

    def forget(self, visitor: Hashable) -> None:
        """Replace the workers that may hold some of this visitor's own data."""
        with self._lock:
            for member in self._members:
                member.is_retiring |= visitor in member.private_to
            self._retire()

    def close(self) -> None:
        with self._lock:
            self._is_closed = True
            for member in self._members:
                member.worker.kill()

    def _wait_for_turn(self, ticket: Ticket, library: str) -> _Member:
        while not ticket.has_turn.wait(_POLL) and not self._is_closed:
            with self._lock:
                if time.monotonic() - self._turns.granted_at > _POLL / 2:  # the mere passing of time can free a lane
                    self._turns.grant()
                ahead = f", behind {self._turns.n_ahead_of(ticket)} long fits or files" if ticket.is_long else ""
            checkpoint(WAITING + ahead)
        checkpoint("")
        with self._lock:
            if self._is_closed:
                raise Cancelled
            return self._take_member(ticket, library)

    def _take_member(self, ticket: Ticket, library: str) -> _Member:
        """Prefer the worker that last served this visitor, since its cache has the stages of her last fit."""
        self._retire()
        suitable = [member for member in self._members if member.library == library]
        idle = [member for member in suitable if not member.is_busy]
        if not idle:
            idle.append(_Member(library))
            self._members += idle
        member = max(idle, key=lambda each: (each.worker.is_ready, each.last_visitor == ticket.visitor))
        member.is_busy, member.last_visitor = True, ticket.visitor
        n_for_fits = sum(not each.library for each in self._members)
        if ticket.is_long and not library and n_for_fits <= sum(other.is_long for other in self._turns.running):
            self._members.append(_Member())  # so that the next move need not wait for a process to start
        return member

    def _call(self, member: _Member, work: Work[Any], ticket: Ticket) -> Any:
        call = (pickle_with_source if work.has_user_code else pickle.dumps)((work.function, work.arguments))
        key, held = work.data_key, member.data_keys
        kept = [*(other for other in held if other != key), key][-_KEPT_DATASETS:] if key else held
        is_alone = len(self._turns.running) == 1 and not self._turns.waiting and ticket.urgency is not Urgency.SPARE
        started_at = checked_at = time.monotonic()

        def watch() -> None:
            nonlocal checked_at
            if time.monotonic() - started_at > work.most_seconds:
                raise TimeoutError(f"It took more than {work.most_seconds} s.")
            if time.monotonic() - checked_at > 0.25:
                checked_at = time.monotonic()
                self._check_memory(member, ticket)

        # A worker that is ready takes in the data even if the call is then cancelled.
        member.data_keys = kept if member.worker.is_ready else []
        try:
            n_threads = self._turns.n_cores if is_alone and work.seconds > _THREADED_SECONDS else 1
            sent = [] if key in held else [work.data]
            result = member.worker.call(in_worker.run, call, key, sent, kept, n_threads, watch=watch)
        except WorkerFailed:
            if self._is_closed:
                raise Cancelled from None
            raise
        member.data_keys = kept
        return result

    def _check_memory(self, member: _Member, ticket: Ticket) -> None:
        """Estimates can be wrong. Past the budget, the largest work is stopped."""
        ticket.n_bytes = max(ticket.n_bytes, member.worker.memory)
        running = self._turns.running[:]
        is_largest = ticket.n_bytes >= max(other.n_bytes for other in running)
        if is_largest and sum(other.n_bytes for other in running) > self._turns.max_bytes + _MOST_IDLE_BYTES:
            member.worker.kill()
            raise WorkerFailed(f"This was stopped at {describe_bytes(ticket.n_bytes)} of memory. {_MORE_MEMORY}")

    def _leave(self, ticket: Ticket, member: _Member | None) -> None:
        with self._lock:
            self._turns.leave(ticket)
            if member is not None:
                member.is_busy = False
                member.is_retiring |= member.worker.memory > _MOST_IDLE_BYTES
            self._retire()
            self._turns.grant()

    def _retire(self) -> None:
        for member in self._members[:]:
            if not member.is_busy and (member.is_retiring or not member.worker.is_alive):
                member.worker.kill()
                self._members.remove(member)
