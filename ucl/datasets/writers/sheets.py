"""What the writers of workbooks share: the cells' addresses, and what becomes of a sheet without headings.

Such a sheet has no row for the added columns' headings. A row put above it would move the cells that its owner's
formulas and charts refer to, so it stays as it is, and its values are copied to a new sheet that has headings.
"""

import io
import re
import zipfile
from collections.abc import Collection, Mapping, Sequence
from itertools import count

import pandas as pd

from ucl._formats.tables import to_csv
from ucl.datasets.readers.headings import ADDED_COLUMNS
from ucl.datasets.readers.table import FileTable
from ucl.datasets.readers.workbook import column_number
from ucl.datasets.writers.additions import Added, Cells, cells_by_line, headings_of, places_of_added

NOT_IN_XML = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f]")
_RANGE = re.compile(r"(?P<top>\d+):(?:.*\.)?\$?(?P<right>[A-Z]+)\$?\d+$")
_LONGEST_SHEET_NAME = 31


def column_letters(place: int) -> str:
    letters, number = "", place + 1
    while number:
        number, letter = divmod(number - 1, 26)
        letters = chr(65 + letter) + letters
    return letters


def widened(address: str, table: FileTable) -> str:
    """Return a range such as A1:D9 with the added columns in it, if it starts at the headings and reaches to them."""
    found, places = _RANGE.search(address), places_of_added(table)
    if found is None or int(found["top"]) != table.place.header_line:
        return address
    beyond = range(column_number(found["right"].encode()), max(places) + 1)
    if not beyond or not {*beyond} <= {*places}:
        return address
    return address[: found.start("right")] + column_letters(beyond[-1]) + address[found.end("right") :]


def name_of_copy(sheet: str, taken: Collection[str]) -> str:
    endings = (" resolved" if number == 1 else f" resolved {number}" for number in count(1))
    names = (sheet[: _LONGEST_SHEET_NAME - len(ending)] + ending for ending in endings)
    return next(name for name in names if name.casefold() not in map(str.casefold, taken))


def under_headings(table: FileTable, rows: Sequence[Added]) -> dict[int, Cells]:
    """Return the cells to set in the copy of a sheet, whose rows of data are one further down."""
    added = cells_by_line(table, rows)
    return {line + 1: added[line] for line in table.lines.tolist()} | {int(table.lines[0]): headings_of(table)}


def as_csv(content: bytes, table: FileTable, rows: Sequence[Added]) -> bytes:
    """For the old .xls format, which nothing here can write."""
    columns = {name: cells.tolist() for name, cells in table.columns.items()}
    columns |= dict(zip(ADDED_COLUMNS, map(list, zip(*rows, strict=True)), strict=True))
    return to_csv(pd.DataFrame(columns))


def with_members(content: bytes, changed: Mapping[str, bytes | None]) -> bytes:
    """Return the zip with these members changed or added, or left out for None. The others stay as they are."""
    written = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(content)) as old, zipfile.ZipFile(written, "w", zipfile.ZIP_DEFLATED) as new:
        for member in old.infolist():
            if (body := changed[member.filename] if member.filename in changed else old.read(member)) is not None:
                new.writestr(member, body)
        for name, body in changed.items():
            if body is not None and name not in old.namelist():
                new.writestr(name, body)
    return written.getvalue()


def member_of(content: bytes, name: str) -> bytes:
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        return archive.read(name)
