"""Writing each class as its owner did: 1.0 stays 1.0, and a number stays a number where the format has types."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from ucl.datasets.readers.arrow_columns import read_arrow
from ucl.datasets.readers.formats import Format
from ucl.datasets.readers.json_rows import flattened, json_records
from ucl.datasets.readers.label_text import class_name
from ucl.datasets.readers.options import Role, having
from ucl.datasets.readers.reading import Reading
from ucl.datasets.readers.table import FileTable
from ucl.datasets.readers.text import decode
from ucl.datasets.readers.workbook import typed_cells
from ucl.datasets.writers.additions import Added, Cell


def as_written(rows: Sequence[Added], content: bytes, form: Format, table: FileTable, reading: Reading) -> list[Added]:
    columns = [
        name for name in having(reading.columns, Role.LABEL, Role.VOTE, Role.CANDIDATES) if name in table.columns
    ]
    # The type is counted too, since 1, 1.0 and True are equal.
    counts = Counter((type(cell), cell) for cell in _scalars(_cells(content, form, table, columns, reading)))
    written: dict[str, Cell] = {_key(cell): cell for (_, cell), _ in reversed(counts.most_common())}

    def spelled(name: Cell) -> Cell:
        return written.get(_key(name), name) if name else name

    return [row._replace(label=spelled(row.label), runner_up=spelled(row.runner_up)) for row in rows]


def _key(cell: Cell) -> str:
    """Formats differ in how they spell a truth value."""
    name = class_name(str(cell))
    return name.lower() if name in ("True", "False") else name


def _cells(content: bytes, form: Format, table: FileTable, columns: list[str], reading: Reading) -> list[Any]:
    match form:
        case Format.JSON:
            records = json_records(decode(content, reading.options.encoding).text)[1]
            return [values for key, values in flattened([record for _, record in records]) if key in columns]
        case Format.PARQUET:
            stored = zip(table.columns, read_arrow(content).columns, strict=True)
            return [column.to_pylist() for name, column in stored if name in columns]
        case Format.XLSX | Format.ODS:
            return typed_cells(content, table, columns)
    return [table.columns[column].tolist() for column in columns]


def _scalars(values: Iterable[Any]) -> Iterator[Cell]:
    for value in values:
        if isinstance(value, list):
            yield from _scalars(value)
        elif isinstance(value, str | int | float):
            yield value
