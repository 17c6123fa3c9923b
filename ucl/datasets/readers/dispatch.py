"""The one reader behind `read_dataset`, the upload and the command line."""

import io
import os
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from pathlib import Path
from typing import BinaryIO

import numpy as np
import pandas as pd

from ucl._runtime.environment import Work
from ucl.datasets.errors import DatasetError
from ucl.datasets.readers import folders, limits
from ucl.datasets.readers.companions import Companions, in_folder, no_companions
from ucl.datasets.readers.formats import File, folder_in_zip, parse, unpack
from ucl.datasets.readers.from_table import dataset_from_table, options_like, rows_from_table
from ucl.datasets.readers.from_variables import Variables, dataset_from_variables, rows_from_variables
from ucl.datasets.readers.options import Question, ReadOptions, listed, with_reply
from ucl.datasets.readers.table import FileTable
from ucl.datasets.readers.tools import doccano
from ucl.datasets.readers.typed_tables import as_file
from ucl.datasets.record import UNKNOWN, Dataset, require_features, take_rows
from ucl.encoders import VARIABLE, EncoderError

Source = str | os.PathLike[str] | BinaryIO
_LARGEST_VALUE = 1e100
_BYTES_A_SECOND, _MEMORY_A_BYTE, _MEMORY_OF_AN_ENCODER = 5e6, 8, 2**30


def read_dataset(
    source: Source | pd.DataFrame,
    *,
    roles: Mapping[str, str] | None = None,
    sheet: str | None = None,
    decimal: str | None = None,
    encoding: str | None = None,
    header: bool | None = None,
    set_separator: str | None = None,
    unlabelled: bool = False,
    groups: Mapping[str, Sequence[str]] | None = None,
    separator: str | None = None,
    no_answer: Sequence[str] | None = None,
    encoder: str | os.PathLike[str] | None = None,
    reply: int | Sequence[int] = (),
) -> Dataset:
    """Read a dataset from a folder, or from a CSV, TSV, Excel, .ods, Parquet, JSON, ARFF, .mat or .npz file.

    Parameters
    ----------
    source : str, path, binary file or DataFrame
        The file, which may be gzipped or in a zip with its pictures. Its format is told by its content. A
        DataFrame is read as its file would be. A folder or a zip may have a subfolder of pictures or texts for each
        class.
    roles : dict of str to str, default=None
        Corrects what columns or variables are for, as in ``{"species": "label"}``.
    sheet : str, default=None
        The workbook's sheet, if not the one that is detected.
    decimal : {".", ","}, default=None
        The decimal mark, where the file leaves it open.
    encoding : str, default=None
        The text's encoding, if not the one that is detected.
    header : bool, default=None
        Whether a table has a row of headings, if that is not to be detected.
    set_separator : str, default=None
        What stands between the classes of a set, if not what is detected.
    unlabelled : bool, default=False
        Accept rows without candidates or votes. Such a row gets its label if it has one, and otherwise every class.
    groups : dict of str to list of str, default=None
        The classes that each coarse label stands for, as in ``{"raptor": ["owl", "hawk"]}``.
    separator : {",", ";", "\\t", "|", " "}, default=None
        What stands between the cells of a text file, if not what is detected.
    no_answer : list of str, default=None
        The words that are no class, such as ``["skip", "-1"]``, if not those that are detected.
    encoder : str or path, default=None
        A pretrained model that makes the features from the pictures or texts: its name on Hugging Face, its folder,
        or "auto" for a small, good one. It needs the extra ``encoders``.
    reply : int or list of int, default=()
        Where the reader asks, the number of the reply to take, from 1. A list answers several questions in turn.

    Returns
    -------
    Dataset
        Its `roles` and `notes` say what was inferred.

    Raises
    ------
    DatasetError
        If the file can't be used, or can be read in several ways. Its `replies` then have the arguments to pass.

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
    words = [no_answer] if isinstance(no_answer, str) else no_answer
    options = ReadOptions(
        roles or {}, sheet, decimal, encoding, header, set_separator, unlabelled, groups or {}, separator,
        None if words is None else list(map(str, words)),
        os.fspath(encoder) if encoder else None, (reply,) if isinstance(reply, int) else tuple(reply),
    )  # fmt: skip
    return read_with(as_file(source) if isinstance(source, pd.DataFrame) else source, options)


def read_with(source: Source, options: ReadOptions) -> Dataset:
    with _errors_naming(source) as name:
        opened = _opener(source, name)

        def read(options: ReadOptions) -> Dataset:
            content, companions = opened(options)
            if isinstance(content, FileTable):
                return _checked(dataset_from_table(content, name, options, companions))
            return _checked(dataset_from_variables(content, name, options))

        return _answering(read, options)


def _answering(read: Callable[[ReadOptions], Dataset], options: ReadOptions) -> Dataset:
    """Answer the reader's questions with the options' `reply`, or for a stored file with what keeps its items."""
    try:
        return read(replace(options, reply=()))
    except Question as question:
        replies = list(question.replies.values())
        if options.reply and 1 <= options.reply[0] <= len(replies):
            return _answering(read, options.replying(replies[options.reply[0] - 1] | {"reply": options.reply[1:]}))
        readings = []
        for reply in [] if options.n_stored_items is None else replies:
            with suppress(DatasetError):
                readings.append(_answering(read, options.replying(reply)))
                if options.n_stored_items in (0, len(readings[-1].X)):
                    readings = readings[-1:]
                    break
        if readings:
            return replace(readings[0], notes=(*readings[0].notes, f"{question.reason} The likeliest reply is used."))
        given = replace(options, reply=()).as_arguments()
        question.replies = {title: with_reply(given, reply) for title, reply in question.replies.items()}
        raise


def read_new_rows(source: Source, like: Dataset, options: ReadOptions | None = None) -> Dataset:
    """Read rows to predict, which need the features of `like` and no labels."""
    require_features(like)
    options = options_like(like, options or ReadOptions())
    with _errors_naming(source) as name:
        content, companions = _opener(source, name)(options)
        if isinstance(content, FileTable):
            rows = rows_from_table(content, name, like, options, companions)
        else:
            rows = rows_from_variables(content, name, like, options)
        _check_values(rows)
        return replace(rows, notes=(*rows.notes, *_missing_values(rows)))


def reading(content: bytes, name: str, options: ReadOptions, like: Dataset | None = None) -> Work[Dataset]:
    """The work of reading an uploaded file; with `like`, as new rows for that data."""
    seconds, n_bytes = len(content) / _BYTES_A_SECOND, _MEMORY_A_BYTE * len(content)
    pattern = like and replace(take_rows(like, np.arange(0)), reading=like.reading)
    options = replace(options, offered_encoder=os.environ.get(VARIABLE))
    n_bytes += _MEMORY_OF_AN_ENCODER if options.offered_encoder else 0
    return Work(_read_bytes, content, (name, options, pattern), seconds, n_bytes, reads_a_file=True)


def _read_bytes(content: bytes, name: str, options: ReadOptions, like: Dataset | None) -> Dataset:
    file = io.BytesIO(content)
    file.name = name
    return read_with(file, options) if like is None else read_new_rows(file, like, options)


def _opener(source: Source, name: str) -> Callable[[ReadOptions], tuple[FileTable | Variables, Companions]]:
    """Take the source's bytes, and return a function that parses them. A question may need that done again."""
    if isinstance(source, str | os.PathLike) and Path(source).is_dir():
        inside, paths = in_folder(Path(source)), folders.paths_in(Path(source))
        return lambda options: (folders.as_table(paths, inside, options), inside)
    beside = in_folder(Path(source).parent) if isinstance(source, str | os.PathLike) else no_companions
    file = File(name, _bytes_of(source), beside)

    def opened(options: ReadOptions) -> tuple[FileTable | Variables, Companions]:
        if folder := folder_in_zip(file.content):
            return folders.as_table(*folder, options), folder[1]
        files = unpack(file, options.sheet)
        return _as_one_table(files, options), files[0].companions

    return opened


def _as_one_table(files: list[File], options: ReadOptions) -> FileTable | Variables:
    """An archive may hold several tables only if they are doccano's, one for each annotator."""
    if len(files) == 1 and not doccano.is_file_of_all(files[0].member):
        return parse(files[0], options).content
    tables = {}
    with suppress(DatasetError):
        for file in files:
            table = parse(file, options).content
            if not isinstance(table, FileTable) or not doccano.is_annotators_file(table):
                break
            tables[file.member] = table
    if len(tables) == len(files) and (joined := doccano.joined(tables)):
        return joined
    if len(files) == 1:
        return parse(files[0], options).content
    members = [file.member for file in files]
    raise Question.about_sheets(f"{listed(members)} in the archive could each be the data.", members)


@contextmanager
def _errors_naming(source: Source) -> Iterator[str]:
    name = Path(source if isinstance(source, str | os.PathLike) else str(getattr(source, "name", "data"))).name
    try:
        yield name
    except DatasetError as error:
        error.args = (f"Can't use {name}. {error}",)
        raise
    except EncoderError as error:
        raise DatasetError(str(error)) from error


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
    if not content or content.isspace():
        raise DatasetError("The file is empty. Save it again with its data.")
    return content


def _check_values(data: Dataset) -> None:
    if not len(data.X):
        raise DatasetError("It has no rows of data. Add them below the header.")
    if max(np.fmax.reduce(data.X, None, initial=0), -np.fmin.reduce(data.X, None, initial=0)) > _LARGEST_VALUE:
        row, column = np.argwhere(np.abs(data.X) > _LARGEST_VALUE)[0]
        where = f"Row {row + 1}, feature {data.feature_names[column]!r}"
        raise DatasetError(f"{where} is {data.X[row, column]}. Replace it with an ordinary number, or leave it out.")


def _missing_values(data: Dataset) -> list[str]:
    missing = np.bincount(np.flatnonzero(np.isnan(data.X)) % data.X.shape[1])
    columns = listed([data.feature_names[column] for column in np.flatnonzero(missing)])
    return [f"{missing.sum():,} missing value(s), in {columns}, get their column's mean."] if missing.any() else []


def _checked(data: Dataset) -> Dataset:
    """Refuse what no method can use, and report what is odd."""
    limits.check_shape(*data.X.shape)
    _check_values(data)
    if len(data.X) < 2 or len(data.class_names) < 2:
        found = f"{len(data.X)} row(s) and {len(data.class_names)} class(es)"
        raise DatasetError(f"It has {found}; learning needs at least two of each. Check the roles, or add data.")
    notes = [*data.notes, *_missing_values(data)]
    if data.y is not None and (n_unknown := int((data.y == UNKNOWN).sum())) and data.candidates is None:
        notes.append(f"{n_unknown:,} row(s) have no label, and count as unknown.")
    if data.reading and data.reading.checks:
        notes.append(f"{len(data.reading.checks):,} row(s) are marked as checked, and keep their checked label.")
    if data.y is not None and data.candidates is not None:
        outside = np.flatnonzero((data.y != UNKNOWN) & ~data.candidates[np.arange(len(data.y)), data.y])
        if len(outside):
            notes.append(
                f"{len(outside):,} true label(s) lie outside their row's "
                f"candidates, first in data row {outside[0] + 1}. "
                "The candidates are kept as given."
            )
    return replace(data, notes=tuple(notes), y=None if data.y is None or (data.y == UNKNOWN).all() else data.y)
