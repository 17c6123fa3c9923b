"""Fitting several trials in the background, for maps that stand side by side."""

from collections.abc import Callable, Iterator, Mapping
from typing import TypeVar

from ucl._runtime.jobs import Job, State
from ucl.panels import progress
from ucl.panels.values import Value
from ucl.panels.view import View
from ucl.trials.costs import describe_seconds
from ucl.trials.trial import Trial

T = TypeVar("T")
_QUICK_SECONDS = 2


def fitted(view: View, name: str, trials: Mapping[T, Trial], fit: Callable[[T], object]) -> tuple[list[T], Value]:
    """Return the keys of `trials` that `fit` has got through, and the job's status if it is slow or has failed."""
    sides = list(trials)

    def fit_each() -> Iterator[None]:
        for side in sides:
            fit(side)
            yield None

    seconds, signature = sum(each.seconds for each in trials.values()), tuple(each.key for each in trials.values())
    is_slow = seconds > progress.LONGEST_SILENT_WAIT
    # Quick maps are waited for, so that the old ones stay, faded, until all the new ones can replace them.
    so_far = progress.follow(view, Job(name, signature, fit_each(), len(sides)), is_instant=seconds < _QUICK_SECONDS)
    label = f"Fitting {len(sides)} maps ({describe_seconds(seconds)} in all)"
    status = progress.status(view, so_far, "maps", label) if is_slow or so_far.state is State.FAILED else None
    return sides[: len(so_far.results)], status
