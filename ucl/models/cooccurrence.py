"""Which candidate best explains the company that it keeps."""

import numpy as np
from scipy.special import softmax

from ucl._numerics.arrays import BoolArray, FloatArray

_PSEUDO_ROWS = 2


def explanation_shares(confidence: FloatArray, candidates: BoolArray) -> FloatArray:
    """P(the rest of row i's set | class j is true), normalised over the row's candidates: (n, L).

    Cows nearly always come with grass, but grass seldom with cows, so the set {cow, grass} points to the cow.
    Where false candidates are drawn evenly, no candidate explains a set better than another.
    """
    offered = candidates.astype(float)
    mass = confidence.sum(axis=0)
    usual_rate = (offered.sum(axis=0) - mass) / np.maximum(len(offered) - mass, 1)
    # rate[j, l]: how often l is offered when j is true, pulled towards l's usual rate as a false candidate.
    rate = np.clip(
        (confidence.T @ offered + _PSEUDO_ROWS * usual_rate) / (mass[:, None] + _PSEUDO_ROWS), 1e-4, 1 - 1e-4
    )
    others = ~np.eye(len(rate), dtype=bool)
    log_likelihood = offered @ (others * np.log(rate)).T + (1 - offered) @ (others * np.log1p(-rate)).T
    return softmax(np.where(candidates, log_likelihood, -np.inf), axis=1)


def company_dispersion(confidence: FloatArray, candidates: BoolArray) -> float:
    """How much more unevenly false candidates go with each class than chance would have it.

    It is about 1 where they are drawn at random, and in the tens where cows come with grass.
    """
    n_classes, mass = candidates.shape[1], confidence.sum(axis=0, dtype=float)[:, None]
    others = ~np.eye(n_classes, dtype=bool)
    together = others * (confidence.T @ candidates.astype(confidence.dtype)).astype(float)
    expected = others * together.sum(axis=1, keepdims=True) / max(n_classes - 1, 1)
    by_chance = np.sum(expected * (1 - expected / np.maximum(mass, 1e-9)))
    return float(np.sum((together - expected) ** 2) / by_chance) if by_chance > 1e-3 else 0.0
