"""Pinned runs: settings kept with their data, to compare and to return to."""

import math

import pandas as pd
import streamlit as st

from ucl._formats.tables import Column, Columns, Unit
from ucl.dashboard.state.session import adopt, change, forget_selection, session
from ucl.dashboard.state.workspace import Pin
from ucl.dashboard.views import sources, studies
from ucl.dashboard.widgets import text
from ucl.datasets.errors import DatasetError
from ucl.experiments.results.significance import Difference, paired
from ucl.experiments.setup.describing import differences
from ucl.experiments.setup.preparation import usual_settings
from ucl.experiments.setup.settings import UPLOAD, Settings
from ucl.experiments.studies.designs import Run, Study
from ucl.experiments.studies.tasks import Plan
from ucl.experiments.trials.metrics import METRICS
from ucl.experiments.trials.trial import Trial
from ucl.export.reports import INTERVAL

_MOST_PINS = 20


def pin_current() -> None:
    visitor = session()
    name, workspace = visitor.settings.dataset, visitor.workspace
    if visitor.source is None:
        return
    if len(workspace.pins) >= _MOST_PINS:
        st.toast(f"{_MOST_PINS} runs are pinned already. Remove one on the Results page.")
        return
    shown = visitor.context.trial.settings if visitor.context else visitor.settings  # its strategy may be a stand-in
    settings = visitor.settings.with_changes(partition=shown.partition)
    pin = Pin.of(settings, sources.title_of(name), workspace.upload if name == UPLOAD else None, visitor.view.drawing)
    with workspace.changing():
        if pin not in workspace.pins:
            workspace.pins.append(pin)
    st.toast("Pinned. Compare pinned runs on the Results page.")


def _return_to(pin: Pin) -> None:
    if pin.upload is not None and pin.upload is not session().workspace.upload:
        with session().workspace.changing() as workspace:
            workspace.upload = pin.upload
        forget_selection()
    if pin.drawing:
        change(drawing=pin.drawing)
    adopt(pin.settings)


def _remove(pin: Pin) -> None:
    with session().workspace.changing() as workspace:
        workspace.pins = [other for other in workspace.pins if other != pin]


def _trials(pins: list[Pin]) -> dict[int, Trial]:
    """By the pins' places. One whose data has gone is left out, with a notice."""
    trials = {}
    for place, pin in enumerate(pins):
        try:
            trials[place] = Trial(sources.load(pin.settings, pin.upload, pin.drawing), pin.settings)
        except DatasetError as error:
            text.notice(f"Pin {place + 1} can't be shown. {error}", "warning")
    return trials


def _differences(settings: Settings) -> str:
    return ", ".join(differences(settings, usual_settings(settings.dataset))) or "defaults"


def _table(pins: list[Pin], by_place: dict[int, Trial], fits: pd.DataFrame) -> Columns:
    """Each pin is set against the first that was tested on the same rows."""
    places, trials, pins = list(by_place), list(by_place.values()), [pins[place] for place in by_place]
    splits = [trial.splits_key for trial in trials]
    scores = [fits[fits["plan"] == number].set_index(["seed", "fold"]) for number in range(len(pins))]
    firsts = [splits.index(key) for key in splits]
    changes = [
        paired(ours[trial.score_name], scores[first][trial.score_name], trial.splitting, len(trial.folds))
        if ours is not scores[first]
        else Difference(math.nan)
        for trial, ours, first in zip(trials, scores, firsts, strict=True)
    ]
    return [
        Column("Pin", [place + 1 for place in places]),
        Column("Dataset", [pin.title for pin in pins]),
        Column("Settings", [_differences(pin.settings) for pin in pins]),
        *(
            Column(METRICS[name].title, [ours[name].mean() for ours in scores], Unit.SHARE)
            for name in ("accuracy", "covering", "disambiguation")
        ),
        Column(
            "Change",
            [change.mean for change in changes],
            Unit.POINTS,
            [change.half_width for change in changes],
            INTERVAL,
        ),
        Column(
            "From pin",
            [None if first == number else places[first] + 1 for number, first in enumerate(firsts)],
            Unit.SETTING,
        ),
    ]


def show_pins() -> None:
    pins = list(session().workspace.pins)
    if not pins:
        text.caption("Nothing is pinned. Press “Pin” in the sidebar, move a slider, and pin again to compare.")
        return
    trials = _trials(pins)
    plans = [
        Plan([Run(Study.COMPARE, str(place), f"Pin {place + 1}", trial.settings)], trial.source)
        for place, trial in trials.items()
    ]
    if plans:
        text.table(_table(pins, trials, studies.stream("pins", plans).fits), "pinned-runs")
    text.caption("A change is in held-out accuracy, or without true labels in the covering rate.")
    with st.container(horizontal=True, vertical_alignment="bottom"):
        index = st.selectbox(
            "Pin", range(len(pins)), format_func=lambda at: f"{at + 1}: {_differences(pins[at].settings)}", width=340
        )
        st.button("Return to it", on_click=_return_to, args=(pins[index],))
        st.button("Remove it", on_click=_remove, args=(pins[index],))
