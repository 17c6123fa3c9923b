"""A table of text cells, which every tabular format is read into."""

import unicodedata
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from itertools import islice
from typing import NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa

from ucl._numerics.arrays import BoolArray, FloatArray, IntArray
from ucl.datasets.errors import DatasetError
from ucl.datasets.readers import limits
from ucl.datasets.readers.options import Role, quoted

_SAMPLE = 1000
NumberedRow = tuple[int, Sequence[str]]
TEXT = pd.StringDtype("pyarrow")
_SPREADSHEET_ERRORS = ("#n/a", "#div/0!", "#value!", "#num!", "#ref!", "#name?", "#null!")
MISSING = (
    "",
    "na",
    "n/a",
    "n.a.",
    "<na>",
    "nan",
    "null",
    "none",
    "missing",
    "?",
    "-",
    "--",
    "–",
    "—",
    ".",
    *_SPREADSHEET_ERRORS,
)


class Grid(NamedTuple):
    """A file's cells, with whatever titles and footers surround its table. A short row ends in nulls."""

    cells: pa.Table
    lines: IntArray
    widths: IntArray

    @classmethod
    def of_rows(cls, rows: Iterable[NumberedRow], width: int) -> "Grid":
        """Collect equally long rows in Arrow chunks, which take a tenth of the memory of Python strings."""
        schema = pa.schema((str(place), pa.large_string()) for place in range(width))
        remaining, batches, lines = iter(rows), [], []
        while batch := list(islice(remaining, 500_000 // width + 1)):
            lines += [line for line, _ in batch]
            limits.check_shape(len(lines), width)
            batches.append(pa.record_batch(list(zip(*(cells for _, cells in batch), strict=True)), schema=schema))
        return cls(pa.Table.from_batches(batches, schema), np.array(lines, dtype=int), np.full(len(lines), width))

    def rows(self, places: IntArray) -> list[list[str]]:
        """Return the trimmed cells of a few rows that lie close together."""
        if not len(places):
            return []
        nearby = self.cells.slice(places.min(), np.ptp(places) + 1).take(places - places.min())
        by_row = zip(*(column.to_pylist() for column in nearby.columns), strict=True)
        return [[cell.strip() for cell in cells if cell is not None] for cells in by_row]


@dataclass
class Place:
    """Where a table stands in its file, for adding columns to it."""

    header_line: int = 0
    header_lacks_first: bool = False
    positions: dict[str, int] = field(default_factory=dict)
    """Each column's place in a row, from 0."""
    separator: str = ","
    heights: dict[int, int] = field(default_factory=dict)
    """For a row of a text file that takes several lines: how many, by its first."""
    sheet: str = ""
    takes_columns: bool = True
    """False for a table that only lists the files of a folder."""


@dataclass
class FileTable:
    columns: dict[str, pd.Series]
    """Trimmed text; "" for an empty cell."""
    lines: IntArray
    """Each row's number as its owner would count it."""
    notes: list[str] = field(default_factory=list)
    declared: dict[str, Role] = field(default_factory=dict)
    """Roles that the format itself states."""
    decimal: str | None = None
    """The decimal mark, where the format fixes it."""
    declarations_come_first: bool = False
    """Whether `declared` outranks what the headings suggest."""
    vectors: dict[str, FloatArray] = field(default_factory=dict)
    """Columns that the format holds as lists of numbers. Their cells in `columns` are empty."""
    tool: str = ""
    """The labelling tool that wrote the file, if it is a known one."""
    questions: tuple[str, ...] = ()
    """The columns that hold the answers to that tool's questions."""
    has_header: bool = True
    n_blank_rows: int = 0
    place: Place = field(default_factory=Place)
    _samples: dict[str, tuple[pd.Series, pd.Series]] = field(default_factory=dict, init=False)
    """Each column with its sample. Arrow copies a whole column to draw one."""

    @property
    def sample_rows(self) -> slice:
        """Evenly spaced rows, enough to tell what a column holds."""
        return slice(None, None, max(len(self.lines) // _SAMPLE, 1))

    def sample(self, column: str) -> pd.Series:
        cells = self.columns[column]
        if column not in self._samples or self._samples[column][0] is not cells:
            self._samples[column] = cells, cells.iloc[self.sample_rows]
        return self._samples[column][1]

    def filled_sample(self, column: str) -> pd.Series:
        """A sample without gaps. It is drawn from the whole column if that is mostly empty."""
        cells = self.sample(column)
        filled = cells[~cells.str.lower().isin(MISSING)]
        if len(filled) < len(cells) / 10:
            filled = self.columns[column][~self.columns[column].str.lower().isin(MISSING)]
        return filled.iloc[:: max(len(filled) // _SAMPLE, 1)]

    def take(self, rows: IntArray) -> "FileTable":
        """It shares this table's notes."""
        is_run = len(rows) and (np.diff(rows) == 1).all()  # a slice copies nothing
        taken = slice(rows[0], rows[-1] + 1) if is_run else rows
        columns = {name: cells.iloc[taken].reset_index(drop=True) for name, cells in self.columns.items()}
        vectors = {name: values[rows] for name, values in self.vectors.items()}
        return replace(self, columns=columns, vectors=vectors, lines=self.lines[rows])

    def refuse(self, column: str, bad: BoolArray, problem: str) -> None:
        """Raise for the first marked cell, if there is one."""
        if bad.any():
            row = int(np.argmax(bad))
            value = quoted(self.columns[column].iloc[row])
            raise DatasetError(f"Row {self.lines[row]}, column {quoted(column)}: {value} {problem}")


def tidy(text: str) -> str:
    return " ".join(unicodedata.normalize("NFC", text).replace("\u200b", "").replace("\ufeff", "").split())


def as_text(cells: pa.Array | pa.ChunkedArray) -> pd.Series:
    text = pd.Series(pd.array(cells.fill_null("") if cells.null_count else cells, dtype=TEXT), copy=False)
    return text.str.strip() if any(map(_may_have_spaces, getattr(cells, "chunks", [cells]))) else text


def _may_have_spaces(cells: pa.Array) -> bool:
    """This is a hundred times faster than trimming. As signed bytes, all that is not ASCII is negative."""
    characters = cells.buffers()[-1]
    return characters is not None and np.frombuffer(characters, np.int8).min(initial=127) <= ord(" ")


def unique_names(headings: Iterable[str]) -> list[str]:
    names: dict[str, None] = {}
    repeats: Counter[str] = Counter()
    for position, heading in enumerate(headings, start=1):
        name = base = tidy(heading) or f"column {position}"
        while name in names:
            repeats[base] += 1
            name = f"{base} ({repeats[base] + 1})"
        names[name] = None
    return list(names)


def table_from_cells(header: Sequence[str], rows: Iterable[NumberedRow]) -> FileTable:
    grid = Grid.of_rows(rows, len(header))
    return FileTable(dict(zip(unique_names(header), map(as_text, grid.cells.columns), strict=True)), grid.lines)
