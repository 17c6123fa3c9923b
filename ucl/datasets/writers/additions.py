"""What is added to a file, and where."""

from collections.abc import Sequence
from typing import NamedTuple

from ucl.datasets.readers.headings import ADDED_COLUMNS
from ucl.datasets.readers.table import FileTable


class Added(NamedTuple):
    """One row's cells, in the order of `ADDED_COLUMNS`."""

    label: str
    confidence: float
    runner_up: str
    checked: str


Cells = dict[int, str | float]
"""By their places in a row, from 0."""


def cells_by_line(table: FileTable, rows: Sequence[Added]) -> dict[int, Cells]:
    """With the header's. The columns of an earlier export are written over, and others go after the last."""
    positions = table.place.positions
    end = max(positions[name] for name in table.columns) + 1
    new = [name for name in ADDED_COLUMNS if name not in positions]
    places = [end + new.index(name) if name in new else positions[name] for name in ADDED_COLUMNS]
    cells: dict[int, Cells] = {
        line: dict(zip(places, row, strict=True)) for line, row in zip(table.lines.tolist(), rows, strict=True)
    }
    headings: Cells = dict(zip(places, ADDED_COLUMNS, strict=True))
    return cells | {table.place.header_line: headings}
