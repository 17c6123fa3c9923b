"""Uploading a file, and correcting how it was read. An upload lives in its visitor's session and nowhere else."""

import io
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

import streamlit as st

from ucl.dashboard.state.session import Upload, change, forget_selection, session
from ucl.dashboard.widgets import text
from ucl.datasets.description import describe
from ucl.datasets.readers.dispatch import read_dataset
from ucl.datasets.readers.options import Role
from ucl.datasets.record import DatasetError
from ucl.experiments.setup.settings import UPLOAD, Settings
from ucl.export.tables import TEMPLATE

MULTI_LABEL = "multi-label upload"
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


@dataclass
class _Attempt:
    """The last file offered, which is kept even if it was refused, so that it can be read again with corrections."""

    name: str
    content: bytes
    options: dict[str, Any] = field(default_factory=dict)
    roles: Mapping[str, str] = field(default_factory=dict)
    report: list[str] = field(default_factory=list)
    error: str = ""
    number: int = 0


def _read(attempt: _Attempt) -> None:
    own = session()
    attempt.number = own.memory["attempts"] = own.memory.get("attempts", 0) + 1
    own.memory["attempt"] = attempt
    file = io.BytesIO(attempt.content)
    file.name = attempt.name
    try:
        data = read_dataset(file, **attempt.options)
    except DatasetError as error:
        attempt.error, attempt.report, attempt.roles = str(error), [], error.roles or attempt.roles
        return
    attempt.error, attempt.report, attempt.roles = "", describe(data), data.roles
    if data.label_sets is not None:
        own.memory.update({MULTI_LABEL: data, "lift-dataset": UPLOAD})
        attempt.report.append("This is multi-label data, so it is shown on the LIFT page.")
        return
    attempt.report.append("It is loaded on every page. Start › Results has each row's resolved label.")
    own.upload = Upload(data, dict(attempt.options))
    own.jobs.cancel_stale()
    forget_selection()
    change(dataset=UPLOAD, subsample=Settings.subsample)


def uploader(place: str, label: str) -> None:
    key = f"{place}-file"

    def receive() -> None:
        if file := st.session_state[key]:
            _read(_Attempt(file.name, file.getvalue()))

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
    attempt: _Attempt | None = session().memory.get("attempt")
    if attempt is None:
        return
    if attempt.error:
        text.notice(f"{attempt.error} Your dataset and settings are unchanged.", "error")
    text.bullets(attempt.report)
    with st.expander("Correct how it is read", expanded=bool(attempt.error and attempt.roles)):
        _show_corrections(attempt)


def _show_corrections(attempt: _Attempt) -> None:
    """A form, so that two columns can swap roles in one step."""
    columns = list(attempt.roles)
    if len(columns) > _COLUMNS_A_PAGE:
        unusual = [column for column in columns if attempt.roles[column] != Role.FEATURE][:_COLUMNS_A_PAGE]
        columns = st.multiselect("Columns to correct", columns, unusual, key=f"columns-{attempt.number}")
    with st.form(f"corrections-{attempt.number}", border=False):
        role_keys = {}
        grid = st.columns(4)
        for index, column in enumerate(columns):
            key = f"role-{attempt.number}-{list(attempt.roles).index(column)}"
            with grid[index % 4], st.container(gap="xxsmall"):
                text.caption(column)
                role = list(Role).index(Role(attempt.roles[column]))
                st.selectbox(
                    f"Role of column {index + 1}",
                    list(Role),
                    role,
                    _ROLE_TITLES.__getitem__,
                    key,
                    label_visibility="collapsed",
                )
            role_keys[column] = key
        keys = {name: f"{name}-{attempt.number}" for name in ("decimal", "encoding", "sheet")}
        decimal, encoding, sheet, _ = st.columns(4)
        marks = {None: "Detect", ".": "Point (1.5)", ",": "Comma (1,5)"}
        decimal.selectbox(
            "Decimal mark",
            list(marks),
            list(marks).index(attempt.options.get("decimal")),
            marks.__getitem__,
            keys["decimal"],
        )
        encoding.text_input("Encoding", attempt.options.get("encoding", ""), placeholder="Detect", key=keys["encoding"])
        sheet.text_input("Sheet", attempt.options.get("sheet", ""), placeholder="Detect", key=keys["sheet"])
        st.form_submit_button("Read it again", on_click=_correct, args=(attempt, role_keys, keys))


def _correct(attempt: _Attempt, role_keys: dict[str, str], option_keys: dict[str, str]) -> None:
    options = {name: st.session_state[key] for name, key in option_keys.items() if st.session_state[key]}
    # Another sheet or encoding may have other columns.
    if all(options.get(name) == attempt.options.get(name) for name in ("sheet", "encoding")):
        changed = {
            column: str(st.session_state[key])
            for column, key in role_keys.items()
            if st.session_state[key] != attempt.roles[column]
        }
        if roles := attempt.options.get("roles", {}) | changed:
            options["roles"] = roles
    attempt.options = options
    _read(attempt)
