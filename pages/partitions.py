"""One class's regions, and a table of all classes' counts."""

import streamlit as st

from ucl.dashboard.widgets.page import filling, show, write
from ucl.panels.pipeline import changes, regions
from ucl.panels.values import Heading

left, right = st.columns([3, 2], gap="medium")
with left:
    write(Heading("Regions"))
    show(regions.partitions, height=filling(245))
with right:
    show(regions.cuts, height=filling(180, at_least=230, share=0.75))
    show(changes.changed_rows)
show(regions.region_table)
