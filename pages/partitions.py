"""One class's regions, and all classes' counts."""

import streamlit as st

from ucl.dashboard.widgets.page import show, write
from ucl.panels.pipeline import regions
from ucl.panels.values import Heading

left, right = st.columns(2, gap="medium")
with left:
    write(Heading("Regions on the map"))
    show(regions.partitions, height=360)
with right:
    show(regions.cuts, height=360)

left, right = st.columns(2, gap="medium")
with left:
    write(Heading("All classes"))
    show(regions.region_counts)
with right:
    show(regions.region_table)
