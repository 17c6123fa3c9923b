"""CSV and its relatives."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice

from ucl.datasets.readers import limits
from ucl.datasets.readers.table import NumberedRow, Table, names_labels, table_from_rows
from ucl.datasets.record import DatasetError

_SEPARATORS = {"\t": "tabs", ";": "semicolons", ",": "commas", "|": "bars", " ": "spaces"}


def read_delimited(text: str) -> Table:
    text = text.rstrip("\x1a")
    stated = re.match(r'"?sep=([\t;,| ])"?[\r\n]', text, re.IGNORECASE)
    if stated:
        text = text[stated.end() - 1 :]
    sample = text[: 1 << 20]
    separator = stated[1] if stated else max(_SEPARATORS, key=lambda option: _plausibility(sample, option))
    limits.check_limit(text.count("\n"), 3 * limits.MAX_ROWS, "lines")
    if separator != " ":
        limits.check_cells(text.count(separator))
    table = table_from_rows(_rows(text, separator))
    if separator != ",":
        table.notes.insert(0, f"Cells are separated by {_SEPARATORS[separator]}.")
    return table


def _rows(text: str, separator: str) -> Iterator[NumberedRow]:
    lines = io.StringIO(text, newline=None)
    source = (line.strip(" \n") + "\n" for line in lines) if separator == " " else lines
    reader = csv.reader(source, delimiter=separator, skipinitialspace=True)
    start = 1
    try:
        for cells in reader:
            # An unclosed quote swallows the rows after it into one cell.
            if reader.line_num > start and any(
                cell.count(separator) > 2 and "\n" in cell for cell in cells if separator != " "
            ):
                raise csv.Error("a quote is never closed")
            yield start, cells
            start = reader.line_num + 1
    except csv.Error as error:
        raise DatasetError(f"Row {start} can't be split into cells ({error}). Check its quotes.") from error


def _plausibility(sample: str, separator: str) -> tuple[bool, bool, float]:
    """The right separator isolates a known heading, and gives most rows the same number of cells."""
    rows: list[list[str]] = []
    with suppress(DatasetError):  # the rows before a bad quote still count
        rows.extend(list(cells) for _, cells in islice(_rows(sample, separator), 60) if cells)
    if not rows:
        return False, False, 0.0
    width, count = Counter(map(len, rows)).most_common(1)[0]
    has_header = any(len(cells) > 1 and abs(len(cells) - width) <= 1 and names_labels(cells) for cells in rows)
    return has_header and width > 1, width > 1, count / len(rows)
