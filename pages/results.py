"""What to take away: resolved labels, predictions, pinned runs and a script."""

import streamlit as st

from ucl.dashboard.state.page_context import current
from ucl.dashboard.state.session import session
from ucl.dashboard.views import resolved, scores, strategies
from ucl.dashboard.views.pins import show_pins
from ucl.dashboard.widgets import progress, text
from ucl.experiments.setup.settings import UPLOAD
from ucl.export.script import python_script

trial, upload = strategies.without_oracle(current().trial), session().upload
labels, predictions, pins, script = st.tabs(
    ["Resolved labels", "Predict new rows", "Pinned runs", "Show as Python"], key="results-tab", on_change="rerun"
)

if labels.open:
    with labels:
        resolved.show_labels(resolved.problem_for(trial))
if predictions.open:
    with predictions:
        resolved.show_predictions(resolved.problem_for(trial))
if pins.open:
    with pins:
        show_pins()
if script.open:
    with script:
        is_upload = trial.settings.dataset == UPLOAD
        code = python_script(trial, upload.options if upload and is_upload else {})
        left, right = st.columns([3, 1])
        left.code(code, wrap_lines=True)
        with right:
            job = progress.cross_validation(trial)
            scores.held_out_stat(trial, job)
            where = " Run it in the folder that holds your file." if is_upload else ""
            text.caption(f"The script prints this mean.{where}")
            st.download_button("Download the script", code, "ucl_run.py", on_click="ignore")
            text.caption(
                "The page's address restores these settings"
                + (", but a link can't carry your file." if is_upload else ".")
            )
