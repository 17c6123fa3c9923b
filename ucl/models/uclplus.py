"""UCL+: UCL with a second view of the data, and with the evidence in which labels occur together."""

from typing import Any, ClassVar

import numpy as np

from ucl._numerics.arrays import FloatArray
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
        n_neighbors: int = 10,
        sigma: float = 1.0,
        beta: float = 0.95,
        tau_high: float = 0.6,
        tau_low: float = 0.2,
        alpha: float = 0.5,
        rho: float = 0.2,
        partition: str = "pun",
        clustering: str = "spectral",
        classifier: SURE | None = None,
        solver: str = "auto",
        random_state: Any = 0,
        blend: bool = True,
        cooccurrence: bool = True,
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
