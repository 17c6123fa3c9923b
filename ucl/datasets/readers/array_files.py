"""MATLAB files of every version, and NumPy's .npz archives. Nothing is unpickled.

Their sizes and structure are checked before a library unpacks them.
"""

import io
import math
import struct
import tempfile
import warnings
import zipfile
import zlib
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.lib import format as npy

from ucl.datasets.errors import DatasetError
from ucl.datasets.readers import limits

_MATRIX, _COMPRESSED = 14, 15
_PLAIN_TYPES = {1, 2, 3, 4, 5, 6, 7, 9, 12, 13, 16, 17, 18}
_CONTAINER_CLASSES, _SPARSE_CLASS, _OPAQUE_CLASS = {1, 2, 3, 16}, 5, 17
_COMPLEX_FLAG = 0x800
_CONVERSIONS = {"string": "cellstr", "categorical": "cellstr", "table": "table2array or writetable"}


@dataclass(frozen=True)
class MatlabObject:
    """A value of a type that only MATLAB can open."""

    kind: str

    def refusal(self, name: str) -> str:
        remedy = _CONVERSIONS.get(self.kind, "double")
        return (
            f"{name!r} is a MATLAB {self.kind}, which only MATLAB can open. Convert it with {remedy}, and save again."
        )


def read_matlab(content: bytes) -> dict[str, Any]:
    """All variables; one inside a struct is named "struct.field"."""
    from pymatreader import read_mat
    from scipy.io import whosmat
    from scipy.io.matlab import matfile_version

    if content.startswith(b"\x89HDF"):
        raise DatasetError("It is plain HDF5, not a MATLAB file. Save it from MATLAB, or as .npz.")
    version = matfile_version(io.BytesIO(content))[0]
    objects: dict[str, MatlabObject] = {}
    if version == 2:
        objects = _check_hdf5(content)
    elif version == 1:
        objects = _check_version_5(memoryview(content)[128:], "<" if content[126:128] == b"IM" else ">")
    else:
        with warnings.catch_warnings(action="ignore"):
            for _, shape, _ in whosmat(io.BytesIO(content)):
                limits.check_cells(math.prod(map(int, shape)))
    with tempfile.TemporaryDirectory() as folder, warnings.catch_warnings(action="ignore"):
        path = Path(folder) / "data.mat"
        path.write_bytes(content)
        try:
            variables = dict(_flatten(read_mat(path)))
        except Exception as error:
            if not objects:
                raise
            raise DatasetError(" ".join(value.refusal(name) for name, value in objects.items())) from error
    # SciPy calls every such variable "None".
    return {name: value for name, value in variables.items() if not (objects and name.startswith("None"))} | objects


def _flatten(variables: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    for name, value in variables.items():
        if isinstance(value, Mapping):
            yield from _flatten(value, f"{prefix}{name}.")
        elif not name.startswith(("__", "#")):
            yield prefix + name, value


def _elements(buffer: memoryview, order: str) -> Iterator[tuple[int, memoryview]]:
    position = 0
    while position + 8 <= len(buffer):
        kind, size = struct.unpack_from(f"{order}II", buffer, position)
        if kind >> 16:
            yield kind & 0xFFFF, buffer[position + 4 : position + 4 + min(kind >> 16, 4)]
            position += 8
            continue
        if position + 8 + size > len(buffer):
            raise ValueError("a variable ends early")
        yield kind, buffer[position + 8 : position + 8 + size]
        position += 8 + size + (0 if kind == _COMPRESSED else -size % 8)


def _check_version_5(buffer: memoryview, order: str) -> dict[str, MatlabObject]:
    """Returns its objects. SciPy allocates whatever a header declares, and can crash on an unknown type code."""
    elements = list(_elements(buffer, order))
    sizes = [
        struct.unpack(f"{order}II", zlib.decompressobj().decompress(body[:4096], 8))[1]
        if kind == _COMPRESSED
        else len(body)
        for kind, body in elements
    ]
    limits.check_expanded(sum(sizes))
    objects: dict[str, MatlabObject] = {}
    for (kind, body), size in zip(elements, sizes, strict=True):
        if kind == _COMPRESSED:
            unpacker = zlib.decompressobj()
            # The dimensions come first, and may be enough to refuse.
            _check_dimensions(memoryview(unpacker.copy().decompress(body[:4096], 256))[8:], order)
            body = memoryview(unpacker.decompress(body, size + 8))[8:]
        objects |= _check_matrix(body, order)
    return objects


def _check_dimensions(body: memoryview, order: str) -> tuple[int, int]:
    """A matrix's flags and number of cells."""
    elements = _elements(body, order)
    flags = struct.unpack_from(f"{order}I", next(elements)[1])[0]
    if flags & 0xFF == _OPAQUE_CLASS:
        return flags, 0
    dimensions = next(elements)[1]
    cells = math.prod(max(size, 1) for size in struct.unpack(f"{order}{len(dimensions) // 4}I", dimensions))
    limits.check_cells(cells)
    return flags, cells


def _check_matrix(body: memoryview, order: str) -> dict[str, MatlabObject]:
    if not body:
        return {}
    flags, _ = _check_dimensions(body, order)
    parts = list(_elements(body, order))
    is_container = flags & 0xFF in {*_CONTAINER_CLASSES, _OPAQUE_CLASS}
    expected = (6 if flags & 0xFF == _SPARSE_CLASS else 4) + bool(flags & _COMPLEX_FLAG)
    if not is_container and len(parts) != expected:
        raise ValueError("a variable has the wrong number of parts")
    objects: dict[str, MatlabObject] = {}
    for kind, part in parts:
        if kind == _MATRIX and is_container:
            objects |= _check_matrix(part, order)
        elif kind not in _PLAIN_TYPES:
            raise ValueError(f"unknown data type {kind}")
    if flags & 0xFF != _OPAQUE_CLASS:
        return objects
    name, _, type_name = (bytes(part).decode(errors="replace") for _, part in parts[1:4])
    # MATLAB keeps the objects' contents in one more, of its own.
    return {} if type_name.startswith("FileWrapper") else {name or "a field": MatlabObject(type_name)}


def _check_hdf5(content: bytes) -> dict[str, MatlabObject]:
    """Returns its objects."""
    import h5py

    objects: dict[str, MatlabObject] = {}
    n_bytes = 0

    def check(name: str, link: Any) -> None:
        nonlocal n_bytes
        node = file[name] if isinstance(link, h5py.HardLink) else None
        if node is None or (isinstance(node, h5py.Dataset) and (node.external or node.is_virtual)):
            raise DatasetError(f"{name!r} points outside the file. Save the data itself from MATLAB.")
        if node.attrs.get("MATLAB_object_decode") == 3 and not name.startswith("#"):
            objects[name.replace("/", ".")] = MatlabObject(bytes(node.attrs["MATLAB_class"]).decode())
        if isinstance(node, h5py.Dataset):
            limits.check_cells(node.size or 0)
            n_bytes += (node.size or 0) * node.dtype.itemsize
            limits.check_expanded(n_bytes)
        elif "MATLAB_sparse" in node.attrs:
            limits.check_cells(int(node.attrs["MATLAB_sparse"]) * (node["jc"].size - 1))

    with h5py.File(io.BytesIO(content)) as file:
        links: list[tuple[str, Any]] = []
        file.visititems_links(lambda name, link: links.append((name, link)))
        for name, link in links:
            check(name, link)
    return objects


def read_npz(archive: zipfile.ZipFile) -> dict[str, np.ndarray]:
    members = [member for member in archive.namelist() if member.endswith(".npy")]
    for member in members:
        with archive.open(member) as file:
            read_header = npy.read_array_header_1_0 if npy.read_magic(file) == (1, 0) else npy.read_array_header_2_0
            shape, _, dtype = read_header(file)
        if dtype.hasobject:
            raise DatasetError(
                f"{member[:-4]!r} holds pickled objects, which are never opened. Save it as numbers or text."
            )
        limits.check_cells(math.prod(shape))
        limits.check_expanded(math.prod(shape) * dtype.itemsize)
    return {member[:-4]: npy.read_array(archive.open(member), allow_pickle=False) for member in members}
