"""What surrounds every page: the state, the sidebar, the header, and the panel of the sample being followed."""

from collections.abc import Iterator
from dataclasses import replace
from functools import cache
from typing import Any

import streamlit as st

from ucl._runtime.environment import Cancelled
from ucl._runtime.worker import WorkerFailed
from ucl.dashboard.background.turns import Urgency
from ucl.dashboard.frame import costly_fits, header, sidebar
from ucl.dashboard.page_list import HOME, PAGES, Page
from ucl.dashboard.state import visitors
from ucl.dashboard.state.drawing import Drawing, drawing, drawing_on
from ucl.dashboard.state.navigation import arrive_at, write_address
from ucl.dashboard.state.page_context import PageContext
from ucl.dashboard.state.session import Session, session
from ucl.dashboard.views import result_files, sources, strategies, upload
from ucl.dashboard.views.selection import show_selection
from ucl.dashboard.widgets import sliders, text
from ucl.datasets.errors import DatasetError
from ucl.experiments.trials.trial import Trial
from ucl.paths import ASSETS

_OF_ONE_STAGE = ("propagation", "partitions", "prototypes")


def run(page: Any) -> None:
    st.set_page_config(f"{page.title} · UCL Explorer", _asset("icon.svg"), layout="wide", initial_sidebar_state=290)
    st.logo(_asset("logo.svg"))
    visitor = session()
    visitors.welcome(visitor)
    arrive_at(page.url_path)
    upload.take_finished()
    write_address()
    this = visitor.being_drawn = Drawing(visitor.snapshot())

    def stop_if_unwanted(*_: object) -> None:
        if visitor.being_drawn is not this:
            raise Cancelled

    try:
        with drawing_on(this), visitor.jobs.workplace.working(Urgency.PAGE, stop_if_unwanted):
            _send_styles(visitor)
            hidden, dock = st.container(key="hidden"), st.container(key="dock-place")
            about = sidebar.as_it_stands(PAGES[page.url_path or HOME])
            _draw(page, about, visitor)
            stop_if_unwanted()
            with dock:
                sliders.dock(about.sliders if visitor.context or not about.shows_the_dataset else ())
        with hidden:
            _keep_up_to_date(visitor, this)
    except Cancelled:
        st.stop()


def _keep_up_to_date(visitor: Session, this: Drawing) -> None:
    """As background work moves on, the live channel redraws parts if it can. Otherwise the ticker redraws the page."""
    visitor.drawn, channel = this, visitor.channel
    if channel is not None:
        channel.set()
    if channel is None or not this.is_all_parts:
        for part in this.parts:
            this.ticker.include(part.ticker)
    this.ticker.start(is_paused=lambda: visitor.jobs.is_dragging)


@cache
def _asset(name: str) -> str:
    return (ASSETS / name).read_text(encoding="utf-8")


def _send_styles(visitor: Session) -> None:
    st.html(f"<style>{_asset('style.css')}{_asset('large.css') if visitor.view.large else ''}</style>")
    has_moved = visitor.drawn is None or visitor.drawn.snapshot.settings != visitor.settings
    st.html(f"<style>{_asset('moved.css') if has_moved else '/* settled */'}</style>")


def _draw(page: Any, about: Page, visitor: Session) -> None:
    context, problem, warning, settings = None, "", "", drawing().snapshot.settings
    try:
        if about.shows_the_dataset and sources.is_at_hand(settings.dataset):
            trial, warning = strategies.usable(Trial(sources.load(settings), settings))
            context = PageContext(trial)
    except (DatasetError, WorkerFailed) as error:
        problem = str(error)
    visitor.source = context.trial.source if context else None
    opened = result_files.shown_on(page.url_path)
    sidebar.show(replace(about, sliders=(), choices=()) if opened else about, context)
    has_own_data = not about.shows_the_dataset or opened is not None
    header.show(about, None if has_own_data else context, opened.name if opened else "")
    # Streamlit knows elements by their position. With the notices in one container, the page below keeps its own.
    with st.container(key="notices"):
        upload.show_progress()
        notices = list(filter(None, [*visitor.notices, warning, *(_unmet_wishes(context) if context else [])]))
        for notice in notices:
            text.notice(notice, "warning")
        if context and context.trial.with_stages is not context.trial and about.address in _OF_ONE_STAGE:
            text.notice("This is a step of UCL. Jury alone skips it; Accuracy shows Jury with and without UCL's steps.")
        if problem:
            text.notice(problem, "error")
        elif has_own_data:
            context = None
        elif context is None:
            sources.offer_download(visitor.settings.dataset)
        elif page.url_path != "results":  # that page fits all rows, and asks for itself
            context = costly_fits.once_fitted(context)
    visitor.context = context
    try:
        with st.container(key=f"page-{about.address}"):
            if context is not None or has_own_data or page.url_path == "data":
                page.run()
        context = visitor.context  # a lesson brings its own
        if context is not None and page.url_path != "results":
            show_selection(context)
    except (WorkerFailed, DatasetError) as error:
        text.notice(str(error), "error")
        notices.append(str(error))
    if notices or context is None or context.sample is not None or context.group is not None:
        drawing().is_all_parts = False
    drawing().is_live = not warning and context is not None and costly_fits.is_quick(context.trial)
    drawing().is_all_parts &= drawing().is_live


def _unmet_wishes(context: PageContext) -> Iterator[str]:
    view, data = drawing().snapshot.view, context.data
    for key, wanted, count, things in (
        ("sample", view.sample, len(data.X), "rows"),
        ("focus", view.focus, len(data.class_names), "classes"),
    ):
        if wanted is not None and wanted >= count:
            yield f"The link's {key}={wanted} is past the last of these {count:,} {things}, so it is ignored."
