"""Fitting several trials in the background, for maps that stand side by side."""

from collections.abc import Callable, Iterator, Sequence

from ucl._runtime.jobs import Job, State
from ucl.experiments.setup.costs import describe_seconds
from ucl.panels import progress
from ucl.panels.values import Value
from ucl.panels.view import View

_QUICK_SECONDS = 2


def fitted(view: View, name: str, sides: Sequence[View], fit: Callable[[View], object]) -> tuple[list[View], Value]:
    """Return the sides that `fit` has got through, and the job's status if it is slow or has failed."""

    def fit_each() -> Iterator[None]:
        for side in sides:
            fit(side)
            yield None

    trials = [side.chosen_trial for side in sides]
    seconds, signature = sum(trial.seconds for trial in trials), tuple((trial.key, trial.settings) for trial in trials)
    is_slow = seconds > progress.LONGEST_SILENT_WAIT
    # Quick maps are waited for, so that the old ones stay, faded, until all the new ones can replace them.
    so_far = progress.follow(view, Job(name, signature, fit_each(), len(sides)), is_instant=seconds < _QUICK_SECONDS)
    label = f"Fitting {len(sides)} maps ({describe_seconds(seconds)} in all)"
    status = progress.status(view, so_far, "maps", label) if is_slow or so_far.state is State.FAILED else None
    return list(sides[: len(so_far.results)]), status
