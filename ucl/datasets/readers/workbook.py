"""Excel workbooks."""

import io
import re
import zipfile
from collections.abc import Iterator
from itertools import islice
from typing import Any

from ucl.datasets.readers import limits
from ucl.datasets.readers.options import ReadOptions, listed
from ucl.datasets.readers.table import NumberedRow, Table, names_labels, table_from_rows
from ucl.datasets.record import DatasetError

_FILLED_CELL = re.compile(rb"""<(?:\w+:)?c\s[^<>]{0,200}?\br=["']([A-Za-z]+)(\d+)["'][^<>]{0,200}(?<!/)>""")


def read_workbook(content: bytes, options: ReadOptions, archive: zipfile.ZipFile | None = None) -> Table:
    from python_calamine import CalamineWorkbook, SheetVisibleEnum

    if archive is not None:
        _check_extents(archive)
    workbook = CalamineWorkbook.from_filelike(io.BytesIO(content))
    if options.sheet is not None and options.sheet not in workbook.sheet_names:
        raise DatasetError(f"It has no sheet {options.sheet!r}. Choose from {listed(workbook.sheet_names)}.")
    visible = [sheet.name for sheet in workbook.sheets_metadata if sheet.visible == SheetVisibleEnum.Visible]
    sheets = [workbook.get_sheet_by_name(name) for name in ([options.sheet] if options.sheet else visible)]
    sheets = [sheet for sheet in sheets if sheet.height]
    sheets = [sheet for sheet in sheets if any(names_labels(cells) for _, cells in islice(_rows(sheet), 60))] or sheets
    if len(sheets) > 1:
        raise DatasetError(
            f"The sheets {listed([sheet.name for sheet in sheets])} could each be the data. Name the sheet."
        )
    table = table_from_rows(_rows(sheets[0]) if sheets else [])
    if len(workbook.sheet_names) > 1:
        table.notes.insert(0, f"The data is the sheet {sheets[0].name!r}.")
    table.decimal = "."
    return table


def _rows(sheet: Any) -> Iterator[NumberedRow]:
    for line, cells in enumerate(sheet.iter_rows(), start=1):
        yield line, [str(cell).removesuffix(".0") if isinstance(cell, float) else str(cell) for cell in cells]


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
                n_columns = max([n_columns, *map(_column_number, {letters for letters, _ in cells})])
                limits.check_shape(n_rows, n_columns)


def _column_number(letters: bytes) -> int:
    return sum((letter - 64) * 26**place for place, letter in enumerate(reversed(letters.upper())))
