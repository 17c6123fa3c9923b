"""Jury's benches. A bench scores every training row by a kernel regression on the rows' current labels."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ucl._numerics.arrays import BoolArray, FloatArray, IntArray, Rows
from ucl._runtime.threads import map_threads
from ucl.models.regressions import Recipe, Regression, Regressor

_FEWEST_ROWS_FOR_THREADS = 1500


class _Member(NamedTuple):
    weight: float
    regression: Regression
    leverages: FloatArray


class Bench:
    """Regressions, each with its weight in the scores."""

    def __init__(self, members: Sequence[_Member]) -> None:
        self._members = members

    @classmethod
    def one_for_each(
        cls, recipes: Sequence[Recipe], X: Rows, candidates: BoolArray, audited: IntArray
    ) -> list["Bench"]:
        """They score each row's candidates, and all classes of the `audited` rows."""

        def member(task: tuple[Recipe, int]) -> _Member:
            recipe, label = task
            regression = recipe.factorise(X, candidates, label, audited)
            leverages = np.minimum(regression.ridge.leverages(), 0.999)  # it is 1 where there is only one row
            return _Member(1.0, regression, leverages[:, None] if recipe.features.is_shared else leverages)

        labels = recipes[0].labels(candidates)
        members = map_threads(member, [(recipe, label) for recipe in recipes for label in labels], stage="classifier")
        return [cls(members[start : start + len(labels)]) for start in range(0, len(members), len(labels))]

    def blended(self, other: "Bench", share: float) -> "Bench":
        """A bench in which `other` has this share of the say."""
        sides = ((1 - share, self), (share, other))
        return Bench(
            [member._replace(weight=say * member.weight) for say, side in sides if say for member in side._members]
        )

    @property
    def effective_parameters(self) -> float:
        sizes = [member.regression.ridge.effective_parameters for member in self._members]
        return float(np.average(sizes, weights=[member.weight for member in self._members]))

    def scores(self, labels: FloatArray, leave_out: bool = True) -> FloatArray:
        """With `leave_out`, each row's scores are those of a regression on all the other rows."""

        def part(member: _Member) -> FloatArray:
            weight, regression, leverages = member
            targets = labels[_cells(regression)]
            outputs = regression.ridge.outputs(targets)
            return weight * ((outputs - leverages * targets) / (1 - leverages) if leave_out else outputs)

        is_large = len(labels) >= _FEWEST_ROWS_FOR_THREADS
        parts = map_threads(part, self._members, stage=None) if is_large else map(part, self._members)
        scores = np.zeros_like(labels)
        for (_, regression, _), values in zip(self._members, parts, strict=True):
            scores[_cells(regression)] += values
        return scores

    def regressors(self, labels: FloatArray) -> list[Regressor]:
        return [regression.regressor(weight * labels[_cells(regression)]) for weight, regression, _ in self._members]


def _cells(regression: Regression) -> tuple[IntArray | slice, int | slice]:
    is_shared = isinstance(regression.labels, slice)
    return slice(None) if is_shared else regression.rows, regression.labels
