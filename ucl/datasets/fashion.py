"""Fashion-MNIST's first test images, with their true labels or with people's votes."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from ucl.datasets.errors import DatasetError
from ucl.datasets.record import Dataset

ARCHIVE = Path(__file__).parent / "tables" / "fashion.npz"
_CLASSES = ("T-shirt", "trouser", "pullover", "dress", "coat", "sandal", "shirt", "sneaker", "bag", "ankle boot")
TRAIN_ROWS = 500
# An image has about 67 votes, so a class with one or two is more likely a slip than a doubt.
_CANDIDATE_SHARE = 0.05


def load_fashion() -> Dataset:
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


def read_fashion_votes(path: Path) -> Dataset:
    """The file has a row of ten counts for each of the test images, in their order."""
    data = load_fashion()
    try:
        votes = np.loadtxt(path, delimiter=",", dtype=int, max_rows=len(data.X), ndmin=2)
    except ValueError:
        votes = np.zeros((0, 0), dtype=int)
    if votes.shape != (len(data.X), len(_CLASSES)) or (votes < 0).any() or not votes.any(axis=1).all():
        raise DatasetError(f"{path} does not hold ten counts for each image. Delete it, and download it again.")
    return replace(data, votes=votes, candidates=votes >= _CANDIDATE_SHARE * votes.sum(axis=1, keepdims=True))
