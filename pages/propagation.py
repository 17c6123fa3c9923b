"""Confidence round by round."""

import streamlit as st

from ucl.dashboard.state.page_context import current
from ucl.dashboard.views import pipeline
from ucl.dashboard.widgets import live, text
from ucl.dashboard.widgets.chart import chart
from ucl.figures import charts
from ucl.stages.propagation import MAX_ROUNDS, change_sizes

context = current()
propagation, names = context.trial.stages.propagation, context.data.class_names

left, right = st.columns([3, 2], gap="medium")
with left:
    text.heading("All classes")
    live.follow("pies", lambda context: pipeline.belief_pies(context.showing(context.trial.with_stages), 470))
with right:
    text.heading("One class", context.focus_name)
    live.follow("rounds", lambda context: pipeline.confidences(context, 380, "rounds", is_playable=True))
    live.follow("disambiguation", pipeline.disambiguation_stat)

left, right = st.columns([3, 2], gap="medium")
with left:
    text.heading("Every row and class")
    reading = (
        "Each column is one row's confidences. One strong cell is a settled row; "
        "several faint ones are still in doubt. Click a column to follow it."
    )
    figure = charts.confidence_heat_map(propagation.confidence, names, context.sample)
    chart(figure, "heat-map", reading, pipeline.height_for(names))
with right:
    ending = "stopped at" if propagation.n_rounds == MAX_ROUNDS else "settled after"
    text.heading("Convergence", f"{ending} round {propagation.n_rounds}")
    reading = "How much each round changes the confidences. It stops at the dotted line; a higher β gets there later."
    figure = charts.convergence(change_sizes(propagation, context.trial.candidates))
    chart(figure, "convergence", reading, pipeline.height_for(names))
