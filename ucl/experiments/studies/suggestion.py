"""Choosing settings without true labels, by the cross-validated covering rate."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from ucl._parameters import MODEL_PARAMETERS
from ucl.datasets.record import Dataset, take_rows
from ucl.experiments.setup.settings import Settings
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
class Tried:
    changes: Changes
    covering: float
    gain: float
    """Over the defaults, on the same folds."""
    error: float
    """The gain's standard error."""

    @property
    def is_convincing(self) -> bool:
        return self.gain > self.error


def with_defaults(settings: Settings, changes: Changes) -> Settings:
    return settings.with_changes(**{name: getattr(Settings(), name) for name in MODEL_PARAMETERS} | changes)


def search(data: Dataset, settings: Settings) -> Iterator[Tried]:
    """Try `OPTIONS`, then all convincing moves together. `data` must have candidates; its true labels are dropped."""
    blind = replace(data, y=None, folds=None)
    if data.folds is not None and (data.folds < 0).sum() >= _SEARCH_FOLDS:
        blind = take_rows(blind, np.flatnonzero(data.folds < 0))  # a fixed test part stays untouched

    def covering(changes: Changes) -> np.ndarray:
        trial = Trial(blind, with_defaults(settings, changes).with_changes(n_folds=_SEARCH_FOLDS))
        return np.array([trial.fold(fold).metrics["covering"] for fold in range(len(trial.folds))])

    def attempt(changes: Changes) -> Tried:
        rates = covering(changes)
        gains = rates - baseline
        return Tried(changes, rates.mean(), round(gains.mean(), 12), gains.std(ddof=1) / np.sqrt(len(gains)))

    baseline, tried = covering({}), []
    for changes in OPTIONS:
        tried.append(attempt(changes))
        yield tried[-1]
    convincing = sorted((own for own in tried if own.is_convincing), key=lambda own: own.gain)
    yield attempt({name: value for own in convincing for name, value in own.changes.items()})


def best(tried: list[Tried]) -> Tried:
    """The largest convincing gain, or else the defaults."""
    return max((own for own in tried if own.is_convincing), key=lambda own: own.gain, default=tried[0])


def nested_check(trial: Trial) -> Iterator[dict[str, float]]:
    """Search each outer fold's training rows alone; yield the held-out accuracy of the pick and of every option."""
    for fold, (train, _) in enumerate(trial.folds):
        chosen = best(list(search(replace(take_rows(trial.data, train), folds=None), trial.settings))).changes
        options = {"suggested": chosen} | {describe_changes(changes): changes for changes in OPTIONS}
        trials = {
            name: Trial(trial.source, with_defaults(trial.settings, changes)) for name, changes in options.items()
        }
        yield {name: own.fold(fold).metrics["accuracy"] for name, own in trials.items()}


def nested_summary(folds: list[dict[str, float]]) -> pd.DataFrame:
    table = pd.DataFrame(folds).dropna()
    hindsight = table.drop(columns="suggested").mean().fillna(0).idxmax()
    columns = {
        "Defaults": describe_changes({}),
        "Suggested": "suggested",
        f"Best in hindsight ({hindsight})": hindsight,
    }
    gains = table.sub(table[describe_changes({})], axis=0)
    rows = [(title, table[own].mean(), gains[own].mean(), gains[own].sem()) for title, own in columns.items()]
    return pd.DataFrame(rows, columns=["setting", "accuracy", "gain", "error"])


def describe_changes(changes: Changes) -> str:
    return ", ".join(f"{MODEL_PARAMETERS[name].symbol} = {value:g}" for name, value in changes.items()) or "defaults"
