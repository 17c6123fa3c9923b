"""Following jobs from a panel, and showing how far they have come."""

from collections.abc import Callable, Hashable, Iterator, Mapping
from dataclasses import dataclass
from functools import partial
from typing import Generic, TypeVar

from ucl._runtime.environment import WAITING
from ucl._runtime.jobs import Job, State, Urgency
from ucl.panels.panel import View
from ucl.panels.values import Button, Line, Notice, Progress, Value
from ucl.trials.costs import COSTLY_SECONDS, describe_seconds
from ucl.trials.trial import Trial

T = TypeVar("T")
LONGEST_SILENT_WAIT = 3
"""Seconds. Work that takes longer shows its progress."""
_QUICK_SECONDS = 2


@dataclass(frozen=True)
class SoFar(Generic[T]):
    """A job at one moment, so that all of a value agrees with itself while the job runs on."""

    job: Job[T]
    state: State
    results: list[T]

    @property
    def is_running(self) -> bool:
        return self.state is State.RUNNING

    @property
    def is_complete(self) -> bool:
        return self.state is State.COMPLETE


def follow(view: View, job: Job[T], is_instant: bool = False) -> SoFar[T]:
    """Start the job unless the visitor has it already. The panel is computed again whenever there is more."""
    job = view.host.jobs.ensure(job, is_instant)
    state, n_results, _ = view.watch(lambda: (job.state, len(job.results), job.is_discarded))
    view.needs.is_unfinished |= state is State.RUNNING and job.urgency is not Urgency.SPARE
    return SoFar(job, state, job.results[:n_results])


def once(work: Callable[[], T]) -> Iterator[T]:
    """Return the source of a job with one result."""
    yield work()


def stage_of(view: View, so_far: SoFar[T]) -> tuple[str, float]:
    """Return the stage that the job's next result is in, and the share of it that is done."""
    return view.watch(lambda: so_far.job.progress) if so_far.is_running else ("", 0.0)


def queue_note(view: View, so_far: SoFar[T]) -> str:
    """Say that the job is waiting for a worker, if it is."""

    def read() -> str:
        stage = so_far.job.progress[0]
        return stage if stage.startswith(WAITING) else ""

    return view.watch(read) if so_far.is_running else ""


def status(view: View, so_far: SoFar[T], unit: str = "fits", label: str = "", share: float | None = None) -> Value:
    """Return a bar with Cancel while the job runs, and a way to go on once it has stopped."""
    job = so_far.job
    done = f"{len(so_far.results):,} of {job.total:,} {unit}"
    start_again = partial(view.host.jobs.forget, job.name)
    match so_far.state:
        case State.RUNNING:
            share = len(so_far.results) / max(job.total, 1) if share is None else share
            bar = Progress(share, queue_note(view, so_far).capitalize() or label or done)
            return Line([bar, Button("Cancel", job.stop, key=job.name)])
        case State.STOPPED:
            return Line([Notice(f"Stopped after {done}."), Button("Resume", start_again, key=job.name)])
        case State.FAILED:
            return failure(view, job.name, job.error)
    return None


def failure(view: View, name: str, *errors: str) -> Value:
    """Say what went wrong in the job of this name, with a button that starts it again. Finished fits are kept."""
    again = Button("Try again", partial(view.host.jobs.forget, name), key=name)
    return Line([*(Notice(error, "error") for error in errors), again]) if any(errors) else None


def request(view: View, name: str, signature: Hashable, seconds: float, what: str = "This") -> Value:
    """Ask before work of this length starts; return None once the visitor has agreed."""
    approved = view.host.jobs.approved
    if view.watch(lambda: approved.get(name) == signature):
        return None
    view.host.jobs.forget(name)
    sentence = f"{what} would take {describe_seconds(seconds)} on this data, so it has not started."
    return Line([Notice(sentence), Button("Run it", partial(approved.__setitem__, name, signature), key=name)])


def request_if_costly(view: View, name: str, signature: Hashable, seconds: float, what: str = "This") -> Value:
    return request(view, name, signature, seconds, what) if seconds > COSTLY_SECONDS and view.host.is_live else None


def fitted(view: View, name: str, trials: Mapping[T, Trial], fit: Callable[[T], object]) -> tuple[list[T], Value]:
    """Return the keys of `trials` that `fit` has got through, and the job's status if it is slow or has failed."""
    sides = list(trials)

    def fit_each() -> Iterator[None]:
        for side in sides:
            fit(side)
            yield None

    seconds, signature = sum(each.seconds for each in trials.values()), tuple(each.key for each in trials.values())
    is_slow = seconds > LONGEST_SILENT_WAIT
    # Quick maps are waited for, so that the old ones stay, faded, until all the new ones can replace them.
    so_far = follow(view, Job(name, signature, fit_each(), len(sides)), is_instant=seconds < _QUICK_SECONDS)
    label = f"Fitting {len(sides)} maps ({describe_seconds(seconds)} in all)"
    is_told = is_slow or so_far.state is State.FAILED
    return sides[: len(so_far.results)], status(view, so_far, "maps", label) if is_told else None
