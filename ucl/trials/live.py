"""The trial of a visitor's settings, with what its maps show: each of UCL's stages, and the model's beliefs."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from ucl._numerics.arrays import BoolArray, FloatArray, IntArray
from ucl._numerics.candidates import softmax_within
from ucl._numerics.sampling import sample_rows
from ucl._parameters import CLUSTERING, RIDGE
from ucl._runtime.environment import Key, cached, digest, is_cached
from ucl._runtime.lazy import lazy
from ucl.datasets.record import Dataset, content_key, take_rows
from ucl.models.foreign import final_step
from ucl.models.rescaling import find_rescaling
from ucl.models.ucl import UCL, StagesSoFar
from ucl.stages.features import LabelSpecificFeatures
from ucl.stages.graph import Graph
from ucl.stages.propagation import Propagation
from ucl.stages.prototypes import Prototypes
from ucl.stages.regions import region_sizes
from ucl.stages.strategies import PAPERS_STRATEGY
from ucl.trials.settings import OF_STAGES, Settings, with_stages
from ucl.trials.specs import Splitting
from ucl.trials.trial import FoldResult, Trial, class_scores, run_stages

# Of a fit this quick, the steps up to the regions take less time than handing them to another process.
_QUICK_SECONDS = 0.5
_GLIMPSED_ROWS = 400


class StageResults:
    """Each result is computed on first use, so that a map of the regions does not wait for the clustering."""

    def __init__(self, run: Callable[[bool], StagesSoFar], X: FloatArray, candidates: BoolArray) -> None:
        """`run` is `run_stages`, with all but its last argument given."""
        self._run, self._X, self.candidates = run, X, candidates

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


class LiveTrial(Trial):
    def __init__(self, source: Dataset, settings: Settings) -> None:
        super().__init__(source, settings.data, settings.model, settings.splits, settings.seed)
        self.settings = settings

    def remake(self) -> Callable[[Dataset], Trial]:
        # The rule that the sidebar holds for the maps is a user's code too, even while the method makes no use of it.
        unused = {} if self.model_spec.method.has_stages else {name: getattr(Settings, name) for name in OF_STAGES}
        return partial(LiveTrial, settings=replace(self.settings, **unused))

    def with_settings(self, **changes: Any) -> "LiveTrial":
        return LiveTrial(self.source, self.settings.with_changes(**changes))

    def without(self, row: int) -> tuple["LiveTrial", IntArray]:
        """Return the trial whose `model` is that of the fold in which a row of the pool is tested, and its rows.

        With draws, or for a row that no fold tests, that is this trial.
        """
        train = next((train for train, test in self.folds if row in test), None)
        if self.splitting is Splitting.DRAWS or train is None:
            return self, self.rows_of_data
        key = ("training rows", content_key(self.pool), digest(train), "without folds")
        rows = cached(key, lambda: replace(take_rows(self.pool, train), folds=None))
        return LiveTrial(rows, self.settings.with_changes(preprocessing=self.preprocessing, subsample=False)), train

    @lazy
    def stages(self) -> StageResults:
        """UCL's stages on `data`."""
        return StageResults(self.with_stages._stages_so_far, self.X, self.candidates)

    @property
    def with_stages(self) -> "LiveTrial":
        """This trial; or for a method without stages, that of the method on UCL's features."""
        settings = with_stages(self.settings)
        return self if settings is self.settings else LiveTrial(self.source, settings)

    @lazy
    def model(self) -> Any:
        """The estimator with this trial's settings, fitted on `data`."""
        return cached(("model", *self.key), lambda: self.offloaded(LiveTrial._fit))

    @property
    def are_stages_cached(self) -> bool:
        return is_cached(self.with_stages._stages_key(with_features=True))

    def scores(self, rows: FloatArray) -> FloatArray:
        """Return `model`'s class scores for raw feature rows."""
        return class_scores(self.model, self.transform(rows))

    def _stages_key(self, with_features: bool) -> Key:
        return ("stages", *self.key, with_features)

    def _stages_so_far(self, with_features: bool) -> StagesSoFar:
        with_features = with_features or self.are_stages_cached
        is_quick = self.seconds < _QUICK_SECONDS and not (self.settings.equal_prototypes or self.settings.disambiguator)
        if not with_features and is_quick:
            return self._run_stages(with_features)
        return cached(self._stages_key(with_features), lambda: self._stages_from_a_worker(with_features))

    def _stages_from_a_worker(self, with_features: bool) -> StagesSoFar:
        if not with_features or self.splitting is not Splitting.DRAWS or self.has_fold(0):
            return self.offloaded(LiveTrial._run_stages, with_features)
        # The maps show the first draw, so the worker that makes their stages can take a glimpse for little more.
        stages, glimpse = self.offloaded(LiveTrial._run_stages_and_glimpse)
        cached(self.split_key(*self._glimpsed), lambda: glimpse)
        return stages

    def glimpse(self) -> FoldResult:
        """Return the first split's result on only some of its test rows, for when there is no time for more."""
        if self.has_fold(0):
            return self.fold(0)
        return cached(self.split_key(*self._glimpsed), lambda: self.offloaded(Trial._evaluate, *self._glimpsed, False))

    @lazy
    def _glimpsed(self) -> tuple[IntArray, IntArray]:
        train, test = self.folds[0]
        return train, test[sample_rows(len(test), _GLIMPSED_ROWS, 0)]

    def _run_stages_and_glimpse(self) -> tuple[StagesSoFar, FoldResult]:
        reports: list[StagesSoFar] = []
        glimpse = self._evaluate(*self._glimpsed, False, reports.append)
        return reports[-1], glimpse

    def _run_stages(self, with_features: bool) -> StagesSoFar:
        # No stage depends on the ridge, which may be slow to choose.
        return run_stages(self.with_settings(ridge=RIDGE.default).new_model(), self.X, self.candidates, with_features)

    def _fit(self) -> Any:
        model = self.new_model().fit(self.X, self.candidates)
        # A user's stages have done their work, and may not be ones that can be sent back.
        usual = {"partition": PAPERS_STRATEGY.name, "clustering": CLUSTERING.default, "disambiguator": None}
        return model.set_params(**usual) if isinstance(model, UCL) else model


def log_probabilities(model: Any, X: FloatArray) -> FloatArray:
    return np.log(final_step(model)._probabilities(class_scores(model, X)) + 1e-30)


def beliefs_of(model: Any, X: FloatArray, candidates: BoolArray) -> FloatArray:
    """Its own confidences if it keeps any, and otherwise its probabilities within each row's candidates."""
    own = getattr(model, "confidence_", None)
    return softmax_within(log_probabilities(model, X), candidates) if own is None else own


def beliefs(trial: Trial) -> FloatArray:
    """For UCL they are propagation's confidences."""
    if isinstance(trial, LiveTrial) and trial.model_spec.method.has_stages:
        return trial.stages.confidence
    return cached(("beliefs", *trial.key), lambda: trial.offloaded(_fit_and_ask))


def _fit_and_ask(trial: Trial) -> FloatArray:
    return beliefs_of(trial.new_model().fit(trial.X, trial.candidates), trial.X, trial.candidates)
