"""One dataset under one set of settings: the stages that the maps show, and the held-out scores."""

import time
from collections.abc import Callable, Hashable
from contextlib import nullcontext
from dataclasses import replace
from functools import partial
from typing import Any, TypeVar

import numpy as np
from sklearn.base import clone

from ucl._numerics.arrays import BoolArray, FloatArray, IntArray
from ucl._numerics.neighbours import APPROXIMATING_LIBRARY, is_slow_to_search
from ucl._parameters import AUTO, CLUSTERING, RIDGE
from ucl._runtime.cache import Key, digest
from ucl._runtime.environment import cached, is_cached, offload, working_with
from ucl._runtime.lazy import lazy
from ucl._runtime.work import Work
from ucl.datasets.record import UNKNOWN, Dataset, bare, candidates_of, content_key, require_features, take_rows
from ucl.experiments.setup.costs import estimate_bytes, estimate_seconds
from ucl.experiments.setup.methods import build_model, method_of, tuning_of, with_stages
from ucl.experiments.setup.preparation import (
    Splitting,
    make_folds,
    prepare,
    preprocess,
    preprocessing_steps,
    resolve_preprocessing,
    splitting_of,
)
from ucl.experiments.setup.rule_parameters import rule_arguments
from ucl.experiments.setup.settings import Settings, UserPart
from ucl.experiments.setup.user_code import UserMethod
from ucl.experiments.trials import blocks, metrics
from ucl.experiments.trials.held_out import FoldResult, Predictions, class_scores, predictions_of, with_stage_metrics
from ucl.experiments.trials.metrics import Metrics
from ucl.experiments.trials.model_keys import describe_model
from ucl.experiments.trials.stage_results import StageResults, run_stages
from ucl.experiments.trials.tuning import best_arguments
from ucl.models.estimator import Estimator
from ucl.models.foreign import final_step, fit_and_predict, set_arguments
from ucl.models.ridges import classifier_of, fitted_ridge
from ucl.models.ucl import UCL, Callback, StagesSoFar
from ucl.stages.strategies import PAPERS_STRATEGY, as_strategy, is_oracle, with_true_labels

T = TypeVar("T")
# Of a fit this quick, the steps up to the regions take less time than handing them to another process.
_QUICK_SECONDS = 0.5


class Trial:
    """Everything is computed on first use, through the cache in force.

    `pool` is all the rows that are trained or tested on. `data` is those that the maps and the model show: the whole
    pool, or where training sets are drawn, the first of them.
    """

    def __init__(self, source: Dataset, settings: Settings) -> None:
        self.source, self.settings = source, settings
        self.pool = prepare(source, settings)
        self.splitting = splitting_of(self.pool)
        self.preprocessing = resolve_preprocessing(settings.preprocessing, self.pool)

    def with_settings(self, **changes: Any) -> "Trial":
        return Trial(self.source, self.settings.with_changes(**changes))

    @lazy
    def folds(self) -> list[tuple[IntArray, IntArray]]:
        """The training and test rows of each fold or draw, as rows of the pool."""
        return make_folds(self.pool, self.settings.n_folds, self.settings.seed, self.settings.train_size)

    @lazy
    def data(self) -> Dataset:
        if self.splitting is not Splitting.DRAWS:
            return self.pool
        rows = self.rows_of_data
        return cached(("training rows", content_key(self.pool), digest(rows)), lambda: take_rows(self.pool, rows))

    @property
    def rows_of_data(self) -> IntArray:
        """`data`'s rows, as rows of the pool."""
        return self.folds[0][0] if self.splitting is Splitting.DRAWS else np.arange(len(self.pool.X))

    @property
    def train_share(self) -> float:
        return len(self.folds[0][0]) / len(self.pool.X)

    def without(self, row: int) -> tuple["Trial", IntArray]:
        """Return the trial whose `model` is that of the fold in which a row of the pool is tested, and its rows.

        With draws, or for a row that no fold tests, that is this trial.
        """
        train = next((train for train, test in self.folds if row in test), None)
        if self.splitting is Splitting.DRAWS or train is None:
            return self, self.rows_of_data
        key = ("training rows", content_key(self.pool), digest(train), "without folds")
        rows = cached(key, lambda: replace(take_rows(self.pool, train), folds=None))
        return Trial(rows, self.settings.with_changes(preprocessing=self.preprocessing, subsample=False)), train

    @property
    def candidates(self) -> BoolArray:
        return candidates_of(self.data)

    @property
    def score_name(self) -> str:
        """The metric that stands for held-out quality: accuracy, or without true labels the covering rate."""
        return "covering" if self.pool.y is None else "accuracy"

    @lazy
    def X(self) -> FloatArray:
        """`data`'s rows, preprocessed."""
        return self.preprocessed(self.data)

    def preprocessed(self, data: Dataset) -> FloatArray:
        return cached(("preprocessing", content_key(data), self.preprocessing), lambda: self._preprocess(data.X)[0])

    @lazy
    def stages(self) -> StageResults:
        """UCL's stages on `data`."""
        return StageResults(self.with_stages._stages_so_far, self.X, self.candidates)

    @property
    def with_stages(self) -> "Trial":
        """This trial; or for a method without stages, that of the method on UCL's features."""
        settings = with_stages(self.settings)
        return self if settings is self.settings else Trial(self.source, settings)

    @lazy
    def model(self) -> Any:
        """The estimator with this trial's settings, fitted on `data`."""
        return cached(("model", *self.key), lambda: self.offloaded(Trial._fit))

    @lazy
    def seconds(self) -> float:
        """The estimated time of one fit."""
        return estimate_seconds(self.settings, self.pool)

    @lazy
    def model_key(self) -> Hashable:
        settings, method = self.settings, method_of(self.settings)
        tuning = tuple(tuning_of(settings, self.pool).items())
        if isinstance(method, UserMethod):
            key = (method.fingerprint, settings.seed, repr(settings.arguments), repr(tuning))
            return (*key, AUTO) if settings.ridge == AUTO else key
        # Users' stages go by their fingerprints, since result files need a key that lasts beyond this process.
        parts = [part for part in (settings.disambiguator, settings.clustering) if isinstance(part, UserPart)]
        model = describe_model(build_model(settings.with_changes(**{part.setting: "" for part in parts}), self.pool))
        if method.has_stages and (parts or rule_arguments(settings)):
            model = (model, *(part.fingerprint for part in parts), repr(rule_arguments(settings)))
        is_equalled = settings.equal_prototypes and method.has_stages and not settings.has_papers_cuts
        return (model, repr(tuning), is_equalled) if tuning or is_equalled else model

    @lazy
    def key(self) -> Key:
        """Equal for two trials exactly when they would fit the same model to the same data."""
        return (content_key(self.data), self.preprocessing, self.model_key)

    @property
    def splits_key(self) -> Key:
        """Equal for two trials whose folds hold the same rows, so that their scores can be paired."""
        first_test = digest(self.folds[0][1])
        return (
            content_key(self.source),
            len(self.pool.X),
            self.score_name,
            len(self.folds),
            self.settings.seed,
            first_test,
        )

    @property
    def are_stages_cached(self) -> bool:
        return is_cached(self.with_stages._stages_key(with_features=True))

    def scores(self, rows: FloatArray) -> FloatArray:
        """`model`'s class scores for raw feature rows."""
        return class_scores(self.model, self.transform(rows))

    def transform(self, rows: FloatArray) -> FloatArray:
        """Raw feature rows, preprocessed as `data`'s were."""
        return self._preprocess(self.data.X, rows)[1]

    def new_model(self) -> Any:
        """Return an unfitted estimator with this trial's settings, to be fitted on `data`."""
        return self._new_model(self.X, self.candidates, self.data.y)

    def predict(self, rows: FloatArray) -> IntArray:
        """The classes of raw feature rows, by any estimator that is fitted on `data`."""
        return self.offloaded(Trial._predict, rows)

    def fold_key(self, fold: int, timed: bool = False) -> Key:
        return ("fold", content_key(self.pool), self.preprocessing, self.model_key, digest(self.folds[fold][1]), timed)

    def has_fold(self, fold: int) -> bool:
        return is_cached(self.fold_key(fold))

    def fold(self, fold: int, timed: bool = False) -> FoldResult:
        """Train without the fold's test rows, and predict them. A `timed` fit shares no stage with other fits."""
        return cached(self.fold_key(fold, timed), lambda: self.offloaded(Trial._evaluate, fold, timed))

    def offloaded(self, method: Callable[..., T], *arguments: Any) -> T:
        """The method's result, from a worker process if there is one."""
        settings, rows = self.settings, cached(("bare", content_key(self.pool)), lambda: bare(self.pool))
        n_bytes, has_user_code = estimate_bytes(settings, rows), settings != settings.by_name()
        call = (settings, method, *arguments)
        library = APPROXIMATING_LIBRARY if method_of(settings).has_stages and is_slow_to_search(self.data.X) else ""
        return offload(
            Work(_on_trial, rows, call, self.seconds, n_bytes, content_key(rows), has_user_code, library=library)
        )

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
            return self.offloaded(Trial._run_stages, with_features)
        # The maps show the first draw, so the worker that has their stages in its cache can score it for little more.
        stages, first = self.offloaded(Trial._run_stages_and_first_draw)
        cached(self.fold_key(0), lambda: first)
        return stages

    def _run_stages_and_first_draw(self) -> tuple[StagesSoFar, FoldResult]:
        reports: list[StagesSoFar] = []
        first = self._evaluate(0, timed=False, callback=reports.append)
        return reports[-1], first

    def _run_stages(self, with_features: bool) -> StagesSoFar:
        # No stage depends on the ridge, which may be slow to choose.
        return run_stages(self.with_settings(ridge=RIDGE.default).new_model(), self.X, self.candidates, with_features)

    def _fit(self) -> Any:
        model = self.new_model().fit(self.X, self.candidates)
        # A user's stages have done their work, and may not be ones that can be sent back.
        usual = {"partition": PAPERS_STRATEGY.name, "clustering": CLUSTERING.default, "disambiguator": None}
        return model.set_params(**usual) if isinstance(model, UCL) else model

    def _predict(self, rows: FloatArray) -> IntArray:
        return self._fit_and_predict(self.new_model(), self.X, self.candidates, self.transform(rows)).labels

    def _preprocess(self, train: FloatArray, *others: FloatArray) -> list[FloatArray]:
        require_features(self.pool)
        return preprocess(preprocessing_steps(self.preprocessing, self.pool, *others), train, *others)

    def _new_model(self, X: FloatArray, candidates: BoolArray, true_labels: IntArray | None) -> Any:
        """A model to fit on these rows. Only the oracle is given their true labels."""
        settings, new_model = self.settings, partial(build_model, self.settings, self.pool)
        model = new_model()
        if tuning := tuning_of(settings, self.pool):
            set_arguments(model, best_arguments(new_model, tuning, X, candidates, settings.seed))
        if not method_of(settings).has_stages:
            return model
        if settings.equal_prototypes and not settings.has_papers_cuts:
            papers = StageResults.of(clone(model).set_params(partition=PAPERS_STRATEGY.name), X, candidates)
            model.set_params(n_prototypes=list(map(len, papers.prototypes.by_class)))
        if is_oracle(strategy := as_strategy(settings.partition)):
            model.set_params(partition=with_true_labels(strategy, true_labels))
        return model

    def _truth(self, rows: IntArray) -> IntArray | None:
        return None if self.pool.y is None else self.pool.y[rows]

    def _evaluate(self, fold: int, timed: bool, callback: Callback | None = None) -> FoldResult:
        """Only a method with stages takes a `callback`."""
        (train, test), candidates = self.folds[fold], candidates_of(self.pool)
        key = ("preprocessing", content_key(self.pool), self.preprocessing, digest(test))
        X_train, X_test = cached(key, lambda: self._preprocess(self.pool.X[train], self.pool.X[test]))
        start = time.perf_counter()
        with working_with(cache=None) if timed else nullcontext():
            model = self._new_model(X_train, candidates[train], self._truth(train))
            predicted, probability = self._fit_and_predict(model, X_train, candidates[train], X_test, callback)
        scorer = classifier_of(model)
        measured = Metrics(
            seconds=time.perf_counter() - start,
            accuracy=metrics.accuracy(predicted, self._truth(test)),
            covering=float(metrics.is_covered(predicted, candidates[test]).mean()),
            features=X_train.shape[1],
            effective_parameters=getattr(scorer, "effective_parameters_", np.nan),
            fitted_ridge=fitted_ridge(scorer),
        )
        classifier = final_step(model)
        if isinstance(classifier, UCL):
            measured = with_stage_metrics(measured, classifier, candidates[train], self._truth(train))
        notes = getattr(model, "notes_", ()) if isinstance(model, Estimator) else ()
        return FoldResult(test, predicted, probability, measured, tuple(notes), *self._by_block(test, predicted))

    def _by_block(self, test: IntArray, predicted: IntArray) -> tuple[str, str]:
        """Return a draw's accuracy and covering rate in each block of rows."""
        if self.splitting is not Splitting.DRAWS:
            return "", ""
        truth, n_rows = self._truth(test), len(self.pool.X)
        is_covered = metrics.is_covered(predicted, candidates_of(self.pool)[test])
        covering = blocks.as_text(blocks.by_block(is_covered / len(test), test, n_rows))
        if truth is None or (truth == UNKNOWN).all():
            return "", covering
        return blocks.as_text(blocks.by_block((predicted == truth) / (truth != UNKNOWN).sum(), test, n_rows)), covering

    def _fit_and_predict(
        self,
        model: Any,
        X_train: FloatArray,
        candidates: BoolArray,
        X_test: FloatArray,
        callback: Callback | None = None,
    ) -> Predictions:
        if isinstance(self.settings.method, UserMethod):
            labels = fit_and_predict(model, X_train, candidates, X_test, self.settings.seed)
            return Predictions(labels, np.full(len(X_test), np.nan))
        fitted = model._fit_with_callback(X_train, candidates, callback) if callback else model.fit(X_train, candidates)
        return predictions_of(fitted, X_test)


def _on_trial(pool: Dataset, settings: Settings, method: Callable[..., T], *arguments: Any) -> T:
    return method(Trial(pool, settings), *arguments)
