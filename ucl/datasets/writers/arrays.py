"""Adding columns to Parquet, and variables to .npz and .mat files."""

import io
from collections.abc import Mapping, Sequence

import numpy as np
import pyarrow as pa

from ucl.datasets.readers.headings import ADDED_COLUMNS
from ucl.datasets.readers.marks import CHECKED, CHECKED_AT_RANDOM, ConfidenceKind
from ucl.datasets.readers.table import FileTable
from ucl.datasets.readers.typed_tables import read_arrow
from ucl.datasets.writers.additions import Added, Cell
from ucl.datasets.writers.sheets import with_members

_MATLAB_HEADER = 128


def add_to_parquet(content: bytes, table: FileTable, rows: Sequence[Added]) -> bytes:
    from pyarrow import parquet

    stored = read_arrow(content).drop_columns([name for name in ADDED_COLUMNS if name in table.columns])
    for name, values in zip(ADDED_COLUMNS, zip(*rows, strict=True), strict=True):
        stored = stored.append_column(name, _as_column(values))
    parquet.write_table(stored, written := io.BytesIO())
    return written.getvalue()


def _as_column(cells: Sequence[Cell]) -> pa.Array:
    """A column has one type, so among numbers an empty cell is null, and beside a word a number is text."""
    if any(isinstance(cell, str) and cell for cell in cells) or all(cell == "" for cell in cells):
        return pa.array(list(map(str, cells)))
    return pa.array([None if cell == "" else cell for cell in cells])


def as_variables(rows: Sequence[Added], number_of_class: Mapping[Cell, float]) -> dict[str, np.ndarray]:
    """A row's mark is 1 if it is checked, and 2 if at random. No class is 0, or NaN where 0 is a class."""
    number = {"": np.nan if 0 in number_of_class.values() else 0, **number_of_class}
    mark = {"": 0, CHECKED: 1, CHECKED_AT_RANDOM: 2}
    kind = {str(name): place for place, name in enumerate(ConfidenceKind)}
    values = [
        (number[label], confidence, number[runner_up], mark[checked], bool(flagged), kind[confidence_is])
        for label, confidence, runner_up, checked, flagged, confidence_is in rows
    ]
    return dict(zip(ADDED_COLUMNS, np.array(values, dtype=float).T, strict=True))


def add_to_npz(content: bytes, variables: dict[str, np.ndarray]) -> bytes:
    members = {}
    for name, values in variables.items():
        np.save(written := io.BytesIO(), values)
        members[f"{name}.npy"] = written.getvalue()
    return with_members(content, members)


def add_to_matlab(content: bytes, variables: dict[str, np.ndarray]) -> bytes:
    from scipy.io import loadmat, savemat
    from scipy.io.matlab import matfile_version, varmats_from_mat

    version, written = matfile_version(io.BytesIO(content))[0], io.BytesIO()
    if version == 2:
        return _add_to_hdf5(content, variables)
    if version == 0 or content[126:_MATLAB_HEADER] != b"IM":
        old = {name: value for name, value in loadmat(io.BytesIO(content)).items() if not name.startswith("__")}
        savemat(written, old | variables, oned_as="column")
        return written.getvalue()
    # A version 5 file is a header and then its variables, so hers can stay byte for byte.
    savemat(written, variables, oned_as="column")
    kept = [file.getvalue() for name, file in varmats_from_mat(io.BytesIO(content)) if name not in variables]
    return content[:_MATLAB_HEADER] + b"".join(file[_MATLAB_HEADER:] for file in [*kept, written.getvalue()])


def _add_to_hdf5(content: bytes, variables: dict[str, np.ndarray]) -> bytes:
    import h5py

    with h5py.File(written := io.BytesIO(content), "r+") as file:
        for name, values in variables.items():
            file.pop(name, None)
            file.create_dataset(name, data=values[None]).attrs["MATLAB_class"] = np.bytes_("double")
    return written.getvalue()
