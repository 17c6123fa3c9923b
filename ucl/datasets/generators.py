"""Synthetic data: 2-D shapes whose classes overlap by a chosen amount, and a multi-label set."""

from collections.abc import Callable

import numpy as np

from ucl._numerics.arrays import FloatArray, IntArray
from ucl.datasets.record import Dataset

N_ROWS = 360
Curve = Callable[[IntArray, FloatArray], FloatArray]


def _polar(radius: FloatArray | float, angle: FloatArray) -> FloatArray:
    return np.column_stack([radius * np.cos(angle), radius * np.sin(angle)])


def _moons(y: IntArray, along: FloatArray) -> FloatArray:
    return _polar(1.0, np.pi * (along + y % 2)) + np.column_stack([1.15 * y, 0.4 * (y % 2)])


# Each shape: its classes, the noise at overlap 1, and the point at a position from 0 to 1 along a class's curve.
SHAPES: dict[str, tuple[int, float, Curve]] = {
    "blobs": (5, 0.8, lambda y, along: _polar(1.0, 2 * np.pi * y / 5)),
    "moons": (4, 0.45, _moons),
    "rings": (3, 0.6, lambda y, along: _polar(1.0 + y, 2 * np.pi * along)),
    "spirals": (4, 0.2, lambda y, along: _polar(0.2 + along, np.pi * y / 2 + 4 * along)),
}


def make_shape(name: str, overlap: float, seed: int, n_rows: int) -> Dataset:
    n_classes, noise, curve = SHAPES[name]
    rng = np.random.default_rng(seed)
    y = np.arange(n_rows) % n_classes
    X = curve(y, rng.random(n_rows)) + rng.normal(scale=noise * (0.05 + 0.95 * overlap), size=(n_rows, 2))
    return Dataset(name=name, X=X, y=y, class_names=tuple("ABCDE"[:n_classes]), feature_names=("x", "y"))


def make_patches(overlap: float, seed: int, n_rows: int) -> Dataset:
    """Points in a square. Each of four labels covers two round patches, whose edges blur as `overlap` grows."""
    rng = np.random.default_rng(seed)
    X = rng.uniform(-1, 1, size=(n_rows, 2))
    angles = np.pi * np.arange(4) / 2
    patches = ((_polar(0.4, angles), 0.5), (_polar(1.0, angles + 0.75 * np.pi), 0.4))
    depth = np.max([radius - np.linalg.norm(X[:, None] - centres, axis=2) for centres, radius in patches], axis=0)
    label_sets = depth + rng.normal(scale=0.2 * overlap, size=depth.shape) > 0
    return Dataset(name="patches", X=X, label_sets=label_sets, class_names=tuple("ABCD"), feature_names=("x", "y"))
