"""Uploading a dataset, and reporting how it was read."""

from functools import partial
from typing import Any

import streamlit as st

from ucl._runtime.jobs import State
from ucl.dashboard.forms import corrections, files, stored_work
from ucl.dashboard.state import commands
from ucl.dashboard.state.offered_file import OfferedFile
from ucl.dashboard.state.session import session
from ucl.dashboard.state.storage import digest_of
from ucl.dashboard.state.workspace import Upload
from ucl.dashboard.widgets import page
from ucl.datasets.description import describe
from ucl.datasets.errors import DatasetError
from ucl.datasets.record import Dataset
from ucl.datasets.template import TEMPLATE
from ucl.datasets.writers.dispatch import name_when_added
from ucl.experiments.setup.preparation import usual_settings
from ucl.experiments.setup.settings import CANDIDATE_SETTINGS, UPLOAD
from ucl.panels.choices import OTHER_ROWS
from ucl.panels.values import Bullets, Notice

_JOB = "upload"


def _offer(offered: OfferedFile) -> None:
    """Start reading the file. `take_finished` loads the result."""
    session().offered_file = offered
    if not files.refuse_without_room(offered):
        files.start_reading(_JOB, offered)


def _job() -> files.Reading | None:
    offered = session().offered_file
    return session().jobs.find(_JOB, (offered.attempt, None)) if offered else None


def show_progress() -> None:
    if (job := _job()) and files.await_reading(job) is not State.RUNNING:
        st.rerun()  # the job ended after `take_finished` looked, and this page would name neither the file nor a wait


def take_finished() -> None:
    visitor, job = session(), _job()
    offered = visitor.offered_file
    if job is None or job.state is State.RUNNING or offered is None:
        return
    visitor.jobs.forget(_JOB)
    if job.state is not State.COMPLETE:
        offered.error = job.error or "Reading was cancelled."
    elif isinstance(data := job.results[0], DatasetError):
        offered.error, offered.roles = str(data), data.roles or offered.roles
    elif not files.refuse_without_room(offered, data):
        _load(offered, data)


def _load(offered: OfferedFile, data: Dataset) -> None:
    visitor, options = session(), data.reading.options.as_arguments() if data.reading else {}
    upload = Upload(offered.name, digest_of(offered.content), options, visitor.workspace.folder, data, offered.content)
    visitor.offered_file = None
    with visitor.workspace.changing() as workspace:
        if data.label_sets is not None:
            workspace.multi_label_upload = upload
            visitor.change(lift_dataset=UPLOAD)
            return
        workspace.upload = upload
    # False candidates that were asked for on other data must not be made for this.
    no_false_candidates = {name: getattr(usual_settings(UPLOAD), name) for name in CANDIDATE_SETTINGS}
    chosen = commands.choose_dataset(visitor.choices, UPLOAD)
    visitor.change(**chosen, **no_false_candidates, **OTHER_ROWS, results_makes_candidates=None)


def show_input() -> None:
    files.file_input("data", "Choose a dataset in the sidebar, or upload your own", _receive)
    icon = ":material/download:"
    st.download_button(
        "A template to start from", TEMPLATE, "ucl-template.csv", on_click="ignore", type="tertiary", icon=icon
    )


def _receive(offered: OfferedFile) -> None:
    loaded = session().workspace.upload
    if loaded and offered.name == name_when_added(loaded.name):
        offered.options = dict(loaded.options)  # the visitor's own export is read as its original was
    _offer(offered)


def show_report() -> None:
    """Report on any refused file, then on those that are loaded, and on what is stored."""
    visitor, offered = session(), session().offered_file
    with st.container(key="upload-report"):
        if offered is not None and offered.error:
            page.write(Notice(f"{offered.error} Your dataset and settings are unchanged.", "error"))
            if offered.content:
                with st.expander("Correct how it is read", expanded=bool(offered.roles)):
                    corrections.show(str(offered.attempt), offered.roles, offered.options, partial(_correct, offered))
            st.button(
                "Forget the refused file", type="tertiary", on_click=setattr, args=(visitor, "offered_file", None)
            )
        for upload in filter(None, map(page.choice, ("upload", "multi_label_upload"))):
            try:
                _show_loaded(upload, upload.read(), has_form=offered is None)
            except DatasetError as error:
                page.write(Notice(str(error), "error"))
        stored_work.show()


def _show_loaded(upload: Upload, data: Dataset, has_form: bool) -> None:
    if data.label_sets is not None:
        status = "This is multi-label data, so it is shown on the LIFT page."
    elif page.choice("dataset") == UPLOAD:
        status = "It is loaded on every page. Results has each row's label, and the doubtful ones to check."
    else:
        status = "It is kept, but the pages now show other data. To return to it, choose it in the sidebar."
    page.write(Bullets([*describe(data), status]))
    if has_form:
        with st.expander("Correct how it is read"):
            corrections.show(str(id(upload)), data.roles, upload.options, partial(_correct_loaded, upload, data))


def _correct(offered: OfferedFile, options: dict[str, Any]) -> None:
    _offer(OfferedFile(offered.name, offered.content, options, offered.roles))


def _correct_loaded(upload: Upload, data: Dataset, options: dict[str, Any]) -> None:
    try:
        _offer(OfferedFile(upload.name, upload.content(), options, data.roles))
    except DatasetError as error:
        session().offered_file = OfferedFile(upload.name, b"", error=str(error))
