"""Stage 2: confidences flow along the graph, within each row's candidates (Eq. 2–3)."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from ucl._numerics.arrays import BoolArray, FloatArray, IntArray
from ucl._numerics.neighbours import Neighbours
from ucl._runtime.context import checkpoint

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


def uniform_confidence(candidates: BoolArray) -> FloatArray:
    return candidates / candidates.sum(axis=1, keepdims=True)


def top_candidate(scores: FloatArray, candidates: BoolArray) -> IntArray:
    return np.where(candidates, scores, -np.inf).argmax(axis=1)


def propagate(
    neighbours: Neighbours, weights: FloatArray, candidates: BoolArray, *, beta: float, max_rounds: int = MAX_ROUNDS
) -> Propagation:
    """Repeat F ← βWF + (1 − β)P, masked and renormalised, until the change's spectral norm is under 1e-4."""
    rows, classes = np.nonzero(candidates)
    flow = _flow_between_candidates(neighbours, beta * weights, candidates)
    current = start = 1 / candidates.sum(axis=1)[rows]
    history = [start.astype(np.float32)]
    for index in range(max_rounds):
        checkpoint("propagation", index / max_rounds)
        mixed = flow @ current + (1 - beta) * start
        totals = np.bincount(rows, mixed)[rows]
        updated = np.divide(mixed, totals, out=current.copy(), where=totals > 0)
        change, current = updated - current, updated
        history.append(current.astype(np.float32))
        # The longest column is a cheap lower bound that rules out most rounds.
        if np.bincount(classes, change**2).max() < TOLERANCE**2 and spectral_norm(change, candidates) < TOLERANCE:
            break
    return Propagation(unpack(current, candidates), np.array(history))


def unpack(values: FloatArray, candidates: BoolArray) -> FloatArray:
    """Spread one value per candidate over an (n, L) matrix."""
    matrix = np.zeros(candidates.shape)
    matrix[candidates] = values
    return matrix


def spectral_norm(values: FloatArray, candidates: BoolArray) -> float:
    matrix = unpack(values, candidates)
    return float(np.sqrt(abs(np.linalg.eigvalsh(matrix.T @ matrix)[-1])))


def change_sizes(propagation: Propagation, candidates: BoolArray) -> FloatArray:
    """The spectral norm of each round's change."""
    return np.array([spectral_norm(change, candidates) for change in np.diff(propagation.history, axis=0)])


def _flow_between_candidates(neighbours: Neighbours, weights: FloatArray, candidates: BoolArray) -> sparse.csr_array:
    """W restricted to (row, class) candidates, so that a round costs the same for 171 classes as for 3."""
    rows, classes = np.nonzero(candidates)
    position = np.full(candidates.shape, -1, dtype=np.int32)
    position[rows, classes] = np.arange(len(rows))
    sources = position[neighbours.indices[rows], classes[:, None]]
    present = sources >= 0
    starts = np.concatenate([[0], present.sum(axis=1).cumsum()])
    return sparse.csr_array((weights[rows][present], sources[present], starts), shape=(len(rows), len(rows)))
