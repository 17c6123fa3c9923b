"""The whole pipeline on one screen."""

import streamlit as st

from ucl.dashboard.widgets.page import changing, choice, filling, show, write
from ucl.panels.pipeline import confidences, mistakes, prototypes, regions, scores
from ucl.panels.values import Heading

has_introduction = choice("intro")
map_height = filling(400 if has_introduction else 320, at_least=240)

with st.container(key="top"):
    if has_introduction:
        with st.container(horizontal=True, vertical_alignment="center", key="introduction"):
            with st.container(width="stretch"):
                show(confidences.example)
            with st.container(width="content", gap=None, horizontal_alignment="right"):
                if st.button("Read the story", type="primary"):
                    st.switch_page("pages/story.py")
                st.button("Hide", help="View brings it back.", type="tertiary", on_click=changing(intro=False))

with st.container(key="overview-maps"):
    first, second, third = st.columns(3, gap="medium")
with first:
    write(Heading("Confidences", "spread between neighbours"))
    show(confidences.confidences, height=map_height)
with second:
    write(Heading("Partitions", "sort the rows"))
    show(regions.partitions, False, height=map_height)
with third:
    if choice("changes"):
        show(mistakes.mistakes, height=map_height)
    else:
        write(Heading("Prototypes", "summarise them"))
        show(prototypes.prototypes, False, height=map_height)

first, second = st.columns(2, gap="medium")
with first:
    show(scores.headline)
with second:
    show(scores.last_move)
show(scores.what_changed)

with st.expander("More numbers"):
    stats = (confidences.disambiguation, regions.uncertain, prototypes.prototype_count)
    for column, stat in zip(st.columns(3, gap="medium"), stats, strict=True):
        with column:
            show(stat)
    show(scores.meaning)
