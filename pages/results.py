"""What to take away: checked and resolved labels, predictions, pinned runs and a script."""

import streamlit as st

from ucl.dashboard.forms import new_rows, pins, stored_work
from ucl.dashboard.widgets import controls
from ucl.dashboard.widgets.page import read, show
from ucl.datasets.record import has_features
from ucl.panels.frame import captions
from ucl.panels.own_data import resolved, resolving, review, review_queue
from ucl.panels.own_data.pins import pinned_runs
from ucl.panels.own_data.resolved import annotators
from ucl.panels.own_data.review_queue import check_list
from ucl.trials.settings import LIVE_METHOD

FALSE_CANDIDATES = "To test the method: your labels are hidden among false ones, by the Data page's p, r and ε."
FLAGGED = "Items whose candidates are probably all wrong, going by the other items."


def choose_problem() -> None:
    with st.container(horizontal=True, vertical_alignment="center", key="resolving"):
        with st.container(width="stretch"):
            show(resolving.task)
        if read(resolving.can_make_candidates):
            binding = controls.bind("results_makes_candidates")._replace(value=read(resolving.makes_candidates))
            controls.toggle("Add false candidates", binding, help=FALSE_CANDIDATES)
        if read(lambda view: has_features(view.source)):
            method = read(lambda view: resolving.chosen_method(view.choices))
            binding = controls.bind("results_method")._replace(value=method)
            controls.segments("Resolve with", LIVE_METHOD.options, binding, label_visibility="collapsed")
    # A place that came and went with the method would have Streamlit rebuild the queue below, which would miss keys.
    show(resolving.oracle_notice)
    show(resolving.useless_features)


def show_review() -> None:
    choose_problem()
    show(resolving.refit_status)
    left, right = st.columns([3, 2], gap="medium")
    with left:
        with st.expander("Search and filter"), st.container(horizontal=True, vertical_alignment="center"):
            hint = "Search names and texts"
            controls.words("Search", controls.bind("review_search"), placeholder=hint, label_visibility="collapsed")
            controls.menu(read(review.class_menu), label_visibility="collapsed")
            controls.toggle("Only flagged", controls.bind("review_only_flagged"), help=FLAGGED)
        show(review.narrowing)
        show(review_queue.queue)
        show(check_list)
    with right:
        for panel in (review.standing, resolved.own_table, review.review_map, review.last_refit):
            show(panel)


def show_labels() -> None:
    choose_problem()
    show(resolved.labels)


def show_annotators() -> None:
    choose_problem()
    show(annotators)


def show_predictions() -> None:
    choose_problem()
    if rows := new_rows.ask():
        show(resolved.predictions, rows)


def show_pins() -> None:
    show(pinned_runs)
    pins.show_controls()


def show_script() -> None:
    show(captions.no_oracle)
    show(resolved.script)


tabs = {"Review": show_review, "Resolved labels": show_labels}
if read(lambda view: view.source.answers is not None):
    tabs["Annotators"] = show_annotators
if read(lambda view: has_features(view.source)):
    tabs |= {"Predict new rows": show_predictions, "Pinned runs": show_pins, "Show as Python": show_script}
for tab, show_tab in zip(st.tabs(list(tabs), key="results-tab", on_change="rerun"), tabs.values(), strict=True):
    if tab.open:
        with tab:
            show_tab()
stored_work.show()
