"""Telling a file's format by its content, since extensions often lie, and parsing it."""

import gzip
import io
import posixpath
import re
import zipfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, replace
from enum import Enum, auto
from pathlib import PurePath
from typing import Any

from ucl.datasets.errors import DatasetError
from ucl.datasets.readers import limits
from ucl.datasets.readers.arff import LabelFile, is_arff, read_arff
from ucl.datasets.readers.array_files import read_matlab, read_npz
from ucl.datasets.readers.companions import Companions, in_archive
from ucl.datasets.readers.delimited import read_delimited
from ucl.datasets.readers.folders import items_among
from ucl.datasets.readers.options import ReadOptions
from ucl.datasets.readers.table import FileTable
from ucl.datasets.readers.text import decode
from ucl.datasets.readers.typed_tables import check_json_size, is_json, read_json, read_parquet
from ucl.datasets.readers.workbook import is_opendocument, read_workbook

FORMATS = "CSV, TSV, Excel, .ods, Parquet, JSON, ARFF, .mat or .npz"
DATA_SUFFIXES = (".csv", ".tsv", ".xlsx", ".xls", ".ods", ".parquet", ".json", ".jsonl", ".arff", ".mat", ".npz", ".gz")
_PLAIN_SUFFIXES = (".txt", ".data", ".tab")
_OTHER_FORMATS = {
    rb"\x80[\x02-\x05]": f"a pickle, which could run code and is never opened. Save the data as {FORMATS}.",
    rb"\x93NUMPY": "a .npy file, whose one array has no name. Save it by numpy.savez as X, y, candidates or votes.",
    rb"%PDF-": f"a PDF. Export its table as {FORMATS}.",
    rb"\x1f\x8b": "a gzip file inside another. Unpack it.",
    rb"BZh.1AY|\xfd7zXZ|7z\xbc|Rar!\x1a|\x28\xb5\x2f\xfd|(?s:.{257})ustar\0": "an archive, but no zip. Unpack it.",
    rb"\x89PNG|\xff\xd8\xff|GIF8[79]a": "one picture. Give a folder or a zip with a subfolder for each class.",
    rb"SQLite format 3\0|ARROW1\0|\$FL2@": f"a database, Feather or SPSS file. Export its table as {FORMATS}.",
}
"""By the pattern of their first bytes: what they are, and the remedy."""


class Format(Enum):
    DELIMITED = auto()
    JSON = auto()
    ARFF = auto()
    XLSX = auto()
    XLS = auto()
    ODS = auto()
    PARQUET = auto()
    MATLAB = auto()
    NPZ = auto()


@dataclass(frozen=True)
class File:
    """A data file, out of any zip and gzip that it came in."""

    name: str
    content: bytes
    companions: Companions
    member: str = ""
    """Its path in the zip."""
    is_gzipped: bool = False


@dataclass(frozen=True)
class Parsed:
    format: Format
    content: FileTable | Mapping[str, Any]


def unpack(file: File, sheet: str | None) -> list[File]:
    """Return the file, or the tables in it if it is a zip. Of those, `sheet` may name one."""
    files = [file]
    if _is_zip(file.content):
        with _parsing("zip archive"):
            archive = _open_archive(file.content)
            if _format_of_archive(archive) is None:
                members = _data_members(archive, sheet)
                companions = in_archive(archive, members[0])
                files = [File(posixpath.basename(name), archive.read(name), companions, name) for name in members]
    return [_without_gzip(files[0])] if len(files) == 1 else files


def folder_in_zip(content: bytes) -> tuple[list[str], Companions] | None:
    """Return the paths in a zip and a way to read them, if it has subfolders of pictures or texts and no table."""
    if not _is_zip(content):
        return None
    with _parsing("zip archive"):
        archive = _open_archive(content)
        names = [member.filename for member in archive.infolist() if not member.is_dir()]
        if _format_of_archive(archive) or _tables_among(names, DATA_SUFFIXES):
            return None
    items, plain = items_among(names), _tables_among(names, _PLAIN_SUFFIXES)
    # One plain file beside pictures is their table, if it names them.
    is_listed = bool(items) and len(plain) == 1 and items[0].name.encode() in archive.read(plain[0])
    return (names, in_archive(archive, "")) if len({item.parent for item in items}) > 1 and not is_listed else None


def _tables_among(names: list[str], suffixes: tuple[str, ...]) -> list[str]:
    visible = [name for name in names if not posixpath.basename(name).startswith((".", "~"))]
    return [name for name in visible if name.lower().endswith(suffixes)]


def name_before_packing(name: str, content: bytes) -> str:
    """Return the name of the table that was uploaded together with its companions, or else the file's own name.

    The upload packs such files into a zip without dates.
    """
    if name.endswith(".zip") and _is_zip(content):
        archive = _open_archive(content)
        is_undated = all(member.date_time == zipfile.ZipInfo().date_time for member in archive.infolist())
        if is_undated and _format_of_archive(archive) is None and len(tables := _data_members(archive, None)) == 1:
            return tables[0]
    return name


def _without_gzip(file: File) -> File:
    if not is_gzip(file.content):
        return file
    with _parsing("gzip file"), gzip.open(io.BytesIO(file.content)) as packed:
        content = bytearray()
        while chunk := packed.read(1 << 22):
            content += chunk
            limits.check_limit(len(content), limits.MAX_EXPANDED_BYTES, "bytes or more once unpacked")
    return replace(file, name=file.name.removesuffix(".gz"), content=bytes(content), is_gzipped=True)


def is_gzip(content: bytes) -> bool:
    return content.startswith(b"\x1f\x8b")


def is_old_excel(content: bytes) -> bool:
    return content.startswith(b"\xd0\xcf\x11\xe0")


def _is_zip(content: bytes) -> bool:
    return content.startswith((b"PK\x03\x04", b"PK\x05\x06"))


def _open_archive(content: bytes) -> zipfile.ZipFile:
    archive = zipfile.ZipFile(io.BytesIO(content))
    limits.check_expanded(sum(member.file_size for member in archive.infolist()))
    return archive


def _format_of_archive(archive: zipfile.ZipFile) -> Format | None:
    names = archive.namelist()
    if "xl/workbook.xml" in names:
        return Format.XLSX
    if is_opendocument(archive):
        return Format.ODS
    has_table = any(name.lower().endswith(DATA_SUFFIXES) for name in names)
    return Format.NPZ if any(name.endswith(".npy") for name in names) and not has_table else None


def _data_members(archive: zipfile.ZipFile, sheet: str | None) -> list[str]:
    tables = _tables_among(archive.namelist(), DATA_SUFFIXES) or _tables_among(archive.namelist(), _PLAIN_SUFFIXES)
    tables = [name for name in tables if sheet in (name, posixpath.basename(name))] or tables
    if not tables:
        raise DatasetError(f"The archive holds no table. Add one, as {FORMATS}; or a subfolder for each class.")
    # doccano writes an empty file for a member of the project who has confirmed nothing.
    return [name for name in tables if archive.getinfo(name).file_size > len("[]\n")] or tables


def parse(file: File, options: ReadOptions) -> Parsed:
    content, suffix = file.content, PurePath(file.name).suffix.lower()
    if file.member and options.sheet in (file.member, posixpath.basename(file.member)):
        options = replace(options, sheet=None)
    if _is_zip(content):
        with _parsing("workbook or .npz file"), _open_archive(content) as archive:
            if (kind := _format_of_archive(archive)) is None:
                raise DatasetError("It is an archive inside another. Unpack it.")
            return Parsed(kind, read_npz(archive) if kind is Format.NPZ else read_workbook(content, options, archive))
    if is_old_excel(content):
        with _parsing("Excel workbook"):
            return Parsed(Format.XLS, read_workbook(content, options))
    if content.startswith(b"PAR1") and (suffix == ".parquet" or b"\0" in content):
        with _parsing("Parquet file"):
            return Parsed(Format.PARQUET, read_parquet(content))
    if suffix == ".mat" or content[124:128] in (b"\0\1IM", b"\0\2IM", b"\1\0MI") or content.startswith(b"\x89HDF"):
        with _parsing("MATLAB file"):
            return Parsed(Format.MATLAB, read_matlab(content))
    for start, refusal in _OTHER_FORMATS.items():
        if re.match(start, content):
            raise DatasetError(f"It is {refusal}")
    return _parse_text(file, options)


def _parse_text(file: File, options: ReadOptions) -> Parsed:
    check_json_size(file.content)
    text, _, notes = decode(file.content, options.encoding)
    if "\0" in text:
        raise DatasetError(
            f"It is neither text nor a known format. Unpack it if it is compressed, or save it as {FORMATS}."
        )
    if file.name.lower().endswith(".arff") or is_arff(text):
        kind, table = Format.ARFF, read_arff(text, _label_file(file))
    elif is_json(text):
        kind, table = Format.JSON, read_json(text)
    else:
        kind, table = Format.DELIMITED, read_delimited(text, options)
    table.notes[:0] = notes
    return Parsed(kind, table)


def _label_file(file: File) -> LabelFile | None:
    """Mulan's training and test files share the XML of the whole."""
    stem = PurePath(file.name).stem
    for name in (f"{stem}.xml", f"{stem.removesuffix('-train').removesuffix('-test')}.xml"):
        if content := file.companions(name):
            return LabelFile(name, content)
    return None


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
