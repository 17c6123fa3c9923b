"""Excel and OpenDocument workbooks."""

import io
import re
import zipfile
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import islice
from typing import Any
from xml.etree import ElementTree

from ucl.datasets.errors import DatasetError
from ucl.datasets.readers import limits
from ucl.datasets.readers.headings import ADDED_LABEL
from ucl.datasets.readers.options import Question, ReadOptions, listed
from ucl.datasets.readers.surroundings import HEADER_SEARCH, has_headings, names_labels, table_from_grid
from ucl.datasets.readers.table import FileTable, Grid, NumberedRow

CellRange = tuple[tuple[int, int], tuple[int, int]]
"""The first and the last cell, each as a row and a column from 0."""
TABLE_NAMESPACE = "urn:oasis:names:tc:opendocument:xmlns:table:1.0"
_TABLE = f"{{{TABLE_NAMESPACE}}}"
_FILLED_CELL = re.compile(rb"""<(?:\w+:)?c\s[^<>]{0,200}?\br=["']([A-Za-z]+)(\d+)["'][^<>]{0,200}(?<!/)>""")


def is_opendocument(archive: zipfile.ZipFile) -> bool:
    return {"content.xml", "mimetype"} <= set(archive.namelist())


def _merged_ranges(archive: zipfile.ZipFile) -> dict[str, list[CellRange]]:
    """By sheet. It refuses a sheet whose repeated rows and cells would unpack past the limits."""
    sheets: dict[str, list[CellRange]] = {}
    merged: list[CellRange] = []
    row = width = 0
    with archive.open("content.xml") as file:
        for _, node in ElementTree.iterparse(file):
            if node.tag == f"{_TABLE}table":
                sheets[node.get(f"{_TABLE}name", "")], merged, row, width = merged, [], 0, 0
            elif node.tag == f"{_TABLE}table-row":
                next_row, column = row + _count(node, "rows-repeated"), 0
                for cell in node:
                    if (span := _count(cell, "rows-spanned")) > 1:
                        merged.append(((row, column), (row + span - 1, column)))
                    column += _count(cell, "columns-repeated")
                    if len(cell) or any(name.endswith("value-type") for name in cell.attrib):
                        width = max(width, column)
                        limits.check_shape(next_row, width)
                row = next_row
                node.clear()
    return sheets


def _count(node: ElementTree.Element, what: str) -> int:
    return int(node.get(f"{_TABLE}number-{what}", 1))


def read_workbook(content: bytes, options: ReadOptions, archive: zipfile.ZipFile | None = None) -> FileTable:
    from python_calamine import CalamineWorkbook, SheetVisibleEnum

    merges: dict[str, list[CellRange]] | None = None  # the library finds the merged cells of all but OpenDocument
    if archive is not None and is_opendocument(archive):
        merges = _merged_ranges(archive)
    elif archive is not None:
        _check_extents(archive)
    workbook = CalamineWorkbook.from_filelike(io.BytesIO(content))
    if options.sheet is not None and options.sheet not in workbook.sheet_names:
        raise DatasetError(f"It has no sheet {options.sheet!r}. Choose from {listed(workbook.sheet_names)}.")
    visible = [sheet.name for sheet in workbook.sheets_metadata if sheet.visible == SheetVisibleEnum.Visible]
    names = [options.sheet] if options.sheet else visible
    sheets = [workbook.get_sheet_by_name(name, load_merged_cells=merges is None) for name in names]
    sheet = _choose([sheet for sheet in sheets if sheet.height], options.headings)
    ranges = sheet.merged_cell_ranges if merges is None else merges.get(sheet.name, [])
    merged = [cells for cells in ranges if cells[1][0] > cells[0][0]]
    table = table_from_grid(Grid.of_rows(_filled_down(sheet, merged), sheet.width), options)
    if len(workbook.sheet_names) > 1:
        table.notes.insert(0, f"The data is the sheet {sheet.name!r}.")
    if merged:
        table.notes.append(f"{len(merged):,} merged cell(s) count for each row that they span.")
    table.decimal, table.place.sheet = ".", sheet.name
    table.place.positions = {name: sheet.start[1] + place for name, place in table.place.positions.items()}
    return table


def _choose(sheets: list[Any], headings: tuple[str, ...]) -> Any:
    """Training data is on the sheet with labels. New rows are on the one with the same features, and no labels."""

    def has_row(sheet: Any, is_wanted: Callable[[Sequence[str]], bool]) -> bool:
        return any(is_wanted(cells) for _, cells in islice(rows_of(sheet), HEADER_SEARCH))

    if headings:
        sheets = [sheet for sheet in sheets if has_row(sheet, partial(has_headings, headings=headings))] or sheets
    else:  # the copy that a download made of a sheet without headings stands beside that sheet
        sheets = [sheet for sheet in sheets if has_row(sheet, lambda cells: ADDED_LABEL in cells)] or sheets
    sheets = [sheet for sheet in sheets if has_row(sheet, names_labels) != bool(headings)] or sheets
    if len(sheets) > 1:
        names = [sheet.name for sheet in sheets]
        raise Question.about_sheets(f"The sheets {listed(names)} could each be the data.", names)
    if not sheets:
        raise DatasetError("It is empty: no cell holds anything. Save it again with its data.")
    return sheets[0]


def rows_of(sheet: Any) -> Iterator[tuple[int, list[str]]]:
    """They start at the first column that is in use."""
    for line, cells in enumerate(sheet.iter_rows(), start=1):
        yield line, [str(cell).removesuffix(".0") if isinstance(cell, float) else str(cell) for cell in cells]


def typed_cells(content: bytes, table: FileTable, columns: Sequence[str]) -> list[Any]:
    """Return the values in some columns of a table that was read from this workbook, with numbers as numbers."""
    from python_calamine import CalamineWorkbook

    workbook = CalamineWorkbook.from_filelike(io.BytesIO(content))
    sheet = workbook.get_sheet_by_name(table.place.sheet, load_merged_cells=False)
    rows, places = sheet.to_python(skip_empty_area=False), [table.place.positions[column] for column in columns]
    cells = (rows[line - 1][place] for line in table.lines for place in places)
    return [int(cell) if isinstance(cell, float) and cell.is_integer() else cell for cell in cells]


def _filled_down(sheet: Any, merged: list[CellRange]) -> Iterator[NumberedRow]:
    """A cell that is merged over several rows holds its value in the first alone."""
    starting: defaultdict[int, dict[int, int]] = defaultdict(dict)
    for (top, left), (bottom, _) in merged:
        starting[top + 1][left - sheet.start[1]] = bottom + 1
    spanning: dict[int, tuple[str, int]] = {}
    for line, cells in rows_of(sheet):
        for column, (value, last_line) in spanning.items():
            if line <= last_line:
                cells[column] = value
        spanning |= {at: (cells[at], last) for at, last in starting.get(line, {}).items() if 0 <= at < len(cells)}
        yield line, cells


def _check_extents(archive: zipfile.ZipFile) -> None:
    """The library allocates the whole rectangle around a sheet's cells, however few they are."""
    for member in archive.namelist():
        n_rows = n_columns = 0
        with archive.open(member) as file:
            tail = b""
            while chunk := file.read(1 << 22):
                cells = _FILLED_CELL.findall(tail + chunk)
                tail = chunk[-500:]
                n_rows = max([n_rows, *(int(row) for _, row in cells)])
                n_columns = max([n_columns, *map(column_number, {letters for letters, _ in cells})])
                limits.check_shape(n_rows, n_columns)


def column_number(letters: bytes) -> int:
    return sum((letter - 64) * 26**place for place, letter in enumerate(reversed(letters.upper())))
