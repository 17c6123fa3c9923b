"""Making candidate sets from true labels, by the paper's protocol."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ucl._numerics.arrays import BoolArray
from ucl._parameters import (
    AMBIGUOUS_SHARE,
    FALSE_CANDIDATES,
)
from ucl.datasets.record import UNKNOWN


def make_partial(
    y: ArrayLike,
    *,
    p: float = AMBIGUOUS_SHARE.default,
    r: int = FALSE_CANDIDATES.default,
    epsilon: float | None = None,
    n_classes: int | None = None,
    random_state: Any = 0,
) -> BoolArray:
    """Make candidate sets from true labels, by adding false ones.

    Parameters
    ----------
    y : array-like of shape (n_samples,)
        Class numbers from 0. A row whose label is −1 (unknown) gets every class.
    p : float, default=1.0
        The share of the rows that get false candidates.
    r : int, default=1
        How many each of those gets, drawn evenly from the other classes.
    epsilon : float, default=None
        If given, each gets one: with this probability the next class, and otherwise one of the rest.
    n_classes : int, default=None
        The number of classes, if y lacks the last ones.
    random_state : int, Generator or None, default=0
        Draws the rows and their false candidates.

    Returns
    -------
    ndarray of shape (n_samples, n_classes)
        True where a class is a candidate of a row.

    References
    ----------
    Dong, Hang, Wei and Zhang, "Can Label-Specific Features Help Partial-Label Learning?", AAAI 2023, whose two
    configurations these are.

    Examples
    --------
    >>> from ucl.datasets import make_partial
    >>> make_partial([0, 1, 2], epsilon=1.0).astype(int).tolist()
    [[1, 1, 0], [0, 1, 1], [1, 0, 1]]
    """
    labels = np.asarray(y)
    if labels.ndim != 1 or not len(labels) or labels.dtype.kind not in "iu" or labels.min() < UNKNOWN:
        raise ValueError("y must be a 1-D array of class indices. Encode names with np.unique(y, return_inverse=True).")
    n_classes = n_classes or int(labels.max()) + 1
    if labels.max() >= n_classes:
        raise ValueError(f"y holds class {labels.max()}, so n_classes must be at least {labels.max() + 1}.")
    if not 0 <= r < n_classes or r != int(r):
        raise ValueError(f"r must be a whole number from 0 to {n_classes - 1}, the number of other classes; got {r}.")
    if not 0 <= p <= 1 or not 0 <= (epsilon or 0) <= 1:
        raise ValueError(f"p and epsilon are probabilities from 0 to 1; got p={p} and epsilon={epsilon}.")
    if epsilon is not None and r != 1:
        raise ValueError("epsilon gives each row one false candidate. Use r=1, or leave epsilon out.")

    # The draws don't depend on p, r or ε, so that neighbouring settings of a sweep differ only where they must.
    rng, rows = np.random.default_rng(random_state), np.arange(len(labels))
    is_partial = rng.permutation(len(labels)) < round(p * len(labels))
    queue = rng.random((len(labels), n_classes))
    if epsilon is not None:
        queue[rows, (labels + 1) % n_classes] = np.where(rng.random(len(labels)) < epsilon, -1, 2)
    queue[rows, labels] = -2
    places = queue.argsort(axis=1).argsort(axis=1)
    return (places <= np.where(is_partial, r, 0)[:, None]) | (labels == UNKNOWN)[:, None]
