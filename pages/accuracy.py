"""Held-out accuracy with and without UCL's features, and the mistakes behind it."""

import streamlit as st

from ucl.dashboard.widgets.page import filling, show, write
from ucl.panels.pipeline import decisions, mistakes, scores
from ucl.panels.values import Heading

show(scores.headline)
left, right = st.columns(2, gap="medium")
with left:
    show(mistakes.confusion, height=filling(315, at_least=300))
with right:
    show(mistakes.mistakes, height=filling(335, at_least=280))
show(scores.what_changed)
show(mistakes.confident_mistakes)

write(Heading("With and without UCL's features"))
for column, stat in zip(st.columns(2, gap="medium"), (scores.counterpart_mean, scores.lead), strict=True):
    with column:
        show(stat)
show(scores.both_splits, height=120)
show(scores.features_ladder)
show(scores.features_by_row)

write(Heading("Reliability", "is it right as often as it says?"))
show(mistakes.reliability, height=340)
show(decisions.decisions)
show(scores.shortcuts)
