"""The built-in datasets. To add one, add it to catalog.toml, and to `_LOADERS` unless it is a plain download."""

import tomllib
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from ucl._parameters import FALSE_CANDIDATES, OVERLAP
from ucl.datasets.downloads import Remote, data_directory
from ucl.datasets.downloads import download as download_file
from ucl.datasets.errors import DatasetError
from ucl.datasets.generators import N_ROWS, SHAPES, make_patches, make_shape
from ucl.datasets.readers.dispatch import read_dataset
from ucl.datasets.readers.folds import read_folds
from ucl.datasets.record import Dataset

ARCHIVE = Path(__file__).parent / "tables" / "fashion.npz"
_CLASSES = ("T-shirt", "trouser", "pullover", "dress", "coat", "sandal", "shirt", "sneaker", "bag", "ankle boot")
TRAIN_ROWS = 500
# An image has about 67 votes, so a class with one or two is more likely a slip than a doubt.
_CANDIDATE_SHARE = 0.05


def _load_fashion() -> Dataset:
    with np.load(ARCHIVE) as archive:
        X, y, images = archive["features"].astype(float), archive["labels"].astype(int), archive["images"]
    return Dataset(
        name="fashion",
        X=X,
        y=y,
        class_names=_CLASSES,
        feature_names=tuple(f"PC{number + 1}" for number in range(X.shape[1])),
        row_names=tuple(f"image {number + 1}" for number in range(len(X))),
        images=images,
        train_size=TRAIN_ROWS,
        is_scaled=True,
    )


def _read_fashion_votes(path: Path) -> Dataset:
    """The file has a row of ten counts for each of the test images, in their order."""
    data = _load_fashion()
    try:
        votes = np.loadtxt(path, delimiter=",", dtype=int, max_rows=len(data.X), ndmin=2)
    except ValueError:
        votes = np.zeros((0, 0), dtype=int)
    if votes.shape != (len(data.X), len(_CLASSES)) or (votes < 0).any() or not votes.any(axis=1).all():
        raise DatasetError(f"{path} does not hold ten counts for each image. Delete it, and download it again.")
    return replace(data, votes=votes, candidates=votes >= _CANDIDATE_SHARE * votes.sum(axis=1, keepdims=True))


@dataclass(frozen=True)
class Entry:
    title: str
    about: str
    """What a row is, and whom the data is credited to."""
    load: Callable[[], Dataset] | None = None
    generate: Callable[[float, int, int], Dataset] | None = None
    remotes: tuple[Remote, ...] = ()
    is_multi_label: bool = False
    read: Callable[[Path], Dataset] = read_dataset
    """Reads the first of `remotes`."""
    usual_r: int = FALSE_CANDIDATES.default
    """The false candidates that it gets unless told otherwise."""
    train_size: int = 0
    """The training rows that the dashboard starts with, where there is a large test set beside them."""

    @property
    def missing(self) -> list[Remote]:
        return [remote for remote in self.remotes if not remote.path.exists()]


def _shipped(name: str) -> Dataset:
    return replace(read_dataset(Path(__file__).parent / "tables" / f"{name}.csv"), notes=())


def _from_scikit_learn(name: str) -> Dataset:
    from sklearn import datasets

    bunch = getattr(datasets, f"load_{name}")()
    class_names, feature_names = tuple(map(str, bunch.target_names)), tuple(bunch.feature_names)
    return Dataset(
        name=name,
        X=bunch.data,
        y=bunch.target,
        class_names=class_names,
        feature_names=feature_names,
        images=bunch.get("images"),
    )


_LOADERS: dict[str, dict[str, Any]] = {
    "fashion": {"load": _load_fashion},
    "fashion-votes": {"read": _read_fashion_votes},
    **{name: {"load": partial(_shipped, name)} for name in ("glass", "zoo", "yeast")},
    **{name: {"load": partial(_from_scikit_learn, name)} for name in ("iris", "wine", "digits")},
    **{name: {"generate": partial(make_shape, name)} for name in SHAPES},
    "patches": {"generate": make_patches},
}


def _entry(name: str, remotes: Sequence[dict[str, str]] = (), **facts: Any) -> Entry:
    return Entry(remotes=tuple(Remote(**remote) for remote in remotes), **facts, **_LOADERS.get(name, {}))


_FACTS = tomllib.loads(Path(__file__).with_suffix(".toml").read_text(encoding="utf-8"))
CATALOG = {name: _entry(name, **facts) for name, facts in _FACTS.items()}


def title_of_dataset(name: str) -> str:
    return CATALOG[name].title if name in CATALOG else name


def load_dataset(
    name: str,
    *,
    overlap: float = OVERLAP.default,
    random_state: int = 0,
    download: bool = True,
    n_samples: int = N_ROWS,
) -> Dataset:
    """Load a built-in dataset.

    Parameters
    ----------
    name : str
        Such as "glass", "spirals" or "lost". An unknown name gets the whole list.
    overlap : float, default=0.3
        From 0 to 1: how far the classes of a generated dataset run into each other.
    random_state : int, default=0
        Draws a generated dataset.
    download : bool, default=True
        Whether a real-world set that is missing may be fetched, into `UCL_DATA_DIR` or else the user's cache.
    n_samples : int, default=360
        How many rows a generated dataset gets.

    Returns
    -------
    Dataset
        Its `candidates` are None unless the data brings real ones; `make_partial` makes them.

    Raises
    ------
    DatasetError
        If the name is unknown, or the data can't be fetched.

    References
    ----------
    docs/data.md lists the datasets, with their credits.

    Examples
    --------
    >>> from ucl.datasets import load_dataset
    >>> load_dataset("glass")
    Dataset('glass': 214 rows, 9 features, 6 classes)
    """
    if not isinstance(name, str):
        raise DatasetError(
            f"load_dataset takes a built-in name; got {type(name).__name__}. Use read_dataset for your own."
        )
    name = name.lower()
    if name not in CATALOG:
        raise DatasetError(f"No built-in dataset is called {name!r}. Choose from {', '.join(CATALOG)}, or read a file.")
    entry = CATALOG[name]
    if entry.generate:
        if not 0 <= overlap <= 1:
            raise DatasetError(f"overlap must be from 0 to 1; got {overlap}.")
        if n_samples < 2:
            raise DatasetError(f"n_samples must be at least 2; got {n_samples}.")
        return entry.generate(overlap, random_state, n_samples)
    return replace(entry.load() if entry.load else _load_remote(name, entry, download), name=name)


def _load_remote(name: str, entry: Entry, download: bool) -> Dataset:
    for remote in entry.missing:
        if not download:
            raise DatasetError(f"{entry.title} is not on this machine. {remote.manual_steps}")
        download_file(remote)
    main = entry.remotes[0]
    data = entry.read(main.path)
    if not main.matches(main.path.read_bytes()):
        data = replace(data, notes=(*data.notes, f"{main.file_name} differs from the published file; results may too."))
    folds_file = data_directory() / f"{name}-folds.csv"
    if folds_file.exists():
        folds = read_folds(folds_file, len(data.X))
        data = replace(data, folds=folds, notes=(*data.notes, f"The folds come from {folds_file.name}."))
    return data


def own_files() -> list[Path]:
    """Those that the built-in datasets are read from, shipped or downloaded."""
    downloads = [remote.path for entry in CATALOG.values() for remote in entry.remotes]
    return [*downloads, *data_directory().glob("*-folds.csv"), *(Path(__file__).parent / "tables").iterdir()]
