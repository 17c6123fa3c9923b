"""Uploading a dataset, and reporting how it was read."""

from functools import partial
from typing import Any

import streamlit as st

from ucl._runtime.jobs import State
from ucl._runtime.worker import WorkerFailed
from ucl.dashboard.forms import files, stored_work
from ucl.dashboard.state import commands
from ucl.dashboard.state.contents import Upload
from ucl.dashboard.state.earlier_uploads import checks_for_new_file, read_like_earlier
from ucl.dashboard.state.session import OfferedFile, session
from ucl.dashboard.state.storage.database import digest_of
from ucl.dashboard.state.workspace import Refusal
from ucl.dashboard.widgets import page
from ucl.datasets.description import describe
from ucl.datasets.errors import DatasetError
from ucl.datasets.readers.options import Question, with_reply
from ucl.datasets.record import Dataset
from ucl.datasets.template import TEMPLATE
from ucl.panels.choices import OTHER_ROWS
from ucl.panels.own_data.resolving import brought_review, upload_key
from ucl.panels.values import Bullets, Caption, Notice
from ucl.trials.preparation import usual_settings
from ucl.trials.settings import UPLOAD
from ucl.trials.specs import CANDIDATE_SETTINGS

_JOB = "upload"


def _offer(offered: OfferedFile) -> None:
    """Start reading the file. `take_finished` loads the result."""
    visitor = session()
    visitor.offered_file = offered
    visitor.change(is_returning=False)
    if files.refuse_without_room(offered):
        return
    read = partial(files.read, offered)
    if offered.is_corrected:
        files.start_reading(_JOB, offered.attempt, partial(read, offered.options))
    else:
        digest, earlier = digest_of(offered.content), visitor.workspace.uploads
        files.start_reading(_JOB, offered.attempt, partial(read_like_earlier, read, digest, earlier))


def _job() -> files.Reading | None:
    offered = session().offered_file
    return session().jobs.find(_JOB, offered.attempt) if offered else None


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
        offered.error, offered.is_at_fault = job.error or "Reading was cancelled.", False
    elif isinstance(data := job.results[0], DatasetError):
        offered.error, offered.roles = str(data), data.roles or offered.roles
        offered.question = data if isinstance(data, Question) else None
    elif not files.refuse_without_room(offered, data):
        try:
            _load(offered, data)
        except Refusal as refusal:
            offered.error, offered.is_at_fault = f"{offered.name} was not stored. {refusal}", False


def _store(offered: OfferedFile, data: Dataset) -> Upload:
    """Store the file, with the checks that it brings and those that carry over from an earlier version of it."""
    visitor, workspace = session(), session().workspace
    upload = Upload.of(offered.name, offered.content, data, workspace.store.file)
    key, checks, notes = upload_key(upload, data), brought_review(data), []
    if upload.options and not offered.is_corrected:
        notes.append("It is read with the corrections that you made to an earlier file with the same columns.")
    if not upload.is_multi_label and key not in workspace.contents.reviews:
        carried = checks_for_new_file(workspace.contents, offered.name, data, checks, visitor.upload)
        checks, notes = {**carried.checks, **checks}, [*notes, *filter(None, [carried.note])]
    workspace.add_upload(upload, offered.content, key, checks, notes)
    return upload


def _load(offered: OfferedFile, data: Dataset) -> None:
    visitor, upload = session(), _store(offered, data)
    visitor.offered_file = None
    if upload.is_multi_label:
        visitor.change(lift_dataset=UPLOAD)
        return
    # False candidates that were asked for on other data must not be made for this.
    no_false_candidates = {name: getattr(usual_settings(UPLOAD), name) for name in CANDIDATE_SETTINGS}
    chosen = commands.open_upload(visitor.choices, upload.id)
    visitor.change(**chosen, **no_false_candidates, **OTHER_ROWS, results_makes_candidates=None)


def show_input() -> None:
    files.file_input("data", "Choose a dataset in the sidebar, or upload your own", _offer)
    icon = ":material/download:"
    st.download_button(
        "A template to start from", TEMPLATE, "ucl-template.csv", on_click="ignore", type="tertiary", icon=icon
    )


def show_report() -> None:
    """Report on any refused file, and then on those that are loaded."""
    visitor, offered = session(), session().offered_file
    with st.container(key="upload-report"):
        if offered is not None and offered.question is not None:
            _show_question(offered, offered.question)
        elif offered is not None and offered.error:
            page.write(Notice(f"{offered.error} Your dataset and settings are unchanged.", "error"))
            if offered.content and offered.is_at_fault:
                with st.expander("Correct how it is read", expanded=bool(offered.roles)):
                    files.show_corrections(
                        str(offered.attempt), offered.roles, offered.options, partial(_correct, offered)
                    )
            with st.container(horizontal=True):
                if not offered.is_at_fault:
                    again = OfferedFile(
                        offered.name, offered.content, offered.options, is_corrected=offered.is_corrected
                    )
                    st.button("Try again", on_click=_offer, args=(again,))
                st.button("Forget the refused file", type="tertiary", on_click=_forget)
        for upload in filter(None, map(page.choice, ("upload", "multi_label_upload"))):
            try:
                _show_loaded(upload, upload.read(), has_form=offered is None)
            except (DatasetError, WorkerFailed) as error:
                if upload is not visitor.upload or page.choice("dataset") != UPLOAD:  # or the page's top says it
                    page.write(Notice(str(error), "error"))


def show_stored() -> None:
    stored_work.show_list()
    stored_work.show()


def _forget() -> None:
    session().offered_file = None


def _show_question(offered: OfferedFile, question: Question) -> None:
    page.write(Notice(f"{offered.name} is not loaded yet. {question.reason}", "warning"))
    files.show_replies(question, offered, partial(_correct, offered))
    st.button("Forget the file", type="tertiary", on_click=_forget)
    with st.expander("Correct how it is read"):
        # The form starts from the likeliest reply, so a role that she leaves as it is counts as confirmed.
        options = with_reply(offered.options, next(iter(question.replies.values())))
        roles = {**offered.roles, **options.get("roles", {})}
        files.show_corrections(str(offered.attempt), roles, options, partial(_correct, offered))


def _show_loaded(upload: Upload, data: Dataset, has_form: bool) -> None:
    workspace = session().workspace
    notes = page.read(lambda view: view.watch(lambda: workspace.contents.notes.get(upload.id, [])))
    page.write([*map(Notice, notes), Bullets(describe(data))])
    if data.label_sets is not None:
        _button_to("lift", "Open this multi-label data on the LIFT page")
    elif page.choice("dataset") != UPLOAD:
        page.write(Caption("It is kept, but the pages now show other data. To return to it, choose it in the sidebar."))
    elif data.candidates is None:
        _button_to("overview", "See UCL on it")
    else:
        _button_to("results", "Resolve and check its labels")
    if has_form:
        with st.expander("Correct how it is read"):
            files.show_corrections(str(id(upload)), data.roles, upload.options, partial(_correct_loaded, upload, data))


def _button_to(address: str, label: str) -> None:
    if st.button(label, type="primary"):
        st.switch_page(f"pages/{address}.py")


def _correct(offered: OfferedFile, options: dict[str, Any]) -> None:
    _offer(OfferedFile(offered.name, offered.content, options, offered.roles, is_corrected=True))


def _correct_loaded(upload: Upload, data: Dataset, options: dict[str, Any]) -> None:
    try:
        _offer(OfferedFile(upload.name, upload.content(), options, data.roles, is_corrected=True))
    except DatasetError as error:
        session().offered_file = OfferedFile(upload.name, b"", error=str(error))
