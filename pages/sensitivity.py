"""Which parameters matter here."""

import streamlit as st

from ucl.dashboard.state.page_context import current
from ucl.dashboard.views import result_files, sensitivity, suggestion, sweep_files
from ucl.dashboard.widgets import controls, text

TITLES = {
    "curve": "One parameter",
    "grid": "Two parameters",
    "ranking": "Which ones matter",
    "suggest": "Suggest settings",
}
VIEWS = {
    "curve": sensitivity.show_curve,
    "grid": sensitivity.show_grid,
    "ranking": sensitivity.show_ranking,
    "suggest": suggestion.show,
}

opened = result_files.opened_fits("sensitivity")
if opened is not None:
    sweep_files.show(opened)
else:
    with st.container(horizontal=True, vertical_alignment="center", gap="medium"):
        view = controls.segments("View", TITLES, controls.selector("sensitivity_view"), label_visibility="collapsed")
        text.paragraph("What would another value gain or lose?")
    VIEWS[view](current())
result_files.show_opener()
