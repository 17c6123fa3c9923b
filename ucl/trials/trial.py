"""One model on one dataset under one seed: its folds or draws, and its scores on each."""

import time
from collections.abc import Callable, Hashable, Iterator
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass
from functools import partial
from typing import Any, TypeVar

import numpy as np
from sklearn.base import clone

from ucl._numerics.arrays import BoolArray, FloatArray, IntArray
from ucl._numerics.neighbours import APPROXIMATING_LIBRARY, is_slow_to_search
from ucl._runtime.environment import Key, Work, cached, caching, digest, is_cached, offload, working_with
from ucl._runtime.lazy import lazy
from ucl.datasets.record import UNKNOWN, Dataset, bare, candidates_of, content_key, require_features, take_rows
from ucl.models.estimator import Estimator
from ucl.models.foreign import class_shares, final_step, fitted, predict_columns, seeding_numpy, set_arguments
from ucl.models.ridges import classifier_of, fitted_ridge
from ucl.models.ucl import UCL, Callback, StagesSoFar
from ucl.stages.strategies import PAPERS_STRATEGY, as_strategy, is_oracle, with_true_labels
from ucl.trials import metrics
from ucl.trials.costs import estimate_bytes, estimate_seconds
from ucl.trials.metrics import Metrics
from ucl.trials.preparation import (
    long_tailed,
    make_folds,
    prepare,
    preprocess,
    preprocessing_steps,
    resolve_preprocessing,
    splitting_of,
)
from ucl.trials.specs import (
    DataSpec,
    ModelSpec,
    Splits,
    Splitting,
    build,
    has_user_code,
    strategy_of,
    tuning_fields,
    tuning_of,
)
from ucl.trials.tuning import best_values
from ucl.trials.user_code import plain

T = TypeVar("T")


@dataclass(frozen=True)
class FoldResult:
    rows: IntArray
    predicted: IntArray
    probability: FloatArray
    """The probability that the model gives its choice; NaN for a user's estimator."""
    metrics: Metrics
    notes: tuple[str, ...]
    chosen: tuple[tuple[str, Any], ...]
    """What tuning picked."""
    accuracy_by_block: str
    """Only a draw has this and the next."""
    covering_by_block: str


class Trial:
    """Everything is computed on first use, through the cache in force.

    `pool` is all the rows that are trained or tested on. `data` is those that the maps show: the whole pool, or where
    training sets are drawn, the first of them.
    """

    def __init__(self, source: Dataset, data: DataSpec, model: ModelSpec, splits: Splits, seed: int) -> None:
        self.source, self.data_spec, self.model_spec, self.splits, self.seed = source, data, model, splits, seed
        self.pool = prepare(source, data, seed)
        self.splitting = splitting_of(self.pool)
        self.preprocessing = resolve_preprocessing(model.preprocessing, self.pool)

    def remake(self) -> Callable[[Dataset], "Trial"]:
        """Return a way to make this trial on a dataset, which can be sent to another process."""
        return partial(Trial, data=self.data_spec, model=self.model_spec, splits=self.splits, seed=self.seed)

    @property
    def split_seed(self) -> int:
        """Two trials with the same one have the same training rows in each fold or draw."""
        return {Splitting.FOLDS: self.seed, Splitting.DRAWS: self.splits.seeds[0]}.get(self.splitting, 0)

    @lazy
    def whole_folds(self) -> list[tuple[IntArray, IntArray]]:
        """`folds`, before any imbalance thins their training rows."""
        return make_folds(self.pool, self.splits.n_folds, self.split_seed, self.data_spec.train_size)

    @lazy
    def folds(self) -> list[tuple[IntArray, IntArray]]:
        """The training and test rows of each fold or draw, as rows of the pool."""
        thinned = partial(long_tailed, self.source, self.data_spec, self.seed, self.split_seed)
        return [(thinned(train), test) for train, test in self.whole_folds]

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
    def seconds(self) -> float:
        """The estimated time of one fit."""
        return estimate_seconds(self.model_spec, self.pool, self.data_spec.train_size)

    @lazy
    def model_key(self) -> Hashable:
        model = self.model_spec
        return (
            model.method,
            model.parameters,
            repr(tuning_fields(model)),
            self._is_equalled,
            self.preprocessing,
            self.seed,
        )

    @property
    def _is_equalled(self) -> bool:
        return self.model_spec.equal_prototypes and strategy_of(self.model_spec) not in ("", PAPERS_STRATEGY.name)

    @lazy
    def key(self) -> Key:
        """Equal for two trials exactly when they would fit the same model to the same `data`."""
        return (content_key(self.data), self.model_key)

    @property
    def splits_key(self) -> Key:
        """Equal for two trials whose folds hold the same rows, so that their scores can be paired."""
        rows = (content_key(self.source), len(self.pool.X), digest(self.folds[0][1]))
        return (*rows, self.score_name, len(self.folds), self.seed)

    def transform(self, rows: FloatArray) -> FloatArray:
        """Return raw feature rows, preprocessed as `data`'s were."""
        return self._preprocess(self.data.X, rows)[1]

    def new_model(self) -> Any:
        """Return an unfitted estimator, to be fitted on `data`."""
        return self._new_model(self.X, self.candidates, self.data.y)[0]

    def predict(self, rows: FloatArray) -> IntArray:
        """Return the classes of raw feature rows, by the model that is fitted on `data`."""
        return self.offloaded(Trial._predict, rows)

    def split_key(self, train: IntArray, test: IntArray, timed: bool = False) -> Key:
        return ("fold", content_key(self.pool), self.model_key, digest(train, test), timed)

    def fold_key(self, fold: int, timed: bool = False) -> Key:
        return self.split_key(*self.folds[fold], timed)

    def has_fold(self, fold: int, timed: bool = False) -> bool:
        return is_cached(self.fold_key(fold, timed))

    def fold(self, fold: int, timed: bool = False) -> FoldResult:
        """Train without the fold's test rows, and predict them.

        A `timed` fit shares no stage with other fits. Its result also serves those who don't need its time.
        """
        result = cached(self.fold_key(fold, timed), lambda: self.offloaded(Trial._evaluate, *self.folds[fold], timed))
        cached(self.fold_key(fold), lambda: result)
        return result

    def offloaded(self, method: Callable[..., T], *arguments: Any) -> T:
        """Return `method(self, *arguments)`, from a worker process if there is one."""
        model, rows = self.model_spec, cached(("bare", content_key(self.pool)), lambda: bare(self.pool))
        cost = self.seconds, estimate_bytes(model, rows, self.data_spec.train_size)
        library = APPROXIMATING_LIBRARY if model.method.has_stages and is_slow_to_search(self.data.X) else ""
        call, is_users = (self.remake(), method, *arguments), has_user_code(self.data_spec, model)
        return offload(Work(_on_trial, rows, call, *cost, content_key(rows), is_users, library=library))

    def _predict(self, rows: FloatArray) -> IntArray:
        with self._fitted(model := self.new_model(), self.X, self.candidates):
            return self._predictions(model, self.transform(rows))[0]

    def _preprocess(self, train: FloatArray, *others: FloatArray) -> list[FloatArray]:
        require_features(self.pool)
        return preprocess(preprocessing_steps(self.preprocessing, self.pool, *others), train, *others)

    def _new_model(
        self, X: FloatArray, candidates: BoolArray, true_labels: IntArray | None
    ) -> tuple[Any, dict[str, Any]]:
        """Return a model to fit on these rows, and what tuning picked for it. Only an oracle gets the true labels."""
        spec = self.model_spec
        new_model = partial(build, spec, X.shape[1], self.seed)
        chosen = {}
        if tuning_of(spec):
            with caching():  # the values share the stages that they don't change
                chosen = best_values(spec, new_model, X, candidates, true_labels, self.seed)
        model = set_arguments(new_model(), chosen)
        if self._is_equalled:
            papers = run_stages(clone(model).set_params(partition=PAPERS_STRATEGY.name), X, candidates, True).prototypes
            assert papers is not None
            model.set_params(n_prototypes=list(map(len, papers.by_class)))
        if spec.method.has_stages and is_oracle(strategy := as_strategy(strategy_of(spec))):
            model.set_params(partition=with_true_labels(strategy, true_labels))
        return model, chosen

    def _truth(self, rows: IntArray) -> IntArray | None:
        return None if self.pool.y is None else self.pool.y[rows]

    def _evaluate(self, train: IntArray, test: IntArray, timed: bool, callback: Callback | None = None) -> FoldResult:
        """Only a method with stages takes a `callback`."""
        all_candidates = candidates_of(self.pool)
        key = ("preprocessing", content_key(self.pool), self.preprocessing, digest(train, test))
        X_train, X_test = cached(key, lambda: self._preprocess(self.pool.X[train], self.pool.X[test]))
        candidates, truth, start = all_candidates[train], self._truth(train), time.perf_counter()
        with working_with(cache=None) if timed else nullcontext():
            model, chosen = self._new_model(X_train, candidates, truth)
            with self._fitted(model, X_train, candidates, callback):
                predicted, probability = self._predictions(model, X_test)
                seconds = time.perf_counter() - start
                disambiguation = _disambiguation(model, X_train, candidates, truth)
        scorer, last = classifier_of(model), final_step(model)
        measured = Metrics(
            seconds=seconds,
            accuracy=metrics.accuracy(predicted, self._truth(test)),
            covering=float(metrics.is_covered(predicted, all_candidates[test]).mean()),
            disambiguation=disambiguation,
            features=X_train.shape[1],
            effective_parameters=getattr(scorer, "effective_parameters_", np.nan),
            fitted_ridge=fitted_ridge(scorer),
            **metrics.accuracy_by_third(predicted, self.pool.y, test),
        )
        if isinstance(last, UCL):
            counts = [each.shape[0] for each in last.prototypes_]
            measured = metrics.stage_metrics(measured, last.regions_, counts, candidates, truth)
        notes = getattr(model, "notes_", ()) if isinstance(model, Estimator) else ()
        picked = tuple((name, plain(value)) for name, value in chosen.items())
        return FoldResult(
            test, predicted, probability, measured, tuple(notes), picked, *self._by_block(test, predicted)
        )

    @contextmanager
    def _fitted(
        self, model: Any, X: FloatArray, candidates: BoolArray, callback: Callback | None = None
    ) -> Iterator[None]:
        if self.model_spec.method.fingerprint:
            with fitted(model, X, candidates, self.seed):
                yield
            return
        # A user's rule or stage may draw from NumPy's global generator.
        with seeding_numpy(self.seed) if has_user_code(DataSpec(), self.model_spec) else nullcontext():
            model._fit_with_callback(X, candidates, callback) if callback else model.fit(X, candidates)
        yield

    def _predictions(self, model: Any, X: FloatArray) -> tuple[IntArray, FloatArray]:
        """Return the predictions, and the probability that the model gives each."""
        if self.model_spec.method.fingerprint:
            return predict_columns(model, X.copy(), len(self.pool.class_names)), np.full(len(X), np.nan)
        scores = class_scores(model, X)
        return scores.argmax(axis=1), final_step(model)._probabilities(scores).max(axis=1)

    def _by_block(self, test: IntArray, predicted: IntArray) -> tuple[str, str]:
        """Return a draw's accuracy and covering rate in each block of rows."""
        if self.splitting is not Splitting.DRAWS:
            return "", ""
        truth, n_rows = self._truth(test), len(self.pool.X)
        is_covered = metrics.is_covered(predicted, candidates_of(self.pool)[test])
        covering = metrics.by_block(is_covered / len(test), test, n_rows)
        if truth is None or (truth == UNKNOWN).all():
            return "", covering
        return metrics.by_block((predicted == truth) / (truth != UNKNOWN).sum(), test, n_rows), covering


def _disambiguation(model: Any, X: FloatArray, candidates: BoolArray, y: IntArray | None) -> float:
    """A model that keeps no confidences for its training rows is judged by its scores for them."""
    if y is None:
        return np.nan
    own = getattr(final_step(model), "confidence_", ())
    scores = own if np.shape(own) == candidates.shape else class_shares(model, X, candidates.shape[1])
    return metrics.disambiguation_accuracy(np.where(candidates, scores, -1), y)


def _on_trial(pool: Dataset, trial_on: Callable[[Dataset], Trial], method: Callable[..., T], *arguments: Any) -> T:
    return method(trial_on(pool), *arguments)


def class_scores(model: Any, X: FloatArray) -> FloatArray:
    """Return the scores of one of our classifiers, alone or at the end of a pipeline."""
    return model[-1].class_scores(model[:-1].transform(X)) if hasattr(model, "steps") else model.class_scores(X)


def run_stages(model: UCL, X: FloatArray, candidates: BoolArray, with_features: bool) -> StagesSoFar:
    """Run the model's own fit, and stop it after the regions or after the features."""
    reports: list[StagesSoFar] = []

    def keep_and_stop(stages: StagesSoFar) -> bool:
        reports.append(stages)
        return stages.features is not None or not with_features

    clone(model)._fit_with_callback(X, candidates, keep_and_stop)
    return reports[-1]
