"""Pinned runs side by side."""

import math
from collections.abc import Mapping, Sequence

import pandas as pd

from ucl._formats.tables import Column, Columns, Unit
from ucl.datasets.errors import DatasetError
from ucl.experiments.results.pairing import SplitScores
from ucl.experiments.results.significance import Difference, jointly
from ucl.experiments.results.wording import FINDING_WORDS, describe_design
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
from ucl.panels.values import Caption, Captioned, Notice, Value
from ucl.panels.view import View


def describe_pin(pin: PinnedRun) -> str:
    return ", ".join(differences(pin.settings, usual_settings(pin.settings.dataset))) or "defaults"


@panel(reads={"pins", "results_repeats"})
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
    study = studies.run_study(view, "results", "pins", plans)
    about = study.verdict(describe_design(study.fits)).text
    return [
        problems,
        study.status,
        Captioned(about, [table_to_keep(_table(pins, trials, study.fits), "pinned-runs")]),
        Caption("A change is in held-out accuracy, or without true labels in the covering rate."),
    ]


def _table(pins: Sequence[PinnedRun], by_place: Mapping[int, Trial], fits: pd.DataFrame) -> Columns:
    """Set each pin against the first that was tested on the same rows."""
    places, trials = list(by_place), list(by_place.values())
    splits = [trial.splits_key for trial in trials]
    scores = [fits[fits["plan"] == number] for number in range(len(trials))]
    firsts = [splits.index(key) for key in splits]

    def change(number: int, first: int) -> Difference:
        pair = fits[fits["plan"].isin([number, first])]
        if number == first or pair.empty:
            return Difference(math.nan)
        return SplitScores(pair.assign(variant=pair["plan"]), trials[number].score_name).difference(number, first)

    changes = jointly([change(number, first) for number, first in enumerate(firsts)])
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
        Column("Finding", [FINDING_WORDS[change.finding] for change in changes]),
        Column("From pin", references, Unit.SETTING),
    ]
