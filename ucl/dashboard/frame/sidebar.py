"""The sidebar that every page shares."""

import streamlit as st

from ucl.dashboard.state.address import DATASETS
from ucl.dashboard.state.page_context import PageContext
from ucl.dashboard.state.session import choose_dataset, reset, session
from ucl.dashboard.views import sources, strategies
from ucl.dashboard.views.pins import pin_current
from ucl.dashboard.widgets import controls, sliders
from ucl.experiments.setup.methods import LIVE_METHOD
from ucl.experiments.setup.settings import UPLOAD


def show(context: PageContext | None) -> None:
    with st.sidebar:
        _dataset_select()
        names = dict(enumerate(context.data.class_names)) if context else {}
        focus = controls.field("focus", "sidebar")._replace(value=context.focus if context else None)
        with st.container(horizontal=True, gap="xsmall", wrap=False, key="sidebar-pair"):
            controls.select("Class in focus", names, focus, disabled=not names)
            strategies.select(has_truth=context is not None and context.trial.pool.y is not None)
        sliders.model_sliders()
        with st.container(
            horizontal=True,
            vertical_alignment="center",
            gap="xsmall",
            horizontal_alignment="distribute",
            key="sidebar-actions",
        ):
            controls.choice(LIVE_METHOD, "sidebar", label_visibility="collapsed")
            st.button("Reset", type="tertiary", on_click=reset)
            st.button(
                "Pin",
                help="Keep this run, to compare on Results.",
                type="tertiary",
                on_click=pin_current,
                disabled=not context,
            )


def _dataset_select() -> None:
    titles = {name: sources.title_of(name) for name in DATASETS}
    if session().workspace.upload is not None:
        titles = {UPLOAD: f"{sources.title_of(UPLOAD)} (your file)"} | titles
    controls.select("Dataset", titles, controls.field("dataset", "sidebar")._replace(report=choose_dataset))
