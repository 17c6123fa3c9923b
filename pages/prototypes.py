"""Prototypes on the map, and the feature space that they span."""

import streamlit as st

from ucl.dashboard.widgets.page import show, write
from ucl.panels.pipeline import prototypes
from ucl.panels.values import Heading

left, right = st.columns(2, gap="medium")
with left:
    write(Heading("In the original space"))
    show(prototypes.prototypes, height=420)
with right:
    write(Heading("In this class's own features", "called φ"))
    show(prototypes.feature_space, height=420)
show(prototypes.prototype_pictures)
show(prototypes.prototype_table)
