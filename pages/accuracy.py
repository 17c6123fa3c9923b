"""Held-out accuracy beside the same classifier without UCL, and the mistakes behind it."""

import pandas as pd
import streamlit as st

from ucl.dashboard.state.page_context import current
from ucl.dashboard.views import mistakes, pipeline, scores
from ucl.dashboard.widgets import progress, text
from ucl.dashboard.widgets.chart import chart
from ucl.experiments.results.significance import corrected_paired
from ucl.experiments.setup.methods import plain_counterpart, title_of
from ucl.experiments.trials.metrics import METRICS
from ucl.experiments.trials.trial import Trial
from ucl.figures.experiments import fold_strip

context = current()
trial = context.trial
plain = Trial(trial.source, plain_counterpart(trial.settings))
titles = title_of(trial.settings), f"{title_of(plain.settings)} alone"
held_out = trial.fold(0)
job, plain_job = progress.cross_validation(trial), progress.cross_validation(plain, "plain")


finished = job.results[:] or [held_out]
ours, theirs = scores.fold_scores(trial, finished), scores.fold_scores(plain, plain_job.results[:])
one, every, control, lead = st.columns(4)
with one:
    scores.held_out_stat(trial, held_out)
with every:
    scores.cross_validated_stat(trial, job, titles[0])
with control:
    scores.cross_validated_stat(plain, plain_job, titles[1], "plain")
with lead:
    difference = corrected_paired(pd.Series(ours), pd.Series(theirs, dtype=float), job.total)
    scores.difference_stat(f"What {titles[0]} adds", difference if job.is_complete and plain_job.is_complete else None)
reading = f"Each dot is one fold, and the bar is their mean. {scores.score_meaning(trial)}"
chart(fold_strip([(titles[0], ours), (titles[1], theirs)], METRICS[trial.score_name].title), "folds", reading, 120)

predicted, margin = mistakes.held_out_predictions(trial, finished)
height = max(340, pipeline.height_for(context.data.class_names) + 40)
left, right = st.columns(2, gap="medium")
with left:
    text.heading("Confusion", "" if job.is_complete else f"{len(finished)} of {job.total} folds so far")
    mistakes.show_confusion(context, predicted, height)
with right:
    text.heading("Mistakes on the map")
    mistakes.show_map(context, predicted, height)
text.heading("The most confident mistakes")
mistakes.confident_mistakes(context, predicted, margin)
if context.data.X.shape[1] == 2:
    pipeline.decisions(context, 380)
else:
    text.caption("Choose 2-D data, such as Spirals, to see the decision regions here.")
scores.fit_notes(trial, held_out.notes)
