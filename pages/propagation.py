"""Confidence round by round."""

import streamlit as st

from ucl.dashboard.widgets.page import show, write
from ucl.panels.pipeline import confidences
from ucl.panels.values import Heading

left, right = st.columns([3, 2], gap="medium")
with left:
    write(Heading("All classes"))
    show(confidences.pies, height=470)
with right:
    show(confidences.rounds, height=380)
    show(confidences.disambiguation)

left, right = st.columns([3, 2], gap="medium")
with left:
    write(Heading("Every row and class"))
    show(confidences.heat_map)
with right:
    show(confidences.convergence)
