"""Candidates and true labels held in arrays: either orientation, 0/1 or ±1, one-hot or a vector."""

from typing import Any

import numpy as np
from scipy import sparse

from ucl._numerics.answers import Answers
from ucl._numerics.arrays import BoolArray, FloatArray, IntArray
from ucl.datasets.errors import DatasetError
from ucl.datasets.readers import limits
from ucl.datasets.readers.array_files import MatlabObject
from ucl.datasets.readers.label_text import class_name, marks_unknown, natural_order
from ucl.datasets.readers.options import listed
from ucl.datasets.record import UNKNOWN, Dataset


def as_array(name: str, value: Any) -> np.ndarray:
    """A dense vector or matrix of real numbers or text."""
    if isinstance(value, MatlabObject):
        raise DatasetError(value.refusal(name))
    try:
        if sparse.issparse(value):
            limits.check_cells(int(value.shape[0]) * int(value.shape[1]))
            if value.format != "coo":
                value.check_format(full_check=True)
                # SciPy skips this check when the last pointer is 0, and would then write out of bounds.
                if (value.indptr[1:] < value.indptr[:-1]).any():
                    raise ValueError("its sparse index is damaged")
            value = value.toarray()
        array = np.atleast_1d(np.squeeze(np.asarray(value)))
        if array.dtype.kind == "S":
            array = np.char.decode(array)
    except DatasetError:
        raise
    except (ValueError, TypeError) as error:
        raise DatasetError(f"{name!r} is not a regular array ({error}). Save it as a matrix.") from error
    if array.dtype.kind not in "biufU" or array.ndim > 2 or not array.size:
        raise DatasetError(
            f"{name!r} holds {array.dtype} values of shape {array.shape}. Save it as a matrix of real numbers."
        )
    return array


def as_numbers(name: str, value: Any) -> FloatArray:
    array = as_array(name, value)
    if array.dtype.kind == "U":
        raise DatasetError(f"{name!r} holds text. Save it as numbers.")
    with np.errstate(invalid="ignore"):
        return array.astype(float)


def per_row(name: str, value: Any, n_rows: int) -> np.ndarray:
    array = as_array(name, value)
    if n_rows not in array.shape:
        raise DatasetError(
            f"The features have {n_rows} rows, but {name!r} describes {max(array.shape)}. "
            "Save both for the same samples."
        )
    if array.shape == (n_rows, n_rows):
        raise DatasetError(f"{name!r} is square, so its samples could be rows or columns. Save the data as a table.")
    return array if len(array) == n_rows else array.T


def indicator(name: str, array: np.ndarray) -> BoolArray:
    if array.ndim != 2 or array.dtype.kind == "U" or not np.isin(array, (-1, 0, 1)).all():
        raise DatasetError(f"{name!r} must be a matrix of 0/1 or ±1 with one entry per sample and class. Save it so.")
    limits.check_classes(*array.shape)
    return np.ascontiguousarray(array > 0)


def vote_counts(name: str, array: np.ndarray) -> IntArray:
    counts = as_numbers(name, array)
    if counts.ndim != 2 or not ((counts >= 0) & (counts <= limits.MAX_VOTES) & (counts == np.round(counts))).all():
        raise DatasetError(
            f"{name!r} must be a matrix of vote counts, one per sample and class. Save it so, or ignore it."
        )
    limits.check_classes(*counts.shape)
    return np.ascontiguousarray(counts, dtype=int)


def read_answers(name: str, array: np.ndarray) -> Answers:
    try:
        return Answers.from_table(array)
    except ValueError as error:
        raise DatasetError(f"{name!r} can't be read as who voted for what: {error} Or ignore it.") from error


def read_truth(
    name: str, array: np.ndarray, candidates: BoolArray | None, train: Dataset | None, class_names: tuple[str, ...]
) -> dict[str, Any]:
    """The dataset's fields that follow from true labels. A test part takes its classes from `train`."""
    if class_names and array.ndim == 1 and (y := _by_names(name, array, class_names, candidates)) is not None:
        return {"y": y, "class_names": class_names}
    if array.ndim == 2:
        marks = indicator(name, array)
        if candidates is not None and candidates.shape != marks.shape:
            raise DatasetError(
                f"{name!r} has {marks.shape[1]} classes, but the candidates {candidates.shape[1]}. Match them."
            )
        names = tuple(f"class {j + 1}" for j in range(marks.shape[1]))
        if marks.sum(axis=1).max() <= 1:
            return {"y": np.where(marks.any(axis=1), marks.argmax(axis=1), UNKNOWN), "class_names": names}
        if candidates is not None:
            raise DatasetError(
                f"Row {marks.sum(axis=1).argmax() + 1} has several true labels in {name!r}. Leave one a row."
            )
        return {"label_sets": marks, "class_names": names}
    if candidates is None and train is not None and train.candidates is not None:
        y = _column_numbers(name, array, np.ones((len(array), len(train.class_names)), dtype=bool))
        return {"y": y, "class_names": train.class_names}
    if candidates is not None:
        return {"y": _column_numbers(name, array, candidates)}
    labels = [class_name(str(label)) for label in array]
    distinct = set(labels) - {"", "nan"}
    names = train.class_names if train else natural_order(distinct - ({"-1"} if marks_unknown(distinct) else set()))
    limits.check_classes(len(labels), len(names))
    if train and distinct - {"-1", *names}:
        raise DatasetError(
            f"{name!r} has classes that the training part lacks. Save both as matrices over all classes."
        )
    position = {label: index for index, label in enumerate(names)}
    return {"y": np.array([position.get(label, UNKNOWN) for label in labels]), "class_names": names}


def _by_names(name: str, array: np.ndarray, names: tuple[str, ...], candidates: BoolArray | None) -> IntArray | None:
    """Labels that are the file's class names, or that number them. None where the candidates must tell."""
    if candidates is not None and (array.dtype.kind != "U" or candidates.shape[1] != len(names)):
        return None
    labels = [class_name(str(label)) for label in array]
    position = {class_name(label): index for index, label in enumerate(names)}
    strangers = set(labels) - {"", "nan", "-1", *position}
    if not strangers:
        return np.array([position.get(label, UNKNOWN) for label in labels])
    if array.dtype.kind == "U":
        raise DatasetError(
            f"{name!r} has {listed(sorted(strangers))}, which the class names lack. Add or correct them."
        )
    if len(set(labels)) == len(names):
        return None  # in their natural order
    start = 0 if "0" in labels else 1
    numbers = {str(start + index): index for index in range(len(names))}
    return np.array([numbers.get(label, UNKNOWN) for label in labels]) if strangers <= set(numbers) else None


def _column_numbers(name: str, array: np.ndarray, candidates: BoolArray) -> IntArray:
    """Labels may count the candidates' columns from 0 or from 1; the candidates tell which."""
    labels, n_classes = as_numbers(name, array), candidates.shape[1]
    labels[np.isnan(labels)] = -2
    if n_classes == 2 and set(labels) == {-1, 1}:
        return (labels > 0).astype(int)
    readings = [
        np.maximum(labels - start, UNKNOWN).astype(int)
        for start in (0, 1)
        if np.isin(labels, np.arange(-2, n_classes + start)).all()
    ]
    if not readings:
        raise DatasetError(f"{name!r} must hold class numbers from 0 or 1 up, for {n_classes} classes. Renumber it.")
    agreement = [(candidates[np.arange(len(y)), y] & (y != UNKNOWN)).sum() for y in readings]
    if len(readings) == 2 and agreement[0] == agreement[1] and (labels > 0).any():
        raise DatasetError(f"{name!r} could count classes from 0 or from 1. Save it as a 0/1 matrix.")
    return readings[int(np.argmax(agreement))]
