"""What the held-out score would be along each slider, measured while the server has nothing else to do."""

import os
from collections.abc import Iterator
from typing import Any

import numpy as np

from ucl._parameters import MODEL_PARAMETERS, TAU_LOW, Parameter
from ucl.dashboard.background.turns import SHORT_SECONDS, Urgency
from ucl.dashboard.state.session import session
from ucl.experiments.trials.metrics import METRICS
from ucl.experiments.trials.trial import Trial

JOB = "curves"
_ENOUGH_TEST_ROWS = 400
Curve = list[tuple[float, float]]


def so_far(trial: Trial) -> dict[str, Any]:
    if trial.seconds > SHORT_SECONDS or os.environ.get("UCL_CURVES") == "0":
        return {}
    job = session().jobs.ensure(
        JOB, (trial.key, trial.splits_key), lambda: _curves(trial), len(MODEL_PARAMETERS), urgency=Urgency.SPARE
    )
    return {"curves": dict(job.results[:]), "measure": METRICS[trial.score_name].title, "data": trial.key[0]}


def _curves(trial: Trial) -> Iterator[tuple[str, Curve]]:
    n_tested = np.cumsum([len(test) for _, test in trial.folds])
    folds = range(min(int(np.searchsorted(n_tested, _ENOUGH_TEST_ROWS)) + 1, len(trial.folds)))

    def score(name: str, value: float) -> float:
        moved = trial.with_settings(**{name: value})
        return float(np.mean([moved.fold(fold).metrics.value_of(trial.score_name) for fold in folds]))

    for name, parameter in MODEL_PARAMETERS.items():
        curve = [(value, score(name, value)) for value in _values(parameter)]
        yield name, [point for point in curve if np.isfinite(point[1])]


def _values(parameter: Parameter[Any]) -> list[float]:
    """From one end of its slider to the other. τl = 0 is left out, since it multiplies the work."""
    low = parameter.low if parameter is not TAU_LOW else parameter.sweep[0]
    return sorted({low, *parameter.sweep, parameter.high})
