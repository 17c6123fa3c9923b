"""A table of text cells, which every tabular format is read into."""

import unicodedata
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import chain, groupby, islice
from typing import cast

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
MISSING = ("", "na", "n/a", "n.a.", "#n/a", "<na>", "nan", "null", "none", "missing", "?", "-", "--", "–", "—", ".")


@dataclass(frozen=True)
class Block:
    """Many equally long rows, by column."""

    lines: IntArray
    columns: list[pa.ChunkedArray]

    def rows(self) -> Iterator[NumberedRow]:
        return zip(self.lines.tolist(), zip(*(column.to_pylist() for column in self.columns), strict=True), strict=True)


@dataclass
class Place:
    """Where a table stands in its file, for adding columns to it."""

    header_line: int = 0
    header_lacks_first: bool = False
    positions: dict[str, int] = field(default_factory=dict)
    """Each column's place in a row, from 0."""
    separator: str = ","
    sheet: str = ""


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
    has_header: bool = True
    n_blank_rows: int = 0
    place: Place = field(default_factory=Place)

    def sample(self, column: str) -> pd.Series:
        return self.sample_of(self.columns[column])

    @staticmethod
    def sample_of(cells: pd.Series) -> pd.Series:
        """Evenly spaced cells, enough to tell what a column holds."""
        return cells.iloc[:: max(len(cells) // _SAMPLE, 1)]

    def take(self, rows: IntArray) -> "FileTable":
        """It shares this table's notes."""
        columns = {name: cells.iloc[rows].reset_index(drop=True) for name, cells in self.columns.items()}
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


def table_from_cells(header: Sequence[str], rows: Iterable[NumberedRow | Block]) -> FileTable:
    """Collect rows in Arrow chunks, which take a tenth of the memory of Python strings."""
    width, blocks, n_rows = len(header), [], 0
    for block in _in_blocks(rows, width):
        n_rows += len(block.lines)
        limits.check_shape(n_rows, width)
        blocks.append(block)
    columns = {
        name: as_text(
            pa.chunked_array([chunk for block in blocks for chunk in block.columns[position].chunks], pa.large_string())
        )
        for position, name in enumerate(unique_names(header))
    }
    return FileTable(columns, np.concatenate([np.zeros(0, int), *(block.lines for block in blocks)]))


def _in_blocks(rows: Iterable[NumberedRow | Block], width: int) -> Iterator[Block]:
    for is_block, run in groupby(rows, key=lambda row: isinstance(row, Block) and len(row.columns) == width):
        if is_block:
            yield from cast(Iterator[Block], run)
            continue
        single_rows = chain.from_iterable(row.rows() if isinstance(row, Block) else [row] for row in run)
        while batch := list(islice(single_rows, 500_000 // width + 1)):
            yield _as_block(batch, width)


def _as_block(rows: list[NumberedRow], width: int) -> Block:
    cells: list[str] = []
    for line, row in rows:
        if any(cell.strip() for cell in row[width:]):
            raise too_many_cells(line)
        cells += [*row[:width], *[""] * (width - len(row))]
    flat, starts = pa.array(cells, pa.large_string()), np.arange(len(rows)) * width
    return Block(
        np.array([line for line, _ in rows]),
        [pa.chunked_array([flat.take(starts + offset)]) for offset in range(width)],
    )


def too_many_cells(line: int) -> DatasetError:
    return DatasetError(
        f"Row {line} has more cells than the header. "
        "Put quotes around a cell that holds the separator, or name the column."
    )
