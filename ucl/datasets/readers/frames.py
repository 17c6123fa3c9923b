"""A DataFrame as the Parquet file that holds the same, so that it is read by the same rules as any file."""

import io
from typing import Any

import pandas as pd
import pyarrow as pa
from pyarrow import parquet

from ucl.datasets.errors import DatasetError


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
    parquet.write_table(pa.table([_as_array(column) for _, column in whole.items()], names), file)
    file.name = "DataFrame"
    file.seek(0)
    return file


def _as_array(column: pd.Series) -> Any:
    """A column of mixed types becomes text, as it would in a CSV."""
    if isinstance(column.dtype, pd.SparseDtype):
        column = column.sparse.to_dense()
    if column.dtype == object:
        column = column.map(lambda cell: sorted(cell, key=str) if isinstance(cell, set | frozenset) else cell)
    try:
        return pa.array(column, from_pandas=True)
    except pa.ArrowException:
        return pa.array(column.map(str, na_action="ignore"), from_pandas=True)
