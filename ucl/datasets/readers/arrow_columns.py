"""Columns that have types, as those of Parquet and JSON do."""

import json
from collections.abc import Iterable
from contextlib import suppress
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ucl._numerics.arrays import FloatArray, IntArray
from ucl.datasets.readers import limits
from ucl.datasets.readers.headings import hint_of
from ucl.datasets.readers.options import Role
from ucl.datasets.readers.pictures import as_embedded, is_picture
from ucl.datasets.readers.surroundings import names_labels
from ucl.datasets.readers.table import FileTable, as_text, unique_names

_LONGEST_KEY = 32


def read_parquet(content: bytes) -> FileTable:
    stored = read_arrow(content)
    return table_of_arrays(stored.column_names, stored.columns, np.arange(1, stored.num_rows + 1))


def holds_labels(heading: str) -> bool:
    return names_labels([heading]) or hint_of(heading) == Role.LABEL


def table_of_arrays(headings: list[str], arrays: Iterable[pa.Array | pa.ChunkedArray], lines: IntArray) -> FileTable:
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
    if not is_list or not pa.types.is_floating(kind.value_type) or holds_labels(name):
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
