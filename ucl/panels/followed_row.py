"""Choosing the row and the class that the pages tell of, until the visitor picks her own.

The choice comes from propagation at the usual settings, on few enough rows to be quick. So it stays the same while
sliders move, and uses no true label.
"""

import numpy as np

from ucl._numerics.arrays import FloatArray, IntArray
from ucl._numerics.distances import distances
from ucl._numerics.sampling import sample_rows
from ucl._runtime.environment import cached
from ucl.datasets.record import content_key
from ucl.stages.graph import neighbour_graph
from ucl.stages.propagation import propagate
from ucl.trials.live import LiveTrial

_MOST_ROWS = 1200


def _usual_confidence(trial: LiveTrial, rows: IntArray) -> FloatArray:
    return propagate(neighbour_graph(trial.stages.X[rows]), trial.candidates[rows])


def likely_class(trial: LiveTrial, row: int) -> int:
    def choose() -> int:
        gaps = distances(trial.stages.X[[row]], trial.stages.X)[0]
        rows = np.union1d(np.argsort(gaps, kind="stable")[:_MOST_ROWS], [row])
        return int(_usual_confidence(trial, rows)[np.searchsorted(rows, row)].argmax())

    return cached(("likely class", content_key(trial.data), trial.preprocessing, row), choose)


def telling_row(trial: LiveTrial, label: int) -> int:
    """Return the row whose confidence in this class rises most in propagation."""

    def choose() -> int:
        rows = np.union1d(sample_rows(len(trial.X), _MOST_ROWS, 0), [trial.candidates[:, label].argmax()])
        candidates = trial.candidates[rows]
        rise = _usual_confidence(trial, rows)[:, label] - 1 / candidates.sum(axis=1)
        return int(rows[np.where(candidates[:, label], rise, -np.inf).argmax()])

    return cached(("telling row", content_key(trial.data), trial.preprocessing, label), choose)
