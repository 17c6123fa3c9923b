"""What the held-out score would be along each slider, measured while the server has nothing else to do."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from ucl._parameters import MODEL_PARAMETERS, TAU_HIGH, TAU_LOW, Parameter
from ucl._runtime.jobs import Job, Urgency
from ucl.experiments.running import mean_scores
from ucl.panels import progress
from ucl.panels.panel import Step, View, panel
from ucl.panels.values import Widget
from ucl.trials.live import LiveTrial
from ucl.trials.metrics import METRICS

JOB = "slider curves"
_LONGEST_FIT_SECONDS = 1
_ENOUGH_TEST_ROWS = 400
Curve = list[tuple[float, float]]


@panel(reads=Step.STUDY)
def slider_curves(view: View) -> Widget:
    trial, curves = view.trial, {}
    if trial.seconds <= _LONGEST_FIT_SECONDS:
        job = Job(JOB, (trial.key, trial.splits_key), _curves(trial), len(MODEL_PARAMETERS), Urgency.SPARE)
        curves = dict(progress.follow(view, job).results)
    return Widget("curves", {"curves": curves, "measure": METRICS[trial.score_name].title, "data": trial.key[0]})


def _curves(trial: LiveTrial) -> Iterator[tuple[str, Curve]]:
    n_tested = np.cumsum([len(test) for _, test in trial.folds])
    n_splits = int(np.searchsorted(n_tested, _ENOUGH_TEST_ROWS)) + 1
    for name, parameter in MODEL_PARAMETERS.items():
        values = values_along(parameter)
        scores = mean_scores([trial.with_settings(**{name: value}) for value in values], n_splits)
        curve = [(value, each.value_of(trial.score_name)) for value, each in zip(values, scores, strict=True)]
        yield name, [point for point in curve if np.isfinite(point[1])]


def values_along(parameter: Parameter[Any]) -> list[float]:
    """Span the slider, but keep both cuts above 0: τh takes τl along, and τl = 0 multiplies the work of a fit."""
    low = TAU_LOW.sweep[0] if parameter in (TAU_LOW, TAU_HIGH) else parameter.low
    return sorted({low, *parameter.sweep, parameter.high})
