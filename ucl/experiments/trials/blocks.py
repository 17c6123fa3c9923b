"""A draw's score in fixed blocks of the pool's rows. They show how much of a difference is the test rows' luck."""

import numpy as np

from ucl._numerics.arrays import FloatArray, IntArray

N_BLOCKS = 20
BLOCK_DIGITS = 4


def blocks_of(n_rows: int) -> IntArray:
    """Return each row's block. Files are ordered by class, so rows are shuffled, in the same way under every seed."""
    return np.random.default_rng(0).permutation(n_rows) % N_BLOCKS


def by_block(credit: FloatArray, rows: IntArray, n_rows: int) -> FloatArray:
    """Sum the `credit` of the tested `rows` in each block, scaled so that the mean of the blocks is its total."""
    return N_BLOCKS * np.bincount(blocks_of(n_rows)[rows], credit, N_BLOCKS).astype(float)


def as_text(blocks: FloatArray) -> str:
    """Tables hold a fit's blocks as one text, which survives being saved as CSV."""
    return " ".join(f"{value:.{BLOCK_DIGITS}f}" for value in blocks)
