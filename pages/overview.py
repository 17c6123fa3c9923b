"""The whole pipeline on one screen. The cheap views are drawn first."""

import streamlit as st

from ucl.dashboard.state.page_context import current
from ucl.dashboard.views import pipeline, scores
from ucl.dashboard.widgets import progress, text
from ucl.dashboard.widgets.chart import chart
from ucl.experiments.setup.methods import title_of
from ucl.experiments.trials.metrics import METRICS
from ucl.figures.experiments import fold_strip

MAP_HEIGHT = 295

context = current()
trial = context.trial
first, second, third = st.columns(3)
with first:
    text.heading("1 · Confidences", "spread between neighbours")
    pipeline.confidences(context, MAP_HEIGHT)
    pipeline.disambiguation_stat(context)
with second:
    text.heading("2 · Partitions", "cut them into P, U and N")
    pipeline.partitions(context, MAP_HEIGHT)
    pipeline.uncertain_stat(context)
with third:
    text.heading("3 · Prototypes", "summarise each region")
    pipeline.prototypes(context, MAP_HEIGHT)
    pipeline.prototype_stat(context)

text.heading("4 · Accuracy", "from a classifier on the distances to the prototypes")
held_out = trial.fold(0)
job = progress.cross_validation(trial)


one, every, folds = st.columns([1, 1, 2])
with one:
    scores.held_out_stat(trial, held_out)
with every:
    scores.cross_validated_stat(trial, job)
with folds:
    figure = fold_strip([(title_of(trial.settings), scores.fold_scores(trial, job.results[:] or [held_out]))], "")
    chart(figure, "folds", f"{METRICS[trial.score_name].title} of each fold (dots), and their mean (bar).", 84)
text.caption(scores.score_meaning(trial))
scores.fit_notes(trial, [*trial.stages.notes, *held_out.notes])
