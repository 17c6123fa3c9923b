"""Names for the array types that pass between stages."""

from typing import TYPE_CHECKING, Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

if TYPE_CHECKING:
    from scipy.sparse import csr_array

FloatArray = NDArray[np.floating[Any]]
IntArray = NDArray[np.integer[Any]]
BoolArray = NDArray[np.bool_]
Rows: TypeAlias = "FloatArray | csr_array"
"""(n, d) features, dense or sparse. Count them with `shape[0]`, since a sparse array has no `len`."""
