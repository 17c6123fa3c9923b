"""One finished fit, and the table that many make."""

from collections.abc import Iterable
from dataclasses import dataclass, fields
from typing import Any

import pandas as pd

from ucl._parameters import EPSILON
from ucl.experiments.setup.preparation import Splitting
from ucl.experiments.setup.settings import Settings
from ucl.experiments.trials.metrics import METRICS, Metrics
from ucl.stages.strategies import PAPERS_STRATEGY

SETTING_NAMES = [field.name for field in fields(Settings)]
BY_BLOCK = {"accuracy": "accuracy_by_block", "covering": "covering_by_block"}
"""The columns that hold a draw's scores in each block of rows."""
UNKNOWN_TRAIN_SHARE = 1 / 3
"""Stands in where an earlier release did not record it. The pages offer no larger share."""
_OF_SPLITS = ["fold", "splitting", "n_splits", "n_repeats", "train_share"]
_OF_STUDY = ["study", "variant", "title", "reference", "origin", "conclusion"]
_COLUMNS = [*_OF_STUDY, *SETTING_NAMES, *_OF_SPLITS, *METRICS, *BY_BLOCK.values(), "error", "release"]


@dataclass(frozen=True)
class Measurement:
    metrics: Metrics
    error: str
    """Why the fit failed, if it did."""
    release: str
    accuracy_by_block: str = ""
    covering_by_block: str = ""


@dataclass(frozen=True)
class FitRecord:
    study: str
    variant: str
    title: str
    settings: Settings
    fold: int
    measured: Measurement
    splitting: str = Splitting.FOLDS
    n_splits: int = 0
    """How many folds or draws its run has; 0 if its file does not say."""
    key: str = ""
    """Its task's key, in a result file."""
    train_share: float = UNKNOWN_TRAIN_SHARE
    reference: tuple[Any, ...] = ()
    """Its run's."""
    origin: str = ""
    """The address of the page, or the notebook's call, that made it. A command's fits have none."""
    conditions: tuple[tuple[str, Any], ...] = ()
    """For a notebook's fit, the values of its table's columns on candidates and splits."""
    conclusion: str = ""
    """For a record that stands for a whole study, its `Conclusion` as JSON."""
    n_repeats: int = 0
    """Under how many seeds a page meant to repeat its run; 0 if its file does not say."""


def to_table(records: Iterable[FitRecord]) -> pd.DataFrame:
    """One row per fit, with a column for each setting and each metric."""
    rows = [
        vars(record) | vars(record.settings) | vars(record.measured) | vars(record.measured.metrics)
        for record in records
    ]
    return pd.DataFrame(rows, columns=_COLUMNS).astype(dict.fromkeys([*METRICS, EPSILON.name], float))


def recorded_reference(fits: pd.DataFrame) -> tuple[Any, ...]:
    """Return what one study's changes were measured from when it was run; nothing if its fits don't say."""
    return next(filter(None, fits["reference"]), ())


def reference_variant(fits: pd.DataFrame, wanted: str | None = None) -> str:
    """Return the wanted variant if it was run; or else the recorded one, the paper's strategy, or the first."""
    variants = fits["variant"].unique().tolist()
    preferred = (*([wanted] if wanted else []), *recorded_reference(fits), PAPERS_STRATEGY.name, *variants)
    return next(name for name in preferred if name in variants)
