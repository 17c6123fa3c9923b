"""Uploading a file, and correcting how it was read. An upload lives in its visitor's session and nowhere else."""

from collections.abc import Iterator

import streamlit as st

from ucl._runtime.offloading import offload
from ucl.dashboard.background.budget import UPLOAD_BYTES, describe_bytes
from ucl.dashboard.background.jobs import Job
from ucl.dashboard.background.turns import Urgency
from ucl.dashboard.state import visitors
from ucl.dashboard.state.drawing import ticker
from ucl.dashboard.state.records import OfferedFile, Upload
from ucl.dashboard.state.session import Session, choose_dataset, forget_selection, session
from ucl.dashboard.widgets import progress, text
from ucl.datasets.description import describe
from ucl.datasets.readers.dispatch import reading
from ucl.datasets.readers.options import ReadOptions, Role
from ucl.datasets.record import Dataset, DatasetError
from ucl.datasets.template import TEMPLATE
from ucl.experiments.setup.settings import UPLOAD

_ROLE_TITLES = {
    Role.FEATURE: "Feature (number)",
    Role.CATEGORY: "Feature (category)",
    Role.CANDIDATES: "Candidate sets",
    Role.CANDIDATE_FLAG: "One class's candidates (0/1)",
    Role.LABEL: "True label",
    Role.LABEL_FLAG: "One of several true labels (0/1)",
    Role.NAME: "Row name",
    Role.FOLD: "Test fold",
    Role.IGNORE: "Ignore",
}
_COLUMNS_A_PAGE = 12
_JOB = "reading"


def _read(offered: OfferedFile) -> None:
    """Start reading it in a worker process. `take_finished` loads the result."""
    visitor = session()
    offered.reading = visitor.offered_file.reading + 1 if visitor.offered_file else 1
    visitor.offered_file, visitor.jobs.workplace.is_private = offered, True
    offered.error, offered.report = "", []
    if _is_out_of_room(0):
        _refuse_for_room(offered)
        return
    work = reading(offered.content, offered.name, ReadOptions(**offered.options))

    def steps() -> Iterator[Dataset | DatasetError]:
        try:
            yield offload(work)
        except DatasetError as error:
            yield error

    visitor.jobs.ensure(_JOB, offered.reading, steps, 1, outlives_moves=True, urgency=Urgency.PAGE)


def _job() -> Job[Dataset | DatasetError] | None:
    offered = session().offered_file
    return session().jobs.find(_JOB, offered.reading) if offered else None


def show_progress() -> None:
    if (job := _job()) and not job.is_cancelled:
        ticker().watch(lambda: (job.is_running, job.progress), (True, job.progress))
        progress.show(job, label="Reading your file")


def _held_bytes(visitor: Session) -> int:
    uploads = [visitor.upload, *(pin.upload for pin in visitor.pins)]
    datasets = {visitor.multi_label_upload, *(upload.data for upload in uploads if upload)}
    return sum(data.X.nbytes for data in datasets if data) + len(
        visitor.offered_file.content if visitor.offered_file else b""
    )


def _is_out_of_room(n_new_bytes: int) -> bool:
    return sum(map(_held_bytes, visitors.everyone())) + n_new_bytes > UPLOAD_BYTES


def _refuse_for_room(offered: OfferedFile) -> None:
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
    elif _is_out_of_room(data.X.nbytes):
        _refuse_for_room(offered)
    else:
        _load(offered, data)


def _load(offered: OfferedFile, data: Dataset) -> None:
    visitor = session()
    offered.error, offered.report, offered.roles = "", describe(data), data.roles
    if data.label_sets is not None:
        visitor.multi_label_upload, visitor.selectors.lift_dataset = data, UPLOAD
        offered.report.append("This is multi-label data, so it is shown on the LIFT page.")
        return
    offered.report.append("It is loaded on every page. Start › Results has each row's resolved label.")
    visitor.upload = Upload(data, dict(offered.options))
    visitor.jobs.cancel_stale()
    forget_selection()
    choose_dataset(UPLOAD)


def uploader(place: str, label: str) -> None:
    key = f"{place}-file"

    def receive() -> None:
        if file := st.session_state[key]:
            _read(OfferedFile(file.name, file.getvalue()))

    st.file_uploader(
        label, key=key, on_change=receive, help="CSV, TSV, Excel, Parquet, ARFF, .mat or .npz. Only you see it."
    )


def template_button() -> None:
    st.download_button(
        "A template to start from",
        TEMPLATE,
        "ucl-template.csv",
        on_click="ignore",
        type="tertiary",
        icon=":material/download:",
    )


def show_report() -> None:
    offered = session().offered_file
    if offered is None:
        return
    if offered.error:
        text.notice(f"{offered.error} Your dataset and settings are unchanged.", "error")
    text.bullets(offered.report)
    with st.expander("Correct how it is read", expanded=bool(offered.error and offered.roles)):
        _show_corrections(offered)


def _show_corrections(offered: OfferedFile) -> None:
    """A form, so that two columns can swap roles in one step."""
    columns = list(offered.roles)
    if len(columns) > _COLUMNS_A_PAGE:
        unusual = [column for column in columns if offered.roles[column] != Role.FEATURE][:_COLUMNS_A_PAGE]
        columns = st.multiselect("Columns to correct", columns, unusual, key=f"columns-{offered.reading}")
    with st.form(f"corrections-{offered.reading}", border=False):
        role_keys = {}
        grid = st.columns(4)
        for index, column in enumerate(columns):
            key = f"role-{offered.reading}-{list(offered.roles).index(column)}"
            with grid[index % 4], st.container(gap="xxsmall"):
                text.caption(column)
                role = list(Role).index(Role(offered.roles[column]))
                st.selectbox(
                    f"Role of column {index + 1}",
                    list(Role),
                    role,
                    _ROLE_TITLES.__getitem__,
                    key,
                    label_visibility="collapsed",
                )
            role_keys[column] = key
        keys = {name: f"{name}-{offered.reading}" for name in ("decimal", "encoding", "sheet")}
        decimal, encoding, sheet, _ = st.columns(4)
        marks = {None: "Detect", ".": "Point (1.5)", ",": "Comma (1,5)"}
        decimal.selectbox(
            "Decimal mark",
            list(marks),
            list(marks).index(offered.options.get("decimal")),
            marks.__getitem__,
            keys["decimal"],
        )
        encoding.text_input("Encoding", offered.options.get("encoding", ""), placeholder="Detect", key=keys["encoding"])
        sheet.text_input("Sheet", offered.options.get("sheet", ""), placeholder="Detect", key=keys["sheet"])
        st.form_submit_button("Read it again", on_click=_correct, args=(offered, role_keys, keys))


def _correct(offered: OfferedFile, role_keys: dict[str, str], option_keys: dict[str, str]) -> None:
    options = {name: st.session_state[key] for name, key in option_keys.items() if st.session_state[key]}
    # Another sheet or encoding may have other columns.
    if all(options.get(name) == offered.options.get(name) for name in ("sheet", "encoding")):
        changed = {
            column: str(st.session_state[key])
            for column, key in role_keys.items()
            if st.session_state[key] != offered.roles[column]
        }
        if roles := offered.options.get("roles", {}) | changed:
            options["roles"] = roles
    offered.options = options
    _read(offered)
