"""A user's function or estimator in the place of propagation."""

from typing import Any

import numpy as np
from scipy import sparse

from ucl._formats.names import name_of_value
from ucl._numerics.arrays import BoolArray, FloatArray, Rows
from ucl._numerics.candidates import uniform_confidence
from ucl.models.foreign import final_step, seeded_copy
from ucl.stages.propagation import Propagation


def is_disambiguator(value: Any) -> bool:
    return (callable(value) or hasattr(value, "fit")) and not isinstance(value, type)


def disambiguate(disambiguator: Any, X: Rows, candidates: BoolArray, seed: int) -> Propagation:
    """Return its confidences as a propagation of one round. It gets copies, so that it may write to them."""
    name = name_of_value(disambiguator)
    if hasattr(disambiguator, "fit"):
        estimator = seeded_copy(disambiguator, seed)
        estimator.fit(X.copy(), candidates.copy())
        if not hasattr(final_step(estimator), "confidence_"):
            raise ValueError(
                f"The disambiguator {name} has no confidence_ after its fit. Set that, or pass a function."
            )
        given = final_step(estimator).confidence_
    else:
        given = disambiguator(X.copy(), candidates.copy())
    confidence = _within_candidates(given.toarray() if sparse.issparse(given) else given, candidates, name)
    return Propagation(confidence, np.array([uniform_confidence(candidates), confidence], np.float32)[:, candidates])


def _within_candidates(given: Any, candidates: BoolArray, name: str) -> FloatArray:
    """Zero the non-candidates and rescale each row, as Eq. 3 does. A row with nothing left is split evenly."""
    if np.shape(given) != candidates.shape:
        found = "None" if given is None else f"shape {np.shape(given)}"
        raise ValueError(
            f"The disambiguator {name} gave {found}. It must give shape {candidates.shape} (rows, classes)."
        )
    values = np.where(candidates, np.asarray(given, dtype=float), 0)
    if not (np.isfinite(values) & (values >= 0)).all():
        raise ValueError(
            f"The disambiguator {name} gave a confidence that is negative or not finite. Give shares from 0 up."
        )
    totals = values.sum(axis=1, keepdims=True)
    return np.divide(values, totals, out=uniform_confidence(candidates), where=totals > 0)
