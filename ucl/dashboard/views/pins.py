"""Pinned runs: settings kept with their data, to compare and to return to."""

import math

import pandas as pd
import streamlit as st

from ucl._formats.tables import Column, Table, Unit
from ucl.dashboard.state.records import Pin
from ucl.dashboard.state.session import adopt, forget_selection, session
from ucl.dashboard.views import sources, studies
from ucl.dashboard.widgets import text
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
    name, pins = visitor.settings.dataset, visitor.pins
    if visitor.source is None:
        return
    if len(pins) >= _MOST_PINS:
        st.toast(f"{_MOST_PINS} runs are pinned already. Remove one on the Results page.")
        return
    shown = visitor.context.trial.settings if visitor.context else visitor.settings  # its strategy may be a stand-in
    pin = Pin(
        visitor.settings.with_changes(partition=shown.partition),
        visitor.source,
        sources.title_of(name),
        visitor.upload if name == UPLOAD else None,
    )
    if not any((old.settings, old.upload) == (pin.settings, pin.upload) for old in pins):
        pins.append(pin)
    st.toast("Pinned. Compare pinned runs under Start › Results.")


def _return_to(pin: Pin) -> None:
    if pin.upload is not None and pin.upload is not session().upload:
        session().upload = pin.upload
        forget_selection()
    adopt(pin.settings)


def _differences(settings: Settings) -> str:
    return ", ".join(differences(settings, usual_settings(settings.dataset))) or "defaults"


def _table(pins: list[Pin], fits: pd.DataFrame) -> Table:
    """Each pin is set against the first that was tested on the same rows."""
    trials = [Trial(pin.source, pin.settings) for pin in pins]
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
        Column("Pin", range(1, len(pins) + 1)),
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
            "From pin", [None if first == number else first + 1 for number, first in enumerate(firsts)], Unit.SETTING
        ),
    ]


def show_pins() -> None:
    pins = list(session().pins)
    if not pins:
        text.caption("Nothing is pinned. Press “Pin” in the sidebar, move a slider, and pin again to compare.")
        return
    plans = [
        Plan([Run(Study.COMPARE, str(index), f"Pin {index + 1}", pin.settings)], pin.source)
        for index, pin in enumerate(pins)
    ]
    text.table(_table(pins, studies.stream("pins", plans).fits), "pinned-runs")
    text.caption("A change is in held-out accuracy, or without true labels in the covering rate.")
    with st.container(horizontal=True, vertical_alignment="bottom"):
        index = st.selectbox(
            "Pin", range(len(pins)), format_func=lambda at: f"{at + 1}: {_differences(pins[at].settings)}", width=340
        )
        st.button("Return to it", on_click=_return_to, args=(pins[index],))
        st.button("Remove it", on_click=session().pins.__delitem__, args=(index,))
