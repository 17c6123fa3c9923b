"""Adding columns to a sheet of an OpenDocument workbook, by editing its XML."""

import re
from collections.abc import Sequence
from itertools import count
from xml.dom import minidom

from ucl.datasets.readers.table import FileTable
from ucl.datasets.readers.workbook import TABLE_NAMESPACE
from ucl.datasets.writers.additions import Added, Cell, Cells, cells_by_line
from ucl.datasets.writers.sheets import NOT_IN_XML, member_of, name_of_copy, under_headings, widened, with_members

_OFFICE, _TEXT = (f"urn:oasis:names:tc:opendocument:xmlns:{part}:1.0" for part in ("office", "text"))


def add_to_ods(content: bytes, table: FileTable, rows: Sequence[Added]) -> bytes:
    document = minidom.parseString(member_of(content, "content.xml"))
    sheets = {_attribute(sheet, "name"): sheet for sheet in _elements(document, "table")}
    sheet = sheets[table.place.sheet]
    if table.has_header:
        added = cells_by_line(table, rows)
        _widen_ranges(document, table)
    else:
        added = under_headings(table, rows)
        sheet = _copy_under_an_empty_row(document, sheet, table, name_of_copy(table.place.sheet, sheets))
    for line, row in zip(count(1), _one_by_one(_elements(sheet, "table-row"), "rows", max(added)), strict=False):
        if line in added:
            _set_cells(document, row, added[line])
    return with_members(content, {"content.xml": document.toxml("utf-8")})


def _elements(parent: minidom.Document | minidom.Element, name: str) -> list[minidom.Element]:
    return list(parent.getElementsByTagNameNS(TABLE_NAMESPACE, name))


def _attribute(node: minidom.Element, name: str) -> str:
    return node.getAttributeNS(TABLE_NAMESPACE, name)


def _widen_ranges(document: minidom.Document, table: FileTable) -> None:
    """A database range is what holds a sheet's filter."""
    for node in _elements(document, "database-range"):
        address = _attribute(node, "target-range-address")
        sheet = re.match(r"\$?(?:'((?:[^']|'')*)'|([^.]*))", address)
        if sheet and (sheet[1] or sheet[2] or "").replace("''", "'") == table.place.sheet:
            node.setAttributeNS(TABLE_NAMESPACE, f"{node.prefix}:target-range-address", widened(address, table))


def _copy_under_an_empty_row(
    document: minidom.Document, sheet: minidom.Element, table: FileTable, name: str
) -> minidom.Element:
    """Return a new sheet, before the old one, with the values of its rows one row further down."""

    def new(kind: str) -> minidom.Element:
        return document.createElementNS(TABLE_NAMESPACE, f"{sheet.prefix}:{kind}")

    copy = new("table")
    copy.setAttributeNS(TABLE_NAMESPACE, f"{sheet.prefix}:name", name)
    for row in _elements(sheet, "table-row"):
        copy.appendChild(document.importNode(row, deep=True))
    rows = _one_by_one(_elements(copy, "table-row"), "rows", int(table.lines[-1]))
    for row in _elements(copy, "table-row")[len(rows) :]:
        copy.removeChild(row)
    copy.insertBefore(new("table-row"), rows[int(table.lines[0]) - 1])
    copy.insertBefore(new("table-column"), copy.firstChild)
    for cell in _elements(copy, "table-cell"):
        if cell.hasAttributeNS(TABLE_NAMESPACE, "formula"):
            cell.removeAttributeNS(TABLE_NAMESPACE, "formula")
    sheet.parentNode.insertBefore(copy, sheet)  # type: ignore[union-attr]
    return copy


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


def _set_cells(document: minidom.Document, row: minidom.Element, added: Cells) -> None:
    def new_cell() -> minidom.Element:
        return document.createElementNS(TABLE_NAMESPACE, f"{row.prefix}:table-cell")

    old_cells = [node for node in row.childNodes if isinstance(node, minidom.Element)]
    cells = _one_by_one(old_cells, "columns", max(added) + 1)
    cells += [row.appendChild(new_cell()) for _ in range(max(added) + 1 - len(cells))]
    for place, value in added.items():
        row.replaceChild(cell := new_cell(), cells[place])
        for name, text in _typed(value).items():
            cell.setAttributeNS(_OFFICE, f"office:{name}", text)
        paragraph = cell.appendChild(document.createElementNS(_TEXT, "text:p"))
        paragraph.appendChild(document.createTextNode(NOT_IN_XML.sub("", str(value))))


def _typed(value: Cell) -> dict[str, str]:
    if isinstance(value, bool):
        return {"value-type": "boolean", "boolean-value": str(value).lower()}
    return {"value-type": "string"} if isinstance(value, str) else {"value-type": "float", "value": str(value)}
