"""Keeping the browser's address and the visitor's state in step."""

from dataclasses import replace

import streamlit as st
from streamlit.runtime.scriptrunner import get_script_run_ctx

from ucl.dashboard.lessons import course
from ucl.dashboard.lessons.panels import for_the_address, staged
from ucl.dashboard.state import address
from ucl.dashboard.state.address import View
from ucl.dashboard.state.drawing import Snapshot
from ucl.dashboard.state.session import adopt, leave_lessons, session
from ucl.experiments.setup.preparation import with_dataset
from ucl.experiments.setup.settings import UPLOAD


def arrive_at(page: str) -> None:
    """The address is read only on arrival and on Back. Any other request may carry one that a move has outdated."""
    visitor, run = session(), get_script_run_ctx()
    if visitor.page is None or (run is not None and run.is_history_navigation):
        _read_address(page)
    elif page != "lessons" and visitor.page != page and visitor.view.lesson:
        leave_lessons()
    visitor.page = page
    if visitor.settings.dataset == UPLOAD and visitor.workspace.upload is None:
        adopt(with_dataset(visitor.settings, address.START.dataset), "Your file has been cleared.")


def _read_address(page: str) -> None:
    visitor, query = session(), st.query_params.to_dict()
    if not query:
        return
    # A bare link to a lesson brings the lesson's own settings.
    lesson = None if "v" in query else course.find_lesson(query.get("lesson", ""))
    base = for_the_address(staged(lesson, query.get("revealed") == "1")) if lesson else None
    settings, view, choices, notices = address.from_query(query, base)
    if settings.dataset == UPLOAD and visitor.workspace.upload is None:
        settings, view = with_dataset(settings, address.START.dataset), View()
        notices.append(
            "This link was made with an uploaded file, which a link can't carry. Its settings are shown on the default "
            "dataset; upload the file on the Data page to see the same results."
        )
    adopt(settings)
    view = replace(view, drawing=view.drawing or ("" if page == "playground" else visitor.view.drawing))
    visitor.view, visitor.notices, visitor.is_staged = view, notices, bool(view.lesson) and page == "lessons"
    for name, value in (address.choices_of(page) | choices).items():
        setattr(visitor.selectors, name, value)


def query_of(snapshot: Snapshot) -> dict[str, str]:
    choices = {name: getattr(session().selectors, name) for name in address.choices_of(snapshot.page)}
    needs_drawing = snapshot.page == "playground" or snapshot.settings.dataset == address.DRAWING
    return address.to_query(
        snapshot.settings, snapshot.view if needs_drawing else replace(snapshot.view, drawing=""), choices
    )


def write_address() -> None:
    visitor = session()
    query = query_of(visitor.snapshot())
    # Streamlit does not learn of the addresses that live moves write.
    if not (st.query_params.to_dict() == query == visitor.query or visitor.jobs.is_dragging):
        st.query_params.from_dict(query)
        visitor.query = query
