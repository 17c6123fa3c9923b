"""How large a dataset may be. Readers check what a file declares before they allocate it."""

from ucl.datasets.errors import DatasetError

MAX_FILE_BYTES = 500 * 2**20
MAX_EXPANDED_BYTES = 2**30
MAX_ROWS = 1_000_000
MAX_COLUMNS = 20_000
MAX_CLASSES = 2_000
MAX_CELLS = 60_000_000
MAX_VOTES = 1_000_000


def check_limit(count: int, limit: int, what: str) -> None:
    if count > limit:
        raise DatasetError(f"It has {count:,} {what}, and the limit is {limit:,}. Use a part of the data.")


def check_shape(n_rows: int, n_columns: int) -> None:
    check_limit(n_rows, MAX_ROWS, "rows")
    check_limit(n_columns, MAX_COLUMNS, "columns")
    check_cells(n_rows * n_columns)


def check_cells(count: int) -> None:
    check_limit(count, MAX_CELLS, "cells")


def check_classes(n_rows: int, n_classes: int) -> None:
    check_limit(n_classes, MAX_CLASSES, "classes")
    check_limit(n_rows * n_classes, MAX_CELLS, "cells of rows × classes")


def check_expanded(n_bytes: int) -> None:
    check_limit(n_bytes, MAX_EXPANDED_BYTES, "bytes once unpacked")
