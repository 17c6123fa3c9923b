"""Where one model wins and loses against another: by class and by row."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from ucl._numerics.arrays import BoolArray, FloatArray, IntArray
from ucl.datasets.record import UNKNOWN, row_name
from ucl.experiments.results.pairing import judged
from ucl.experiments.results.significance import Design, paired
from ucl.experiments.setup.preparation import Splitting
from ucl.experiments.studies.tasks import Task
from ucl.experiments.trials.blocks import N_BLOCKS, blocks_of
from ucl.experiments.trials.metrics import accepted_classes
from ucl.experiments.trials.trial import Trial


class Tested(NamedTuple):
    """One fit's predictions, for those of its held-out rows that can be judged."""

    trial: Trial
    split: tuple[int, int]
    rows: IntArray
    predicted: IntArray
    accepted: BoolArray

    @classmethod
    def of(cls, task: Task) -> "Tested":
        trial = Trial(task.source, task.run.settings)
        fold = trial.fold(task.fold, task.run.timed)
        accepted = accepted_classes(trial.pool)[fold.rows]
        is_judged = accepted.any(axis=1)
        split = (trial.settings.seed, task.fold)
        return cls(trial, split, fold.rows[is_judged], fold.predicted[is_judged], accepted[is_judged])

    @property
    def is_right(self) -> BoolArray:
        return self.accepted[np.arange(len(self.rows)), self.predicted]

    @property
    def membership(self) -> FloatArray:
        """Each row's share in each class. Without true labels, a row is shared among its candidates."""
        return self.accepted / self.accepted.sum(axis=1, keepdims=True)


Pair = tuple[Tested, Tested]
"""The first model's fit and the second's, on one split."""


def by_class(pairs: Sequence[Pair], design: Design) -> pd.DataFrame:
    """Return a row for each class: its part of the whole `change`, and the `first` and `second` score within it."""
    parts = np.array([_credit(first) - _credit(second) for first, second in pairs])
    if design.splitting != Splitting.DRAWS:
        parts = parts.mean(axis=2, keepdims=True)
    splits, names = pd.MultiIndex.from_tuples([first.split for first, _ in pairs]), pairs[0][0].trial.pool.class_names
    table = pd.DataFrame({"class": names})
    for side, fits in zip(("first", "second"), zip(*pairs, strict=True), strict=True):
        right, tested = (sum(fit.is_right @ fit.membership for fit in fits), sum(fit.membership.sum(0) for fit in fits))
        table[side] = np.divide(right, tested, out=np.full(len(names), np.nan), where=tested > 0)
    table["difference"] = [paired(pd.DataFrame(parts[:, label], splits), design) for label in range(len(names))]
    return judged(table.dropna(subset=["first", "second"], how="all"))


def _credit(fit: Tested) -> FloatArray:
    """(classes, blocks), so that the sum over classes of the mean over blocks is the fit's score."""
    in_block = blocks_of(len(fit.trial.pool.X))[fit.rows, None] == np.arange(N_BLOCKS)
    return (fit.membership.T * fit.is_right) @ in_block * N_BLOCKS / len(fit.rows)


def by_row(pairs: Sequence[Pair]) -> pd.DataFrame:
    """Return each row that one model got right and the other wrong in some split, from most won to most lost.

    Generated data has other rows under another seed or overlap, so only the splits of the first fit's rows count.
    """
    pool = pairs[0][0].trial.pool
    n_rows, names = len(pool.X), np.array(pool.class_names, dtype=object)
    tested, won, lost = np.zeros((3, n_rows), dtype=int)
    said = np.zeros((2, 2, n_rows), dtype=int)  # by outcome and side, as last seen
    for first, second in pairs:
        if all(fit.trial.pool.X is pool.X or np.array_equal(fit.trial.pool.X, pool.X, True) for fit in (first, second)):
            rows, ours, theirs = np.intersect1d(first.rows, second.rows, return_indices=True)
            lead = first.is_right[ours].astype(int) - second.is_right[theirs]
            tested[rows] += 1
            for outcome, (counts, sign) in enumerate(((won, 1), (lost, -1))):
                counts[rows[lead == sign]] += 1
                said[outcome][:, rows[lead == sign]] = (
                    first.predicted[ours[lead == sign]],
                    second.predicted[theirs[lead == sign]],
                )
    rows = np.flatnonzero(won + lost)
    usually = np.where(won[rows] >= lost[rows], said[0][:, rows], said[1][:, rows])
    truth = np.full(n_rows, UNKNOWN) if pool.y is None else pool.y
    table = pd.DataFrame(
        {
            "row": rows,
            "name": [row_name(pool, row) for row in rows.tolist()],
            "class": np.array([*names, None])[truth[rows]],
            "first": names[usually[0]],
            "second": names[usually[1]],
            "tested": tested[rows],
            "won": won[rows],
            "lost": lost[rows],
        }
    )
    return table.iloc[np.argsort(lost[rows] - won[rows], kind="stable")].reset_index(drop=True)
