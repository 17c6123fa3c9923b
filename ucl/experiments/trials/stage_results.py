"""What each of UCL's stages makes of a training set. The maps are drawn from this."""

from collections.abc import Callable
from functools import partial

from sklearn.base import clone

from ucl._numerics.arrays import BoolArray, FloatArray, IntArray
from ucl._runtime.lazy import lazy
from ucl._runtime.steps import Step, StepResults, run_until
from ucl.models.rescaling import find_rescaling
from ucl.models.ucl import UCL
from ucl.stages.features import LabelSpecificFeatures, label_specific_features
from ucl.stages.graph import Graph, neighbour_graph
from ucl.stages.propagation import Propagation, propagate_in_rounds
from ucl.stages.prototypes import Prototypes, find_prototypes
from ucl.stages.regions import region_sizes
from ucl.stages.strategies import partition


def run_stages(model: UCL, X: FloatArray, candidates: BoolArray, last: Step) -> StepResults:
    """Run the model's own `fit`, only as far as is asked for, so that the cheap views need not wait for clustering."""
    return run_until(last, lambda: clone(model).fit(X, candidates))


class StageResults:
    """`run` gives the results of the steps up to the one that it is asked for."""

    def __init__(self, run: Callable[[Step], StepResults], X: FloatArray, candidates: BoolArray) -> None:
        self._run, self._X, self.candidates = run, X, candidates

    @classmethod
    def of(cls, model: UCL, X: FloatArray, candidates: BoolArray) -> "StageResults":
        return cls(partial(run_stages, model, X, candidates), X, candidates)

    @lazy
    def X(self) -> FloatArray:
        """The rows in the units that the stages work in, which differ from X's only where those are extreme."""
        return find_rescaling(self._X, UCL._usable_range).apply(self._X)

    @lazy
    def _up_to_regions(self) -> StepResults:
        return self._run(partition)

    @lazy
    def _up_to_features(self) -> StepResults:
        return self._run(label_specific_features)

    @property
    def graph(self) -> Graph:
        return self._up_to_regions.of(neighbour_graph)

    @property
    def propagation(self) -> Propagation:
        return self._up_to_regions.of(propagate_in_rounds)

    @property
    def confidence(self) -> FloatArray:
        return self.propagation.confidence

    @property
    def regions(self) -> IntArray:
        return self._up_to_regions.of(partition)

    @lazy
    def region_sizes(self) -> IntArray:
        return region_sizes(self.regions)

    @property
    def prototypes(self) -> Prototypes:
        return self._up_to_features.of(find_prototypes)

    @property
    def features(self) -> LabelSpecificFeatures:
        return self._up_to_features.of(label_specific_features)

    @property
    def notes(self) -> list[str]:
        """Every way in which these stages departed from the paper's."""
        return [*self.graph.notes, *self.prototypes.notes]
