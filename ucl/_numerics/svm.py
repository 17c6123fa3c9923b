"""A linear SVM with Platt's probabilities, by Newton's method on a slightly rounded hinge.

Only the few rows on the hinge's bend enter a Newton step. The same matrix gives each row's score as if it had been left
out (Rahnama Rad and Maleki 2020), so the probabilities need no cross-validation.
"""

from collections.abc import Callable

import numpy as np
from scipy.linalg import cho_solve
from scipy.optimize import brentq, minimize
from scipy.special import expit

from ucl._numerics.arrays import BoolArray, FloatArray
from ucl._numerics.lowrank import cholesky

_BENDS = (2.0, 0.5, 0.1)
"""The widths of the rounded part, in margins. Each solution is the start for the next."""
_MOST_STEPS, _SETTLED = 30, 1e-4


class LinearSVM:
    def __init__(self, features: FloatArray, marks: BoolArray, cost: float) -> None:
        self._centre, signs = features.mean(axis=0), np.where(marks, 1.0, -1.0)
        # The bias is the weight of a constant that is so large that its penalty hardly counts.
        self._constant = 10 * max(float(np.sqrt(features.var(axis=0).sum())), 1)
        rows = self._extended(features) * signs[:, None]
        self._weights = np.zeros(rows.shape[1])
        for bend in _BENDS:
            pulls, on_bend, solve = self._descend(rows, cost, bend)
        margins, pulling = rows @ self._weights, pulls > 0
        leverages = np.einsum("ij,ji->i", rows[pulling], solve(rows[pulling].T))
        margins[pulling] -= (
            pulls[pulling] * leverages / np.maximum(1 - on_bend[pulling] * cost / bend * leverages, 1e-6)
        )
        # With one row on a side, leaving it out says nothing.
        can_calibrate = min(marks.sum(), (~marks).sum()) > 1
        self._slope, self._offset = _platt(margins * signs, marks) if can_calibrate else (1.0, 0.0)

    def probability(self, features: FloatArray) -> FloatArray:
        return expit(self._slope * (self._extended(features) @ self._weights) + self._offset)

    def _extended(self, features: FloatArray) -> FloatArray:
        return np.column_stack([features - self._centre, np.full(len(features), self._constant)])

    def _descend(
        self, rows: FloatArray, cost: float, bend: float
    ) -> tuple[FloatArray, BoolArray, Callable[[FloatArray], FloatArray]]:
        """Return each row's pull on the weights, whether it is on the bend, and a solver for the Hessian."""

        def pulls_at(margins: FloatArray) -> FloatArray:
            return cost * np.clip((1 - margins) / bend + 0.5, 0, 1)

        def slope(length: float) -> float:
            return float((self._weights + length * step) @ step - pulls_at(margins + length * changes) @ changes)

        margins = rows @ self._weights
        for _ in range(_MOST_STEPS):
            pulls, on_bend = pulls_at(margins), np.abs(1 - margins) <= bend / 2
            solve = _solver(rows[on_bend], cost / bend)
            step = solve(pulls @ rows - self._weights)
            changes = rows @ step
            if -slope(0) <= _SETTLED * pulls.sum():
                break
            length = 1 if slope(1) <= 0 else brentq(slope, 0, 1, xtol=1e-30, rtol=1e-3, disp=False)
            self._weights, margins = self._weights + length * step, margins + length * changes
        return pulls, on_bend, solve


def _solver(rows: FloatArray, weight: float) -> Callable[[FloatArray], FloatArray]:
    """Return a solver for I + weight · rowsᵀrows, which works in the smaller of the two dimensions."""
    if not len(rows):
        return np.asarray
    if len(rows) >= rows.shape[1]:
        lower = cholesky(weight * (rows.T @ rows), 1)
        return lambda values: cho_solve((lower, True), values, check_finite=False)
    lower = cholesky(rows @ rows.T, 1 / weight)
    return lambda values: values - rows.T @ cho_solve((lower, True), rows @ values, check_finite=False)


def _platt(scores: FloatArray, marks: BoolArray) -> tuple[float, float]:
    """Fit a sigmoid's slope and offset, to Platt's targets that stop just short of 0 and 1."""
    targets = np.where(marks, 1 - 1 / (marks.sum() + 2), 1 / ((~marks).sum() + 2))
    design = np.column_stack([scores, np.ones(len(scores))])

    def loss(parameters: FloatArray) -> tuple[float, FloatArray]:
        logits = design @ parameters
        return np.mean(np.logaddexp(0, logits) - targets * logits), (expit(logits) - targets) @ design / len(scores)

    return tuple(minimize(loss, np.zeros(2), jac=True, method="L-BFGS-B").x)
