"""Fitting a model on one fold's training rows, and measuring it on the others."""

from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np

from ucl._numerics.arrays import BoolArray, FloatArray, IntArray
from ucl.experiments.trials import metrics
from ucl.experiments.trials.metrics import Metrics
from ucl.models.foreign import final_step
from ucl.models.ucl import UCL
from ucl.stages.regions import is_unpartitioned


class Predictions(NamedTuple):
    labels: IntArray
    probability: FloatArray
    """The probability that the model gives its choice; NaN for a user's estimator."""


@dataclass(frozen=True)
class FoldResult:
    rows: IntArray
    predicted: IntArray
    probability: FloatArray
    metrics: Metrics
    notes: tuple[str, ...]
    accuracy_by_block: str = ""
    """Only a draw has this and the next."""
    covering_by_block: str = ""


def class_scores(model: Any, X: FloatArray) -> FloatArray:
    """Of one of our classifiers, alone or at the end of a pipeline."""
    return model[-1].class_scores(model[:-1].transform(X)) if hasattr(model, "steps") else model.class_scores(X)


def predictions_of(model: Any, X: FloatArray) -> Predictions:
    scores = class_scores(model, X)
    return Predictions(scores.argmax(axis=1), final_step(model)._probabilities(scores).max(axis=1))


def with_stage_metrics(measured: Metrics, model: UCL, candidates: BoolArray, y: IntArray | None) -> Metrics:
    """`candidates` and `y` are those of the training rows."""
    counts = [centres.shape[0] for centres in model.prototypes_]
    return stage_metrics(measured, model.confidence_, model.regions_, counts, candidates, y)


def stage_metrics(
    measured: Metrics,
    confidence: FloatArray,
    regions: IntArray,
    prototype_counts: list[int],
    candidates: BoolArray,
    y: IntArray | None,
) -> Metrics:
    return replace(
        measured,
        disambiguation=metrics.disambiguation_accuracy(confidence, y),
        uncertain=metrics.uncertain_share(regions, candidates),
        purity=metrics.purity(regions, y),
        prototypes=prototype_counts[0] if is_unpartitioned(regions) else sum(prototype_counts),
        features=float(np.mean(prototype_counts)),
    )
