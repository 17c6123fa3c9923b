"""Confidence round by round. One timeline drives all four charts."""

import streamlit as st

from ucl.dashboard.widgets.page import filling, show, write
from ucl.panels.pipeline import confidences
from ucl.panels.values import Heading

left, right = st.columns([3, 2], gap="medium")
with left:
    write(Heading("All classes"))
    show(confidences.pies, height=filling(305))
with right:
    show(confidences.rounds, height=filling(320, at_least=240, share=0.8))
    show(confidences.convergence)
