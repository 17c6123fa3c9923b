"""Adding columns to delimited text, ARFF and JSON. Lines that hold no data stay as they are."""

import io
import json
import re
from collections.abc import Sequence

from ucl._formats.tables import not_a_formula
from ucl.datasets.readers.arff import split_row, without_comment
from ucl.datasets.readers.headings import ADDED_COLUMNS
from ucl.datasets.readers.table import FileTable
from ucl.datasets.readers.typed_tables import json_records
from ucl.datasets.writers.additions import Added, Cells, cells_by_line, headings_of


def add_to_delimited(text: str, table: FileTable, rows: Sequence[Added]) -> str:
    lines, separator = io.StringIO(text, newline="").readlines(), table.place.separator
    for line, added in cells_by_line(table, rows).items():
        place = slice(line - 1, line - 1 + table.place.heights.get(line, 1))
        original = "".join(lines[place])
        body = original.rstrip("\r\n")
        ending, is_short = original[len(body) :], line == table.place.header_line and table.place.header_lacks_first
        row = _with_cells(f'""{separator}{body}' if is_short else body, separator, added) + ending
        if not table.has_header and line == table.lines[0]:
            row = _with_cells("", separator, headings_of(table)) + (ending or "\n") + row
        lines[place] = [row, *[""] * (len(lines[place]) - 1)]
    return "".join(lines)


def _with_cells(row: str, separator: str, added: Cells) -> str:
    mark = re.escape(separator)
    cell = rf'(?: *"(?:[^"]|"")*")?[^{mark}]*'
    cells = (
        re.findall(rf" +({cell})", f" {row.strip(' ')}")
        if separator == " "
        else re.findall(f"{mark}({cell})", separator + row)
    )
    cells += [_quoted("", separator)] * (max(added) + 1 - len(cells))
    for place, value in added.items():
        cells[place] = _quoted(not_a_formula(str(value)), separator)
    return separator.join(cells)


def _quoted(value: str, separator: str) -> str:
    is_plain = not re.search(f'["\r\n{re.escape(separator)}]', value) and (value or separator != " ")
    return value if is_plain else '"' + value.replace('"', '""') + '"'


def add_to_arff(text: str, table: FileTable, rows: Sequence[Added]) -> str:
    lines, names = io.StringIO(text, newline="").readlines(), list(table.columns)
    new = [name for name in ADDED_COLUMNS if name not in names]
    places = [[*names, *new].index(name) for name in ADDED_COLUMNS]
    for line, row in zip(table.lines.tolist(), rows, strict=True):
        code = without_comment(lines[line - 1]).rstrip()
        values, weight = split_row(code.strip(), len(names))
        added = dict(zip(places, map(_arff_value, row), strict=True))
        if code.lstrip().startswith("{"):
            cells = dict(zip(map(int, values[::2]), values[1::2], strict=True)) | added
            written = "{" + ",".join(f"{place} {value}" for place, value in sorted(cells.items())) + "}"
        else:
            written = ",".join((dict(enumerate(values)) | added).values())
        lines[line - 1] = written + weight + lines[line - 1][len(code) :]
    data_line = lines[table.place.header_line - 1]
    ending = data_line[len(data_line.rstrip("\r\n")) :]
    declarations = (
        f"@attribute {name} {'numeric' if name.endswith('confidence') else 'string'}{ending}" for name in new
    )
    lines.insert(table.place.header_line - 1, "".join(declarations))
    return "".join(lines)


def _arff_value(value: object) -> str:
    if not isinstance(value, str):
        return str(value)
    return "'" + re.sub(r"(['\\])", r"\\\1", value) + "'" if value else "?"


def add_to_json(text: str, table: FileTable, rows: Sequence[Added]) -> str:
    document, numbered = json_records(text)
    for (_, record), row in zip(numbered, rows, strict=True):
        record.update(zip(ADDED_COLUMNS, row, strict=True))
    if document is None:
        return "".join(json.dumps(record, ensure_ascii=text.isascii()) + "\n" for _, record in numbered)
    return json.dumps(document, ensure_ascii=text.isascii(), indent=1 if "\n" in text.strip() else None)
