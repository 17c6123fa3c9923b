"""Parquet files."""

import json

import numpy as np
import pyarrow as pa

from ucl.datasets.readers import limits
from ucl.datasets.readers.table import Table, as_text, unique_names


def read_parquet(content: bytes) -> Table:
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
    stored = pa.Table.from_batches(batches, file.schema_arrow)
    columns = dict(zip(unique_names(stored.column_names), (as_text(_strings(c)) for c in stored.columns), strict=True))
    return Table(columns, np.arange(1, stored.num_rows + 1), decimal=".")


def _strings(column: pa.ChunkedArray) -> pa.Array | pa.ChunkedArray:
    if pa.types.is_nested(column.type):
        cells = column.to_pylist()
        return pa.array(
            [json.dumps(cell, ensure_ascii=False, default=str) if cell else "" for cell in cells], pa.string()
        )
    return (column.cast(pa.float64()) if pa.types.is_floating(column.type) else column).cast(pa.large_string())
