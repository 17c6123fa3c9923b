"""Held-out accuracy with and without UCL's features, and the mistakes behind it."""

import streamlit as st

from ucl.dashboard.state.page_context import current
from ucl.dashboard.views import decisions, mistakes, pipeline, scores
from ucl.dashboard.widgets import progress, text

context = current()
trial = context.trial
staged, plain = scores.with_and_without_features(trial)
other = plain if trial is staged else staged
title, other_title = scores.side_title(trial), scores.side_title(other)
first_split = trial.fold(0)
job, other_job = progress.cross_validation(trial), progress.cross_validation(other, "plain")

chosen, control, lead = st.columns(3)
with chosen:
    scores.held_out_stat(trial, job, title)
with control:
    scores.held_out_stat(other, other_job, other_title, "plain")
with lead:
    label = f"What {title} adds" if trial is staged else scores.FEATURES_ADD
    scores.difference_stat(label, staged, plain, min(job.total, other_job.total))
finished, other_finished = job.results[:] or [first_split], other_job.results[:]
rows = [(title, scores.fold_scores(trial, finished)), (other_title, scores.fold_scores(other, other_finished))]
scores.split_strip(trial, rows, 120, scores.score_meaning(trial))

predicted, probability = mistakes.held_out_predictions(trial, finished)
height = max(340, pipeline.height_for(context.data.class_names) + 40)
left, right = st.columns(2, gap="medium")
with left:
    so_far = "" if job.is_complete else f"{len(finished)} of {job.total} folds so far"
    text.heading("Confusion", "in the first draw" if context.is_drawn else so_far)
    mistakes.show_confusion(context, predicted, height)
with right:
    text.heading("Mistakes on the map")
    mistakes.show_map(context, predicted, height)
left, right = st.columns(2, gap="medium")
with left:
    text.heading("Reliability", "is it right as often as it says?")
    if context.data.y is None:
        text.caption("This needs true labels.")
    else:
        mistakes.show_reliability({title: (trial, finished), other_title: (other, other_finished)}, 340)
with right:
    text.heading("The most confident mistakes")
    mistakes.confident_mistakes(context, predicted, probability)
decisions.show(context, {title: trial, other_title: other})
scores.fit_notes(trial, first_split.notes)
