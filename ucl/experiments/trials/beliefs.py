"""What any built-in method believes about the candidates of the rows that it was fitted on."""

from typing import Any

import numpy as np

from ucl._numerics.arrays import BoolArray, FloatArray
from ucl._numerics.candidates import softmax_within
from ucl._runtime.environment import cached
from ucl.experiments.setup.methods import method_of
from ucl.experiments.trials.held_out import class_scores
from ucl.experiments.trials.trial import Trial
from ucl.models.foreign import final_step


def log_probabilities(model: Any, X: FloatArray) -> FloatArray:
    return np.log(final_step(model)._probabilities(class_scores(model, X)) + 1e-30)


def beliefs_of(model: Any, X: FloatArray, candidates: BoolArray) -> FloatArray:
    """Its own confidences if it keeps any, and otherwise its probabilities within each row's candidates."""
    own = getattr(model, "confidence_", None)
    return softmax_within(log_probabilities(model, X), candidates) if own is None else own


def beliefs(trial: Trial) -> FloatArray:
    """For UCL they are propagation's confidences."""
    if method_of(trial.settings).has_stages:
        return trial.stages.confidence
    return cached(("beliefs", *trial.key), lambda: trial.offloaded(_fit_and_ask))


def _fit_and_ask(trial: Trial) -> FloatArray:
    return beliefs_of(trial.new_model().fit(trial.X, trial.candidates), trial.X, trial.candidates)
