"""Stage 1: the weighted k-nearest-neighbour graph (Eq. 1)."""

import numpy as np

from ucl._numerics.arrays import FloatArray
from ucl._numerics.neighbours import Neighbours


def edge_weights(neighbours: Neighbours, bandwidth: float) -> FloatArray:
    """Gaussian weights that sum to 1 over each row's neighbours (Eq. 1): (n, k)."""
    squared = (neighbours.distances / bandwidth) ** 2
    # Measuring from the nearest neighbour keeps a tiny bandwidth from underflowing a whole row.
    weights = np.exp((squared[:, :1] - squared) / 2)
    return weights / weights.sum(axis=1, keepdims=True)
