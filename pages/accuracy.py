"""Held-out accuracy with and without UCL's features, and the mistakes behind it."""

import streamlit as st

from ucl.dashboard.widgets.page import filling, show, write
from ucl.panels.pipeline import decisions, gap, mistakes, scores
from ucl.panels.values import Heading

for column, stat in zip(st.columns(3), (scores.own_mean, scores.counterpart_mean, scores.lead), strict=True):
    with column:
        show(stat)
show(gap.features_ladder)

left, right = st.columns(2, gap="medium")
with left:
    show(mistakes.confusion, height=filling(500, at_least=300))
with right:
    show(mistakes.mistakes, height=filling(520, at_least=280))
show(gap.what_changed)
show(scores.both_splits, height=120)
show(gap.features_by_row)

left, right = st.columns(2, gap="medium")
with left:
    write(Heading("Reliability", "is it right as often as it says?"))
    show(mistakes.reliability, height=340)
with right:
    show(mistakes.confident_mistakes)
show(decisions.decisions)
show(scores.shortcuts)
