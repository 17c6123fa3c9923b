"""Making an experiment's data from true labels: candidate sets, and a long tail of classes."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ucl._numerics.arrays import BoolArray, FloatArray, IntArray, Rows
from ucl._numerics.distances import distances
from ucl._numerics.inputs import as_features, without_frame
from ucl._numerics.sampling import sample_rows
from ucl._parameters import (
    AMBIGUOUS_SHARE,
    FALSE_CANDIDATES,
    NOISE,
)
from ucl._runtime.threads import row_blocks, single_threaded_blas
from ucl.datasets.record import UNKNOWN, classes_by_size

_RESEMBLING_ROWS = 5
_MOST_ROWS_A_CLASS = 500


def make_partial(
    y: ArrayLike,
    *,
    p: float = AMBIGUOUS_SHARE.default,
    r: int = FALSE_CANDIDATES.default,
    epsilon: float | None = None,
    n_classes: int | None = None,
    random_state: Any = 0,
    look_alike: ArrayLike | None = None,
    noise: float = NOISE.default,
    q: float | None = None,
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
    look_alike : array-like of shape (n_samples, n_features), default=None
        The rows' scaled features. If given, a row's false candidates are not drawn evenly, but are the wrong classes
        that it most resembles: those whose five nearest other rows are nearest to it.
    noise : float, default=0.0
        η, the share of the rows whose set lacks the true label. A further false candidate takes its place.
    q : float, default=None
        If given, each wrong class is a candidate with this probability, so some rows get none and others many.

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
    labels = np.asarray(without_frame(y))
    if labels.ndim != 1 or not len(labels) or labels.dtype.kind not in "iu" or labels.min() < UNKNOWN:
        raise ValueError("y must be a 1-D array of class indices. Encode names with np.unique(y, return_inverse=True).")
    n_classes = n_classes or int(labels.max()) + 1
    if labels.max() >= n_classes:
        raise ValueError(f"y holds class {labels.max()}, so n_classes must be at least {labels.max() + 1}.")
    if not 0 <= r < n_classes or r != int(r):
        raise ValueError(f"r must be a whole number from 0 to {n_classes - 1}, the number of other classes; got {r}.")
    if not all(0 <= (chance or 0) <= 1 for chance in (p, epsilon, q)):
        raise ValueError(f"p, epsilon and q are probabilities from 0 to 1; got p={p}, epsilon={epsilon} and q={q}.")
    if q is not None and (r != 1 or epsilon is not None or look_alike is not None):
        raise ValueError("q draws each false candidate by itself. Leave r, epsilon and look_alike out.")
    if epsilon is not None and r != 1:
        raise ValueError("epsilon gives each row one false candidate. Use r=1, or leave epsilon out.")
    if epsilon is not None and look_alike is not None:
        raise ValueError("epsilon and look_alike are two ways to choose false candidates. Leave one out.")
    if not 0 <= noise <= 1 or (noise and n_classes < 2):
        raise ValueError(f"noise is a share from 0 to 1, and needs at least two classes; got {noise}.")

    # Each row queues its classes and takes the first few. The random numbers don't depend on p, r, q or η, so that
    # neighbouring settings of a sweep differ only where they must.
    rng, rows = np.random.default_rng(random_state), np.arange(len(labels))
    is_partial = rng.permutation(len(labels)) < round(p * len(labels))
    queue: FloatArray = rng.random((len(labels), n_classes))
    if epsilon is not None:
        queue[rows, (labels + 1) % n_classes] = np.where(rng.random(len(labels)) < epsilon, -1, 2)
    if look_alike is not None:
        queue = _distance_to_classes(as_features(look_alike), labels, n_classes)
    is_noisy = rng.permutation(len(labels)) < round(noise * len(labels)) if noise else np.zeros(len(labels), dtype=bool)
    queue[rows, labels] = np.where(is_noisy, np.inf, -2)
    places = queue.argsort(axis=1, kind="stable").argsort(axis=1)
    n_false = r if q is None else ((queue >= 0) & (queue < q)).sum(axis=1)
    sizes = np.minimum(np.where(is_partial, n_false, 0) + 1, n_classes - is_noisy)
    return (places < sizes[:, None]) | (labels == UNKNOWN)[:, None]


def make_long_tail(
    y: ArrayLike, imbalance: float, *, among: ArrayLike | None = None, random_state: Any = 0
) -> IntArray:
    """Choose training rows whose classes form a long tail.

    The L classes are ordered from the largest to the smallest, and class j keeps a share imbalance^(−j/(L−1)) of its
    rows, or at least one.

    Parameters
    ----------
    y : array-like of shape (n_samples,)
        Class numbers from 0. A row whose label is −1 (unknown) is always kept.
    imbalance : float
        γ, at least 1. Where the classes have one size, the largest keeps γ times the rows of the smallest.
    among : array-like of shape (n_rows,), default=None
        The numbers of the rows to choose from, such as a fold's training rows. None is all rows.
    random_state : int, Generator or None, default=0
        Draws the rows. Those of a larger imbalance are among those of a smaller one.

    Returns
    -------
    ndarray of shape (n_kept,)
        The numbers of the rows that are kept.

    References
    ----------
    Cui, Jia, Lin, Song and Belongie, "Class-Balanced Loss Based on Effective Number of Samples", CVPR 2019.

    Examples
    --------
    >>> import numpy as np
    >>> from ucl.datasets import make_long_tail
    >>> y = np.repeat([0, 1, 2], 100)
    >>> np.bincount(y[make_long_tail(y, 25)]).tolist()
    [100, 20, 4]
    """
    if not 1 <= imbalance < np.inf:
        raise ValueError(f"imbalance must be at least 1, which keeps every row; got {imbalance}.")
    labels = np.asarray(y)
    rows = np.arange(len(labels)) if among is None else np.asarray(among)
    priority, classes = np.random.default_rng(random_state).permutation(len(labels)), classes_by_size(labels)
    is_kept = np.ones(len(labels), dtype=bool)
    for label, share in zip(classes, np.geomspace(1, 1 / imbalance, len(classes)), strict=True):
        members = rows[labels[rows] == label]
        is_kept[members[np.argsort(priority[members])[max(round(share * len(members)), 1) :]]] = False
    return rows[is_kept[rows]]


def _distance_to_classes(X: Rows, labels: IntArray, n_classes: int) -> FloatArray:
    """(n, L): the mean distance to each class's nearest rows. A class without rows is farthest."""
    if X.shape[0] != len(labels):
        raise ValueError(f"look_alike has {X.shape[0]} rows but y has {len(labels)}. Give it the same rows' features.")
    means = np.full((len(labels), n_classes), np.finfo(float).max)
    with single_threaded_blas():
        for label in np.unique(labels[labels != UNKNOWN]):
            members = np.flatnonzero(labels == label)
            examples = X[members[sample_rows(len(members), _MOST_ROWS_A_CLASS, 0)]]
            for block in row_blocks(len(labels)):
                means[block, label] = np.sort(distances(X[block], examples), axis=1)[:, :_RESEMBLING_ROWS].mean(axis=1)
    return means
