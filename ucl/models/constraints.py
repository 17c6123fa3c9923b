"""Constraints on constructor arguments, checked at `fit` as scikit-learn expects."""

import math
from collections.abc import Callable, Mapping
from numbers import Integral, Real
from typing import Any, NamedTuple

from sklearn.utils import check_random_state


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


def check_parameters(estimator: object, constraints: Mapping[str, Constraint]) -> None:
    for name, constraint in constraints.items():
        value = getattr(estimator, name)
        if not constraint.accepts(value):
            raise ValueError(f"{type(estimator).__name__}'s {name} must be {constraint.expected}; got {value!r}.")


def as_seed(random_state: Any) -> int:
    """One integer for the whole fit, so that it can be part of cache keys."""
    if isinstance(random_state, Integral) and 0 <= int(random_state) < 2**32:
        return int(random_state)
    return int(check_random_state(random_state).randint(2**31))
