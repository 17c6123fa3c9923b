"""The whole pipeline on one screen."""

import streamlit as st

from ucl.dashboard.widgets.page import changing, choice, command, show, write
from ucl.lessons import course
from ucl.panels import lessons
from ucl.panels.pipeline import confidences, prototypes, regions, scores
from ucl.panels.values import Heading

has_introduction = choice("intro")
map_height = 222 if has_introduction else 295

with st.container(key="top"):
    if has_introduction:
        with st.container(horizontal=True, vertical_alignment="center", key="introduction"):
            with st.container(width="stretch"):
                show(confidences.example)
            with st.container(width="content", gap=None, horizontal_alignment="right"):
                if st.button("Start the first lesson", type="primary"):
                    command(lessons.starting, course.read_lessons()[0][0])()
                    st.switch_page("pages/lessons.py")
                st.button("Hide this", type="tertiary", on_click=changing(intro=False))

first, second, third = st.columns(3)
with first:
    write(Heading("1 · Confidences", "spread between neighbours"))
    show(confidences.confidences, height=map_height)
    show(confidences.disambiguation)
with second:
    write(Heading("2 · Partitions", "cut them into regions"))
    show(regions.partitions, height=map_height)
    show(regions.uncertain)
with third:
    write(Heading("3 · Prototypes", "summarise each region"))
    show(prototypes.prototypes, height=map_height)
    show(prototypes.prototype_count)

show(scores.score_heading)
first, second, third = st.columns(3)
with first:
    show(scores.headline)
with second:
    show(scores.last_move)
with third:
    show(scores.own_splits)
show(scores.meaning)
