"""Working with an estimator that was written elsewhere, and may have no more than `fit` and a way to predict."""

import copy
import inspect
from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager
from typing import Any

import numpy as np
from scipy import sparse
from scipy.special import softmax
from sklearn.base import clone
from sklearn.pipeline import Pipeline

from ucl._numerics.arrays import BoolArray, FloatArray, IntArray

_SCORING_METHODS = ("class_scores", "predict_proba", "decision_function")


def is_estimator(value: Any) -> bool:
    """True of a class as of its instances."""
    return hasattr(value, "fit") and any(hasattr(value, name) for name in ("predict", *_SCORING_METHODS))


def final_step(estimator: Any) -> Any:
    """The classifier within any pipelines and fitted searches."""
    if isinstance(estimator, Pipeline):
        return final_step(estimator[-1])
    return final_step(estimator.best_estimator_) if hasattr(estimator, "best_estimator_") else estimator


def seeded_copy(estimator: Any, seed: int) -> Any:
    """A copy to fit. Every `random_state` in it that is still None or at its default becomes `seed`."""
    try:
        fresh = clone(estimator)
    except (TypeError, RuntimeError, AttributeError):  # it has no get_params, or its constructor alters its arguments
        fresh = copy.deepcopy(estimator)
        parts = [fresh]
    else:
        parts = [fresh, *(value for value in fresh.get_params().values() if hasattr(value, "fit"))]
    for part in parts:
        parameter = inspect.signature(type(part)).parameters.get("random_state")
        if parameter is not None and getattr(part, "random_state", None) in (None, parameter.default):
            object.__setattr__(part, "random_state", seed)  # it may be a frozen dataclass
    return fresh


@contextmanager
def fitted(estimator: Any, X: FloatArray, candidates: BoolArray, seed: int) -> Iterator[None]:
    """Fit an estimator, and keep NumPy seeded while it is asked. It gets copies, since it may write to them."""
    # Some of scikit-learn's multi-label classifiers misread a matrix of booleans.
    wants_numbers = type(final_step(estimator)).__module__.startswith("sklearn.")
    with seeding_numpy(seed):
        estimator.fit(X.copy(), candidates.astype(int if wants_numbers else bool))
        yield


@contextmanager
def seeding_numpy(seed: int) -> Iterator[None]:
    """Whatever a user's code has left unseeded draws from NumPy's global generator."""
    state = np.random.get_state()  # noqa: NPY002
    np.random.seed(seed)  # noqa: NPY002
    try:
        yield
    finally:
        np.random.set_state(state)  # noqa: NPY002


def arguments_of(estimator: Any) -> dict[str, Any]:
    """Return all that `set_arguments` can set, by their full names."""
    if not hasattr(estimator, "get_params"):
        return {name: value for name, value in getattr(estimator, "__dict__", {}).items() if not name.startswith("_")}
    found = estimator.get_params()
    for prefix, part in [("", estimator), *((f"{name}__", value) for name, value in found.items())]:
        if hasattr(part, "_implied_params"):
            found |= {prefix + name: value for name, value in part._implied_params().items()}
    return found


def parts_of(estimator: Any) -> dict[str, type]:
    """Return the class of the estimator and of each classifier or step in it, by their paths."""
    found = {"": estimator} | arguments_of(estimator)
    if hasattr(estimator, "_implied_params") and found["classifier"] is None:
        found["classifier"] = estimator._default_classifier()
    stages = ("clustering", "disambiguator")
    return {name: type(part) for name, part in found.items() if hasattr(part, "fit") and not name.startswith(stages)}


def parameters_of(estimator: Any) -> dict[str, Any]:
    """Return `arguments_of`, less the classifiers and steps, which are given by their own arguments."""
    whole = {*parts_of(estimator), "steps"}
    return {name: value for name, value in arguments_of(estimator).items() if name not in whole}


def full_name(known: Collection[str], name: str) -> str:
    """A part's argument may go by its last name, as `ridge` for `classifier__ridge`, where that is unambiguous."""
    matches = [] if name in known else [each for each in known if each.endswith(f"__{name}")]
    if len(matches) > 1:
        raise ValueError(f"{name!r} could mean {' or '.join(matches)}. Write one of those.")
    return matches[0] if matches else name


def set_arguments(estimator: Any, arguments: Mapping[str, Any]) -> Any:
    """By `set_params` if it has that, and otherwise as attributes."""
    if arguments and hasattr(estimator, "set_params"):
        known = arguments_of(estimator)
        estimator.set_params(**{full_name(known, name): value for name, value in arguments.items()})
        return estimator
    for name, value in arguments.items():
        if not hasattr(estimator, name):
            raise ValueError(f"{type(estimator).__name__} has no parameter {name!r}. Check its spelling.")
        setattr(estimator, name, value)
    return estimator


def predict_columns(estimator: Any, X: Any, n_classes: int) -> IntArray:
    """The column of the candidate matrix that the estimator picks for each row.

    `predict` decides if it gives one class a row. Multi-label classifiers and regressors give a matrix instead, and
    then the highest score wins.
    """
    name, n_rows = type(final_step(estimator)).__name__, np.shape(X)[0]
    predicted = _as_array(estimator.predict(X)) if hasattr(estimator, "predict") else None
    if predicted is not None and predicted.shape in ((n_rows,), (n_rows, 1)):
        is_column = np.isin(predicted, np.arange(n_classes))
        if not is_column.all():
            raise ValueError(
                f"{name} predicted {predicted[~is_column].tolist()[0]!r}. "
                f"It must predict a column of the candidate matrix, from 0 to {n_classes - 1}."
            )
        return predicted.ravel().astype(int)

    scorer = next((method for method in _SCORING_METHODS if hasattr(estimator, method)), None)
    scores = predicted if scorer is None else _as_scores(getattr(estimator, scorer)(X), final_step(estimator))
    if scores is None or scores.shape != (n_rows, n_classes):
        raise ValueError(
            f"{name} gave an array of shape {getattr(scores, 'shape', ())} for {n_rows} rows and {n_classes} classes. "
            "Its predict must give a class for each row, or a score for each row and class."
        )
    if np.isnan(scores.astype(float)).any():
        raise ValueError(f"{name} gave NaN as a score. Check it for a division by zero, as by a class without rows.")
    return scores.argmax(axis=1)


def class_shares(estimator: Any, X: FloatArray, n_classes: int) -> FloatArray:
    """Return its probabilities; or a softmax of its scores; or, if it only names a class, 1 for that class."""
    for method in ("predict_proba", "class_scores", "decision_function", "predict"):
        if hasattr(estimator, method):
            scores = _as_scores(getattr(estimator, method)(X.copy()), final_step(estimator))
            if scores.shape == (len(X), n_classes):
                return scores if method == "predict_proba" else softmax(scores.astype(float), axis=1)
    return np.eye(n_classes)[predict_columns(estimator, X.copy(), n_classes)]


def _as_array(output: Any) -> np.ndarray:
    return output.toarray() if sparse.issparse(output) else np.asarray(output)


def _as_scores(output: Any, estimator: Any) -> np.ndarray:
    """scikit-learn's multi-output classifiers give a list: for each column, the probabilities of 0 and of 1."""
    if isinstance(output, list) and np.ndim(output[0]) == 2:
        values = zip(output, estimator.classes_, strict=True)
        return np.column_stack([shares @ np.asarray(classes, dtype=float) for shares, classes in values])
    return _as_array(output)
