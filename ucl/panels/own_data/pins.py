"""Pinned runs side by side."""

import math
from collections.abc import Mapping, Sequence

import pandas as pd

from ucl._formats.tables import Column, Columns, Unit
from ucl.datasets.errors import DatasetError
from ucl.experiments.results.significance import Difference, paired
from ucl.experiments.setup.describing import differences
from ucl.experiments.setup.designs import Run, Study
from ucl.experiments.setup.preparation import usual_settings
from ucl.experiments.studies.tasks import Plan
from ucl.experiments.trials.metrics import METRICS
from ucl.experiments.trials.trial import Trial
from ucl.export.reports import INTERVAL
from ucl.panels import studies
from ucl.panels.choices import PinnedRun
from ucl.panels.downloads import table_to_keep
from ucl.panels.panel import panel
from ucl.panels.values import Caption, Notice, Value
from ucl.panels.view import View


def describe_pin(pin: PinnedRun) -> str:
    return ", ".join(differences(pin.settings, usual_settings(pin.settings.dataset))) or "defaults"


@panel(reads={"pins", "repeats"})
def pinned_runs(view: View) -> Value:
    pins, trials, problems = view.choices.pins, {}, []
    if not pins:
        return Caption("Nothing is pinned. On the Overview, press “Pin”, move a slider, and pin again to compare.")
    for place, pin in enumerate(pins):
        try:
            trials[place] = view.showing(pin.settings, upload=pin.upload, drawing=pin.drawing).chosen_trial
        except DatasetError as error:
            problems.append(Notice(f"Pin {place + 1} can't be shown. {error}", "warning"))
    if not trials:
        return problems
    plans = [
        Plan([Run(Study.COMPARE, str(place), f"Pin {place + 1}", trial.settings)], trial.source)
        for place, trial in trials.items()
    ]
    study = studies.run_study(view, "pins", plans)
    return [
        problems,
        study.status,
        table_to_keep(_table(pins, trials, study.fits), "pinned-runs"),
        Caption("A change is in held-out accuracy, or without true labels in the covering rate."),
    ]


def _table(pins: Sequence[PinnedRun], by_place: Mapping[int, Trial], fits: pd.DataFrame) -> Columns:
    """Set each pin against the first that was tested on the same rows."""
    places, trials = list(by_place), list(by_place.values())
    splits = [trial.splits_key for trial in trials]
    scores = [fits[fits["plan"] == number].set_index(["seed", "fold"]) for number in range(len(trials))]
    firsts = [splits.index(key) for key in splits]
    changes = [
        Difference(math.nan)
        if ours is scores[first]
        else paired(ours[trial.score_name], scores[first][trial.score_name], trial.splitting, len(trial.folds))
        for trial, ours, first in zip(trials, scores, firsts, strict=True)
    ]
    means, spreads = [change.mean for change in changes], [change.half_width for change in changes]
    references = [None if first == number else places[first] + 1 for number, first in enumerate(firsts)]
    return [
        Column("Pin", [place + 1 for place in places]),
        Column("Dataset", [pins[place].title for place in places]),
        Column("Settings", [describe_pin(pins[place]) for place in places]),
        *(
            Column(METRICS[name].title, [ours[name].mean() for ours in scores], Unit.SHARE)
            for name in ("accuracy", "covering", "disambiguation")
        ),
        Column("Change", means, Unit.POINTS, spreads, INTERVAL),
        Column("From pin", references, Unit.SETTING),
    ]
