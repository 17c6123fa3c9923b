"""The whole pipeline on one screen. The cheap views are drawn first."""

import streamlit as st

from ucl.dashboard.state.page_context import current
from ucl.dashboard.views import pipeline, scores
from ucl.dashboard.widgets import progress, text
from ucl.experiments.setup.methods import title_of

MAP_HEIGHT = 295

context = current()
trial = context.trial
first, second, third = st.columns(3)
with first:
    text.heading("1 · Confidences", "spread between neighbours")
    pipeline.confidences(context, MAP_HEIGHT)
    pipeline.disambiguation_stat(context)
with second:
    text.heading("2 · Partitions", "cut them into regions")
    pipeline.partitions(context, MAP_HEIGHT)
    pipeline.uncertain_stat(context)
with third:
    text.heading("3 · Prototypes", "summarise each region")
    pipeline.prototypes(context, MAP_HEIGHT)
    pipeline.prototype_stat(context)

text.heading("4 · Accuracy", "from a classifier on the distances to the prototypes")
first_split = trial.fold(0)
job = progress.cross_validation(trial)
score, change, splits = st.columns(3)
with score:
    scores.held_out_stat(trial, job)
with change:
    scores.last_move_stat(trial, job.total)
with splits:
    scores.split_strip(
        trial, [(title_of(trial.settings), scores.fold_scores(trial, job.results[:] or [first_split]))], 66
    )
text.caption(scores.score_meaning(trial))
scores.fit_notes(trial, [*trial.stages.notes, *first_split.notes])
