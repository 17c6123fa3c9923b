"""A column in which each cell is a list of numbers, such as an embedding."""

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from ucl._numerics.arrays import FloatArray
from ucl.datasets.readers import limits
from ucl.datasets.readers.numbers import is_missing, to_numbers
from ucl.datasets.readers.table import FileTable, as_text

_WRAPPING = r",?\s*dtype=[\w.]+|array\(|tensor\(|np\.float\d+\(|[\[\](){}]"
_ITEM = r"(?:[-+]?[0-9]*\.?[0-9]+\.?(?:[eE][-+]?[0-9]+)?|nan|NaN|null|\.\.\.)"


def _items(cells: pd.Series) -> pd.Series:
    return cells.str.replace(_WRAPPING, " ", regex=True).str.replace(r"[,;|\s]+", " ", regex=True).str.strip()


def holds_vectors(cells: pd.Series) -> bool:
    """Whole numbers must be in brackets and equally many, since they might be a set of classes."""
    cells = cells.iloc[:50]
    items = _items(cells)
    if items.str.fullmatch(f"{_ITEM}(?: {_ITEM})+").mean() < 0.9:
        return False
    is_regular = cells.str.contains("^[\\[(]").all() and items.str.count(" ").nunique() == 1
    return bool(is_regular or items.str.contains(r"(?:^| )-?[0-9]*\.[0-9]").mean() > 0.9)


def read_vectors(table: FileTable, column: str) -> FloatArray:
    """A row without one is all NaN."""
    if column in table.vectors:
        return table.vectors[column]
    cells = table.columns[column]
    problem = "was shortened with '...' when it was saved. Save the vectors as lists, or as Parquet."
    table.refuse(column, cells.str.contains("...", regex=False).to_numpy(bool), problem)
    items = _items(cells)
    lengths = np.where(is_missing(items), 0, items.str.count(" ").to_numpy(int) + 1)
    width = int(np.bincount(lengths[lengths > 0], minlength=2)[1:].argmax()) + 1
    table.refuse(column, ~np.isin(lengths, (0, width)), f"does not have {width} numbers like the others. Correct it.")
    limits.check_shape(len(cells), width)
    flat = as_text(pc.list_flatten(pc.split_pattern(pa.array(items[lengths > 0]), " ")))
    vectors, is_wrong = np.full((len(cells), width), np.nan), np.zeros(len(cells), dtype=bool)
    numbers = to_numbers(flat, ".")
    vectors[lengths > 0] = numbers.reshape(-1, width)
    is_wrong[lengths > 0] = (~np.isfinite(numbers) & ~is_missing(flat)).reshape(-1, width).any(axis=1)
    table.refuse(column, is_wrong, "is not a list of numbers. Correct it, or give the column another role.")
    return vectors
