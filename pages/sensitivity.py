"""Which parameters matter here."""

import streamlit as st

from ucl.dashboard.forms import result_files
from ucl.dashboard.widgets import controls
from ucl.dashboard.widgets.page import read, show
from ucl.panels.experiments import sensitivity


def show_curve() -> None:
    *columns, last = st.columns(4)
    menus = (sensitivity.method_menu, sensitivity.parameter_menu, sensitivity.metric_menu)
    for column, menu in zip(columns, menus, strict=True):
        with column:
            controls.menu(read(menu))
    with last:
        binding = controls.bind("sensitivity_datasets")
        controls.several("Also on", read(sensitivity.other_datasets), binding, placeholder="Other datasets")
    show(sensitivity.curve)


def show_grid() -> None:
    menus = (sensitivity.method_menu, sensitivity.across_menu, sensitivity.up_menu, sensitivity.metric_menu)
    controls.menus(list(map(read, menus)))
    show(sensitivity.grid)


def show_ranking() -> None:
    controls.menus([read(sensitivity.method_menu), read(sensitivity.metric_menu)])
    show(sensitivity.shares)


TITLES = {"curve": "One parameter", "grid": "Two parameters", "ranking": "Which ones matter"}
SECTIONS = {"curve": show_curve, "grid": show_grid, "ranking": show_ranking}


def show_live() -> None:
    SECTIONS[controls.segments("View", TITLES, controls.bind("sensitivity_view"), label_visibility="collapsed")]()


result_files.show_page(show_live)
