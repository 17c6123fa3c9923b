"""Adding columns to a sheet of an .xlsx workbook.

This edits the sheet's XML. The libraries that could write a workbook drop its charts, or its formulas' values.
"""

import posixpath
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from xml.etree import ElementTree
from xml.sax.saxutils import escape, quoteattr

from ucl.datasets.readers.headings import ADDED_COLUMNS
from ucl.datasets.readers.table import FileTable
from ucl.datasets.readers.workbook import column_number
from ucl.datasets.writers.additions import Added, Cell, Cells, cells_by_line, places_of_added
from ucl.datasets.writers.sheets import (
    NOT_IN_XML,
    column_letters,
    member_of,
    name_of_copy,
    under_headings,
    widened,
    with_members,
)

_ROW = re.compile(r"<((?:\w+:)?)row\b([^>]*?)(?:/>|>(.*?)</\1row>)", re.DOTALL)
_CELL = re.compile(r"<((?:\w+:)?)c\b([^>]*?)(?:/>|>.*?</\1c>)", re.DOTALL)
_WORKBOOK, _TYPES = "xl/workbook.xml", "[Content_Types].xml"
_LINKS = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"
_SHEET_TYPE = "application/vnd.openxmlformats-officedocument.spreadsheetml.worksheet+xml"


def add_to_xlsx(content: bytes, table: FileTable, rows: Sequence[Added]) -> bytes:
    workbook = member_of(content, _WORKBOOK).decode()
    sheets = {node.attrib["name"]: node for node in ElementTree.fromstring(workbook).iterfind(".//{*}sheet")}
    link = next(value for key, value in sheets[table.place.sheet].attrib.items() if key.endswith("}id"))
    part = _linked_parts(content, _WORKBOOK)[link]
    sheet = re.sub(r"<(?:\w+:)?dimension\b[^>]*/>", "", member_of(content, part).decode())
    if table.has_header:
        changed = {part: _with_wider_filter(_with_cells(sheet, cells_by_line(table, rows)), table)}
        changed[_WORKBOOK] = _with_wider_filter_name(workbook, list(sheets).index(table.place.sheet), table)
        for other in _linked_parts(content, part, "/table").values() if "tablePart" in sheet else ():
            changed[other] = _wider_table(member_of(content, other).decode(), table)
    else:
        copy = _with_cells(_values_under_an_empty_row(sheet, int(table.lines[0])), under_headings(table, rows))
        changed = _with_last_sheet(content, name_of_copy(table.place.sheet, sheets), copy)
    return with_members(content, {name: text.encode() for name, text in changed.items()})


def _links_of(part: str) -> str:
    folder, name = posixpath.split(part)
    return f"{folder}/_rels/{name}.rels"


def _linked_parts(content: bytes, part: str, kind: str = "") -> dict[str, str]:
    """Return the parts that a part links to, by the links' ids. `kind` is how a wanted link's type ends."""
    links = ElementTree.fromstring(member_of(content, _links_of(part)))
    return {
        link.attrib["Id"]: posixpath.normpath(posixpath.join("/", posixpath.dirname(part), link.attrib["Target"]))[1:]
        for link in links
        if link.attrib["Type"].endswith(kind)
    }


def _numbered_rows(sheet: str, rewrite: Callable[[int, re.Match[str]], str]) -> str:
    """Replace each row by `rewrite` of its number and its match. A row that states no number follows the last."""
    line = 0

    def rewritten(row: re.Match[str]) -> str:
        nonlocal line
        stated = re.search(r"""\br=["'](\d+)""", row[2])
        line = int(stated[1]) if stated else line + 1
        return rewrite(line, row)

    return _ROW.sub(rewritten, sheet)


def _with_cells(sheet: str, added: Mapping[int, Cells]) -> str:
    def rewrite(line: int, row: re.Match[str]) -> str:
        if line not in added:
            return row[0]
        prefix, attributes = row[1], re.sub(r"""\sspans=["'][^"']*["']""", "", row[2])
        cells = dict(_placed_cells(row[3] or ""))
        cells |= {place: _cell(prefix, line, place, value) for place, value in added[line].items()}
        return f"<{prefix}row{attributes}>{''.join(cells[place] for place in sorted(cells))}</{prefix}row>"

    return _numbered_rows(sheet, rewrite)


def _with_wider_filter(part: str, table: FileTable) -> str:
    """Widen the range of a sheet's filter, or those of an Excel table and its filter."""
    ranges = r"""(<(?:\w+:)?(?:autoFilter|table)\b[^>]*?\sref=["'])([^"']+)"""
    return re.sub(ranges, lambda found: found[1] + widened(found[2], table), part)


def _with_wider_filter_name(workbook: str, sheet_number: int, table: FileTable) -> str:
    """Excel keeps a filter's range a second time, under a hidden name."""
    name = (
        rf"""(<(?:\w+:)?definedName\b(?=[^>]*_FilterDatabase)[^>]*localSheetId=["']{sheet_number}["'][^>]*>)([^<]+)"""
    )
    return re.sub(name, lambda found: found[1] + widened(found[2], table), workbook)


def _wider_table(part: str, table: FileTable) -> str:
    """An Excel table must declare each of its columns, under the name that its heading has."""
    wider, root = _with_wider_filter(part, table), ElementTree.fromstring(part)
    if ElementTree.fromstring(wider).get("ref") == root.get("ref"):
        return part
    columns = {node.get("name"): int(node.attrib["id"]) for node in root.iterfind(".//{*}tableColumn")}
    n_old = column_number(root.attrib["ref"].partition(":")[2].rstrip("0123456789").encode())
    names = [name for place, name in sorted(zip(places_of_added(table), ADDED_COLUMNS, strict=True)) if place >= n_old]
    numbered = enumerate(names, start=max(columns.values()) + 1)
    declared = "".join(rf'<\1tableColumn id="{number}" name="{name}"/>' for number, name in numbered)
    wider = re.sub(r"""(tableColumns\s+count=["'])\d+""", rf"\g<1>{len(columns) + len(names)}", wider)
    return re.sub(r"</((?:\w+:)?)tableColumns>", rf"{declared}\g<0>", wider)


def _values_under_an_empty_row(sheet: str, first_line: int) -> str:
    """Return a sheet of the rows' values alone, with those from `first_line` on moved down by one."""

    def moved(line: int, row: re.Match[str]) -> str:
        prefix, new_line = row[1], line + (line >= first_line)
        values = re.sub(r"<((?:\w+:)?)f\b[^>]*?(?:/>|>.*?</\1f>)", "", row[3] or "", flags=re.DOTALL)
        values = re.sub(r"""(<(?:\w+:)?c\b[^>]*?\sr=["'][A-Za-z]+)\d+""", rf"\g<1>{new_line}", values)
        empty = f'<{prefix}row r="{line}"/>' if line == first_line else ""
        return f'{empty}<{prefix}row r="{new_line}">{values}</{prefix}row>'

    parts = re.search(r"(<((?:\w+:)?)worksheet\b[^>]*>).*?(<\2sheetData>.*</\2sheetData>)", sheet, re.DOTALL)
    assert parts is not None
    return f"{parts[1]}{_numbered_rows(parts[3], moved)}</{parts[2]}worksheet>"


def _with_last_sheet(content: bytes, name: str, sheet: str) -> dict[str, str]:
    """Return the parts that add a sheet. It goes last, since other parts refer to sheets by their positions."""
    texts = {part: member_of(content, part).decode() for part in (_WORKBOOK, _links_of(_WORKBOOK), _TYPES)}
    number = 1 + max(
        int(node.attrib["sheetId"]) for node in ElementTree.fromstring(texts[_WORKBOOK]).iterfind(".//{*}sheet")
    )
    part, link = f"xl/worksheets/resolved{number}.xml", f"resolved{number}"
    entries = {
        _WORKBOOK: ("sheets", f'sheet xmlns:r="{_LINKS}" name={quoteattr(name)} sheetId="{number}" r:id="{link}"'),
        _links_of(_WORKBOOK): ("Relationships", f'Relationship Id="{link}" Type="{_LINKS}/worksheet" Target="/{part}"'),
        _TYPES: ("Types", f'Override PartName="/{part}" ContentType="{_SHEET_TYPE}"'),
    }
    return {part: sheet} | {each: _with_child(texts[each], *entry) for each, entry in entries.items()}


def _with_child(part: str, parent: str, child: str) -> str:
    return re.sub(rf"</((?:\w+:)?){parent}>", lambda end: f"<{end[1]}{child}/>{end[0]}", part)


def _placed_cells(row: str) -> Iterator[tuple[int, str]]:
    place = -1
    for cell in _CELL.finditer(row):
        stated = re.search(r"""\br=["']([A-Za-z]+)""", cell[2])
        place = column_number(stated[1].encode()) - 1 if stated else place + 1
        yield place, cell[0]


def _cell(prefix: str, line: int, place: int, value: Cell) -> str:
    address = f"{column_letters(place)}{line}"
    if not isinstance(value, str):
        kind, number = ("b", int(value)) if isinstance(value, bool) else ("n", value)
        return f'<{prefix}c r="{address}" t="{kind}"><{prefix}v>{number}</{prefix}v></{prefix}c>'
    words = f"<{prefix}is><{prefix}t>{escape(NOT_IN_XML.sub('', value))}</{prefix}t></{prefix}is>"
    return f'<{prefix}c r="{address}" t="inlineStr">{words}</{prefix}c>' if value else ""
