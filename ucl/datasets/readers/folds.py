"""Folds that come with the data."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from ucl._numerics.arrays import IntArray
from ucl.datasets.errors import DatasetError
from ucl.datasets.readers.label_text import class_name, natural_order

_ONLY_TRAINED = ("", "-1", "train", "nan")
_MOST_FOLDS = 100


def number_folds(cells: Sequence[str]) -> IntArray:
    """Each row's test fold from 0, or −1 for a row that is only trained on."""
    names = [class_name(cell).casefold() for cell in cells]
    numbers = {name: number for number, name in enumerate(natural_order(set(names) - set(_ONLY_TRAINED)))}
    if len(set(names)) < 2 or not 0 < len(numbers) <= _MOST_FOLDS:
        raise DatasetError(
            f"Its folds take {len(set(names))} value(s); they need 2 to {_MOST_FOLDS}, one of them a test fold. "
            "Give each row the number of its test fold, or ignore the folds."
        )
    return np.array([numbers.get(name, -1) for name in names])


def read_folds(path: Path, n_rows: int) -> IntArray:
    """A text file with one test fold a line, and perhaps a heading."""
    cells = path.read_text(encoding="utf-8-sig", errors="replace").split()
    if cells and not cells[0].lstrip("-")[:1].isdigit() and cells[0].casefold() not in ("train", "test"):
        cells = cells[1:]
    if len(cells) != n_rows:
        raise DatasetError(
            f"{path.name} gives folds for {len(cells):,} rows, but the data has {n_rows:,}. Use its own file."
        )
    return number_folds(cells)
