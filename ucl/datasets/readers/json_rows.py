"""JSON Lines, and JSON that is a list of records or has them under their ids."""

import json
import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from itertools import chain, repeat
from typing import Any

import msgspec
import numpy as np
import pyarrow as pa

from ucl.datasets.errors import DatasetError
from ucl.datasets.readers import limits
from ucl.datasets.readers.arrow_columns import cell_text, holds_labels, table_of_arrays
from ucl.datasets.readers.table import FileTable

NumberedRecord = tuple[int, dict[str, Any]]
_DEEPEST_COLUMN, _MOST_WRAPPED_LISTS = 5, 5
_CHUNK = 1 << 23
_NO_STRUCTURE = bytes(set(range(256)) - set(b'"{}'))


def is_json(text: str) -> bool:
    return bool(re.match(r'\s*(\[\s*)?\{\s*"(?:[^"\\\n]|\\.)*"\s*:', text))


def check_json_size(content: bytes) -> None:
    """Count the outermost objects, or those inside a single one, since parsing too many would take minutes."""
    if not is_json(content[:1000].decode("utf-8-sig", "ignore")) or content.count(b"{") <= limits.MAX_ROWS:
        return
    counts, depth, is_in_text = np.zeros(2, int), 0, 0
    for part in re.finditer(rb"(?s).{1,%d}(?<!\\)" % _CHUNK, content):
        marks = part[0].replace(b"\\\\", b"").replace(b'\\"', b"").translate(None, _NO_STRUCTURE)
        codes = np.frombuffer(b"\0" + marks, np.uint8)
        in_text = np.logical_xor.accumulate(codes == ord('"')) ^ bool(is_in_text)
        opens = codes[~in_text & (codes > ord('"'))] == ord("{")
        depths = depth + np.cumsum(np.where(opens, 1, -1))
        counts += [(depths[opens] == level).sum() for level in (1, 2)]
        depth, is_in_text = depths[-1] if len(depths) else depth, in_text[-1]
        limits.check_limit(counts[0] if counts[0] > 1 else counts[1], limits.MAX_ROWS, "rows or more")


def read_json(text: str) -> FileTable:
    document, numbered = json_records(text)
    lines, records = zip(*numbered, strict=True)
    columns = dict(flattened(records))
    if not columns:
        raise DatasetError("Its records are empty. Save it again with its data.")
    if isinstance(document, dict) and next(iter(document.values())) is records[0]:
        columns = {"key" if "id" in columns else "id": list(document)} | columns
    return table_of_arrays(list(map(cell_text, columns)), map(_as_array, columns.values()), np.array(lines))


def _as_array(values: list[Any]) -> pa.Array:
    """Arrow takes a column of texts, of numbers or of vectors at once. Anything else is spelled out cell by cell."""
    kinds = set(map(type, values)) - {type(None)}
    is_of_vectors = kinds == {list} and float in map(type, next(filter(None, values), ()))
    if kinds == {str} or kinds <= {int, float} or is_of_vectors:
        with suppress(pa.ArrowException, OverflowError, UnicodeError):
            return pa.array(values)
    return pa.array(list(map(cell_text, values)), pa.large_string())


def json_records(text: str) -> tuple[Any, list[NumberedRecord]]:
    """The whole document, which is None for JSON Lines, and the records in it."""
    try:
        document = _parsed(text)
    except (ValueError, RecursionError) as error:
        if not getattr(error, "msg", "").startswith("Extra data"):
            raise DatasetError(f"It is not valid JSON ({error}). Repair it, or save it again.") from error
        limits.check_limit(text.count("\n"), 3 * limits.MAX_ROWS, "lines")
        lines = enumerate(text.split("\n" if "\n" in text else "\r"), start=1)
        return None, [(number, _parse_line(number, line)) for number, line in lines if line.strip()]
    records = document if isinstance(document, list) else _records_in(document)
    return document, [(number, _as_record(number, record)) for number, record in enumerate(records, start=1)]


def _parsed(text: str) -> Any:
    """msgspec is three times as fast, but refuses the NaN that Python and pandas write, and names no faulty line."""
    try:
        return msgspec.json.decode(text)
    except (msgspec.DecodeError, UnicodeError):
        return json.loads(text)


def _records_in(document: dict[str, Any]) -> list[Any]:
    """One object is a wrapper around the list of records, or has a record under each id, or is a single record."""
    values = list(document.values())
    lists = [value for value in values if isinstance(value, list) and value and isinstance(value[0], dict)]
    if 1 < len(lists) <= _MOST_WRAPPED_LISTS:
        raise DatasetError("It holds several lists of records. Save the one with the rows by itself.")
    if len(lists) == 1:
        return lists[0]
    if not all(isinstance(value, dict | list) for value in values):
        return [document]
    if len({len(value) for value in values}) == 1 and len(values[0]) > len(values) and any(map(holds_labels, document)):
        raise DatasetError("It has an entry for each column. Save one for each row, as with orient='records'.")
    document |= {key: {"labels": value} for key, value in document.items() if isinstance(value, list)}
    return list(document.values())


def _parse_line(number: int, line: str) -> dict[str, Any]:
    try:
        return _as_record(number, _parsed(line))
    except (json.JSONDecodeError, RecursionError) as error:
        raise DatasetError(f"Row {number} is not valid JSON ({getattr(error, 'msg', error)}). Repair it.") from error


def _as_record(number: int, value: Any) -> dict[str, Any]:
    if not isinstance(value, dict):
        raise DatasetError(f'Row {number} is not a JSON object. Give every row the form {{"column": value}}.')
    return value


def flattened(
    records: Sequence[dict[str, Any]], prefix: str = "", is_kept_whole: Callable[[str], bool] = holds_labels
) -> Iterator[tuple[str, list[Any]]]:
    """Yield each column with its values. An object inside a record becomes columns, unless it holds the labels."""
    keys = dict.fromkeys(chain.from_iterable(records))
    limits.check_shape(len(records), len(keys))
    for key in keys:
        values: list[Any] = list(map(dict.get, records, repeat(key)))
        if not is_kept_whole(key) and dict in set(map(type, values)) and prefix.count(".") < _DEEPEST_COLUMN:
            yield from flattened(
                [value if isinstance(value, dict) else {} for value in values], f"{prefix}{key}.", is_kept_whole
            )
            values = [None if isinstance(value, dict) else value for value in values]
            if all(value is None for value in values):
                continue
        yield prefix + key, values
