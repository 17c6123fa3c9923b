"""Jury's benches. A bench scores every training row by a kernel regression on the rows' current labels."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ucl._numerics.arrays import BoolArray, FloatArray, IntArray, Rows
from ucl._numerics.ridge import outputs_of
from ucl._runtime.threads import row_blocks
from ucl.models.regressions import Recipe, Regression, Regressor, factorise_all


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

        def member(regression: Regression) -> _Member:
            leverages = np.minimum(regression.ridge.leverages(), 0.999)  # it is 1 where there is only one row
            return _Member(1.0, regression, leverages[:, None] if regression.kernel.features.is_shared else leverages)

        members = list(map(member, factorise_all(recipes, X, candidates, audited)))
        return [cls(members[own]) for own in row_blocks(len(members), len(members) // len(recipes))]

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
        targets = [labels[_cells(member.regression)] for member in self._members]
        outputs = outputs_of([member.regression.ridge for member in self._members], targets)
        scores = np.zeros_like(labels)
        for (weight, regression, leverages), own, fitted in zip(self._members, targets, outputs, strict=True):
            judged = (fitted - leverages * own) / (1 - leverages) if leave_out else fitted
            scores[_cells(regression)] += weight * judged
        return scores

    def regressors(self, labels: FloatArray) -> list[Regressor]:
        return [regression.regressor(weight * labels[_cells(regression)]) for weight, regression, _ in self._members]


def _cells(regression: Regression) -> tuple[IntArray | slice, int | slice]:
    is_shared = isinstance(regression.labels, slice)
    return slice(None) if is_shared else regression.rows, regression.labels
