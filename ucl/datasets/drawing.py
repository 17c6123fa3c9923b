"""Painted points, and the code in which they travel in a link.

The code is "1", its version, and then URL-safe Base64 of three bytes a point: 7 bits each for x and y, 3 for the class,
and 6 for the candidates. assets/web/drawing.js writes the same.
"""

import base64
import re

import numpy as np

from ucl._numerics.arrays import BoolArray, FloatArray, IntArray
from ucl.datasets.errors import DatasetError
from ucl.datasets.generators import make_shape
from ucl.datasets.partial import make_partial
from ucl.datasets.record import Dataset

MOST_POINTS, SIDE, CLASS_NAMES = 400, 128, tuple("ABCDEF")
PRESETS = {"islands": "Islands", "spirals": "Spirals", "rings": "Rings", "moons": "Moons", "blobs": "Blobs"}
_VERSION = "1"
_PRESET_POINTS, _FEWEST_POINTS = 240, 6
_ISLAND_POINTS, _ISLANDS_ACROSS = 300, 5
_UNITS_ACROSS = 4


def encode(places: IntArray, y: IntArray, candidates: BoolArray) -> str:
    marks = candidates @ (1 << np.arange(candidates.shape[1]))
    packed = places[:, 0] << 16 | places[:, 1] << 9 | y << 6 | marks
    return (
        _VERSION
        + base64.urlsafe_b64encode(packed.astype(">u4").view(np.uint8).reshape(-1, 4)[:, 1:].tobytes()).decode()
    )


def decode(code: str) -> tuple[IntArray, IntArray, BoolArray]:
    """Each point's place, class and candidates."""
    if not re.fullmatch(f"{_VERSION}([A-Za-z0-9_-]{{4}}){{0,{MOST_POINTS}}}", code):
        raise DatasetError("The drawing in this link is cut off or damaged. Copy the whole link.")
    packed = np.frombuffer(base64.urlsafe_b64decode(code[1:]), np.uint8).reshape(-1, 3) @ np.array([1 << 16, 1 << 8, 1])
    y, candidates = packed >> 6 & 7, (packed[:, None] >> np.arange(len(CLASS_NAMES)) & 1).astype(bool)
    if (y >= len(CLASS_NAMES)).any() or not candidates.any(axis=1).all():
        raise DatasetError("The drawing in this link has a point without a class. Copy the whole link.")
    return np.column_stack([packed >> 16 & 127, packed >> 9 & 127]), y, candidates


def checked_code(code: str) -> str:
    decode(code)
    return code


def features_of(places: np.ndarray) -> FloatArray:
    """They are binary fractions, so that a saved table holds them exactly."""
    return (places - SIDE // 2) * _UNITS_ACROSS / SIDE


def as_dataset(code: str) -> Dataset:
    """It has only the classes that are in use."""
    places, y, candidates = decode(code)
    if len(y) < _FEWEST_POINTS or len(np.unique(y)) < 2:
        raise DatasetError(f"A drawing needs at least {_FEWEST_POINTS} points, of two classes or more. Paint some.")
    used = np.union1d(y, np.flatnonzero(candidates.any(axis=0)))
    return Dataset(
        name="drawing.csv",
        X=features_of(places),
        y=np.searchsorted(used, y),
        candidates=candidates[:, used],
        class_names=tuple(CLASS_NAMES[label] for label in used),
        feature_names=("x", "y"),
    )


def _islands() -> str:
    """Return a drawing with many small groups of each class, which a small network can't all enclose."""
    column, row = np.divmod(np.arange(_ISLAND_POINTS) % _ISLANDS_ACROSS**2, _ISLANDS_ACROSS)
    centres = np.column_stack([column, row]) + 0.5 + np.random.default_rng(0).normal(0, 0.13, (_ISLAND_POINTS, 2))
    places, y = np.clip(centres * SIDE / _ISLANDS_ACROSS, 0, SIDE - 1).astype(int), (column + 2 * row) % 5
    return encode(places, y, make_partial(y, r=2))


def preset(name: str) -> str:
    if name == "islands":
        return _islands()
    data = make_shape(name, 0.25, 0, _PRESET_POINTS)
    assert data.y is not None
    centred = data.X - (data.X.min(axis=0) + data.X.max(axis=0)) / 2
    places = np.round((SIDE - 1) * (0.5 + 0.46 * centred / np.abs(centred).max())).astype(int)
    return encode(places, data.y, make_partial(data.y, r=1))
