"""Pinning a run, returning to it and removing it."""

import streamlit as st

from ucl._runtime.jobs import Urgency
from ucl.dashboard.state.session import session
from ucl.dashboard.state.workspace import Pin
from ucl.dashboard.widgets import page
from ucl.experiments.setup.settings import UPLOAD
from ucl.panels.choices import OTHER_ROWS
from ucl.panels.own_data.pins import describe_pin
from ucl.panels.sources import dataset_title

_MOST_PINS = 20


def pin_current() -> None:
    visitor = session()
    view, workspace = visitor.view(), visitor.workspace
    if len(workspace.pins) >= _MOST_PINS:
        st.toast(f"{_MOST_PINS} runs are pinned already. Remove one on the Results page.")
        return
    with visitor.workplace.working(Urgency.PAGE):
        settings = view.trial.settings  # its strategy may be standing in for one that can't be used
    upload = workspace.upload if settings.dataset == UPLOAD else None
    pin = Pin.of(settings, dataset_title(view.choices), upload, view.choices.drawing)
    with workspace.changing():
        if pin not in workspace.pins:
            workspace.pins.append(pin)
    st.toast("Pinned. Compare pinned runs on the Results page.")


def show_controls() -> None:
    if pins := page.choice("pins"):
        with st.container(horizontal=True, vertical_alignment="bottom"):
            at = st.selectbox("Pin", range(len(pins)), 0, lambda at: f"{at + 1}: {describe_pin(pins[at])}", width=340)
            st.button("Return to it", on_click=_return_to, args=(pins[at],))
            st.button("Remove it", on_click=_remove, args=(pins[at],))


def _return_to(pin: Pin) -> None:
    visitor = session()
    if pin.upload is not None and pin.upload is not visitor.workspace.upload:
        with visitor.workspace.changing() as workspace:
            workspace.upload = pin.upload
        visitor.change(**OTHER_ROWS)
    visitor.change(settings=pin.settings, drawing=pin.drawing or visitor.choices.drawing)


def _remove(pin: Pin) -> None:
    with session().workspace.changing() as workspace:
        workspace.pins = [other for other in workspace.pins if other != pin]
