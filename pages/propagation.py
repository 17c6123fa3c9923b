"""Confidence round by round."""

import streamlit as st

from ucl.dashboard.state.page_context import current
from ucl.dashboard.views import pipeline
from ucl.dashboard.widgets import live, text
from ucl.dashboard.widgets.chart import chart
from ucl.figures import charts
from ucl.stages.propagation import MAX_ROUNDS, change_sizes

context = current()
propagation = context.trial.stages.propagation

left, right = st.columns([3, 2], gap="medium")
with left:
    text.heading("Confidence on the map", context.focus_name)
    live.follow("rounds", lambda context: pipeline.confidences(context, 500, is_playable=True))
with right:
    text.heading(
        "Convergence",
        f"{'stopped at' if propagation.n_rounds == MAX_ROUNDS else 'settled after'} round {propagation.n_rounds}",
    )
    reading = (
        "How much each round changes the confidences. Propagation stops at the dotted line; "
        "a higher β gets there later."
    )
    chart(charts.convergence(change_sizes(propagation, context.trial.candidates)), "convergence", reading, 400)
    live.follow("disambiguation", pipeline.disambiguation_stat)

text.heading("Every row and class")
names = context.data.class_names
reading = (
    "Each column is one row's confidences. One strong cell is a settled row; "
    "several faint ones are still in doubt. Click a column to follow it."
)
chart(
    charts.confidence_heat_map(propagation.confidence, names, context.sample),
    "heat-map",
    reading,
    pipeline.height_for(names),
)
text.heading("Top candidates")
pipeline.top_candidates(context, 500)
