"""From a dataset, however it was named or made, to what a fit sees: candidates, a subsample, folds and scaling."""

from collections.abc import Collection, Iterable
from dataclasses import replace
from itertools import count
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.impute import SimpleImputer
from sklearn.model_selection import KFold, PredefinedSplit, ShuffleSplit
from sklearn.preprocessing import Normalizer, StandardScaler

from ucl._numerics.arrays import BoolArray, FloatArray, IntArray
from ucl._numerics.inputs import as_indicator, check_candidates, refuse_text_columns, without_frame
from ucl._numerics.sampling import sample_rows
from ucl._parameters import FALSE_CANDIDATES
from ucl._runtime.environment import cached
from ucl._runtime.local_modules import describe_error
from ucl.datasets.catalog import CATALOG, load_dataset
from ucl.datasets.errors import DatasetError
from ucl.datasets.partial import make_long_tail, make_partial
from ucl.datasets.readers.dispatch import read_dataset
from ucl.datasets.record import UNKNOWN, Dataset, content_key, require_features, take_rows
from ucl.models.targets import Form, form_of, is_labelled, read_target
from ucl.stages.strategies import required_parameters
from ucl.trials.settings import Settings
from ucl.trials.specs import DataSpec, Splitting
from ucl.trials.user_code import UserPart

SUBSAMPLE_ROWS = 2000
LIVE_ROWS = 6000
_LIVE_CELLS = 150_000
# Unit rows would leave low-dimensional data little more than its angle.
_UNIT_ROWS_FROM = 8
_GENERATED_ROWS = 3000
_FEWEST_TEST_ROWS = 2000


def can_be_drawn(name: str) -> bool:
    """Whether a built-in dataset has, or can generate, a large test set."""
    return name in CATALOG and CATALOG[name].train_size > 0


def usual_r(name: str) -> int:
    return CATALOG[name].usual_r if name in CATALOG else FALSE_CANDIDATES.default


def usual_settings(name: str) -> Settings:
    """Return the settings that the dashboard starts a dataset with, which a link leaves out."""
    train_size = CATALOG[name].train_size if name in CATALOG else 0
    return Settings(dataset=name, r=usual_r(name), train_size=train_size, subsample=True)


def with_dataset(settings: Settings, name: str) -> Settings:
    """Return the settings on other data. Those that were the old data's usual ones become the new data's."""
    old, new = usual_settings(settings.dataset), usual_settings(name)
    keeps_r = settings.r != old.r or not settings.uses_r
    keeps_size = settings.train_size != old.train_size and can_be_drawn(name)
    return settings.with_changes(
        dataset=name,
        subsample=True,
        r=settings.r if keeps_r else new.r,
        train_size=(settings.train_size if keeps_size else 0) or new.train_size,
    )


def load_built_in(spec: DataSpec, seed: int, download: bool = False) -> Dataset:
    name = spec.dataset
    if not (name in CATALOG and CATALOG[name].generate):
        return cached(("dataset", name), lambda: load_dataset(name, download=download))
    shape: dict[str, Any] = {"overlap": spec.overlap, "random_state": seed}
    if not spec.train_size:
        return cached(("dataset", name, *shape.values()), lambda: load_dataset(name, **shape))
    shape["n_samples"] = max(_GENERATED_ROWS, spec.train_size + _FEWEST_TEST_ROWS)
    return cached(
        ("dataset", name, *shape.values()),
        lambda: replace(load_dataset(name, **shape), train_size=CATALOG[name].train_size),
    )


def is_too_large_to_be_live(data: Dataset) -> bool:
    n_rows = len(data.X)
    return n_rows > LIVE_ROWS or (n_rows > SUBSAMPLE_ROWS and n_rows * len(data.class_names) > _LIVE_CELLS)


def partial_label_arguments(data: Dataset, spec: DataSpec, seed: int) -> dict[str, Any]:
    n_classes = len(data.class_names)
    arguments = {"p": spec.p, "r": min(spec.r, n_classes - 1), "epsilon": spec.epsilon, "q": spec.q}
    return arguments | {"noise": spec.noise, "n_classes": n_classes, "random_state": seed}


def has_usual_candidates(spec: DataSpec, source: Dataset) -> bool:
    """Return whether the built-in settings make the candidates, and not the data itself or a user's function."""
    return source.candidates is None and not spec.candidate_maker


def ignored_settings(source: Dataset, given: Collection[str]) -> str:
    """Return a sentence if the data has its own candidates, and settings for making them were `given`."""
    names = given if source.candidates is not None else []
    verb = "has" if len(names) == 1 else "have"
    return f"{source.name} has its own candidates, so {', '.join(names)} {verb} no effect on it." if names else ""


def _with_candidates(source: Dataset, labels: IntArray, spec: DataSpec, seed: int) -> Dataset:
    if isinstance(spec.candidate_maker, UserPart):
        return replace(source, candidates=made_by(spec.candidate_maker, source, labels, seed))
    # What a row resembles must not change with the preprocessing, or methods would get different candidates.
    features = preprocess(preprocessing_steps("auto", source), source.X)[0] if spec.look_alike else None
    arguments = partial_label_arguments(source, spec, seed)
    return replace(source, candidates=make_partial(labels, look_alike=features, **arguments))


def prepare(source: Dataset, spec: DataSpec, seed: int) -> Dataset:
    """Return the dataset with candidates, cut down if it is large and the spec allows."""
    data = source
    if source.candidates is None:
        labels = source.y
        if labels is None:
            raise DatasetError(
                f"{source.name} has neither candidates nor single true labels. Multi-label data belongs on the LIFT "
                "page; if its label sets are candidates, give them that role."
            )
        arguments = partial_label_arguments(source, spec, seed)
        key = ("candidates", content_key(source), *arguments.values(), spec.look_alike, spec.candidate_maker)
        data = cached(key, lambda: _with_candidates(source, labels, spec, seed))
    if not spec.truth and data.y is not None:
        data = cached(("hidden truth", content_key(data)), lambda: replace(data, y=None))
    if spec.subsample and is_too_large_to_be_live(data):
        return cached(("subsample", content_key(data), seed), lambda: take_rows(data, subsample_rows(data, spec, seed)))
    return data


def subsample_rows(data: Dataset, spec: DataSpec, seed: int) -> IntArray:
    """Return the rows that `prepare` keeps."""
    is_cut_down = spec.subsample and is_too_large_to_be_live(data)
    return sample_rows(len(data.X), SUBSAMPLE_ROWS, seed) if is_cut_down else np.arange(len(data.X))


def splitting_of(data: Dataset) -> Splitting:
    if data.folds is not None and data.folds.max() >= 0 and len(np.unique(data.folds)) > 1:
        return Splitting.GIVEN_FOLDS
    return Splitting.DRAWS if data.train_size else Splitting.FOLDS


def make_splitter(
    data: Dataset, n_folds: int, seed: int, train_size: int = 0
) -> KFold | PredefinedSplit | ShuffleSplit:
    """Folds are shuffled, since real files are ordered by class. `train_size` replaces a drawn dataset's own."""
    match splitting_of(data):
        case Splitting.GIVEN_FOLDS:
            return PredefinedSplit(data.folds)
        case Splitting.FOLDS:
            return KFold(min(n_folds, len(data.X)), shuffle=True, random_state=seed)
    size = train_size or data.train_size or 0
    if not 2 <= size < len(data.X):
        raise DatasetError(
            f"{data.name} has {len(data.X):,} rows, so the training size must be from 2 to {len(data.X) - 1:,}; "
            f"got {size:,}."
        )
    return ShuffleSplit(n_folds, train_size=size, random_state=seed)


def make_folds(data: Dataset, n_folds: int, seed: int, train_size: int = 0) -> list[tuple[IntArray, IntArray]]:
    """The training and test rows of each fold, or of each draw."""
    key = ("folds", content_key(data), n_folds, seed, train_size)
    return cached(key, lambda: list(make_splitter(data, n_folds, seed, train_size).split(data.X)))


def long_tailed(source: Dataset, spec: DataSpec, seed: int, split_seed: int, rows: IntArray) -> IntArray:
    """Return those of the pool's `rows` that the spec's imbalance keeps. Data without true labels keeps all."""
    if spec.imbalance == 1 or (labels := prepare(source, replace(spec, truth=True), seed).y) is None:
        return rows
    return make_long_tail(labels, spec.imbalance, among=rows, random_state=split_seed)


def resolve_preprocessing(choice: str, data: Dataset) -> str:
    if choice != "auto":
        return choice
    if data.is_scaled:
        return "none"
    return "unit" if data.X.shape[1] >= _UNIT_ROWS_FROM else "standardize"


def preprocessing_steps(choice: str, data: Dataset, *new_rows: FloatArray) -> list[Any]:
    choice = resolve_preprocessing(choice, data)
    has_gaps = any(np.isnan(rows).any() for rows in (data.X, *new_rows))
    steps = [SimpleImputer(keep_empty_features=True)] if has_gaps else []
    return steps + {"none": [], "standardize": [StandardScaler()], "unit": [StandardScaler(), Normalizer()]}[choice]


def preprocess(steps: list[Any], train: FloatArray, *others: FloatArray) -> list[FloatArray]:
    """Fit the steps on the training rows alone, and apply them to all."""
    parts = [train, *others]
    for step in steps:
        step.fit(parts[0])
        parts = [step.transform(part) for part in parts]
    return [np.ascontiguousarray(part, dtype=float) for part in parts]


def extra_arguments(maker: UserPart, source: Dataset, seed: int) -> dict[str, int]:
    """Return what the maker asks for beside X and y."""
    offered = {"seed": seed, "n_classes": len(source.class_names)}
    required = required_parameters(maker.value)
    return {name: value for name, value in offered.items() if name in required}


def made_by(maker: UserPart, source: Dataset, labels: IntArray, seed: int) -> BoolArray:
    """The maker gets copies of the rows whose label is known. Any other row has every class as a candidate."""
    known, n_classes = labels != UNKNOWN, len(source.class_names)
    extras = extra_arguments(maker, source, seed)
    candidates = np.ones((len(labels), n_classes), dtype=bool)
    try:
        made = maker.value(source.X[known], labels[known], **extras)
        if np.shape(made) != candidates[known].shape:
            raise ValueError(
                f"it gave shape {np.shape(made)}, where {candidates[known].shape} (rows, classes) is needed"
            )
        candidates[known] = check_candidates(as_indicator(made), int(known.sum()))
    except Exception as error:  # a user's code may raise anything
        raise DatasetError(
            f"{maker.title} could not make candidates for {source.name}. {describe_error(error)}"
        ) from error
    return candidates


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
