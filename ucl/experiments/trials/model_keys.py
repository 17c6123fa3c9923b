"""Telling models apart, for the cache and for result files."""

from collections.abc import Hashable
from typing import Any

from sklearn.base import BaseEstimator

from ucl.experiments.setup.user_code import UserStrategy


def describe_model(value: Any) -> Hashable:
    """An estimator's class and arguments, as nested tuples."""
    if isinstance(value, BaseEstimator):
        arguments = [item for item in value.get_params(deep=False).items() if _changes_results(*item)]
        return (_describe_class(type(value)), describe_model(arguments))
    if isinstance(value, UserStrategy):
        return value.fingerprint
    if isinstance(value, list | tuple):
        return tuple(map(describe_model, value))
    return value


def _changes_results(name: str, value: Any) -> bool:
    """An argument added since the first release is left out while it is unset, so that stored keys still match."""
    return name != "n_jobs" and not (name in ("n_prototypes", "disambiguator") and value is None)


def _describe_class(cls: type) -> Hashable:
    """Ours and scikit-learn's go by their bare names, which stored keys hold. Any other class stands for itself."""
    return cls.__name__ if cls.__module__.partition(".")[0] in ("ucl", "sklearn") else cls
