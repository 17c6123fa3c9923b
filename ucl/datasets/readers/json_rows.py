"""JSON Lines, and JSON that is a list of records."""

import json
import re
from collections.abc import Iterator
from typing import Any

from ucl.datasets.errors import DatasetError
from ucl.datasets.readers import limits
from ucl.datasets.readers.headings import hint_of
from ucl.datasets.readers.options import Role
from ucl.datasets.readers.surroundings import names_labels
from ucl.datasets.readers.table import FileTable, table_from_cells

NumberedRecord = tuple[int, dict[str, Any]]
_LONGEST_KEY = 32


def is_json(text: str) -> bool:
    return bool(re.match(r'\s*(\[\s*)?\{\s*"(?:[^"\\\n]|\\.)*"\s*:', text))


def read_json(text: str) -> FileTable:
    records = [(line, dict(flattened(record))) for line, record in json_records(text)[1]]
    keys = list(dict.fromkeys(key for _, record in records for key in record))
    limits.check_shape(len(records), len(keys))
    if not keys:
        raise DatasetError("Its records are empty. Save it again with its data.")
    rows = ((line, [cell_text(record.get(key)) for key in keys]) for line, record in records)
    table = table_from_cells(list(map(cell_text, keys)), rows)
    table.decimal = "."
    return table


def json_records(text: str) -> tuple[Any, list[NumberedRecord]]:
    """The whole document, which is None for JSON Lines, and the records in it."""
    try:
        document = json.loads(text)
    except (ValueError, RecursionError) as error:
        if not getattr(error, "msg", "").startswith("Extra data"):
            raise DatasetError(f"It is not valid JSON ({error}). Repair it, or save it again.") from error
        limits.check_limit(text.count("\n"), 3 * limits.MAX_ROWS, "lines")
        lines = enumerate(text.split("\n"), start=1)
        return None, [(number, _parse_line(number, line)) for number, line in lines if line.strip()]
    # One object is either a wrapper around the list of records, or a single line of JSON Lines.
    holders = [document] if isinstance(document, list) else document.values()
    lists = [value for value in holders if isinstance(value, list) and value and isinstance(value[0], dict)]
    if len(lists) > 1:
        raise DatasetError("It holds several lists of records. Save the one with the rows by itself.")
    records = list(enumerate(lists[0] if lists else [document], start=1))
    return document, [(number, _as_record(number, record)) for number, record in records]


def _parse_line(number: int, line: str) -> dict[str, Any]:
    try:
        return _as_record(number, json.loads(line))
    except (json.JSONDecodeError, RecursionError) as error:
        raise DatasetError(f"Row {number} is not valid JSON ({getattr(error, 'msg', error)}). Repair it.") from error


def _as_record(number: int, value: Any) -> dict[str, Any]:
    if not isinstance(value, dict):
        raise DatasetError(f'Row {number} is not a JSON object. Give every row the form {{"column": value}}.')
    return value


def flattened(record: dict[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    """An object inside a record becomes columns, unless it holds the labels."""
    for key, value in record.items():
        holds_labels = names_labels([key]) or hint_of(key) == Role.LABEL
        if isinstance(value, dict) and not holds_labels and prefix.count(".") < 5:
            yield from flattened(value, f"{prefix}{key}.")
        else:
            yield prefix + key, value


def cell_text(value: Any) -> str:
    if value is None or value in ([], {}):
        return ""
    if isinstance(value, bytes):
        return value[:_LONGEST_KEY].hex()
    text = json.dumps(value, ensure_ascii=False, default=cell_text) if isinstance(value, list | dict) else str(value)
    return text.encode(errors="replace").decode()  # JSON can hold half of a surrogate pair
