"""What a newcomer sees first: one row with its candidates, and what the problem is."""

import numpy as np
import streamlit as st

from ucl.dashboard.lessons import course
from ucl.dashboard.state.page_context import PageContext
from ucl.dashboard.state.session import change, start_lesson
from ucl.dashboard.widgets import live, text
from ucl.datasets.record import UNKNOWN, row_name
from ucl.figures.pictures import picture_of
from ucl.figures.style import shortened

_MOST_CANDIDATES = 8


def show() -> None:
    with st.container(horizontal=True, vertical_alignment="center", key="introduction"):
        with st.container(width="stretch"):
            live.follow("example", _example)
        with st.container(width="content", gap=None, horizontal_alignment="right"):
            if st.button("Start the first lesson", type="primary"):
                start_lesson(course.read_lessons()[0][0])
                st.switch_page("pages/lessons.py")
            st.button("Hide this", type="tertiary", on_click=lambda: change(intro=False))


def _example(context: PageContext) -> None:
    """The row that is being followed, or else the first with several candidates."""
    data, candidates = context.data, context.trial.candidates
    row = int(np.argmax(candidates.sum(axis=1) > 1)) if context.sample is None else context.sample
    confidence, offered = context.trial.stages.confidence[row], np.flatnonzero(candidates[row])
    labels = np.sort(offered[np.argsort(-confidence[offered], kind="stable")[:_MOST_CANDIDATES]])
    pick = int(confidence[labels].argmax())
    outcome = f"UCL asks similar rows, and picks “{data.class_names[labels[pick]]}”"
    if data.y is not None and data.y[row] != UNKNOWN:
        outcome += (
            ", which is right" if data.y[row] == labels[pick] else f", but it is “{data.class_names[data.y[row]]}”"
        )
    picture = picture_of(data, row)
    words = f"“{shortened(data.texts[row], 80)}”" if data.texts else shortened(row_name(data, row), 40)
    text.example(
        picture,
        "This picture is one of" if picture else f"{words[:1].upper()}{words[1:]} is one of",
        [shortened(data.class_names[label]) for label in labels],
        pick,
        f"That is a partial label: nobody says which candidate is true. {outcome}.",
    )
