"""Choosing settings without true labels, by the cross-validated covering rate."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from operator import attrgetter
from typing import NamedTuple

import numpy as np
import pandas as pd

from ucl._parameters import STAGE_PARAMETERS
from ucl.datasets.record import Dataset, take_rows
from ucl.experiments.results.significance import Design, Difference, paired
from ucl.experiments.setup.preparation import Splitting
from ucl.experiments.setup.settings import Settings
from ucl.experiments.studies.cross_validation import metrics_by_split
from ucl.experiments.trials.trial import Trial

Changes = dict[str, float]
_ALTERNATIVES = {
    "n_neighbors": (5, 20),
    "sigma": (0.3, 3.0),
    "beta": (0.7, 0.99),
    "tau_high": (0.5, 0.8),
    "tau_low": (0.1, 0.35),
    "alpha": (0.15, 1.0),
    "rho": (0.1, 0.4),
}
OPTIONS: list[Changes] = [{}, *({name: value} for name, values in _ALTERNATIVES.items() for value in values)]
"""The defaults, and each parameter moved alone to either side."""
SEARCH_STEPS = len(OPTIONS) + 1
_SEARCH_FOLDS = 5
SEARCH_FITS = SEARCH_STEPS * _SEARCH_FOLDS


@dataclass(frozen=True)
class ScoredChanges:
    changes: Changes
    covering: float
    gain: Difference
    """Over the defaults, on the same folds."""
    is_convincing: bool
    """Whether the gain is above its standard error."""


def with_defaults(settings: Settings, changes: Changes) -> Settings:
    return settings.with_changes(**{name: parameter.default for name, parameter in STAGE_PARAMETERS.items()} | changes)


def search(data: Dataset, settings: Settings) -> Iterator[ScoredChanges]:
    """Try `OPTIONS`, then all convincing moves together. `data` must have candidates; its true labels are dropped."""
    blind = replace(data, y=None, folds=None, train_size=None)
    if data.folds is not None and (data.folds < 0).sum() >= _SEARCH_FOLDS:
        blind = take_rows(blind, np.flatnonzero(data.folds < 0))  # a fixed test part stays untouched

    def covering(changes: Changes) -> pd.Series:
        trial = Trial(blind, with_defaults(settings, changes).with_changes(n_folds=_SEARCH_FOLDS))
        return pd.Series([measured.covering for measured in metrics_by_split(trial)])

    def attempt(changes: Changes) -> ScoredChanges:
        rates = covering(changes)
        gain = paired(rates - baseline, Design(Splitting.FOLDS, len(rates)))
        return ScoredChanges(changes, rates.mean(), gain, bool(gain.mean > (rates - baseline).sem()))

    baseline, tried = covering({}), []
    for changes in OPTIONS:
        tried.append(attempt(changes))
        yield tried[-1]
    convincing = sorted((option for option in tried if option.is_convincing), key=attrgetter("gain.mean"))
    yield attempt({name: value for option in convincing for name, value in option.changes.items()})


def best(tried: list[ScoredChanges]) -> ScoredChanges:
    """The largest convincing gain, or else the defaults."""
    return max((option for option in tried if option.is_convincing), key=attrgetter("gain.mean"), default=tried[0])


@dataclass(frozen=True)
class CheckedFold:
    """Held-out accuracies on one outer fold."""

    suggested: float
    options: list[float]
    """One for each of `OPTIONS`."""


def nested_check(trial: Trial) -> Iterator[CheckedFold]:
    """Search each outer fold's training rows alone, and score the pick on the fold."""

    def accuracy(changes: Changes, fold: int) -> float:
        return Trial(trial.source, with_defaults(trial.settings, changes)).fold(fold).metrics.accuracy

    for fold, (train, _) in enumerate(trial.folds):
        chosen = best(list(search(replace(take_rows(trial.pool, train), folds=None), trial.settings))).changes
        yield CheckedFold(accuracy(chosen, fold), [accuracy(changes, fold) for changes in OPTIONS])


class CheckedSetting(NamedTuple):
    title: str
    accuracy: float
    gain: Difference


def nested_summary(folds: list[CheckedFold], trial: Trial) -> list[CheckedSetting]:
    options = pd.DataFrame([fold.options for fold in folds])
    hindsight = int(options.mean().fillna(0).argmax())
    defaults, design = options[0], Design(trial.splitting, len(trial.folds), trial.train_share)
    accuracies = (
        ("Defaults", defaults),
        ("Suggested", pd.Series([fold.suggested for fold in folds])),
        (f"Best in hindsight ({describe_changes(OPTIONS[hindsight])})", options[hindsight]),
    )
    return [CheckedSetting(title, scores.mean(), paired(scores - defaults, design)) for title, scores in accuracies]


def describe_changes(changes: Changes) -> str:
    return ", ".join(f"{STAGE_PARAMETERS[name].symbol} = {value:g}" for name, value in changes.items()) or "defaults"
