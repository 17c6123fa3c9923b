"""UCL+: UCL with a second view of the data, and with the evidence in which labels occur together."""

from typing import Any, ClassVar

import numpy as np

from ucl._numerics.arrays import BoolArray, FloatArray, Rows
from ucl._parameters import (
    ALPHA,
    BETA,
    BLEND,
    CLUSTERING,
    COOCCURRENCE,
    N_NEIGHBORS,
    RHO,
    SIGMA,
    SOLVER,
    TAU_HIGH,
    TAU_LOW,
)
from ucl.models.constraints import SWITCH, Constraint
from ucl.models.cooccurrence import explanation_shares
from ucl.models.feature_maps import FeatureMap, PlainFeatures
from ucl.models.sure import SURE
from ucl.models.ucl import UCL
from ucl.stages.strategies import PAPERS_STRATEGY, Rule, Strategy

# Below SURE's own push of 0.15, so that it settles close calls and can't overrule the features.
_COOCCURRENCE_BONUS = 0.1


class UCLPlus(UCL):
    """UCL's stages unchanged, with two additions to its SURE classifier. This is not the paper's method.

    It takes `UCL`'s parameters and has its attributes, except that `classifier` must be a `SURE`.

    Parameters
    ----------
    blend : score each class by the mean of two regressions, on its own features and on the plain ones.
    cooccurrence : in every retraining round, favour the candidate that best explains the rest of its set.
    """

    _constraints: ClassVar[dict[str, Constraint]] = UCL._constraints | {
        "classifier": Constraint(lambda value: isinstance(value, SURE | None), "None or a SURE"),
        "blend": SWITCH,
        "cooccurrence": SWITCH,
    }

    def __init__(
        self,
        *,
        n_neighbors: int = N_NEIGHBORS.default,
        sigma: float = SIGMA.default,
        beta: float = BETA.default,
        tau_high: float = TAU_HIGH.default,
        tau_low: float = TAU_LOW.default,
        alpha: float = ALPHA.default,
        rho: float = RHO.default,
        partition: str | Strategy | Rule = PAPERS_STRATEGY.name,
        clustering: str = CLUSTERING.default,
        classifier: SURE | None = None,
        solver: str = SOLVER.default,
        random_state: Any = 0,
        blend: bool = BLEND.default,
        cooccurrence: bool = COOCCURRENCE.default,
        n_jobs: int | None = None,
    ) -> None:
        super().__init__(
            n_neighbors=n_neighbors,
            sigma=sigma,
            beta=beta,
            tau_high=tau_high,
            tau_low=tau_low,
            alpha=alpha,
            rho=rho,
            partition=partition,
            clustering=clustering,
            classifier=classifier,
            solver=solver,
            random_state=random_state,
            n_jobs=n_jobs,
        )
        self.blend = blend
        self.cooccurrence = cooccurrence

    def _fit_classifier(self, features: FeatureMap, X: Rows, candidates: BoolArray) -> None:
        assert isinstance(self.classifier_, SURE)
        views = [PlainFeatures(), features] if self.blend else [features]
        bonus: FloatArray = np.zeros(candidates.shape)
        if self.cooccurrence:
            bonus = _COOCCURRENCE_BONUS * explanation_shares(self.confidence_, candidates)
        self.classifier_._fit_views(X, candidates, views, bonus)
