"""CSV and its relatives. Arrow parses the long regular stretches, and Python's csv module all that is odd."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import chain, islice
from typing import NamedTuple

import numpy as np
import pyarrow as pa
from pyarrow import csv as arrow_csv

from ucl._numerics.arrays import IntArray
from ucl.datasets.errors import DatasetError
from ucl.datasets.readers import limits
from ucl.datasets.readers.options import ReadOptions
from ucl.datasets.readers.surroundings import HEADER_SEARCH, names_labels, table_from_rows
from ucl.datasets.readers.table import Block, FileTable, NumberedRow

_SEPARATORS = {"\t": "tabs", ";": "semicolons", ",": "commas", "|": "bars", " ": "spaces"}
_STRETCH = 1 << 22
_MOST_LINES_AROUND = 100
_LONGEST_CELL = 1 << 24


class Record(NamedTuple):
    line: int
    n_lines: int
    cells: list[str]


def read_delimited(text: str, options: ReadOptions) -> FileTable:
    text = text.rstrip("\x1a")
    stated = re.match(r'"?sep=([\t;,| ])"?[\r\n]', text, re.IGNORECASE)
    if stated:
        text = text[stated.end() - 1 :]
    sample = text[: 1 << 20]
    separator = stated[1] if stated else max(_SEPARATORS, key=lambda option: _plausibility(sample, option))
    _check_size(text, sample, separator)
    table = table_from_rows(_rows(text, separator), options)
    table.place.separator = separator
    if separator != ",":
        table.notes.insert(0, f"Cells are separated by {_SEPARATORS[separator]}.")
    return table


def _check_size(text: str, sample: str, separator: str) -> None:
    """Before parsing, if the start of the file promises too many lines, and shows that each is a row."""
    if sample.count("\n") * len(text) < 1.05 * limits.MAX_ROWS * len(sample):
        return
    n_lines, lines = text.count("\n"), sample.split("\n")[_MOST_LINES_AROUND:-1]
    are_rows = all(line.strip(f"{separator} \r") and line.count('"') % 2 == 0 for line in lines)
    if are_rows and n_lines > limits.MAX_ROWS + _MOST_LINES_AROUND:
        limits.check_limit(n_lines - 1, limits.MAX_ROWS, "rows")


class _Lines:
    """A place in a text, from which to take whole lines."""

    def __init__(self, text: str) -> None:
        self._text, self._place = text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text, 0

    def take(self, n_characters: int = 0) -> str:
        start = self._place
        self._place = self._text.find("\n", start + n_characters) + 1 or len(self._text)
        return self._text[start : self._place]


def _rows(text: str, separator: str) -> Iterator[NumberedRow | Block]:
    rest, start, n_filled, width = _Lines(text), 1, 0, 0
    while stretch := rest.take(_STRETCH if n_filled > HEADER_SEARCH else _STRETCH // 500):
        content = stretch.encode()
        end = start + np.count_nonzero(np.frombuffer(content, np.uint8)[:-1] == ord("\n")) + 1
        limits.check_limit(int(end), 3 * limits.MAX_ROWS, "lines or more")
        if n_filled > HEADER_SEARCH and (block := _regular_block(content, np.arange(start, end), width, separator)):
            yield block
            start = int(end)
            continue
        limits.check_cells(stretch.count(separator))
        # The last record may run on past the stretch.
        for record in records(chain(io.StringIO(stretch), iter(rest.take, "")), separator, start):
            yield record.line, record.cells
            if any(cell.strip() for cell in record.cells):
                n_filled, width = n_filled + 1, len(record.cells)
            start = record.line + record.n_lines
            if start >= end:
                break


def _regular_block(stretch: bytes, lines: IntArray, width: int, separator: str) -> Block | None:
    """None unless each line is one row of this width."""
    has_quotes = b'"' in stretch
    if separator == " " or (has_quotes and (f'{separator} "'.encode() in stretch or stretch.count(b'"') % 2)):
        return None
    names = list(map(str, range(width)))
    try:
        parsed = arrow_csv.read_csv(
            pa.BufferReader(stretch),
            arrow_csv.ReadOptions(column_names=names, block_size=max(_STRETCH // 2, 100 * width)),
            arrow_csv.ParseOptions(delimiter=separator, newlines_in_values=has_quotes),
            arrow_csv.ConvertOptions(column_types=dict.fromkeys(names, pa.large_string()), check_utf8=False),
        )
    except pa.ArrowInvalid:
        return None
    return Block(lines, parsed.columns) if parsed.num_rows == len(lines) else None


def records(lines: Iterable[str], separator: str, start: int = 1) -> Iterator[Record]:
    """A record takes several lines where a quoted cell does."""
    csv.field_size_limit(max(csv.field_size_limit(), _LONGEST_CELL))
    taken: list[str] = []

    def source() -> Iterator[str]:
        for line in lines:
            taken.append(line.strip(" \r\n") + "\n" if separator == " " else line)
            yield taken[-1]

    try:
        for cells in csv.reader(source(), delimiter=separator, skipinitialspace=True):
            if len(taken) > 1:
                _check_quotes(taken, len(cells), separator)
            yield Record(start, len(taken), cells)
            start += len(taken)
            taken.clear()
    except csv.Error as error:
        raise DatasetError(f"Row {start} can't be split into cells ({error}). Check its quotes.") from error


def _check_quotes(lines: list[str], width: int, separator: str) -> None:
    """An unclosed quote swallows the rows after it into one cell."""
    try:
        next(csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True))
    except csv.Error as error:
        raise csv.Error("a quote is never closed") from error
    if separator != " " and width > 2 and all(line.count(separator) == width - 1 for line in lines) and len(lines) > 2:
        raise csv.Error("a quote is closed only some rows later")


def _plausibility(sample: str, separator: str) -> tuple[bool, bool, float]:
    """The right separator isolates a known heading, and gives most rows the same number of cells."""
    rows: list[list[str]] = []
    with suppress(DatasetError):  # the rows before a bad quote still count
        first = islice(records(io.StringIO(sample, newline=None), separator), HEADER_SEARCH)
        rows.extend(record.cells for record in first if record.cells)
    if not rows:
        return False, False, 0.0
    width, count = Counter(map(len, rows)).most_common(1)[0]
    has_header = any(len(cells) > 1 and abs(len(cells) - width) <= 1 and names_labels(cells) for cells in rows)
    return has_header and width > 1, width > 1, count / len(rows)
