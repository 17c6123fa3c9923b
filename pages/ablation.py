"""Does the uncertain region earn its place?"""

import streamlit as st

from ucl.dashboard.state.page_context import current
from ucl.dashboard.views import ablation, lead_grid, result_files
from ucl.dashboard.widgets import controls, text

VIEWS = {"maps": "Side by side", "when": "When does it matter?"}

opened = result_files.opened_fits("ablation")
if opened is not None:
    ablation.show_file(opened)
else:
    with st.container(horizontal=True, vertical_alignment="center", gap="medium"):
        view = controls.segments("View", VIEWS, controls.selector("ablation_view"), label_visibility="collapsed")
        text.paragraph("Does it matter how doubtful rows are treated?")
        ablation.show_switches(current().trial)
    (ablation.show_side_by_side if view == "maps" else lead_grid.show)(current())
result_files.show_opener()
