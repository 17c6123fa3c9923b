"""The one record from which the cache keys, the URL and the exported script all follow."""

from dataclasses import dataclass, replace
from typing import Any

UPLOAD = "upload"
MAX_SEED = 1_000_000
LIVE_METHODS = ("ucl", "ucl-plus")
CLASSIFIERS = {"sure": "SURE", "pl-knn": "PL-KNN", "pl-svm": "PL-SVM"}
PREPROCESSING = {
    "auto": "Automatic",
    "none": "None",
    "standardize": "Standardize",
    "unit": "Standardize + unit rows",
}


@dataclass(frozen=True)
class Settings:
    dataset: str = "glass"
    overlap: float = 0.3
    p: float = 1.0
    r: int = 1
    epsilon: float | None = None
    subsample: bool = True
    """Whether data too large to be live is cut down."""
    truth: bool = True
    """Whether true labels are shown. Hidden, they make the candidates and nothing else."""
    preprocessing: str = "auto"
    seed: int = 0
    n_folds: int = 10

    method: str = "ucl"
    n_neighbors: int = 10
    sigma: float = 1.0
    beta: float = 0.95
    tau_high: float = 0.6
    tau_low: float = 0.2
    alpha: float = 0.5
    rho: float = 0.2
    partition: str = "pun"
    clustering: str = "spectral"
    classifier: str = "sure"
    solver: str = "auto"
    blend: bool = True
    cooccurrence: bool = True

    def moved(self, **changes: Any) -> "Settings":
        """A copy with changes. A threshold that would pass the other takes it along, and r and ε exclude each other."""
        new = replace(self, **changes)
        if new.tau_low > new.tau_high:
            meeting = new.tau_high if "tau_high" in changes else new.tau_low
            new = replace(new, tau_low=meeting, tau_high=meeting)
        if new.epsilon is not None and new.r != 1:
            new = replace(new, r=1) if "epsilon" in changes else replace(new, epsilon=None)
        return new
