"""The whole pipeline on one screen."""

import streamlit as st

from ucl.dashboard.widgets.page import changing, choice, command, filling, show, write
from ucl.lessons import course
from ucl.panels import lessons
from ucl.panels.pipeline import confidences, gap, mistakes, prototypes, regions, scores
from ucl.panels.values import Heading

has_introduction = choice("intro")
map_height = filling(505 if has_introduction else 425, at_least=240)

with st.container(key="top"):
    if has_introduction:
        with st.container(horizontal=True, vertical_alignment="center", key="introduction"):
            with st.container(width="stretch"):
                show(confidences.example)
            with st.container(width="content", gap=None, horizontal_alignment="right"):
                if st.button("Start the first lesson", type="primary"):
                    command(lessons.starting, course.read_lessons()[0][0])()
                    st.switch_page("pages/lessons.py")
                with st.container(
                    horizontal=True, horizontal_alignment="right", vertical_alignment="center", width="content"
                ):
                    st.page_link("pages/graph.py", label="Step by step")
                    st.button("Hide this", help="View brings it back.", type="tertiary", on_click=changing(intro=False))

with st.container(key="overview-maps"):
    first, second, third = st.columns(3, gap="medium")
with first:
    write(Heading("1, 2 · Confidences", "spread between neighbours"))
    show(confidences.confidences, height=map_height)
    show(confidences.disambiguation)
with second:
    write(Heading("3 · Partitions", "cut them into regions"))
    show(regions.partitions, height=map_height)
    show(regions.uncertain)
with third:
    if choice("changes"):
        show(mistakes.mistakes, height=map_height)
    else:
        write(Heading("4 · Prototypes", "summarise each region"))
        show(prototypes.prototypes, height=map_height)
    show(prototypes.prototype_count)

show(scores.score_heading)
first, second, third = st.columns(3, gap="medium")
with first:
    show(scores.headline)
with second:
    show(scores.last_move)
with third:
    show(scores.own_splits)
show(gap.what_changed)
show(scores.meaning)
