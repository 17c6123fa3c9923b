"""The whole pipeline on one screen. The cheap views are drawn first."""

import streamlit as st

from ucl.dashboard.state.page_context import current
from ucl.dashboard.state.session import session
from ucl.dashboard.views import introduction, pipeline, scores
from ucl.dashboard.widgets import live, text

has_introduction = session().view.intro
map_height = 222 if has_introduction else 295

live.needs_no_rerun()
with st.container(key="top"):
    if has_introduction:
        introduction.show()
first, second, third = st.columns(3)
with first:
    text.heading("1 · Confidences", "spread between neighbours")
    live.follow("confidences", lambda context: pipeline.confidences(context, map_height))
    live.follow("disambiguation", pipeline.disambiguation_stat)
with second:
    text.heading("2 · Partitions", "cut them into regions")
    live.follow("partitions", lambda context: pipeline.partitions(context, map_height))
    live.follow("uncertain", pipeline.uncertain_stat)
with third:
    text.heading("3 · Prototypes", "summarise each region")
    live.follow("prototypes", lambda context: pipeline.prototypes(context, map_height))
    live.follow("prototype-count", pipeline.prototype_stat)

if current().trial.with_stages is current().trial:
    text.heading("4 · Accuracy", "from a classifier on the distances to the prototypes")
else:
    text.heading("Accuracy of Jury", "which works on the plain features, and needs none of UCL's steps above")
score, change, splits = st.columns(3)
with score:
    live.follow("score", lambda context: scores.headline_stat(context.trial))
with change:
    live.follow("change", lambda context: scores.last_move_stat(context.trial), can_wait=True)
with splits:
    live.follow("splits", lambda context: scores.own_splits(context.trial), can_wait=True)
live.follow("notes", lambda context: scores.explanation(context.trial), can_wait=True)
