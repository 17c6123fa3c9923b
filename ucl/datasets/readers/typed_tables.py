"""Tables whose columns have types: Parquet, JSON, JSON Lines and DataFrames.

A DataFrame becomes the Parquet file that holds the same, so that it is read by the same rules as any file.
"""

import io
import json
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import chain, repeat
from typing import Any

import msgspec
import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import parquet

from ucl._numerics.arrays import FloatArray, IntArray
from ucl.datasets.errors import DatasetError
from ucl.datasets.readers import limits
from ucl.datasets.readers.headings import hint_of
from ucl.datasets.readers.options import Role
from ucl.datasets.readers.pictures import as_embedded, is_picture
from ucl.datasets.readers.surroundings import names_labels
from ucl.datasets.readers.table import FileTable, as_text, unique_names

_LONGEST_KEY = 32
NumberedRecord = tuple[int, dict[str, Any]]
_DEEPEST_COLUMN, _MOST_WRAPPED_LISTS = 5, 5
_CHUNK = 1 << 23
_NO_STRUCTURE = bytes(set(range(256)) - set(b'"{}'))


def read_parquet(content: bytes) -> FileTable:
    stored = read_arrow(content)
    return _table_of_arrays(stored.column_names, stored.columns, np.arange(1, stored.num_rows + 1))


def _holds_labels(heading: str) -> bool:
    return names_labels([heading]) or hint_of(heading) == Role.LABEL


def _table_of_arrays(headings: list[str], arrays: Iterable[pa.Array | pa.ChunkedArray], lines: IntArray) -> FileTable:
    limits.check_shape(len(lines), len(headings))
    table = FileTable({}, lines, decimal=".")
    for name, column in zip(unique_names(headings), arrays, strict=True):
        if (vectors := _vectors(name, column)) is not None:
            table.vectors[name], table.declared[name] = vectors, Role.VECTOR
            column = pa.nulls(len(column), pa.string())
        elif (pictures := _pictures(column)) is not None:
            column = pa.array([content and as_embedded(content) for content in pictures], pa.large_string())
            table.declared[name] = Role.IMAGE
        elif _is_binary(column.type):
            table.declared[name] = Role.NAME
        table.columns[name] = as_text(_strings(column))
    return table


def read_arrow(content: bytes) -> pa.Table:
    from pyarrow import parquet

    file = parquet.ParquetFile(pa.BufferReader(content))
    limits.check_shape(file.metadata.num_rows, file.metadata.num_columns)
    groups = [file.metadata.row_group(index) for index in range(file.metadata.num_row_groups)]
    limits.check_expanded(sum(group.total_byte_size for group in groups))
    limits.check_cells(sum(group.column(index).num_values for group in groups for index in range(group.num_columns)))
    # Dictionary encoding hides repeats of a long text from the metadata, so count while reading too.
    batches, n_bytes = [], 0
    for batch in file.iter_batches(batch_size=256):
        batches.append(batch)
        n_bytes += batch.get_total_buffer_size()
        limits.check_expanded(n_bytes)
    return pa.Table.from_batches(batches, file.schema_arrow)


def _vectors(name: str, column: pa.ChunkedArray) -> FloatArray | None:
    """Equally long lists of floats. A row without one is all NaN."""
    kind = column.type
    is_list = pa.types.is_list(kind) or pa.types.is_large_list(kind) or pa.types.is_fixed_size_list(kind)
    if not is_list or not pa.types.is_floating(kind.value_type) or _holds_labels(name):
        return None
    lengths = pc.list_value_length(column).fill_null(0).to_numpy()
    width = int(lengths.max(initial=0))
    if not width or not np.isin(lengths, (0, width)).all():
        return None
    limits.check_shape(len(column), width)
    vectors = np.full((len(column), width), np.nan)
    vectors[lengths > 0] = pc.list_flatten(column).cast(pa.float64()).to_numpy().reshape(-1, width)
    return vectors


def _pictures(column: pa.ChunkedArray) -> list[bytes | None] | None:
    """Pictures are stored as bytes, or by Hugging Face's datasets as records of bytes and a path."""
    if pa.types.is_struct(column.type) and column.type.get_field_index("bytes") >= 0:
        column = pc.struct_field(column, "bytes")
    has_pictures = _is_binary(column.type) and any(
        map(is_picture, column.drop_null()[:5].cast(pa.binary()).to_pylist())
    )
    return [content or None for content in column.to_pylist()] if has_pictures else None


def _is_binary(kind: pa.DataType) -> bool:
    kind = getattr(kind, "storage_type", kind)
    return pa.types.is_binary(kind) or pa.types.is_large_binary(kind) or pa.types.is_fixed_size_binary(kind)


def _strings(column: pa.ChunkedArray) -> pa.Array | pa.ChunkedArray:
    if not pa.types.is_nested(column.type):
        with suppress(pa.ArrowInvalid, pa.ArrowNotImplementedError):  # bytes that are not text
            return (column.cast(pa.float64()) if pa.types.is_floating(column.type) else column).cast(pa.large_string())
    return pa.array(list(map(cell_text, column.to_pylist(maps_as_pydicts="lossy"))), pa.large_string())


def cell_text(value: Any) -> str:
    if value is None or value in ([], {}):
        return ""
    if isinstance(value, bytes):
        return value[:_LONGEST_KEY].hex()
    text = json.dumps(value, ensure_ascii=False, default=cell_text) if isinstance(value, list | dict) else str(value)
    return text.encode(errors="replace").decode()  # JSON can hold half of a surrogate pair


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
    return _table_of_arrays(list(map(cell_text, columns)), map(_as_array, columns.values()), np.array(lines))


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
    if (
        len({len(value) for value in values}) == 1
        and len(values[0]) > len(values)
        and any(map(_holds_labels, document))
    ):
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
    records: Sequence[dict[str, Any]], prefix: str = "", is_kept_whole: Callable[[str], bool] = _holds_labels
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


def as_file(frame: pd.DataFrame) -> io.BytesIO:
    is_numbering = frame.index.names == [None] and frame.index.dtype.kind in "iu"
    has_own_index = not is_numbering and not set(frame.index.names) & set(frame.columns)
    whole = (
        frame.rename_axis([name or "id" for name in frame.index.names]).reset_index(allow_duplicates=True)
        if has_own_index
        else frame
    )
    names = [" ".join(map(str, name)).strip() if isinstance(name, tuple) else str(name) for name in whole.columns]
    if repeated := [name for name in names if names.count(name) > 1]:
        raise DatasetError(f"Can't use the DataFrame. It has two columns called {repeated[0]!r}. Rename one.")
    file = io.BytesIO()
    parquet.write_table(pa.table([_series_as_array(column) for _, column in whole.items()], names), file)
    file.name = "DataFrame"
    file.seek(0)
    return file


def _series_as_array(column: pd.Series) -> Any:
    """A column of mixed types becomes text, as it would in a CSV."""
    if isinstance(column.dtype, pd.SparseDtype):
        column = column.sparse.to_dense()
    if column.dtype == object:
        column = column.map(lambda cell: sorted(cell, key=str) if isinstance(cell, set | frozenset) else cell)
    try:
        return pa.array(column, from_pandas=True)
    except pa.ArrowException:
        return pa.array(column.map(str, na_action="ignore"), from_pandas=True)
