"""What each of UCL's stages makes of a training set. The maps are drawn from this."""

from collections.abc import Callable
from functools import partial

from sklearn.base import clone

from ucl._numerics.arrays import BoolArray, FloatArray, IntArray
from ucl._runtime.lazy import lazy
from ucl.models.rescaling import find_rescaling
from ucl.models.ucl import UCL, StagesSoFar
from ucl.stages.features import LabelSpecificFeatures
from ucl.stages.graph import Graph
from ucl.stages.propagation import Propagation
from ucl.stages.prototypes import Prototypes
from ucl.stages.regions import region_sizes


def run_stages(model: UCL, X: FloatArray, candidates: BoolArray, with_features: bool) -> StagesSoFar:
    """Run the model's own fit, and stop it after the regions or after the features."""
    reports: list[StagesSoFar] = []

    def keep_and_stop(stages: StagesSoFar) -> bool:
        reports.append(stages)
        return stages.features is not None or not with_features

    clone(model)._fit_with_callback(X, candidates, keep_and_stop)
    return reports[-1]


class StageResults:
    """Each result is computed on first use, so that a map of the regions does not wait for the clustering."""

    def __init__(self, run: Callable[[bool], StagesSoFar], X: FloatArray, candidates: BoolArray) -> None:
        """`run` is `run_stages`, with all but its last argument given."""
        self._run, self._X, self.candidates = run, X, candidates

    @classmethod
    def of(cls, model: UCL, X: FloatArray, candidates: BoolArray) -> "StageResults":
        return cls(partial(run_stages, model, X, candidates), X, candidates)

    @lazy
    def X(self) -> FloatArray:
        """The rows in the units that the stages work in, which differ from X's only where those are extreme."""
        return self.in_own_units(self._X)

    def in_own_units(self, rows: FloatArray) -> FloatArray:
        return find_rescaling(self._X, UCL._usable_range).apply(rows)

    @lazy
    def _up_to_regions(self) -> StagesSoFar:
        return self._run(False)

    @lazy
    def _up_to_features(self) -> StagesSoFar:
        return self._run(True)

    @property
    def graph(self) -> Graph:
        return self._up_to_regions.graph

    @property
    def propagation(self) -> Propagation:
        return self._up_to_regions.propagation

    @property
    def confidence(self) -> FloatArray:
        return self.propagation.confidence

    @property
    def regions(self) -> IntArray:
        return self._up_to_regions.regions

    @lazy
    def region_sizes(self) -> IntArray:
        return region_sizes(self.regions)

    @property
    def prototypes(self) -> Prototypes:
        assert self._up_to_features.prototypes is not None
        return self._up_to_features.prototypes

    @property
    def features(self) -> LabelSpecificFeatures:
        assert self._up_to_features.features is not None
        return self._up_to_features.features

    @property
    def notes(self) -> list[str]:
        """Every way in which these stages departed from the paper's."""
        return [*self.graph.notes, *self.prototypes.notes]
