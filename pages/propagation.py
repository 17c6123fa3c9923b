"""Confidence round by round."""

import streamlit as st

from ucl.dashboard.state.page_context import current
from ucl.dashboard.views import pipeline
from ucl.dashboard.widgets import text
from ucl.dashboard.widgets.chart import chart
from ucl.figures import stages
from ucl.stages.propagation import MAX_ROUNDS, change_sizes

visit = current()
propagation = visit.trial.stages.propagation

left, right = st.columns([3, 2], gap="medium")
with left:
    text.heading("Confidence on the map", visit.focus_name)
    pipeline.confidences(visit, 500, is_playable=True)
with right:
    text.heading(
        "Convergence",
        f"{'stopped at' if propagation.n_rounds == MAX_ROUNDS else 'settled after'} round {propagation.n_rounds}",
    )
    reading = (
        "How much each round changes the confidences. Propagation stops at the dotted line; "
        "a higher β gets there later."
    )
    chart(stages.convergence(change_sizes(propagation, visit.trial.candidates)), "convergence", reading, 400)
    pipeline.disambiguation_stat(visit)

text.heading("Every row and class")
names = visit.data.class_names
reading = (
    "Each column is one row's confidences. One strong cell is a settled row; "
    "several faint ones are still in doubt. Click a column to follow it."
)
chart(
    stages.confidence_heat_map(propagation.confidence, names, visit.sample),
    "heat-map",
    reading,
    pipeline.height_for(names),
)
text.heading("Top candidates")
pipeline.top_candidates(visit, 500)
