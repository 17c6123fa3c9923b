"""The datasets of an experiment, from however they were named or made."""

from collections.abc import Iterable
from dataclasses import replace
from itertools import count
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from ucl._numerics.inputs import as_indicator, check_candidates, refuse_text_columns, without_frame
from ucl.datasets.catalog import CATALOG, load_dataset
from ucl.datasets.errors import DatasetError
from ucl.datasets.readers.dispatch import read_dataset
from ucl.datasets.record import UNKNOWN, Dataset, content_key, require_features
from ucl.models.targets import Form, form_of, is_labelled, read_target
from ucl.trials.preparation import load_built_in
from ucl.trials.specs import DataSpec


def open_source(
    name: str | PathLike[str] | pd.DataFrame | Dataset, spec: DataSpec, seed: int, **reading: Any
) -> Dataset:
    """Return a built-in dataset, a copy of the user's record, or else a file that is read with `reading`.

    With a training size in the spec, any of them is drawn from rather than cross-validated.
    """
    if isinstance(name, Dataset):
        data = checked_copy(name)
    elif not isinstance(name, str | PathLike | pd.DataFrame):
        raise ValueError(
            f"A dataset must be a name, a path, a DataFrame or a Dataset; got {type(name).__name__}. "
            "Wrap arrays in ucl.datasets.Dataset(name=…, X=…, candidates=…, class_names=…)."
        )
    elif is_built_in(name):
        data = load_built_in(replace(spec, dataset=str(name).lower()), seed, download=True)
    elif isinstance(name, str) and not (Path(name).exists() or Path(name).suffix):
        data = load_dataset(name)  # for its error, which lists the names
    else:
        data = read_dataset(name, **reading)
    return replace(data, train_size=spec.train_size, folds=None) if spec.train_size and not data.train_size else data


def is_built_in(name: Any) -> bool:
    return isinstance(name, str) and name.lower() in CATALOG


def is_generated(name: Any) -> bool:
    return is_built_in(name) and CATALOG[name.lower()].generate is not None


def checked_copy(data: Dataset) -> Dataset:
    """A dataset that a user put together, with arrays of the usual types. They are copies, which a cache may freeze."""
    if sparse.issparse(data.X):
        raise DatasetError(f"{data.name} has sparse features. Make them dense, with a TruncatedSVD if they are many.")
    refuse_text_columns(data.X, f"The X of {data.name}")
    refuse_text_columns(data.candidates, f"The candidates of {data.name}")
    X, n_classes = np.array(data.X, dtype=float), len(data.class_names)
    candidates = None if data.candidates is None else check_candidates(as_indicator(data.candidates), len(X))
    if candidates is not None and candidates.shape[1] != n_classes:
        raise DatasetError(
            f"{data.name} has {candidates.shape[1]} columns of candidates but {n_classes} class_names. Name each once."
        )
    if set(getattr(data.candidates, "columns", ())) == set(data.class_names):
        candidates = as_indicator(data.candidates[list(data.class_names)])  # type: ignore[index]
    y = None if data.y is None else np.array(without_frame(data.y))
    if y is not None and (y.shape != (len(X),) or not np.isin(y, np.arange(UNKNOWN, n_classes)).all()):
        raise DatasetError(
            f"The y of {data.name} must give each of its {len(X):,} rows a class from 0 to {n_classes - 1}, or −1 for "
            "unknown. Encode names with np.unique(y, return_inverse=True)."
        )
    folds = None if data.folds is None else np.array(data.folds)
    return replace(
        data,
        X=X,
        candidates=candidates,
        y=None if y is None else y.astype(int),
        folds=folds,
        label_sets=None,
        votes=None,
        answers=None,
        images=None,
    )


def from_arrays(X: Any, y: Any) -> Dataset:
    """Return features and a target as `fit` takes them. One label a row counts as the truth, with −1 for unknown."""
    matrix, classes = read_target(y)
    names = (classes.labels if classes.names is None else classes.names).tolist()
    features = tuple(map(str, getattr(X, "columns", ())))
    data = Dataset(name="arrays", X=X, class_names=tuple(map(str, names)), candidates=matrix, feature_names=features)
    if form_of(y) is not Form.LABELS:
        return data
    return replace(data, candidates=None, y=np.where(is_labelled(y, classes.labels), matrix.argmax(axis=1), UNKNOWN))


def for_an_experiment(datasets: Iterable[Dataset]) -> list[Dataset]:
    """Refuse data without features, drop a repeat, and number a second dataset of one name: tables go by names."""
    named: dict[str, Dataset] = {}
    for data in {content_key(data): data for data in datasets}.values():
        require_features(data)
        names = (data.name if number == 1 else f"{data.name} ({number})" for number in count(1))
        name = next(name for name in names if name not in named)
        named[name] = data if name == data.name else replace(data, name=name)
    return list(named.values())
