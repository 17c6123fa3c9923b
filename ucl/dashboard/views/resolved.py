"""Resolved labels and predictions, as tables to take away."""

from functools import partial
from typing import Any

import pandas as pd
import streamlit as st

from ucl._formats.tables import to_csv
from ucl._runtime.environment import offload
from ucl._runtime.work import Work
from ucl.dashboard.background.turns import Urgency
from ucl.dashboard.state.records import OfferedFile
from ucl.dashboard.state.session import session
from ucl.dashboard.views import corrections, resolving, upload
from ucl.dashboard.widgets import progress, text
from ucl.datasets.description import describe_reading
from ucl.datasets.errors import DatasetError
from ucl.datasets.readers.options import listed
from ucl.datasets.record import Dataset, content_key
from ucl.datasets.writers.dispatch import OwnFile, name_when_added, with_added
from ucl.experiments.resolving import resolution, tables
from ucl.experiments.resolving.assessment import Assessment, assess
from ucl.experiments.resolving.problem import Problem
from ucl.experiments.setup.methods import method_of
from ucl.experiments.setup.settings import UPLOAD

_SHOWN_ROWS = 200
_BYTES_A_SECOND, _MEMORY_A_BYTE = 3e6, 12


def _preview(table: pd.DataFrame, name: str) -> None:
    text.downloads(table, name)
    text.table(table.head(_SHOWN_ROWS).rename(columns=_heading))
    if len(table) > _SHOWN_ROWS:
        text.caption(f"The first {_SHOWN_ROWS} of {len(table):,} rows; the downloads have them all.")


def _heading(column: str) -> str:
    return column.replace("runner_up", "runner-up").replace("_", " ").capitalize()


def what_confidence_means(assessment: Assessment) -> str:
    if assessment.remaining is not None:
        return "The confidence is calibrated by your random checks."
    if method_of(assessment.problem.settings).is_calibrated:
        return "The confidence is Jury's own, which can be too sure. Random checks in Review calibrate it."
    return "The confidence ranks rows, but is no probability until random checks in Review have calibrated it."


def show_labels(problem: Problem) -> None:
    assessment = resolving.latest_assessment(problem)
    if assessment is None:
        return
    if assessment.checks != resolving.checks_of(problem):
        text.mark_unfinished()
        text.caption("Refitting with your latest checks…")
        return
    text.caption(f"The least certain come first. {what_confidence_means(assessment)}")
    _preview(tables.resolved_table(assessment, shows_given=problem.settings.truth), "resolved-labels")


def own_table_button(problem: Problem) -> None:
    """Its file is made at the click, from the checks as they are then."""
    visitor, source, key = session(), problem.source, resolving.review_of(problem).key
    workspace, own = visitor.workspace, visitor.workspace.upload if problem.settings.dataset == UPLOAD else None

    def content() -> bytes:
        with visitor.jobs.workplace.working(Urgency.JOB):
            assessment = assess(problem, workspace.checks(key, source), looks_for_wrong_sets=False)
            if own is None or source.reading is None:
                return to_csv(tables.resolved_table(assessment, problem.settings.truth).sort_values("row"))
            file = OwnFile(own.name, workspace.content_of(own), source.reading, source.class_names)
            cost = (len(file.content) / _BYTES_A_SECOND, _MEMORY_A_BYTE * len(file.content))
            return offload(Work(with_added, file, (tables.added_cells(assessment),), *cost, reads_a_file=True))

    st.download_button(
        "Download your table" if own else "Download the labels",
        content,
        name_when_added(own.name if own else f"{source.name}.csv"),
        help="Your file as it was, with label, confidence, runner-up and a checked mark added. Upload it to resume."
        if own
        else None,
        on_click="ignore",
        icon=":material/download:",
    )


def _offer_new_rows(offered: OfferedFile) -> None:
    session().new_rows_file = offered
    if upload.is_out_of_room(0):
        upload.refuse_for_room(offered)


def _correct(offered: OfferedFile, options: dict[str, Any]) -> None:
    _offer_new_rows(OfferedFile(offered.name, offered.content, options))


def _read_new_rows(offered: OfferedFile, like: Dataset) -> Dataset | None:
    """It shows the same report and controls as the Data page."""
    if offered.error:
        text.notice(offered.error, "error")
        return None
    job = progress.watch(upload.start_reading("new rows", offered, like, content_key(like)))
    if not job.is_complete:
        progress.show(job, label="Reading your file")
        return None
    rows = job.results[0]
    if isinstance(rows, DatasetError):
        text.notice(str(rows), "error")
    else:
        text.bullets([f"{rows.name}: {len(rows.X):,} rows", *describe_reading(rows)])
    with st.expander("Correct how it is read", expanded=isinstance(rows, DatasetError)):
        corrections.show(
            str(offered.reading), rows.roles, offered.options, partial(_correct, offered), has_labels=False
        )
    return None if isinstance(rows, DatasetError) else rows


def show_predictions(problem: Problem) -> None:
    source, offered = problem.source, session().new_rows_file
    upload.file_input(
        "new-rows", "A file of new rows with the same feature columns. It needs no labels.", _offer_new_rows
    )
    encoding = source.reading.encoding if source.reading else None
    text.caption(f"It needs {listed(encoding.columns if encoding else source.feature_names)}.")
    if offered is None or (rows := _read_new_rows(offered, source)) is None:
        return
    informed = problem.after(resolving.checks_of(problem))
    signature, seconds = (informed.trial.key, content_key(rows)), resolution.seconds_to_predict(informed)
    if result := resolving.fitted(
        "predict", signature, informed, seconds, partial(resolution.predict, informed, rows.X)
    ):
        _preview(tables.predicted_table(rows, result.probabilities), "predictions")
