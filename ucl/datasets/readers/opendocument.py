"""What the workbook library does not tell of an .ods file: its size, and its merged cells."""

import zipfile
from xml.etree import ElementTree

from ucl.datasets.readers import limits

CellRange = tuple[tuple[int, int], tuple[int, int]]
"""The first and the last cell, each as a row and a column from 0."""
TABLE_NAMESPACE = "urn:oasis:names:tc:opendocument:xmlns:table:1.0"
_TABLE = f"{{{TABLE_NAMESPACE}}}"


def is_opendocument(archive: zipfile.ZipFile) -> bool:
    return {"content.xml", "mimetype"} <= set(archive.namelist())


def merged_ranges(archive: zipfile.ZipFile) -> dict[str, list[CellRange]]:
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
