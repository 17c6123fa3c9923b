"""NumPy's .npz archives. Nothing is unpickled."""

import math
import zipfile

import numpy as np
from numpy.lib import format as npy

from ucl.datasets.errors import DatasetError
from ucl.datasets.readers import limits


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
