"""Held-out accuracy beside the same classifier without UCL, and the mistakes behind it."""

import streamlit as st

from ucl.dashboard.state.page_context import current
from ucl.dashboard.views import mistakes, pipeline, scores
from ucl.dashboard.widgets import progress, text
from ucl.experiments.setup.methods import plain_counterpart, title_of
from ucl.experiments.trials.trial import Trial

context = current()
trial = context.trial
plain = Trial(trial.source, plain_counterpart(trial.settings))
titles = title_of(trial.settings), f"{title_of(plain.settings)} alone"
first_split = trial.fold(0)
job, plain_job = progress.cross_validation(trial), progress.cross_validation(plain, "plain")

with_ucl, control, lead = st.columns(3)
with with_ucl:
    scores.held_out_stat(trial, job, titles[0])
with control:
    scores.held_out_stat(plain, plain_job, titles[1], "plain")
with lead:
    scores.difference_stat(f"What {titles[0]} adds", trial, plain, min(job.total, plain_job.total))
finished = job.results[:] or [first_split]
ours, theirs = scores.fold_scores(trial, finished), scores.fold_scores(plain, plain_job.results[:])
scores.split_strip(trial, [(titles[0], ours), (titles[1], theirs)], 120, scores.score_meaning(trial))

predicted, margin = mistakes.held_out_predictions(trial, finished)
height = max(340, pipeline.height_for(context.data.class_names) + 40)
left, right = st.columns(2, gap="medium")
with left:
    so_far = "" if job.is_complete else f"{len(finished)} of {job.total} folds so far"
    text.heading("Confusion", "in the first draw" if context.is_drawn else so_far)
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
scores.fit_notes(trial, first_split.notes)
