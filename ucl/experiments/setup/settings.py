"""The one record from which the cache keys, the URL and the exported script all follow."""

from dataclasses import dataclass, replace
from typing import Any

from ucl._parameters import (
    ALPHA,
    AMBIGUOUS_SHARE,
    BETA,
    BLEND,
    CLUSTERING,
    COOCCURRENCE,
    EPSILON,
    FALSE_CANDIDATES,
    N_FOLDS,
    N_NEIGHBORS,
    OVERLAP,
    PREPROCESSING,
    RHO,
    SEED,
    SIGMA,
    SOLVER,
    TAU_HIGH,
    TAU_LOW,
)
from ucl.stages.strategies import PAPERS_STRATEGY

UPLOAD = "upload"


@dataclass(frozen=True)
class Settings:
    dataset: str = "glass"
    overlap: float = OVERLAP.default
    p: float = AMBIGUOUS_SHARE.default
    r: int = FALSE_CANDIDATES.default
    epsilon: float | None = EPSILON.default
    subsample: bool = True
    """Whether data too large to be live is cut down."""
    truth: bool = True
    """Whether true labels are shown. Hidden, they make the candidates and nothing else."""
    preprocessing: str = PREPROCESSING.default
    seed: int = SEED.default
    n_folds: int = N_FOLDS.default

    method: str = "ucl"
    n_neighbors: int = N_NEIGHBORS.default
    sigma: float = SIGMA.default
    beta: float = BETA.default
    tau_high: float = TAU_HIGH.default
    tau_low: float = TAU_LOW.default
    alpha: float = ALPHA.default
    rho: float = RHO.default
    partition: str = PAPERS_STRATEGY.name
    clustering: str = CLUSTERING.default
    classifier: str = "sure"
    solver: str = SOLVER.default
    blend: bool = BLEND.default
    cooccurrence: bool = COOCCURRENCE.default

    @property
    def has_papers_cuts(self) -> bool:
        """Whether the regions are those between τl and τh, which the pages can draw and let the visitor drag."""
        return self.partition == PAPERS_STRATEGY.name

    def with_changes(self, **changes: Any) -> "Settings":
        """A copy with changes. A threshold that would pass the other takes it along, and r and ε exclude each other."""
        new = replace(self, **changes)
        if new.tau_low > new.tau_high:
            meeting = new.tau_high if "tau_high" in changes else new.tau_low
            new = replace(new, tau_low=meeting, tau_high=meeting)
        if new.epsilon is not None and new.r != 1:
            new = replace(new, r=1) if "epsilon" in changes else replace(new, epsilon=None)
        return new
