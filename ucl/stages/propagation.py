"""Step 2: confidences flow along the graph, within each row's candidates (Eq. 2–3)."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike
from scipy import sparse

from ucl._numerics.arrays import BoolArray, FloatArray, IntArray
from ucl._numerics.candidates import unpack
from ucl._numerics.inputs import as_indicator, check_candidates
from ucl._parameters import BETA
from ucl._runtime.environment import cached, checkpoint, key_part
from ucl.stages.graph import Graph

TOLERANCE = 1e-4
MAX_ROUNDS = 100


@dataclass(frozen=True)
class Propagation:
    confidence: FloatArray
    """(n, L), after the last round."""
    history: FloatArray
    """(rounds + 1, number of candidates): the start and every round, in the order of `confidence[candidates]`."""

    @property
    def n_rounds(self) -> int:
        return len(self.history) - 1


def propagate(graph: Graph, candidates: ArrayLike, *, beta: float = BETA.default) -> FloatArray:
    """Let neighbours persuade each other about which candidate is true.

    From the even split P over each row's candidates, it repeats F ← βWF + (1 − β)P, zeroes the non-candidates and
    rescales each row. It stops when the change's spectral norm is under 1e-4, or after 100 rounds.

    Parameters
    ----------
    graph : Graph
        W, from `neighbour_graph`.
    candidates : {array-like, sparse matrix} of shape (n_samples, n_classes)
        1 where a class is a candidate of a row.
    beta : float, default=0.95
        β, the share of a row's confidence that comes from its neighbours.

    Returns
    -------
    ndarray of shape (n_samples, n_classes)
        The confidences F. Each row sums to 1, and is zero off its candidates.

    References
    ----------
    Dong, Hang, Wei and Zhang, "Can Label-Specific Features Help Partial-Label Learning?", AAAI 2023, Eq. 2–3.

    Examples
    --------
    The first row is sure of class 0, and persuades the second:

    >>> from ucl.stages import neighbour_graph, propagate
    >>> propagate(neighbour_graph([[0], [1]]), [[1, 0], [1, 1]], beta=0.8).round(2).tolist()
    [[1.0, 0.0], [0.9, 0.1]]
    """
    offered = check_candidates(as_indicator(candidates), len(graph.neighbours))
    return propagate_in_rounds(graph.neighbours, graph.weights, offered, beta).confidence


def propagate_in_rounds(
    neighbours: IntArray, weights: FloatArray, candidates: BoolArray, beta: float, max_rounds: int = MAX_ROUNDS
) -> Propagation:
    """As `propagate`, for any weights, and with every round kept."""
    key = ("propagation", key_part(neighbours, weights, candidates), beta, max_rounds)
    return cached(key, lambda: _iterate(neighbours, weights, candidates, beta, max_rounds))


def _iterate(
    neighbours: IntArray, weights: FloatArray, candidates: BoolArray, beta: float, max_rounds: int
) -> Propagation:
    rows, classes = np.nonzero(candidates)
    flow = _flow_between_candidates(neighbours, beta * weights, candidates)
    current = start = 1 / candidates.sum(axis=1)[rows]
    history, kept = [start.astype(np.float32)], (1 - beta) * start
    for index in range(max_rounds):
        checkpoint("propagation", index / max_rounds)
        mixed = flow @ current + kept
        totals = np.bincount(rows, mixed)[rows]
        updated = np.divide(mixed, totals, out=current.copy(), where=totals > 0)
        change, current = updated - current, updated
        history.append(current.astype(np.float32))
        if _is_small(change, classes, candidates):
            break
    return Propagation(unpack(current, candidates), np.array(history))


def _is_small(change: FloatArray, classes: IntArray, candidates: BoolArray) -> bool:
    """The average and the longest column are no longer than the spectral norm, and rule out most rounds sooner."""
    return bool(
        change.dot(change) < candidates.shape[1] * TOLERANCE**2
        and np.bincount(classes, change**2).max() < TOLERANCE**2
        and _spectral_norm(change, candidates) < TOLERANCE
    )


def _spectral_norm(values: FloatArray, candidates: BoolArray) -> float:
    matrix = unpack(values, candidates)
    return float(np.sqrt(abs(np.linalg.eigvalsh(matrix.T @ matrix)[-1])))


def change_sizes(propagation: Propagation, candidates: BoolArray) -> FloatArray:
    """The spectral norm of each round's change."""
    return np.array([_spectral_norm(change, candidates) for change in np.diff(propagation.history, axis=0)])


def _flow_between_candidates(neighbours: IntArray, weights: FloatArray, candidates: BoolArray) -> sparse.csr_array:
    """W restricted to (row, class) candidates, so that a round costs the same for 171 classes as for 3."""
    rows, classes = np.nonzero(candidates)
    position = np.full(candidates.shape, -1, dtype=np.int32)
    position[rows, classes] = np.arange(len(rows))
    sources = position[neighbours[rows], classes[:, None]]
    present = sources >= 0
    starts = np.concatenate([[0], present.sum(axis=1).cumsum()])
    return sparse.csr_array((weights[rows][present], sources[present], starts), shape=(len(rows), len(rows)))
