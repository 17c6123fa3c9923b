"""The sidebar that every page shares."""

import streamlit as st

from ucl.dashboard import controls, sources
from ucl.dashboard.address import DATASETS
from ucl.dashboard.pins import pin_current
from ucl.dashboard.state import change, session
from ucl.dashboard.visit import Visit
from ucl.experiments.methods import METHODS
from ucl.experiments.parameters import MODEL_PARAMETERS
from ucl.experiments.settings import LIVE_METHODS, UPLOAD, Settings

_RESET = (*MODEL_PARAMETERS, "method", "partition", "clustering", "classifier", "solver", "blend", "cooccurrence")


def show(visit: Visit | None) -> None:
    with st.sidebar:
        dataset_select("sidebar")
        names = visit.data.class_names if visit else ()
        binding = controls.bind("sidebar-focus", visit.focus if visit else None, lambda new: change(focus=new))
        st.selectbox("Class in focus", range(len(names)), format_func=names.__getitem__, disabled=not names, **binding)
        for name in MODEL_PARAMETERS:
            controls.slider(name)
        with st.container(
            horizontal=True, vertical_alignment="center", gap="xsmall", horizontal_alignment="distribute"
        ):
            titles = {name: METHODS[name].title for name in LIVE_METHODS}
            controls.choice("Method", "method", titles, label_visibility="collapsed")
            st.button("Reset", type="tertiary", on_click=_reset)
            st.button("Pin run", type="tertiary", on_click=pin_current, disabled=not visit)


def dataset_select(place: str) -> None:
    names = [UPLOAD] * (session().upload is not None) + DATASETS
    titles = {name: sources.title_of(name) + " (your file)" * (name == UPLOAD) for name in names}
    binding = controls.bind(
        f"{place}-dataset", session().settings.dataset, lambda new: change(dataset=new, subsample=True)
    )
    st.selectbox("Dataset", names, format_func=titles.__getitem__, **binding)


def _reset() -> None:
    change(**{name: getattr(Settings, name) for name in _RESET})
