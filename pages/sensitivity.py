"""Which parameters matter here."""

import streamlit as st

from ucl.dashboard.forms import result_files
from ucl.dashboard.widgets import controls
from ucl.dashboard.widgets.page import read, show, write
from ucl.panels.experiments import saved_sweeps, sensitivity, suggestion
from ucl.panels.frame import captions
from ucl.panels.values import Caption, Heading

SEARCH = (
    "It moves each of the seven parameters to either side of its default, then combines the moves "
    "that raised the cross-validated covering rate by more than one standard error."
)
CHECK = (
    "Expect little: on six benchmark datasets its picks were no better than the defaults, around which UCL is "
    "flat. The check repeats the whole search on each training set, and scores its pick on unseen rows."
)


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
    show(sensitivity.ranking)


def show_suggestion() -> None:
    show(captions.no_oracle)
    left, right = st.columns(2, gap="large")
    with left:
        write([Heading("The search", "uses no true label"), Caption(SEARCH)])
        show(suggestion.search)
    with right:
        write([Heading("Does it help?", "by searching inside each split"), Caption(CHECK)])
        show(suggestion.nested_check)


TITLES = {
    "curve": "One parameter",
    "grid": "Two parameters",
    "ranking": "Which ones matter",
    "suggest": "Suggest settings",
}
SECTIONS = {"curve": show_curve, "grid": show_grid, "ranking": show_ranking, "suggest": show_suggestion}


def show_file() -> None:
    controls.menus(read(saved_sweeps.menus), n_columns=3)
    show(saved_sweeps.saved_sweep)


def show_live() -> None:
    SECTIONS[controls.segments("View", TITLES, controls.bind("sensitivity_view"), label_visibility="collapsed")]()


result_files.show_page("sensitivity", show_file, show_live)
