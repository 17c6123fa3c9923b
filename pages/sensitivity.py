"""Which parameters matter here."""

import streamlit as st

from ucl.dashboard.forms import result_files
from ucl.dashboard.widgets import controls
from ucl.dashboard.widgets.page import filling, read, show
from ucl.panels.experiments import sensitivity

TITLES = {"curve": "One parameter", "grid": "Two parameters", "ranking": "Which ones matter"}
AXES = {"curve": [sensitivity.parameter_menu], "grid": [sensitivity.across_menu, sensitivity.up_menu], "ranking": []}
PANELS = {"curve": sensitivity.curve, "grid": sensitivity.grid, "ranking": sensitivity.shares}


def show_live() -> None:
    with st.container(horizontal=True, vertical_alignment="center", gap="small"):
        section = controls.segments("View", TITLES, controls.bind("sensitivity_view"), label_visibility="collapsed")
        for menu in AXES[section]:
            controls.menu(read(menu), width=200, label_visibility="collapsed")
        with st.popover("Options"):
            controls.menu(read(sensitivity.method_menu))
            controls.menu(read(sensitivity.metric_menu))
            if section == "curve":
                binding = controls.bind("sensitivity_datasets")
                controls.several("Also on", read(sensitivity.other_datasets), binding, placeholder="Other datasets")
    show(PANELS[section], height=filling(235))


result_files.show_page(show_live)
