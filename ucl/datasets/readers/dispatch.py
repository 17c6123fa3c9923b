"""The one reader behind `read_dataset`, the upload and the command line."""

import io
import os
import zipfile
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import BinaryIO

import numpy as np

from ucl._runtime.offloading import Work
from ucl.datasets.readers import limits
from ucl.datasets.readers.arff import read_arff
from ucl.datasets.readers.delimited import read_delimited
from ucl.datasets.readers.from_table import dataset_from_table, rows_from_table
from ucl.datasets.readers.from_variables import Variables, dataset_from_variables, rows_from_variables
from ucl.datasets.readers.matlab import read_matlab
from ucl.datasets.readers.npz import read_npz
from ucl.datasets.readers.options import ReadOptions, listed
from ucl.datasets.readers.parquet import read_parquet
from ucl.datasets.readers.table import Table
from ucl.datasets.readers.text import decode
from ucl.datasets.readers.workbook import read_workbook
from ucl.datasets.record import UNKNOWN, Dataset, DatasetError

Source = str | os.PathLike[str] | BinaryIO
_FORMATS = "CSV, TSV, Excel, Parquet, ARFF, .mat or .npz"
_LARGEST_VALUE = 1e100
_BYTES_A_SECOND, _MEMORY_A_BYTE = 5e6, 8


def read_dataset(
    source: Source,
    *,
    roles: Mapping[str, str] | None = None,
    sheet: str | None = None,
    decimal: str | None = None,
    encoding: str | None = None,
) -> Dataset:
    """Read a dataset from a CSV, TSV, Excel, Parquet, ARFF, .mat or .npz file.

    Parameters
    ----------
    source : str, path or binary file
        The file. Its format is told by its content.
    roles : dict of str to str, default=None
        Corrects what columns or variables are for, as in ``{"species": "label"}``.
    sheet : str, default=None
        The workbook's sheet, if not the one that is detected.
    decimal : {".", ","}, default=None
        The decimal mark, where the file leaves it open.
    encoding : str, default=None
        The text's encoding, if not the one that is detected.

    Returns
    -------
    Dataset
        Its `roles` and `notes` say what was inferred.

    Raises
    ------
    DatasetError
        If the file can't be used.

    References
    ----------
    docs/data.md describes the formats, the roles and the limits.

    Examples
    --------
    >>> import io
    >>> from ucl.datasets import read_dataset
    >>> data = read_dataset(io.BytesIO(b"size,candidates\\n5.1,owl|hawk\\n4.9,owl\\n6.3,hawk\\n"))
    >>> data.class_names, data.candidates[1].tolist()
    (('hawk', 'owl'), [False, True])
    """
    options = ReadOptions(roles or {}, sheet, decimal, encoding)
    with _errors_naming(source) as name:
        content = _parse(source, name, options)
        if isinstance(content, Table):
            return _checked(dataset_from_table(content, name, options))
        return _checked(dataset_from_variables(content, name, options))


def reading(content: bytes, name: str, read: Callable[[Source], Dataset]) -> Work[Dataset]:
    """The work of reading an uploaded file."""
    seconds, n_bytes = len(content) / _BYTES_A_SECOND, _MEMORY_A_BYTE * len(content)
    return Work(_read_bytes, content, (name, read), seconds, n_bytes, reads_a_file=True)


def _read_bytes(content: bytes, name: str, read: Callable[[Source], Dataset]) -> Dataset:
    file = io.BytesIO(content)
    file.name = name
    return read(file)


def read_new_rows(source: Source, like: Dataset) -> Dataset:
    """Read rows to predict, which need the features of `like` and no labels."""
    with _errors_naming(source) as name:
        content = _parse(source, name, ReadOptions())
        rows = (
            rows_from_table(content, name, like)
            if isinstance(content, Table)
            else rows_from_variables(content, name, like)
        )
        _check_values(rows)
        return rows


@contextmanager
def _errors_naming(source: Source) -> Iterator[str]:
    name = Path(source if isinstance(source, str | os.PathLike) else str(getattr(source, "name", "data"))).name
    try:
        yield name
    except DatasetError as error:
        error.args = (f"Can't use {name}. {error}",)
        raise


def _parse(source: Source, name: str, options: ReadOptions) -> Table | Variables:
    """Tell the format by the content, since extensions often lie."""
    content, suffix = _bytes_of(source), Path(name).suffix.lower()
    if content.startswith(b"PK"):
        with _parsing("zip archive"), zipfile.ZipFile(io.BytesIO(content)) as archive:
            limits.check_expanded(sum(member.file_size for member in archive.infolist()))
            if any(member.endswith(".npy") for member in archive.namelist()):
                return read_npz(archive)
            if "xl/workbook.xml" in archive.namelist():
                return read_workbook(content, options, archive)
        raise DatasetError(f"It is an archive but no .xlsx or .npz. Unpack it, or save the data as {_FORMATS}.")
    if content.startswith(b"\xd0\xcf\x11\xe0"):
        with _parsing("Excel workbook"):
            return read_workbook(content, options)
    if content.startswith(b"PAR1") and (suffix == ".parquet" or b"\0" in content):
        with _parsing("Parquet file"):
            return read_parquet(content)
    if suffix == ".mat" or content[124:128] in (b"\0\1IM", b"\0\2IM", b"\1\0MI") or content.startswith(b"\x89HDF"):
        with _parsing("MATLAB file"):
            return read_matlab(content)
    if content.startswith((b"\x80\x02", b"\x80\x03", b"\x80\x04", b"\x80\x05")):
        raise DatasetError(f"It is a pickle, which could run code and is never opened. Save the data as {_FORMATS}.")
    text, notes = decode(content, options.encoding)
    if "\0" in text:
        raise DatasetError(
            f"It is neither text nor a known format. Unpack it if it is compressed, or save it as {_FORMATS}."
        )
    if suffix == ".arff" or text.lstrip()[:9].lower() == "@relation":
        table = read_arff(text, Path(source).with_suffix(".xml") if isinstance(source, str | os.PathLike) else None)
    else:
        table = read_delimited(text)
    table.notes[:0] = notes
    return table


def _bytes_of(source: Source) -> bytes:
    try:
        if isinstance(source, str | os.PathLike):
            limits.check_limit(Path(source).stat().st_size, limits.MAX_FILE_BYTES, "bytes")
            with Path(source).open("rb") as file:
                return _bytes_of(file)
        content = source.read(limits.MAX_FILE_BYTES + 1)
    except OSError as error:
        raise DatasetError(f"It can't be opened ({error.strerror}). Check the path.") from error
    limits.check_limit(len(content), limits.MAX_FILE_BYTES, "bytes or more")
    if not content.strip():
        raise DatasetError("The file is empty. Save it again with its data.")
    return content


@contextmanager
def _parsing(kind: str) -> Iterator[None]:
    """The libraries for binary formats raise errors of every type on a damaged file, Rust panics included."""
    try:
        yield
    except BaseException as error:
        is_failure = isinstance(error, Exception) or type(error).__name__ == "PanicException"
        if isinstance(error, DatasetError) or not is_failure:
            raise
        raise DatasetError(
            f"It is cut off, damaged or not a {kind} ({str(error)[:120]}). Save or copy it again."
        ) from error


def _check_values(data: Dataset) -> None:
    if not len(data.X):
        raise DatasetError("It has no rows of data. Add them below the header.")
    too_large = np.argwhere(np.abs(data.X) > _LARGEST_VALUE)
    if len(too_large):
        row, column = too_large[0]
        where = f"Row {row + 1}, feature {data.feature_names[column]!r}"
        raise DatasetError(f"{where} is {data.X[row, column]}. Replace it with an ordinary number, or leave it out.")


def _checked(data: Dataset) -> Dataset:
    """Refuse what no method can use, and report what is odd."""
    limits.check_shape(*data.X.shape)
    _check_values(data)
    if len(data.X) < 2 or len(data.class_names) < 2:
        found = f"{len(data.X)} row(s) and {len(data.class_names)} class(es)"
        raise DatasetError(f"It has {found}; learning needs at least two of each. Check the roles, or add data.")
    notes = list(data.notes)
    missing = np.isnan(data.X).sum(axis=0)
    if missing.any():
        columns = listed([data.feature_names[column] for column in np.flatnonzero(missing)])
        notes.append(f"{missing.sum():,} missing value(s), in {columns}, get their column's mean within each fold.")
    if data.y is not None and data.candidates is not None:
        outside = np.flatnonzero((data.y != UNKNOWN) & ~data.candidates[np.arange(len(data.y)), data.y])
        if len(outside):
            notes.append(
                f"{len(outside):,} true label(s) lie outside their row's "
                f"candidates, first in data row {outside[0] + 1}. "
                "The candidates are kept as given."
            )
    return replace(data, notes=tuple(notes), y=None if data.y is None or (data.y == UNKNOWN).all() else data.y)
