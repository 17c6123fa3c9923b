"""Pinned runs: settings kept with their data, to compare and to return to."""

import pandas as pd
import streamlit as st

from ucl._parameters import PARAMETERS
from ucl.dashboard.state.records import Pin
from ucl.dashboard.state.session import adopt, forget_selection, session
from ucl.dashboard.views import sources, studies
from ucl.dashboard.widgets import text
from ucl.experiments.setup.settings import UPLOAD, Settings
from ucl.experiments.studies.designs import Run, Study
from ucl.experiments.studies.tasks import Plan
from ucl.experiments.trials.metrics import METRICS
from ucl.export.reports import mean_and_deviation

_MOST_PINS = 20


def pin_current() -> None:
    visitor = session()
    name, pins = visitor.settings.dataset, visitor.pins
    if visitor.source is None:
        return
    if len(pins) >= _MOST_PINS:
        st.toast(f"{_MOST_PINS} runs are pinned already. Remove one on the Results page.")
        return
    pin = Pin(visitor.settings, visitor.source, sources.title_of(name), visitor.upload if name == UPLOAD else None)
    if not any((old.settings, old.upload) == (pin.settings, pin.upload) for old in pins):
        pins.append(pin)
    st.toast("Pinned. Compare pinned runs under Start › Results.")


def _return_to(pin: Pin) -> None:
    if pin.upload is not None and pin.upload is not session().upload:
        session().upload = pin.upload
        forget_selection()
    adopt(pin.settings)


def _differences(settings: Settings) -> str:
    changed = {
        name: value for name, value in vars(settings).items() if name != "dataset" and value != getattr(Settings, name)
    }
    return (
        ", ".join(
            f"{PARAMETERS[name].symbol if name in PARAMETERS else name} = {value}" for name, value in changed.items()
        )
        or "defaults"
    )


def show_pins() -> None:
    pins = list(session().pins)
    if not pins:
        text.caption("Nothing is pinned. Press “Pin run” in the sidebar, move a slider, and pin again to compare.")
        return
    plans = [
        Plan([Run(Study.COMPARE, str(index), f"Pin {index + 1}", pin.settings)], pin.source)
        for index, pin in enumerate(pins)
    ]
    fits = studies.stream("pins", plans).fits
    rows = []
    for index, pin in enumerate(pins):
        folds = fits[fits["variant"] == str(index)]
        scores = {
            METRICS[name].title: mean_and_deviation(folds[name].mean(), folds[name].std())
            for name in ("accuracy", "covering", "disambiguation")
        }
        rows.append(
            {
                "Pin": index + 1,
                "Dataset": pin.title,
                "Settings": _differences(pin.settings),
                **scores,
                "Folds": len(folds),
            }
        )
    text.table(pd.DataFrame(rows), "pinned-runs")
    with st.container(horizontal=True, vertical_alignment="bottom"):
        index = st.selectbox(
            "Pin", range(len(pins)), format_func=lambda at: f"{at + 1}: {_differences(pins[at].settings)}", width=340
        )
        st.button("Return to it", on_click=_return_to, args=(pins[index],))
        st.button("Remove it", on_click=session().pins.__delitem__, args=(index,))
