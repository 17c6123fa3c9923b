"""What every estimator here does with its arguments before its own algorithm starts."""

import math
import warnings
from collections.abc import Callable
from contextlib import AbstractContextManager
from dataclasses import fields
from numbers import Integral, Real
from typing import Any, ClassVar, NamedTuple

import numpy as np
from sklearn.base import BaseEstimator
from sklearn.utils import check_random_state
from sklearn.utils.validation import check_is_fitted, validate_data

from ucl._numerics.arrays import BoolArray, FloatArray, Rows
from ucl._numerics.inputs import SMALL_CELLS, as_sparse, in_cheaper_form, refuse_text_columns, without_matrix_class
from ucl._runtime.threads import fitting_threads, row_blocks
from ucl.models.rescaling import Rescaling, UsableRange, find_rescaling
from ucl.models.targets import Classes, read_target

_MOST_DENSE_BYTES = 2**31


class Constraint(NamedTuple):
    accepts: Callable[[Any], bool]
    expected: str


def _number(accepts: Callable[[Any], bool], expected: str) -> Constraint:
    return Constraint(lambda value: isinstance(value, Real) and math.isfinite(value) and accepts(value), expected)


def one_of(*options: object) -> Constraint:
    return Constraint(lambda value: value in options, "one of " + ", ".join(map(repr, options)))


def or_none(constraint: Constraint) -> Constraint:
    return Constraint(lambda value: value is None or constraint.accepts(value), f"None or {constraint.expected}")


WHOLE = _number(lambda value: value >= 0 and isinstance(value, Integral), "a whole number of at least 0")
COUNT = _number(lambda value: value >= 1 and isinstance(value, Integral), "a whole number of at least 1")
POSITIVE = _number(lambda value: value > 0, "a number above 0")
NON_NEGATIVE = _number(lambda value: value >= 0, "a number of at least 0")
FRACTION = _number(lambda value: 0 <= value <= 1, "a number from 0 to 1")
POSITIVE_FRACTION = _number(lambda value: 0 < value <= 1, "a number above 0 and at most 1")
BELOW_ONE = _number(lambda value: 0 <= value < 1, "a number of at least 0 and below 1")
JOBS = Constraint(
    lambda value: value is None or (isinstance(value, Integral) and value != 0), "None or a whole number other than 0"
)
SWITCH = one_of(True, False)


def check_parameters(estimator: Any) -> None:
    """An estimator is a dataclass of its parameters, and a parameter's type is annotated with any `Constraint`."""
    for parameter in fields(estimator):
        name, value = parameter.name, getattr(estimator, parameter.name)
        for constraint in getattr(parameter.type, "__metadata__", ()):
            if not constraint.accepts(value):
                raise ValueError(f"{type(estimator).__name__}'s {name} must be {constraint.expected}; got {value!r}.")


def as_seed(random_state: Any) -> int:
    """One integer for the whole fit, so that it can be part of cache keys."""
    if isinstance(random_state, Integral) and 0 <= int(random_state) < 2**32:
        return int(random_state)
    return int(check_random_state(random_state).randint(2**31))


class Estimator(BaseEstimator):
    _works_on_sparse: ClassVar[bool] = False
    """Otherwise sparse rows are made dense."""
    _usable_range: ClassVar[UsableRange] = UsableRange()
    _depends_on_scale: ClassVar[bool] = False
    """If so, rescaling changes the model, and the user is told of it."""

    n_features_in_: int
    _classes: Classes
    _rescaling: Rescaling

    def _read_training_rows(self, X: Any) -> Rows:
        check_parameters(self)
        rows = in_cheaper_form(self._validated(X, reset=True))
        if not (self._works_on_sparse or isinstance(rows, np.ndarray)):
            rows = self._made_dense(rows)
        self._is_sparse = not isinstance(rows, np.ndarray)
        self._rescaling = find_rescaling(rows, self._usable_range)
        if self._depends_on_scale and self._rescaling.changes_anything:
            warnings.warn(
                f"X is too small, too large or too far from zero for {type(self).__name__}, which depends on its "
                "scale, so it was rescaled as a whole. Put a scaler before it in a pipeline to choose how.",
                UserWarning,
                stacklevel=3,
            )
        return self._rescaling.apply(rows)

    def _read_training_target(self, y: Any, is_multi_label: bool = False) -> BoolArray:
        if y is None:
            raise ValueError(f"{type(self).__name__} requires y to be passed, but the target y is None.")
        matrix, self._classes = read_target(y, is_multi_label)
        self.classes_ = self._classes.labels
        return matrix

    def _take_inputs_as(self, fitted: "Estimator") -> None:
        """For an estimator that is fitted within another, so that it can also be asked by itself."""
        self._classes = fitted._classes
        self.classes_, self.n_features_in_ = fitted.classes_, fitted.n_features_in_
        self._is_sparse, self._rescaling = fitted._is_sparse, fitted._rescaling

    def _map_rows(self, compute: Callable[[Rows], FloatArray], X: Any) -> FloatArray:
        """Apply `compute` to new rows, brought to the form and the scale of the training rows."""
        check_is_fitted(self)
        rows = self._validated(X, reset=False)
        with self._threads():
            if self._is_sparse:
                return compute(self._rescaling.apply(as_sparse(rows)))
            if isinstance(rows, np.ndarray):
                return compute(self._rescaling.apply(rows))
            blocks = row_blocks(rows.shape[0], max(SMALL_CELLS // rows.shape[1], 1))
            return np.vstack([compute(self._rescaling.apply(rows[block].toarray())) for block in blocks])

    def _threads(self) -> AbstractContextManager[None]:
        return fitting_threads(getattr(self, "n_jobs", None))

    def _validated(self, X: Any, reset: bool) -> Rows:
        refuse_text_columns(X, "X")
        return validate_data(
            self, without_matrix_class(X), accept_sparse="csr", dtype=np.float64, order="C", reset=reset
        )

    def _made_dense(self, rows: Any) -> FloatArray:
        n_bytes = 8 * rows.shape[0] * rows.shape[1]
        if n_bytes > _MOST_DENSE_BYTES:
            raise ValueError(
                f"{type(self).__name__} needs dense features, and these would take {n_bytes / 1e9:.0f} GB. "
                "Put a TruncatedSVD before it in a pipeline."
            )
        return rows.toarray()

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        tags.target_tags.required = True
        return tags
