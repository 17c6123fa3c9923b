"""Text cells to numbers, with a decimal point or a decimal comma, and to vectors of them."""

from collections.abc import Collection, Mapping
from contextlib import suppress

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from ucl._numerics.arrays import BoolArray, FloatArray
from ucl._runtime.threads import map_threads
from ucl.datasets.errors import DatasetError
from ucl.datasets.readers import limits
from ucl.datasets.readers.headings import ADDED_CONFIDENCE
from ucl.datasets.readers.options import Question, quoted
from ucl.datasets.readers.table import MISSING, FileTable, as_text

DECIMAL_COMMAS = "Numbers have decimal commas."
YES = ("1", "1.0", "1,0", "+1", f"{1:.18e}", "true", "yes", "y", "x", "t", "✓")
NO = ("0", "0.0", "0,0", "-1", "-1.0", f"{0:.18e}", f"{-1:.18e}", "false", "no", "n", "f", "")
"""The long spellings are those of numpy.savetxt."""
_WRAPPING = r",?\s*dtype=[\w.]+|array\(|tensor\(|np\.float\d+\(|[\[\](){}]"
_ITEM = r"(?:[-+]?[0-9]*\.?[0-9]+\.?(?:[eE][-+]?[0-9]+)?|nan|NaN|null|\.\.\.)"


def is_missing(cells: pd.Series) -> BoolArray:
    return cells.str.lower().isin(MISSING).to_numpy(bool)


def is_flag(cells: pd.Series) -> BoolArray:
    return cells.str.lower().isin(YES + NO).to_numpy(bool)


def to_numbers(cells: pd.Series, decimal: str) -> FloatArray:
    """NaN where a cell is no number in this convention. Takes thousands marks, percentages and currency signs."""
    if decimal == "." and (plain := plain_numbers(cells)) is not None:
        return plain
    mark, group = (r"\.", "[, '’\u00a0\u202f]") if decimal == "." else (",", "[. '’\u00a0\u202f]")
    text = cells.str.replace("^[−–]", "-", regex=True).str.replace(r"^\((.*)\)$|^(.*)-$", r"-\1\2", regex=True)
    text = text.str.replace("^'|[ \u00a0]?[$€£¥%][ \u00a0]?", "", regex=True)
    whole = rf"(?:[0-9]+|[1-9][0-9]{{0,2}}(?:{group}[0-9]{{3}})+)"
    valid = text.str.fullmatch(
        rf"[-+]?(?:(?:{whole}(?:{mark}[0-9]*)?|{mark}[0-9]+)(?:[eE][-+]?[0-9]+)?|[iI]nf(?:inity)?)"
    )
    text = text.where(valid, "nan").str.replace(group, "", regex=True).str.replace(",", ".", regex=False)
    return text.to_numpy(object).astype(float) / np.where(cells.str.endswith("%").to_numpy(bool), 100, 1)


def plain_numbers(cells: pd.Series) -> FloatArray | None:
    text = pa.array(cells)
    if pc.any(is_empty := pc.equal(pc.binary_length(text), 0)).as_py():
        text = pc.if_else(is_empty, None, text)
    with suppress(pa.ArrowInvalid):
        return text.cast(pa.float64()).to_numpy(zero_copy_only=False)
    with suppress(pa.ArrowInvalid):
        is_gap = pc.is_in(pc.ascii_lower(text), pa.array(MISSING, text.type))
        return pc.if_else(is_gap, None, text).cast(pa.float64()).to_numpy(zero_copy_only=False)
    return None


def read_numbers(table: FileTable, names: Collection[str], decimal: str | None) -> dict[str, FloatArray]:
    """Read columns with the one decimal mark that the table's unambiguous cells show."""
    if decimal not in (None, ".", ","):
        raise DatasetError(f"The decimal mark must be '.' or ','; got {decimal!r}.")
    converted = map_threads(
        plain_numbers, [table.columns[name] for name in names], stage=None, parallel=len(table.lines) > 10_000
    )
    plain = {name: values for name, values in zip(names, converted, strict=True) if values is not None}
    by_point = {name: plain[name] if name in plain else to_numbers(table.columns[name], ".") for name in names}
    with_commas = [name for name in names if name not in plain and table.columns[name].str.contains(",").any()]
    numbers = by_point
    if decimal == "," or (decimal is None and (with_commas or _may_have_thousands_points(table, names))):
        by_comma = {name: to_numbers(table.columns[name], ",") for name in names}
        if (decimal or _decimal_mark(table, by_point, by_comma)) == ",":
            # A workbook's numeric cells arrive with points even where its text cells have commas.
            numbers = by_point | {name: by_comma[name] for name in (with_commas if table.decimal else names)}
            table.notes.append(DECIMAL_COMMAS)
    for name, values in numbers.items():
        if not np.isfinite(values).all():
            problem = "is not a number. Correct it, empty it, or give the column another role."
            is_wrong = np.isnan(values)
            is_wrong[is_wrong] = ~is_missing(table.columns[name][is_wrong])
            table.refuse(name, is_wrong, problem)
            table.refuse(name, np.isinf(values), "is infinite. Put a number there, or empty the cell.")
    return numbers


def _may_have_thousands_points(table: FileTable, names: Collection[str]) -> bool:
    """Return whether the points might be thousands marks, as in 950; 1.234; 12.500.

    Spreadsheets that write those separate their cells by semicolons. With tabs and the like it takes more evidence: a
    column that has both whole numbers and trailing zeros, which no program writes for decimals.
    """
    if table.decimal or table.place.separator == ",":
        return False
    with_points = [name for name in names if table.columns[name].str.contains(".", regex=False).any()]
    if any(np.isnan(to_numbers(table.filled_sample(name), ",")).any() for name in with_points):
        return False
    return any(table.place.separator == ";" or _has_uneven_decimals(table.columns[name]) for name in with_points)


def _has_uneven_decimals(cells: pd.Series) -> bool:
    return bool(cells.str.fullmatch(r"-?[0-9]+").any() and cells.str.contains(r"\.[0-9]{2}0$").any())


def _decimal_mark(table: FileTable, by_point: Mapping[str, FloatArray], by_comma: Mapping[str, FloatArray]) -> str:
    """Return the mark that more cells need. Ask if no cell decides it, and some cell's value depends on it."""
    point_only = sum((np.isnan(by_comma[name]) & ~np.isnan(by_point[name])).sum() for name in by_point)
    comma_only = sum((np.isnan(by_point[name]) & ~np.isnan(by_comma[name])).sum() for name in by_point)
    if point_only or comma_only:
        return "," if comma_only > point_only else "."
    if ADDED_CONFIDENCE in table.columns:  # a table that was given back has its owner's mark there
        return "," if table.columns[ADDED_CONFIDENCE].str.contains(",").any() else "."
    for name in by_point:
        if len(rows := np.flatnonzero((by_point[name] != by_comma[name]) & ~np.isnan(by_point[name]))):
            cell = table.columns[name].iloc[rows[0]]
            mark, other = (",", ".") if "," in cell else (".", ",")
            raise Question.between(
                f"Row {table.lines[rows[0]]}, column {quoted(name)}: {quoted(cell)} could have a decimal mark or a "
                "thousands mark.",
                {"It has a decimal mark": {"decimal": mark}, "It has a thousands mark": {"decimal": other}},
            )
    return "."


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
