"""What is added to a file, and where."""

from collections.abc import Sequence
from typing import NamedTuple

from ucl.datasets.readers.headings import ADDED_COLUMNS
from ucl.datasets.readers.table import FileTable

Cell = str | float
Cells = dict[int, Cell]
"""By their places in a row, from 0."""


class Added(NamedTuple):
    """One row's cells, in the order of `ADDED_COLUMNS`."""

    label: Cell
    confidence: Cell
    runner_up: Cell
    checked: str
    flagged: str
    confidence_is: str


def places_of_added(table: FileTable) -> list[int]:
    """The columns of an earlier export are written over, and others go after the last."""
    positions = table.place.positions
    end = max(positions[name] for name in table.columns) + 1
    new = [name for name in ADDED_COLUMNS if name not in positions]
    return [end + new.index(name) if name in new else positions[name] for name in ADDED_COLUMNS]


def cells_by_line(table: FileTable, rows: Sequence[Added]) -> dict[int, Cells]:
    """Return the cells to set in each row of data, and in the header if there is one."""
    places = places_of_added(table)
    lines: dict[int, Sequence[Cell]] = dict(zip(table.lines.tolist(), rows, strict=True))
    lines |= {table.place.header_line: ADDED_COLUMNS} if table.has_header else {}
    return {line: dict(zip(places, row, strict=True)) for line, row in lines.items()}


def headings_of(table: FileTable) -> Cells:
    """Return a header for a table that has none. Without one, the added columns could not be told from features."""
    own: Cells = {place: name for name, place in table.place.positions.items()}
    return own | dict(zip(places_of_added(table), ADDED_COLUMNS, strict=True))
