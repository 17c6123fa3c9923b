"""Which parameters matter here."""

import streamlit as st

from ucl.dashboard import controls, sensitivity, studies
from ucl.dashboard.visit import current

VIEWS = {
    "One parameter": sensitivity.show_curves,
    "Two parameters": sensitivity.show_grid,
    "Which ones matter": sensitivity.show_ranking,
}

opened = studies.opened_cells("sweep", "grid", "co-occurrence")
if opened is not None:
    sensitivity.show_file(opened)
else:
    binding = controls.remembered("sensitivity-view", "One parameter")
    view = st.segmented_control("View", list(VIEWS), required=True, label_visibility="collapsed", **binding)
    VIEWS[view](current().trial)
studies.file_opener()
