"""The only fit that sees true labels: the ablation's ceiling."""

import numpy as np

from ucl._numerics.arrays import BoolArray, FloatArray, IntArray
from ucl.datasets.record import UNKNOWN
from ucl.models.ucl import UCL
from ucl.models.uclplus import UCLPlus
from ucl.stages.runner import Stages

ORACLE = "oracle"


class OracleUCL(UCL):
    """Partitions by the true labels, where known. Its classifier still learns from the candidates."""

    true_labels: IntArray

    def _stages(self, X: FloatArray, candidates: BoolArray) -> Stages:
        def truth(stages: Stages) -> FloatArray:
            one_hot = self.true_labels[:, None] == np.arange(candidates.shape[1])
            return np.where((self.true_labels == UNKNOWN)[:, None], stages.propagation.confidence, one_hot)

        return Stages(X, candidates, self._stage_parameters(), revise=truth)


class OracleUCLPlus(OracleUCL, UCLPlus):
    """The same partition under UCL+'s classifier."""


def as_oracle(model: UCL, true_labels: IntArray | None) -> OracleUCL:
    if true_labels is None:
        raise ValueError("The oracle partition needs true labels, and this dataset has none. Choose another strategy.")
    oracle = (OracleUCLPlus if isinstance(model, UCLPlus) else OracleUCL)(
        **model.get_params(deep=False) | {"partition": "pn"}
    )
    oracle.true_labels = true_labels
    return oracle
