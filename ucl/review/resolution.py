"""What there is to resolve in a dataset, and fitting it: how likely each class is for each row, and for new rows."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from scipy.special import softmax

from ucl._formats.words import counted
from ucl._numerics.arrays import BoolArray, FloatArray, IntArray
from ucl._numerics.calibration import calibrate
from ucl._numerics.candidates import softmax_within
from ucl._numerics.sampling import sample_rows
from ucl._runtime.environment import cached, digest
from ucl._runtime.lazy import lazy
from ucl.datasets.errors import DatasetError
from ucl.datasets.readers.reading import Check
from ucl.datasets.record import UNKNOWN, Dataset, bare, candidates_of, derived, has_features, take_rows
from ucl.models.jury import FEATURES_TELL_NOTHING, TIE_BREAKING
from ucl.trials.live import LiveTrial, log_probabilities
from ucl.trials.methods import RESOLVER
from ucl.trials.preparation import prepare
from ucl.trials.settings import Settings, method_of
from ucl.trials.specs import build
from ucl.trials.user_code import UserPart

Checks = Mapping[int, Check]
_MOST_CALIBRATION_ROWS = 5000
_FEWEST_CALIBRATION_ROWS = 50
_USUAL_SHARPNESS = 6
_LEAST_BELIEF = 0.02
"""A method that has trained on a row is too sure of it, and must not rule out a class that has the votes."""


@dataclass(frozen=True, eq=False)
class Problem:
    source: Dataset
    settings: Settings
    offered: BoolArray
    """Each row's candidates before any label is known."""
    known: IntArray
    """The labels that are kept and that teach the model; −1 elsewhere."""
    given: IntArray | None
    """A benchmark's true labels. They are shown beside the result, and never reach the fit."""

    @lazy
    def candidates(self) -> BoolArray:
        """What the model learns from: a known label is its row's only candidate."""
        is_label = self.known[:, None] == np.arange(self.offered.shape[1])
        return np.where((self.known != UNKNOWN)[:, None], is_label, self.offered)

    @lazy
    def trial(self) -> LiveTrial:
        """Its model is fitted on all rows."""
        data = replace(bare(self.source), candidates=self.candidates, y=None, folds=None, train_size=None)
        return LiveTrial(derived(data, self.source, self.candidates), self.settings.with_changes(subsample=False))

    def after(self, checks: Checks) -> "Problem":
        """With the checked rows' labels known too."""
        known = self.known.copy()
        known[list(checks)] = [check.label for check in checks.values()]
        return replace(self, known=known)


def problem_of(source: Dataset, settings: Settings, makes_candidates: bool) -> Problem:
    """With `makes_candidates`, data that has only labels gets false ones by the settings, as in an experiment."""
    n_rows, n_classes = len(source.X), len(source.class_names)
    nothing = np.full(n_rows, UNKNOWN)
    if source.candidates is None and source.y is None:
        raise DatasetError(
            f"{source.name} has neither candidates nor single labels, so there is nothing to resolve. "
            "If its label sets are candidates, give them that role."
        )
    if not has_features(source):
        settings = settings.with_changes(method=RESOLVER.name)  # the others need features
    if source.candidates is None and makes_candidates:
        made = candidates_of(prepare(source, settings.with_changes(subsample=False), settings.seed))
        return Problem(source, settings, made, nothing, source.y)
    if _is_benchmark(source):
        return Problem(source, settings, candidates_of(source), nothing, source.y)
    offered = np.ones((n_rows, n_classes), dtype=bool) if source.candidates is None else source.candidates
    return Problem(source, settings, offered, nothing if source.y is None else source.y, None)


def _is_benchmark(source: Dataset) -> bool:
    """Whether every row has both candidates and a label."""
    has_all_candidates = source.candidates is not None and (not source.reading or source.reading.has_all_candidates)
    return has_all_candidates and source.y is not None and bool((source.y != UNKNOWN).all())


def describe(problem: Problem) -> str:
    n_rows, n_known = len(problem.known), int((problem.known != UNKNOWN).sum())
    if problem.given is not None and problem.source.candidates is None:
        maker = problem.settings.candidate_maker
        how = maker.title if isinstance(maker, UserPart) else "the settings"
        return f"The data has only labels. False candidates were added by {how}, and the labels then hidden."
    if problem.given is not None:
        return "Every row has candidates and a label, so this is a benchmark: it is resolved from its candidates alone."
    if n_known == n_rows:
        return "Every row has a label, and all are kept."
    if n_known:
        kept, others = counted(n_known, "known label"), counted(n_rows - n_known, "other row")
        return f"The model keeps and learns from {kept}, and resolves {others}."
    return f"All {n_rows:,} rows are resolved from their candidates."


@dataclass(frozen=True, eq=False)
class Resolution:
    probabilities: FloatArray
    """(n, L): zero outside each row's candidates, unless the rows are new."""
    out_of_sample: FloatArray | None
    """What the other rows make of each row, whatever its own candidates. None for new rows, and without features."""
    notes: tuple[str, ...]

    @property
    def features_tell_nothing(self) -> bool:
        return FEATURES_TELL_NOTHING in self.notes


def resolve(problem: Problem) -> Resolution:
    """A method that learns from candidates alone has its result weighed against the votes, as Jury weighs its own."""
    own, source = _by_the_method(problem), problem.source
    if source.votes is None or method_of(problem.settings).takes_votes:
        return own
    settings = problem.settings.with_changes(method=RESOLVER.name)
    by_votes = resolve(replace(problem, source=replace(source, X=source.X[:, :0]), settings=settings)).probabilities
    weight = 1 / np.sqrt(np.maximum(source.votes.sum(axis=1, keepdims=True), 1))
    logits = weight * np.log(own.probabilities + _LEAST_BELIEF) + np.log(by_votes + 1e-30)
    return replace(own, probabilities=softmax_within(logits, problem.candidates))


def _by_the_method(problem: Problem) -> Resolution:
    """The usual resolver speaks for a method that can't judge a row without seeing it."""
    trial = problem.trial
    own = cached(("resolution", *trial.key), lambda: trial.offloaded(_resolve))
    if own.out_of_sample is not None or not has_features(trial.data):
        return own
    judged = resolve(replace(problem, settings=problem.settings.with_changes(method=RESOLVER.name)))
    if not judged.features_tell_nothing:
        return replace(own, out_of_sample=judged.out_of_sample)
    flattened = softmax_within(TIE_BREAKING * np.log(own.probabilities + 1e-30), trial.candidates)
    return Resolution(flattened, judged.out_of_sample, (*own.notes, FEATURES_TELL_NOTHING))


def predict(problem: Problem, rows: FloatArray) -> Resolution:
    """For raw feature rows. What each gets does not depend on the others."""
    trial = problem.trial
    return cached(("prediction", *trial.key, digest(rows)), lambda: trial.offloaded(_predict, rows))


def seconds_to_predict(problem: Problem) -> float:
    if method_of(problem.settings).is_calibrated:
        return problem.trial.seconds
    calibration_share = 0.8 * min(_MOST_CALIBRATION_ROWS / len(problem.known), 1)
    return (1 + calibration_share) * problem.trial.seconds


def _fitted(trial: LiveTrial) -> Any:
    data, method = trial.data, method_of(trial.settings)
    if not method.takes_votes:
        return trial.new_model().fit(trial.X, trial.candidates)
    if not has_features(data):
        return build(trial.model_spec, 0, trial.seed).fit(data.X, trial.candidates, data.votes, data.answers)
    return trial.new_model().fit(trial.X, trial.candidates, data.votes, data.answers)


def _resolve(trial: LiveTrial) -> Resolution:
    model = _fitted(trial)
    if method_of(trial.settings).judges_out_of_sample:
        judge = getattr(model, "classifier_", model)
        return Resolution(judge.confidence_, judge.held_out_proba_, tuple(model.notes_))
    return Resolution(softmax_within(log_probabilities(model, trial.X), trial.candidates), None, _notes(model))


def _predict(trial: LiveTrial, rows: FloatArray) -> Resolution:
    model = _fitted(trial)
    factor = 1 if method_of(trial.settings).is_calibrated else _calibration_factor(trial)
    return Resolution(softmax(factor * log_probabilities(model, trial.transform(rows)), axis=1), None, _notes(model))


def _notes(model: Any) -> tuple[str, ...]:
    return tuple(getattr(model, "notes_", ()))


def _calibration_factor(trial: LiveTrial) -> float:
    """What to multiply the logits by, so that a second fit best predicts the candidates of unseen rows."""
    n_rows, seed = len(trial.X), trial.settings.seed
    if n_rows < _FEWEST_CALIBRATION_ROWS:
        return 1
    rows = np.random.default_rng(seed).permutation(sample_rows(n_rows, _MOST_CALIBRATION_ROWS, seed))
    unseen, seen = np.split(rows, [len(rows) // 5])
    smaller = LiveTrial(replace(take_rows(trial.data, seen), row_names=()), trial.settings)
    logits = log_probabilities(_fitted(smaller), smaller.transform(trial.data.X[unseen]))
    return calibrate(logits / _USUAL_SHARPNESS, trial.candidates[unseen]).sharpness / _USUAL_SHARPNESS
