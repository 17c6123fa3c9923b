"""DELIN: discriminant analysis on confidences, alternating with neighbour votes."""

from dataclasses import dataclass
from typing import Annotated

import numpy as np

from ucl._numerics.arrays import BoolArray, FloatArray, IntArray
from ucl._numerics.candidates import top_candidate, uniform_confidence
from ucl._numerics.neighbours import find_neighbours
from ucl._numerics.sampling import ceil_share
from ucl.models.baselines.reducer import LinearReducer, rank_vote, whitened
from ucl.models.estimator import COUNT, POSITIVE_FRACTION


@dataclass(kw_only=True, eq=False, repr=False)
class DELIN(LinearReducer):
    """Discriminant analysis on confidences, alternating with neighbours' votes.

    It overfits when the features number nearly as many as the rows; apply PCA first there.

    Parameters
    ----------
    ratio : float, default=0.6
        The output has ⌈ratio · min(n_classes, n_features)⌉ columns, but fewer than there are classes.
    n_neighbors : int, default=8
        The neighbours that vote on each row's confidences.
    max_rounds : int, default=75
        The limit on rounds of voting and projecting.

    Attributes
    ----------
    classes_ : ndarray of shape (n_classes,)
        The labels, or after a fit on a matrix its column numbers.
    projection_ : ndarray of shape (n_features, n_components)
        The directions, scaled so that the within-class scatter becomes the identity.
    confidence_ : ndarray of shape (n_samples, n_classes)
        The training rows' confidences.

    References
    ----------
    Wu and Zhang, "Disambiguation Enabled Linear Discriminant Analysis for Partial Label Dimensionality Reduction", KDD
    2019.

    Examples
    --------
    >>> from ucl import DELIN
    >>> from ucl.datasets import load_dataset, make_partial
    >>> data = load_dataset("wine")
    >>> candidates = make_partial(data.y, r=1)
    >>> DELIN().fit_transform(data.X, candidates).shape
    (178, 2)
    """

    ratio: Annotated[float, POSITIVE_FRACTION] = 0.6
    n_neighbors: Annotated[int, COUNT] = 8
    max_rounds: Annotated[int, COUNT] = 75

    def _fit(self, X: FloatArray, candidates: BoolArray) -> None:
        n_classes = candidates.shape[1]
        width = max(min(ceil_share(self.ratio, min(n_classes, X.shape[1])), n_classes - 1), 1)
        centred = X - X.mean(axis=0)
        white, back = whitened(centred, 1, 1e-8 * np.vdot(centred, centred) / X.shape[1] or 1)
        self.confidence_ = uniform_confidence(candidates)
        directions = _discriminants(white, self.confidence_, width)
        for _ in range(self.max_rounds):
            neighbours = find_neighbours(white @ directions, self.n_neighbors)
            voted = _vote(self.confidence_, neighbours.indices, candidates)
            if np.array_equal(voted, self.confidence_):
                break
            self.confidence_, directions = voted, _discriminants(white, voted, width)
        self._directions = back(directions)
        self.projection_ = self._directions / self._rescaling.unit

    def _project(self, X: FloatArray) -> FloatArray:
        return X @ self._directions


def _discriminants(white: FloatArray, confidence: FloatArray, width: int) -> FloatArray:
    """The whole scatter is the identity, so the scatter between classes alone gives the directions.

    Each is scaled to a scatter of 1 within classes.
    """
    mass = confidence.sum(axis=0)
    directions, between, _ = np.linalg.svd(white.T @ confidence / np.sqrt(np.where(mass > 0, mass, np.inf)), False)
    return (directions / np.sqrt(np.maximum(1 - between**2, 1e-12)))[:, :width]


def _vote(confidence: FloatArray, neighbours: IntArray, candidates: BoolArray) -> FloatArray:
    """The winner of the rank vote gets the share of neighbours that back it; its rivals split the rest."""
    votes = rank_vote(confidence, neighbours, candidates)
    backers = (confidence[neighbours] > 0).sum(axis=1)
    winner = top_candidate(backers, candidates & (votes == votes.max(axis=1, keepdims=True)))
    rows, sizes = np.arange(len(votes)), candidates.sum(axis=1)
    share = backers[rows, winner] / max(neighbours.shape[1], 1)
    voted = candidates * ((1 - share) / np.maximum(sizes - 1, 1))[:, None]
    voted[rows, winner] = share
    return np.where(((sizes > 1) & votes.any(axis=1))[:, None], voted, confidence)
