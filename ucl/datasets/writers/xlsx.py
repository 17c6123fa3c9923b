"""Adding columns to a workbook's sheet.

This edits the sheet's XML. The libraries that could write a workbook drop its charts, or its formulas' values.
"""

import posixpath
import re
from collections.abc import Iterator, Sequence
from itertools import count
from xml.dom import minidom
from xml.etree import ElementTree
from xml.sax.saxutils import escape

import pandas as pd

from ucl._formats.tables import to_csv
from ucl.datasets.readers.headings import ADDED_COLUMNS
from ucl.datasets.readers.opendocument import TABLE_NAMESPACE
from ucl.datasets.readers.table import FileTable
from ucl.datasets.readers.workbook import column_number
from ucl.datasets.writers.additions import Added, Cells, cells_by_line
from ucl.datasets.writers.archives import member_of, with_members

_ROW = re.compile(r"<((?:\w+:)?)row\b([^>]*?)(?:/>|>(.*?)</\1row>)", re.DOTALL)
_CELL = re.compile(r"<((?:\w+:)?)c\b([^>]*?)(?:/>|>.*?</\1c>)", re.DOTALL)
_NOT_IN_XML = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f]")
_OFFICE, _TEXT = (f"urn:oasis:names:tc:opendocument:xmlns:{part}:1.0" for part in ("office", "text"))


def add_to_xlsx(content: bytes, table: FileTable, rows: Sequence[Added]) -> bytes:
    part, added, line = _sheet_part(content, table.place.sheet), cells_by_line(table, rows), 0

    def with_cells(row: re.Match[str]) -> str:
        nonlocal line
        prefix, attributes, inside = row[1], re.sub(r"""\sspans=["'][^"']*["']""", "", row[2]), row[3] or ""
        stated = re.search(r"""\br=["'](\d+)""", attributes)
        line = int(stated[1]) if stated else line + 1
        if line not in added:
            return row[0]
        cells = dict(_placed_cells(inside))
        cells |= {place: _xlsx_cell(prefix, line, place, value) for place, value in added[line].items()}
        return f"<{prefix}row{attributes}>{''.join(cells[place] for place in sorted(cells))}</{prefix}row>"

    sheet = re.sub(r"<(?:\w+:)?dimension\b[^>]*/>", "", member_of(content, part).decode())
    return with_members(content, {part: _ROW.sub(with_cells, sheet).encode()})


def _sheet_part(content: bytes, name: str) -> str:
    sheets = ElementTree.fromstring(member_of(content, "xl/workbook.xml")).iterfind(".//{*}sheet")
    sheet = next(sheet for sheet in sheets if sheet.get("name") == name)
    link = next(value for key, value in sheet.attrib.items() if key.endswith("}id"))
    links = ElementTree.fromstring(member_of(content, "xl/_rels/workbook.xml.rels"))
    return posixpath.join("/xl", next(node.attrib["Target"] for node in links if node.get("Id") == link))[1:]


def _placed_cells(row: str) -> Iterator[tuple[int, str]]:
    place = -1
    for cell in _CELL.finditer(row):
        stated = re.search(r"""\br=["']([A-Za-z]+)""", cell[2])
        place = column_number(stated[1].encode()) - 1 if stated else place + 1
        yield place, cell[0]


def _xlsx_cell(prefix: str, line: int, place: int, value: str | float) -> str:
    letters, number = "", place + 1
    while number:
        number, letter = divmod(number - 1, 26)
        letters = chr(65 + letter) + letters
    if not isinstance(value, str):
        return f'<{prefix}c r="{letters}{line}"><{prefix}v>{value}</{prefix}v></{prefix}c>'
    words = f"<{prefix}is><{prefix}t>{escape(_NOT_IN_XML.sub('', value))}</{prefix}t></{prefix}is>"
    return f'<{prefix}c r="{letters}{line}" t="inlineStr">{words}</{prefix}c>' if value else ""


def add_to_ods(content: bytes, table: FileTable, rows: Sequence[Added]) -> bytes:
    document, added = minidom.parseString(member_of(content, "content.xml")), cells_by_line(table, rows)
    sheets = document.getElementsByTagNameNS(TABLE_NAMESPACE, "table")
    sheet = next(sheet for sheet in sheets if sheet.getAttributeNS(TABLE_NAMESPACE, "name") == table.place.sheet)
    old_rows = sheet.getElementsByTagNameNS(TABLE_NAMESPACE, "table-row")
    for line, row in zip(count(1), _one_by_one(old_rows, "rows", max(added)), strict=False):
        if line in added:
            _set_ods_cells(document, row, added[line])
    return with_members(content, {"content.xml": document.toxml("utf-8")})


def _one_by_one(nodes: Sequence[minidom.Element], what: str, n_wanted: int) -> list[minidom.Element]:
    """The first rows or cells, with each that was stored as a repeat made a node of its own."""
    attribute = f"number-{what}-repeated"
    singles: list[minidom.Element] = []
    for node in nodes:
        n_repeats = int(node.getAttributeNS(TABLE_NAMESPACE, attribute) or 1)
        while n_repeats > 1 and len(singles) < n_wanted:
            singles.append(copy := node.cloneNode(deep=True))  # type: ignore[arg-type]
            copy.removeAttributeNS(TABLE_NAMESPACE, attribute)  # type: ignore[union-attr]
            node.parentNode.insertBefore(copy, node)  # type: ignore[union-attr, type-var]
            n_repeats -= 1
            node.setAttributeNS(TABLE_NAMESPACE, f"{node.prefix}:{attribute}", str(n_repeats))
        if len(singles) < n_wanted:
            singles.append(node)
    return singles


def _set_ods_cells(document: minidom.Document, row: minidom.Element, added: Cells) -> None:
    def new_cell() -> minidom.Element:
        return document.createElementNS(TABLE_NAMESPACE, f"{row.prefix}:table-cell")

    old_cells = [node for node in row.childNodes if isinstance(node, minidom.Element)]
    cells = _one_by_one(old_cells, "columns", max(added) + 1)
    cells += [row.appendChild(new_cell()) for _ in range(max(added) + 1 - len(cells))]
    for place, value in added.items():
        row.replaceChild(cell := new_cell(), cells[place])
        cell.setAttributeNS(_OFFICE, "office:value-type", "string" if isinstance(value, str) else "float")
        if not isinstance(value, str):
            cell.setAttributeNS(_OFFICE, "office:value", str(value))
        paragraph = cell.appendChild(document.createElementNS(_TEXT, "text:p"))
        paragraph.appendChild(document.createTextNode(_NOT_IN_XML.sub("", str(value))))


def as_csv(content: bytes, table: FileTable, rows: Sequence[Added]) -> bytes:
    """For the old .xls format, which nothing here can write."""
    columns = {name: cells.tolist() for name, cells in table.columns.items()}
    columns |= dict(zip(ADDED_COLUMNS, map(list, zip(*rows, strict=True)), strict=True))
    return to_csv(pd.DataFrame(columns))
