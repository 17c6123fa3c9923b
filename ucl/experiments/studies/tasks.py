"""The unit of work of every experiment, and the tidy table that finished cells make."""

import hashlib
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict, dataclass, fields
from typing import Any

import pandas as pd

from ucl._runtime.cache import digest, text_array
from ucl.datasets.record import Dataset
from ucl.experiments.setup.settings import Settings
from ucl.experiments.studies.designs import Run
from ucl.experiments.trials.metrics import METRICS
from ucl.experiments.trials.trial import FoldResult, Trial

Record = dict[str, Any]
COLUMNS = ["study", "variant", *(field.name for field in fields(Settings)), "fold", *METRICS, "error"]


@dataclass(frozen=True)
class Cell:
    run: Run
    source: Dataset
    fold: int

    @property
    def key(self) -> str:
        """Equal for tasks that compute the same, whichever study they belong to.

        Result files hold it, so a change to how it is made would make them run their fits again.
        """
        trial = Trial(self.source, self.run.settings)
        data, test_rows = trial.data, trial.folds[self.fold][1]
        names = text_array(repr((data.name, data.class_names, data.row_names)))
        data_key = digest(data.X, data.candidates, data.y, data.label_sets, data.folds, names)
        parts = ("fold", data_key, trial.preprocessing, trial.model_key, digest(test_rows), self.run.timed)
        return hashlib.sha256(repr(parts).encode()).hexdigest()[:32]

    def record(self, measured: Mapping[str, Any]) -> Record:
        run = self.run
        return {"study": run.study, "variant": run.variant, **asdict(run.settings), "fold": self.fold, **measured}


@dataclass(frozen=True)
class Outcome:
    cell: Cell
    result: FoldResult | None
    error: str = ""

    @property
    def measured(self) -> Record:
        return {**(asdict(self.result.metrics) if self.result else {}), "error": self.error}


def plan_cells(runs: Sequence[Run], source: Dataset) -> list[Cell]:
    """Fold by fold, so that a whole curve appears early and then sharpens, and neighbours share their stages."""
    n_folds = len(Trial(source, runs[0].settings).folds) if runs else 0
    return [Cell(run, source, fold) for fold in range(n_folds) for run in runs]


def compute(cell: Cell) -> Outcome:
    try:
        return Outcome(cell, Trial(cell.source, cell.run.settings).fold(cell.fold, cell.run.timed))
    except Exception as error:  # one failed cell must not lose the others
        return Outcome(cell, None, f"{type(error).__name__}: {error}")


def tidy(records: Iterable[Record]) -> pd.DataFrame:
    """One row per cell."""
    return pd.DataFrame(list(records), columns=COLUMNS).astype(dict.fromkeys([*METRICS, "epsilon"], float))


def tidy_outcomes(outcomes: Iterable[Outcome]) -> pd.DataFrame:
    return tidy(outcome.cell.record(outcome.measured) for outcome in outcomes)
