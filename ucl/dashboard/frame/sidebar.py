"""The sidebar. Each page has only the controls that act on it."""

from dataclasses import replace

import streamlit as st

from ucl.dashboard.page_list import PAGES, Page
from ucl.dashboard.state.address import DATASETS, DRAWING
from ucl.dashboard.state.page_context import PageContext
from ucl.dashboard.state.session import choose_dataset, reset, session
from ucl.dashboard.views import ambiguity, resolving, sources, strategies
from ucl.dashboard.views.pins import pin_current
from ucl.dashboard.widgets import controls, sliders, text
from ucl.experiments.setup.methods import LIVE_METHOD
from ucl.experiments.setup.settings import UPLOAD

_PANELS = {"model": "Model", "candidates": "Candidates"}


def as_it_stands(page: Page) -> Page:
    """On Results, UCL's controls act on some tabs and for some methods."""
    if page.address != "results":
        return page
    if st.session_state.get(resolving.TAB_KEY) in resolving.TABS_OF_RUNS:
        return replace(page, sliders=PAGES["accuracy"].sliders, choices=PAGES["accuracy"].choices)
    if resolving.chosen_method() != "jury":
        return replace(page, sliders=PAGES["accuracy"].sliders, choices=("dataset", "partition"))
    return page


def show(page: Page, context: PageContext | None) -> None:
    if not (page.sliders or page.choices):
        return
    with st.sidebar:
        if page.shows_the_dataset:
            _dataset_select()
        with st.container(horizontal=True, gap="xsmall", wrap=False, key="sidebar-pair"):
            if "focus" in page.choices:
                names = dict(enumerate(context.data.class_names)) if context else {}
                focus = controls.field("focus", "sidebar")._replace(value=context.focus if context else None)
                controls.select("Class in focus", names, focus, disabled=not names)
            if "partition" in page.choices:
                strategies.select(has_truth=context is not None and context.trial.pool.y is not None)
        with st.container(key="sidebar-body"):
            _panel(page, context)
        with st.container(
            horizontal=True,
            vertical_alignment="center",
            gap="xsmall",
            horizontal_alignment="distribute",
            key="sidebar-actions",
        ):
            if "method" in page.choices:
                controls.choice(LIVE_METHOD, "sidebar", label_visibility="collapsed")
            st.button("Reset", type="tertiary", on_click=reset)
            if page.shows_the_dataset:
                explanation = "Keep this run, to compare on Results."
                st.button("Pin", help=explanation, type="tertiary", on_click=pin_current, disabled=not context)


def _panel(page: Page, context: PageContext | None) -> None:
    """The model's sliders; or in their place, those that make the candidates."""
    if not page.sliders:
        return
    if context is not None and context.trial.source.candidates is None:
        binding = controls.selector("sidebar_panel")
        if controls.segments("Sliders for", _PANELS, binding, label_visibility="collapsed", width="stretch") != "model":
            ambiguity.show_controls(context, "sidebar")
            return
    if not page.shows_the_dataset:
        text.caption("These act on UCL.")
    sliders.model_sliders(page.sliders)


def _dataset_select() -> None:
    visitor = session()
    titles = {name: sources.title_of(name) for name in ([DRAWING] if visitor.view.drawing else []) + DATASETS}
    if visitor.workspace.upload is not None:
        titles = {UPLOAD: f"{sources.title_of(UPLOAD)} (your file)"} | titles
    controls.select("Dataset", titles, controls.field("dataset", "sidebar")._replace(report=choose_dataset))
