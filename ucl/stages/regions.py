"""The regions into which a class splits the rows."""

from enum import IntEnum
from typing import Any

import numpy as np

from ucl._numerics.arrays import IntArray


class Region(IntEnum):
    """Where a partition puts a row, for one class.

    Attributes
    ----------
    POSITIVE : int
        0: the row is taken to belong to the class.
    NEGATIVE : int
        1: it is taken not to.
    UNCERTAIN : int
        2: it may. Distances to this region's prototypes are multiplied by α.
    ALL : int
        3: there is no partition. A rule gives this to every row and class, or to none.
    DROPPED : int
        4: the row is left out, and shapes none of the class's prototypes.

    References
    ----------
    Dong, Hang, Wei and Zhang, "Can Label-Specific Features Help Partial-Label Learning?", AAAI 2023, Eq. 4.

    Examples
    --------
    >>> import numpy as np
    >>> from ucl.stages import Region
    >>> np.where([True, False], Region.POSITIVE, Region.UNCERTAIN).tolist()
    [0, 2]
    """

    POSITIVE = 0
    NEGATIVE = 1
    UNCERTAIN = 2
    ALL = 3
    DROPPED = 4


PAPERS_REGIONS = (Region.POSITIVE, Region.UNCERTAIN, Region.NEGATIVE)


def is_unpartitioned(regions: IntArray) -> bool:
    return bool(regions.flat[0] == Region.ALL)


def region_sizes(regions: IntArray) -> IntArray:
    """(L, 5): each class's rows in each region, with the columns indexed by `Region`."""
    return np.stack([(regions == region).sum(axis=0) for region in Region], axis=1)


def as_regions(value: Any, shape: tuple[int, ...], source: str) -> IntArray:
    """Refuse anything but a matrix of regions. `source` begins the message, as in "The rule f returned"."""
    regions = np.asarray(value)
    remedy = "Give Region.POSITIVE, Region.NEGATIVE or Region.UNCERTAIN from ucl.stages for every row and class."
    if regions.shape != shape:
        found = "None" if value is None else f"shape {regions.shape}"
        raise ValueError(f"{source} {found}, where shape {shape} (rows, classes) is needed. {remedy}")
    if regions.dtype == bool:
        raise ValueError(f"{source} booleans, and True would count as Region.NEGATIVE. {remedy}")
    is_region = np.any([regions == region for region in Region], axis=0)
    if not is_region.all():
        raise ValueError(f"{source} {regions[~is_region].tolist()[0]!r}, which is not a region. {remedy}")
    if (regions == Region.ALL).any() and not (regions == Region.ALL).all():
        raise ValueError(f"{source} Region.ALL beside other regions, but it means no partition at all. {remedy}")
    if (regions == Region.DROPPED).all(axis=0).any():
        raise ValueError(f"{source} Region.DROPPED for every row of a class, which leaves it no prototype. Keep some.")
    return regions.astype(np.int8)
