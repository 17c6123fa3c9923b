"""Does the uncertain region earn its place?"""

import streamlit as st

from ucl.dashboard.state.page_context import current
from ucl.dashboard.views import ablation, lead_grid, result_files
from ucl.dashboard.widgets import controls

TITLES = {"maps": "Side by side", "when": "When does it matter?", "jury": "Jury's ideas"}
VIEWS = {"maps": ablation.show_side_by_side, "when": lead_grid.show, "jury": ablation.show_jury}

opened = result_files.opened_fits("ablation")
if opened is not None:
    ablation.show_file(opened)
else:
    with st.container(horizontal=True, vertical_alignment="center", gap="medium"):
        view = controls.segments("View", TITLES, controls.selector("ablation_view"), label_visibility="collapsed")
        if view != "jury":
            ablation.show_switches(current().trial)
    VIEWS[view](current())
result_files.show_opener()
