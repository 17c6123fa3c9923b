"""Uploading a file, and reporting how it was read."""

import io
import zipfile
from collections.abc import Callable, Hashable, Iterator, Sequence
from functools import partial
from pathlib import PurePath
from typing import Any

import streamlit as st
from streamlit.runtime.scriptrunner import get_script_run_ctx

from ucl._runtime.environment import offload
from ucl.dashboard.background.budget import UPLOAD_BYTES, describe_bytes
from ucl.dashboard.background.jobs import Job
from ucl.dashboard.background.turns import Urgency
from ucl.dashboard.state import visitors
from ucl.dashboard.state.drawing import ticker
from ucl.dashboard.state.records import OfferedFile
from ucl.dashboard.state.session import change, choose_dataset, forget_selection, session
from ucl.dashboard.state.storage import digest_of
from ucl.dashboard.state.workspace import Upload
from ucl.dashboard.views import corrections, sources
from ucl.dashboard.widgets import progress, text
from ucl.datasets.description import describe
from ucl.datasets.errors import DatasetError
from ucl.datasets.readers.dispatch import reading
from ucl.datasets.readers.formats import DATA_SUFFIXES, FORMATS
from ucl.datasets.readers.options import ReadOptions
from ucl.datasets.record import Dataset
from ucl.datasets.template import TEMPLATE
from ucl.datasets.writers.dispatch import name_when_added
from ucl.experiments.setup.preparation import usual_settings
from ucl.experiments.setup.settings import CANDIDATE_SETTINGS, UPLOAD

_JOB = "reading"
Reading = Job[Dataset | DatasetError]


def start_reading(name: str, offered: OfferedFile, like: Dataset | None = None, signature: Hashable = None) -> Reading:
    """In a worker process. A refusal is its result, and not its error."""
    visitor = session()
    visitor.jobs.workplace.is_private = True
    work = reading(offered.content, offered.name, ReadOptions(**offered.options, has_spare_roles=True), like)

    def steps() -> Iterator[Dataset | DatasetError]:
        try:
            yield offload(work)
        except DatasetError as error:
            yield error

    return visitor.jobs.ensure(name, (offered.reading, signature), steps, 1, outlives_moves=True, urgency=Urgency.PAGE)


def _offer(offered: OfferedFile) -> None:
    """`take_finished` loads the result."""
    session().offered_file = offered
    if is_out_of_room(0):
        refuse_for_room(offered)
    else:
        start_reading(_JOB, offered)


def _job() -> Reading | None:
    offered = session().offered_file
    return session().jobs.find(_JOB, (offered.reading, None)) if offered else None


def show_progress() -> None:
    if (job := _job()) and not job.is_cancelled:
        if not job.is_running:
            st.rerun()  # it ended after `take_finished` looked, and this page would name neither the file nor a wait
        ticker().watch(lambda: (job.is_running, job.progress), (True, job.progress))
        progress.show(job, label="Reading your file")


def is_out_of_room(n_new_bytes: int) -> bool:
    everyone = visitors.everyone()
    uploads = {upload for visitor in everyone for upload in visitor.workspace.uploads}
    files = [file for visitor in everyone for file in (visitor.offered_file, visitor.new_rows_file) if file]
    held = sum(len(upload.content or b"") + (_bytes_of(upload.data) if upload.data else 0) for upload in uploads)
    return held + sum(len(file.content) for file in files) + n_new_bytes > UPLOAD_BYTES


def _bytes_of(data: Dataset) -> int:
    return data.X.nbytes + (0 if data.images is None else data.images.nbytes)


def refuse_for_room(offered: OfferedFile) -> None:
    offered.content = b""
    offered.error = (
        f"The server keeps at most {describe_bytes(UPLOAD_BYTES)} of visitors' files, and has no room for this one. "
        "Upload it again later, or start the server with a larger UCL_MEMORY_GB."
    )


def take_finished() -> None:
    visitor, job = session(), _job()
    offered = visitor.offered_file
    if job is None or job.is_running or offered is None:
        return
    visitor.jobs.forget(_JOB)
    if not job.is_complete:
        offered.error = job.error or "Reading was cancelled."
    elif isinstance(data := job.results[0], DatasetError):
        offered.error, offered.roles = str(data), data.roles or offered.roles
    elif is_out_of_room(_bytes_of(data)):
        refuse_for_room(offered)
    else:
        _load(offered, data)


def _load(offered: OfferedFile, data: Dataset) -> None:
    visitor, options = session(), data.reading.options.as_arguments() if data.reading else {}
    upload = Upload(offered.name, digest_of(offered.content), options, data, offered.content)
    visitor.offered_file = None
    with visitor.workspace.changing() as workspace:
        if data.label_sets is not None:
            workspace.multi_label_upload, visitor.selectors.lift_dataset = upload, UPLOAD
            return
        workspace.upload = upload
    visitor.jobs.cancel_stale()
    forget_selection()
    choose_dataset(UPLOAD)
    # False candidates that were asked for on other data must not be made for this.
    change(**{name: getattr(usual_settings(UPLOAD), name) for name in CANDIDATE_SETTINGS})
    visitor.selectors.results_makes_candidates = None


def as_one_file(files: Sequence[Any]) -> OfferedFile:
    """Several that are chosen together, such as a table and its pictures, are put in a zip."""
    if len(files) == 1:
        return OfferedFile(files[0].name, files[0].getvalue())
    by_name = {PurePath(file.name).name: file for file in files}
    with zipfile.ZipFile(packed := io.BytesIO(), "w") as archive:
        for name, file in sorted(by_name.items()):
            archive.writestr(zipfile.ZipInfo(name), file.getvalue())
    table = next((name for name in by_name if name.lower().endswith(DATA_SUFFIXES)), "files")
    return OfferedFile(f"{PurePath(table).stem}.zip", packed.getvalue())


def file_input(place: str, label: str, receive: Callable[[OfferedFile], None]) -> None:
    """It is emptied after each choice, so that it never names a file other than the one in use."""
    round_key = f"{place}-files-chosen"
    key = f"{place}-file-{st.session_state.get(round_key, 0)}"

    def take() -> None:
        if files := st.session_state[key]:
            st.session_state[round_key] = st.session_state.get(round_key, 0) + 1
            receive(as_one_file(files))
            _release(files)

    explanation = (
        f"{FORMATS}. Choose a table together with its pictures or its XML, or put them in a zip. Only you see it."
    )
    st.file_uploader(label, accept_multiple_files=True, key=key, on_change=take, help=explanation)


def _release(files: Sequence[Any]) -> None:
    """Streamlit would hold their bytes until the session ends."""
    if run := get_script_run_ctx():
        for file in files:
            run.uploaded_file_mgr.remove_file(run.session_id, file.file_id)  # type: ignore[attr-defined]


def uploader(place: str, label: str) -> None:
    def receive(offered: OfferedFile) -> None:
        loaded = session().workspace.upload
        if loaded and offered.name == name_when_added(loaded.name):
            offered.options = dict(loaded.options)  # her own export is read as its original was
        _offer(offered)

    file_input(place, label, receive)


def template_button() -> None:
    st.download_button(
        "A template to start from",
        TEMPLATE,
        "ucl-template.csv",
        on_click="ignore",
        type="tertiary",
        icon=":material/download:",
    )


def show_report(is_multi_label: bool = False) -> None:
    """Of any refused file, and then of the one that is loaded."""
    visitor = session()
    offered, workspace = visitor.offered_file, visitor.workspace
    if offered is not None and offered.error:
        text.notice(f"{offered.error} Your dataset and settings are unchanged.", "error")
        if offered.content:
            with st.expander("Correct how it is read", expanded=bool(offered.roles)):
                corrections.show(str(offered.reading), offered.roles, offered.options, partial(_correct, offered))
        st.button("Forget the refused file", type="tertiary", on_click=setattr, args=(visitor, "offered_file", None))
    for upload in filter(None, [None if is_multi_label else workspace.upload, workspace.multi_label_upload]):
        try:
            _show_loaded(upload, sources.data_of(upload), has_form=offered is None)
        except DatasetError as error:
            text.notice(str(error), "error")


def _show_loaded(upload: Upload, data: Dataset, has_form: bool) -> None:
    is_in_use = session().settings.dataset == UPLOAD
    if data.label_sets is not None:
        status = "This is multi-label data, so it is shown on the LIFT page."
    elif is_in_use:
        status = "It is loaded on every page. Results has each row's label, and the doubtful ones to check."
    else:
        status = "It is kept, but the pages now show other data. To return to it, choose it in the sidebar."
    text.bullets([*describe(data), status])
    if has_form:
        with st.expander("Correct how it is read"):
            corrections.show(str(id(upload)), data.roles, upload.options, partial(_correct_loaded, upload, data))


def _correct(offered: OfferedFile, options: dict[str, Any]) -> None:
    _offer(OfferedFile(offered.name, offered.content, options, offered.roles))


def _correct_loaded(upload: Upload, data: Dataset, options: dict[str, Any]) -> None:
    try:
        _offer(OfferedFile(upload.name, session().workspace.content_of(upload), options, data.roles))
    except DatasetError as error:
        session().offered_file = OfferedFile(upload.name, b"", error=str(error))
