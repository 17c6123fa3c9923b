"""What surrounds every page: the state, the sidebar, the header, and the panel of the sample being followed."""

from functools import cache
from typing import Any

import streamlit as st

from ucl._runtime.context import Cancelled, working_with
from ucl.dashboard.background.jobs import CACHE, drawing_page
from ucl.dashboard.background.ticker import Ticker
from ucl.dashboard.frame import header, large_data, sidebar
from ucl.dashboard.state.page_context import PageContext
from ucl.dashboard.state.session import Session, read_address, session, write_address
from ucl.dashboard.views import result_files, sources, strategies
from ucl.dashboard.views.selection import show_selection
from ucl.dashboard.widgets import text
from ucl.datasets.record import DatasetError
from ucl.experiments.trials.trial import Trial
from ucl.paths import ASSETS


def run(page: Any) -> None:
    st.set_page_config(f"{page.title} · UCL Explorer", _asset("icon.svg"), layout="wide", initial_sidebar_state=290)
    st.logo(_asset("logo.svg"))
    read_address(page.url_path)
    write_address(page.url_path)
    visitor = session()
    ticker = visitor.ticker = Ticker()

    def stop_if_superseded(*_: object) -> None:
        if visitor.ticker is not ticker:
            raise Cancelled

    try:
        with drawing_page(), working_with(CACHE, stop_if_superseded):
            _send_styles(visitor)
            hidden = st.container(key="hidden")
            _draw(page, visitor)
        visitor.drawn_settings = visitor.settings
        with hidden:
            ticker.start()
    except Cancelled:
        st.stop()


@cache
def _asset(name: str) -> str:
    return (ASSETS / name).read_text(encoding="utf-8")


def _send_styles(visitor: Session) -> None:
    st.html(f"<style>{_asset('style.css')}{_asset('large.css') if visitor.view.large else ''}</style>")
    has_moved = visitor.drawn_settings != visitor.settings
    st.html(f"<style>{_asset('moved.css') if has_moved else '/* settled */'}</style>")


def _draw(page: Any, visitor: Session) -> None:
    context, problem, warning = None, "", ""
    try:
        if sources.is_at_hand(visitor.settings.dataset):
            trial, warning = strategies.usable(Trial(sources.load(visitor.settings), visitor.settings))
            context = PageContext(trial)
    except DatasetError as error:
        problem = str(error)
    visitor.source = context.trial.source if context else None
    sidebar.show(context)
    opened = result_files.shown_on(page.url_path)
    has_own_data = page.url_path == "lift" or opened is not None
    header.show(page.title, None if has_own_data else context, opened.name if opened else "")
    # Streamlit knows elements by their position. With the notices in one container, the page below keeps its own.
    with st.container(key="notices"):
        for notice in filter(None, [*visitor.notices, warning]):
            text.notice(notice, "warning")
        if problem:
            text.notice(problem, "error")
        elif has_own_data:
            context = None
        elif context is None:
            sources.offer_download(visitor.settings.dataset)
        else:
            context = large_data.once_fitted(context)
    visitor.context = context
    with st.container(key=f"page-{page.url_path or 'overview'}"):
        if context is not None or has_own_data or page.url_path == "data":
            page.run()
    if context is not None:
        show_selection(context)
