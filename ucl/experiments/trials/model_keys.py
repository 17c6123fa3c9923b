"""Telling models apart, for the cache and for result files."""

from collections.abc import Hashable
from typing import Any

from sklearn.base import BaseEstimator

from ucl.experiments.setup.user_code import UserStrategy


def describe_model(value: Any) -> Hashable:
    """An estimator's class and arguments, as nested tuples."""
    if isinstance(value, BaseEstimator):
        # The number of threads changes no result.
        arguments = [item for item in value.get_params(deep=False).items() if item[0] != "n_jobs"]
        return (_describe_class(type(value)), describe_model(arguments))
    if isinstance(value, UserStrategy):
        return value.fingerprint
    if isinstance(value, list | tuple):
        return tuple(map(describe_model, value))
    return value


def _describe_class(cls: type) -> Hashable:
    """Ours and scikit-learn's go by their bare names, which stored keys hold. Any other class stands for itself."""
    return cls.__name__ if cls.__module__.partition(".")[0] in ("ucl", "sklearn") else cls
