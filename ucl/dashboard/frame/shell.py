"""What every run of the script does: read the address, lay out the page, and put the frame around it."""

import os
from collections.abc import Set
from functools import cache
from typing import Any

import streamlit as st

from ucl._runtime.jobs import Urgency
from ucl._runtime.worker import WorkerFailed
from ucl.dashboard import streamlit_internals
from ucl.dashboard.forms import downloading, result_files, stored_work, upload
from ucl.dashboard.frame import header, sidebar
from ucl.dashboard.page_list import GROUPS, HOME, PAGES, Page, Rows
from ucl.dashboard.state import navigation, visitors
from ucl.dashboard.state.arrangement import Arrangement
from ucl.dashboard.state.session import session
from ucl.dashboard.widgets import component, sliders
from ucl.dashboard.widgets.page import begin, choice, read, show, write
from ucl.datasets.errors import DatasetError
from ucl.datasets.record import has_features
from ucl.panels import sources
from ucl.panels.frame import captions, slow_fits
from ucl.panels.frame.slider_curves import slider_curves
from ucl.panels.panel import Step
from ucl.panels.pipeline import classifying, mistakes, selection
from ucl.panels.values import Notice
from ucl.paths import ASSETS


def run(script: Any) -> None:
    page, visitor = PAGES[script.url_path or HOME], session()
    st.set_page_config(f"{page.title} · UCL Explorer", _asset("icon.svg"), layout="wide", initial_sidebar_state=290)
    st.logo(_asset("logo.svg"))
    visitors.welcome(visitor)
    navigation.arrive_at(visitor, page.address, st.query_params.to_dict(), streamlit_internals.is_history_navigation())
    with visitor.workplace.working(Urgency.PAGE):
        upload.take_finished()
    arrangement = begin()
    st.html(f"<style>{_asset('style.css')}{_asset('large.css') if choice('large') else ''}</style>")
    # Streamlit knows elements by their position, so each part keeps its own container whatever the others hold.
    dock, top, strip, notices = (st.container(key=key) for key in ("dock-place", "top-of-page", "strip", "notices"))
    with visitor.workplace.working(Urgency.PAGE):
        file_name = result_files.name_shown_on(page.address)
        with notices:
            upload.show_progress()
            show(captions.notices)
            stored_work.show_welcome()
            has_data = page.rows is not Rows.NONE and not file_name and _load_data(page)
        if has_data or page.rows is Rows.NONE or file_name:
            _run_page(script, page)
        elif page.address == "data":
            upload.show_report()
            upload.show_input()
            upload.show_stored()
        elif page.address == "results":
            stored_work.show()
        reads = _names_read(arrangement)
        # What is shown from here on adds no control to the sidebar.
        _show_selection(page, reads)
        if has_data and page in GROUPS["Pipeline"]:
            with strip:
                header.show_steps()
        with top:
            header.show(page, reads, has_data, file_name)
        if has_data:
            with notices:
                _show_notices(page, reads, arrangement)
        offered = [] if file_name else sidebar.show(page, reads, has_data)
    with dock:
        if offered and has_data and os.environ.get("UCL_CURVES") != "0":
            show(slider_curves)
        visitor.arrangement = arrangement
        _mount_dock(page, offered, arrangement)
    visitor.wake()


@cache
def _asset(name: str) -> str:
    return (ASSETS / name).read_text(encoding="utf-8")


def _load_data(page: Page) -> bool:
    """Return whether the chosen dataset can be shown. If not, say why, or offer to download it."""
    if not read(lambda view: sources.is_at_hand(view.settings.dataset)):
        downloading.offer(choice("dataset"))
        return False
    try:
        with st.spinner("Opening the data"):
            read(lambda view: view.data.class_names)
    except (DatasetError, WorkerFailed) as error:
        read(lambda view: view.choices)
        _show_failure(error)
        return False
    if page.needs_features and not read(lambda view: has_features(view.source)):
        write(Notice(f"This page needs features, and {read(lambda view: view.source.name)} has only votes."))
        st.page_link("pages/results.py", label="Resolve and review them on Results", icon=":material/arrow_forward:")
        return False
    return True


def _run_page(script: Any, page: Page) -> None:
    with st.container(key=f"page-{page.address}"):
        try:
            script.run()
        except (DatasetError, WorkerFailed) as error:
            _show_failure(error)


def _show_failure(error: DatasetError | WorkerFailed) -> None:
    with st.container(horizontal=True, vertical_alignment="center"):
        write(Notice(str(error), "error"))
        if isinstance(error, WorkerFailed):
            st.button("Try again")  # any press runs the script again


def _names_read(arrangement: Arrangement) -> Set[str]:
    placements = list(arrangement.placements.values())
    return read(lambda view: {name for placement in placements for name in placement.reads(view.choices)})


def _show_selection(page: Page, reads: Set[str]) -> None:
    if "sample" not in reads:
        return
    is_of_one_row = page.address == "classify"
    show(selection.selection)
    if page.rows is Rows.LIVE and "intro" in reads:
        show(selection.example_equations)
    if not is_of_one_row:
        show(classifying.item_details, height="min(40vh, 420px)")
    if not is_of_one_row and page.rows is Rows.LIVE and "ridge" in reads:
        show(mistakes.mistake_reason)
    show(selection.pointer, is_of_one_row)


def _show_notices(page: Page, reads: Set[str], arrangement: Arrangement) -> None:
    shows_steps = reads >= Step.GRAPH
    if shows_steps:
        show(captions.stand_ins)
    if shows_steps and "method" not in reads and "focus" in reads:
        show(captions.skipped_step)
    if page.rows is Rows.LIVE:
        show(slow_fits.subsample)
    if page.rows is Rows.LIVE and shows_steps:
        show(slow_fits.slow_fit)
        arrangement.waits_for_fit = True


def _mount_dock(page: Page, offered: list[str], arrangement: Arrangement) -> None:
    """The dock opens the channel, and on a phone shows one of the offered sliders beneath the pictures."""
    visitor = session()
    secrets = {"token": visitor.token, "fileKey": visitor.file_key}
    about = {"page": page.address, "place": arrangement.view.choices.lesson, "arrangement": arrangement.number}
    about["isRevealed"] = arrangement.view.choices.revealed
    described = [sliders.describe(parameter) for parameter in sliders.of_the_model().values()]
    component.mount("dock", {"kind": "dock", "sliders": described, "offered": offered} | secrets | about)
