"""What to take away: resolved labels, predictions, pinned runs and a script."""

from functools import partial

import pandas as pd
import streamlit as st

from ucl._runtime.offloading import offload
from ucl.dashboard.state.page_context import current
from ucl.dashboard.state.session import session
from ucl.dashboard.views import scores, strategies
from ucl.dashboard.views.pins import show_pins
from ucl.dashboard.widgets import progress, text
from ucl.datasets.readers.dispatch import read_new_rows, reading
from ucl.datasets.readers.options import listed
from ucl.datasets.record import DatasetError
from ucl.experiments.setup.settings import UPLOAD
from ucl.experiments.trials.resolution import predict_rows, resolve_labels
from ucl.export.script import python_script

SHOWN_ROWS = 200


def preview(table: pd.DataFrame, name: str) -> None:
    text.downloads(table, name)
    text.table(
        table.head(SHOWN_ROWS).rename(columns=lambda column: column.replace("_", "-", 1).replace("_", " ").capitalize())
    )
    if len(table) > SHOWN_ROWS:
        text.caption(f"The first {SHOWN_ROWS} of {len(table):,} rows; the downloads have them all.")


trial, upload = strategies.without_oracle(current().trial), session().upload
labels, predictions, pins, script = st.tabs(
    ["Resolved labels", "Predict new rows", "Pinned runs", "Show as Python"], key="results-tab", on_change="rerun"
)

if labels.open:
    with labels:
        text.paragraph(
            "Each row's best candidate, by the model fitted on all rows. The least certain come first: "
            "check those by hand. "
            "The confidence ranks rows well, but it is not a calibrated probability."
        )
        preview(resolve_labels(trial.undrawn()), "resolved-labels")
if predictions.open:
    with predictions:
        file = st.file_uploader("A file of new rows with the same feature columns. It needs no labels.")
        text.caption(f"The model's features: {listed(trial.source.feature_names)}.")
        if file is not None:
            try:
                rows = offload(reading(file.getvalue(), file.name, partial(read_new_rows, like=trial.source)))
                preview(predict_rows(trial.undrawn(), rows), "predictions")
            except DatasetError as error:
                text.notice(str(error), "error")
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
