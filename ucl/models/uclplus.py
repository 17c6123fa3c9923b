"""UCL+: UCL with a second view of the data, and with the evidence in which labels occur together."""

from typing import Any, ClassVar

import numpy as np

from ucl._numerics.arrays import FloatArray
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
from ucl.models.base import PerClassClassifier
from ucl.models.constraints import SWITCH, Constraint
from ucl.models.cooccurrence import explanation_shares
from ucl.models.sure import SURE
from ucl.models.ucl import UCL
from ucl.stages.features import FeatureMap, PlainFeatures
from ucl.stages.runner import Stages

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
        partition: str = "pun",
        clustering: str = CLUSTERING.default,
        classifier: SURE | None = None,
        solver: str = SOLVER.default,
        random_state: Any = 0,
        blend: bool = BLEND.default,
        cooccurrence: bool = COOCCURRENCE.default,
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
        )
        self.blend = blend
        self.cooccurrence = cooccurrence

    def _train(self, classifier: PerClassClassifier, stages: Stages) -> None:
        assert isinstance(classifier, SURE)
        bonus: FloatArray = np.zeros(stages.candidates.shape)
        if self.cooccurrence:
            bonus = _COOCCURRENCE_BONUS * explanation_shares(stages.propagation.confidence, stages.candidates)
        classifier._fit_views(stages.X, stages.candidates, self._views(stages), bonus)

    def _views(self, stages: Stages) -> list[FeatureMap]:
        return [PlainFeatures(), stages.features] if self.blend else [stages.features]
