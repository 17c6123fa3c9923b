"""What to take away: checked and resolved labels, predictions, pinned runs and a script."""

import streamlit as st

from ucl.dashboard.state.page_context import current
from ucl.dashboard.state.session import session
from ucl.dashboard.views import resolved, resolving, review, scores, stored_work, strategies
from ucl.dashboard.views.pins import show_pins
from ucl.dashboard.widgets import progress, text
from ucl.datasets.catalog import CATALOG
from ucl.experiments.setup.settings import UPLOAD
from ucl.experiments.trials.trial import Trial
from ucl.export.script import python_script


def show_script(trial: Trial) -> None:
    upload = session().workspace.upload if trial.settings.dataset == UPLOAD else None
    code = python_script(trial, upload.options if upload else {})
    left, right = st.columns([3, 1])
    left.code(code, wrap_lines=True)
    with right:
        scores.held_out_stat(trial, progress.cross_validation(trial))
        where = "" if trial.settings.dataset in CATALOG else f" Run it in the folder that holds {trial.source.name}."
        text.caption(f"The script prints this mean.{where}")
        st.download_button("Download the script", code, "ucl_run.py", on_click="ignore")
        caveat = ", but a link can't carry your file" if upload else ""
        text.caption(f"The page's address restores these settings{caveat}.")


trial = strategies.without_oracle(current().trial)
titles = ["Review", "Resolved labels", "Predict new rows", *resolving.TABS_OF_RUNS]
checking, labels, predictions, pins, script = st.tabs(titles, key=resolving.TAB_KEY, on_change="rerun")
if checking.open:
    with checking:
        review.show(current(), resolving.choose_problem(trial))
if labels.open:
    with labels:
        resolved.show_labels(resolving.choose_problem(trial))
if predictions.open:
    with predictions:
        resolved.show_predictions(resolving.choose_problem(trial))
if pins.open:
    with pins:
        show_pins()
if script.open:
    with script:
        show_script(trial)
stored_work.show()
