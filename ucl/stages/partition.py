"""Stage 3: every class splits the rows into positive, uncertain and negative regions (Eq. 4)."""

from enum import IntEnum

import numpy as np

from ucl._numerics.arrays import FloatArray, IntArray

STRATEGIES = ("pun", "pn", "none")


class Region(IntEnum):
    POSITIVE = 0
    NEGATIVE = 1
    UNCERTAIN = 2
    ALL = 3
    """The single region of the strategy "none"."""


def partition(confidence: FloatArray, *, tau_low: float, tau_high: float, strategy: str = "pun") -> IntArray:
    """Give every row a region for every class: (n, L). Both bounds are uncertain."""
    if strategy == "none":
        return np.full(confidence.shape, Region.ALL, dtype=np.int8)
    # Five equal candidates must sit on τl = 0.2, not a rounding error below it.
    confidence = confidence.round(12)
    between = Region.UNCERTAIN if strategy == "pun" else Region.NEGATIVE
    regions = np.select([confidence > tau_high, confidence < tau_low], [Region.POSITIVE, Region.NEGATIVE], between)
    return regions.astype(np.int8)
