"""An owner's file with each row's resolved label added, and what goes with that."""

import codecs
import gzip
import io
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple

from ucl.datasets.readers.companions import no_companions
from ucl.datasets.readers.formats import File, Format, Parsed, is_gzip, is_old_excel, parse, unpack
from ucl.datasets.readers.label_text import class_name
from ucl.datasets.readers.options import Role, having
from ucl.datasets.readers.reading import Reading
from ucl.datasets.readers.table import FileTable
from ucl.datasets.readers.text import decode
from ucl.datasets.readers.typed_tables import flattened, json_records, read_arrow
from ucl.datasets.readers.workbook import typed_cells
from ucl.datasets.writers import arrays, ods, sheets, text, xlsx
from ucl.datasets.writers.additions import Added, Cell
from ucl.datasets.writers.sheets import with_members

_TEXT_WRITERS = {Format.DELIMITED: text.add_to_delimited, Format.ARFF: text.add_to_arff, Format.JSON: text.add_to_json}
_BINARY_WRITERS = {
    Format.XLSX: xlsx.add_to_xlsx,
    Format.ODS: ods.add_to_ods,
    Format.XLS: sheets.as_csv,
    Format.PARQUET: arrays.add_to_parquet,
}


class OwnFile(NamedTuple):
    name: str
    content: bytes
    reading: Reading
    class_names: tuple[str, ...]


def stem_and_suffix(name: str) -> tuple[str, str]:
    """Split "survey v1.2-resolved.csv.gz" into "survey v1.2" and ".csv.gz"."""
    parts = re.fullmatch(r"(.+?)(?:-resolved)?((?:\.[a-z][a-z0-9]*)?(?:\.gz)?)", name, re.IGNORECASE | re.DOTALL)
    return (parts[1], parts[2]) if parts else (name, "")


def name_when_added(name: str, content: bytes) -> str:
    """An old Excel workbook comes back as CSV. Its content tells it, since many an ".xls" file is really text."""
    stem, suffix = stem_and_suffix(name)
    if is_gzip(content) and is_old_excel(gzip.GzipFile(fileobj=io.BytesIO(content)).read(8)):
        suffix = ".csv.gz"
    return f"{stem}-resolved{'.csv' if is_old_excel(content) else suffix}"


def with_added(own: OwnFile, items: Sequence[Added]) -> bytes:
    """`items` has an entry for each of the dataset's rows. Where the file's rows are votes, each gets its item's."""
    rows = items if own.reading.item_of_row is None else [items[item] for item in own.reading.item_of_row]
    written: dict[str, bytes | None] = {}
    for file in unpack(File(own.name, own.content, no_companions), own.reading.options.sheet):
        parsed = parse(file, own.reading.options)
        n_rows = len(parsed.content.lines) if isinstance(parsed.content, FileTable) else len(rows)
        content, rows = _add(file, parsed, own, rows[:n_rows]), rows[n_rows:]
        if file.member and parsed.format is Format.XLS:
            written |= {file.member: None, name_when_added(file.member, file.content): content}
        else:
            written[file.member] = gzip.compress(content, compresslevel=6) if file.is_gzipped else content
    return written.get("") or with_members(own.content, written)


def _add(file: File, parsed: Parsed, own: OwnFile, rows: Sequence[Added]) -> bytes:
    table = parsed.content
    if not isinstance(table, FileTable):
        add = arrays.add_to_npz if parsed.format is Format.NPZ else arrays.add_to_matlab
        numbers: dict[Cell, float] = dict(zip(own.class_names, own.reading.class_numbers, strict=True))
        return add(file.content, arrays.as_variables(rows, numbers))
    rows = _as_written(rows, file.content, parsed.format, table, own.reading)
    if parsed.format in _BINARY_WRITERS:
        return _BINARY_WRITERS[parsed.format](file.content, table, rows)
    if parsed.format is Format.DELIMITED and own.reading.decimal_mark == ",":
        rows = [row._replace(confidence=str(row.confidence).replace(".", ",")) for row in rows]
    decoded = decode(file.content, own.reading.options.encoding)
    written = _TEXT_WRITERS[parsed.format](decoded.text, table, rows)
    has_mark = file.content.startswith(codecs.BOM_UTF8)
    try:
        return written.encode("utf-8-sig" if has_mark else decoded.encoding)
    except UnicodeEncodeError:  # a class from the table of coarse labels, say
        return written.encode("utf-8-sig", errors="backslashreplace")


def _as_written(rows: Sequence[Added], content: bytes, form: Format, table: FileTable, reading: Reading) -> list[Added]:
    """Write each class as its owner did: 1.0 stays 1.0, and a number stays a number where the format has types."""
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
