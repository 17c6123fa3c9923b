"""Pinning a run, returning to it and removing it."""

import streamlit as st

from ucl._runtime.jobs import Urgency
from ucl.dashboard.forms import stored_work
from ucl.dashboard.state.contents import Pin
from ucl.dashboard.state.session import session
from ucl.dashboard.widgets import page
from ucl.panels.own_data import resolving
from ucl.panels.own_data.pins import describe_pin
from ucl.panels.sources import dataset_title
from ucl.trials.settings import UPLOAD


def pin_current(is_of_review: bool) -> None:
    """Pin the run that the page shows. A review has a method of its own, which may not be the sidebar's."""
    visitor = session()
    view = visitor.view()
    with visitor.workplace.working(Urgency.PAGE):
        # A trial's strategy may be standing in for a chosen one that can't be used.
        settings = resolving.resolving_settings(view) if is_of_review else view.trial.settings
    upload = visitor.upload if settings.dataset == UPLOAD else None
    with stored_work.saying_if_refused("The run was not pinned."):
        visitor.workspace.add_pin(Pin.of(settings, dataset_title(view.choices), upload, view.choices.drawing))
        visitor.change(baseline=view.choices.baseline if is_of_review else settings)
        st.toast("Pinned. Compare pinned runs on the Results page.")


def show_controls() -> None:
    if pins := page.choice("pins"):
        with st.container(horizontal=True, vertical_alignment="bottom"):
            at = st.selectbox("Pin", range(len(pins)), 0, lambda at: f"{at + 1}: {describe_pin(pins[at])}", width=340)
            st.button("Return to it", on_click=_return_to, args=(pins[at],))
            st.button("Measure changes from it", on_click=page.changing(baseline=pins[at].settings, changes=True))
            st.button("Remove it", on_click=_remove, args=(pins[at],))


def _return_to(pin: Pin) -> None:
    visitor = session()
    of_data = {"upload_id": pin.upload.id} if pin.upload else {"drawing": pin.drawing or visitor.choices.drawing}
    visitor.change(settings=pin.settings, results_method=str(pin.settings.method), **of_data)


def _remove(pin: Pin) -> None:
    with stored_work.saying_if_refused("The pin was not removed."):
        session().workspace.remove_pin(pin)
