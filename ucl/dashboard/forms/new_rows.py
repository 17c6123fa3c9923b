"""Uploading new rows to predict. They get the same report and corrections as a dataset."""

from functools import partial
from typing import Any

import streamlit as st

from ucl._formats.words import counted
from ucl._runtime.jobs import State
from ucl.dashboard.forms import files
from ucl.dashboard.state.session import OfferedFile, session
from ucl.dashboard.widgets import page
from ucl.datasets.description import describe_reading
from ucl.datasets.errors import DatasetError
from ucl.datasets.readers.options import Question, listed
from ucl.datasets.record import Dataset, content_key
from ucl.panels.values import Bullets, Caption, Notice


def ask() -> Dataset | None:
    """Return the new rows, once a file of them has been read."""
    source, offered = page.read(lambda view: view.source), session().new_rows_file
    files.file_input("new-rows", "A file of new rows with the same feature columns. It needs no labels.", _offer)
    encoding = source.reading.encoding if source.reading else None
    page.write(Caption(f"It needs {listed(encoding.columns if encoding else source.feature_names)}."))
    if offered is None:
        return None
    if offered.error:
        page.write(Notice(offered.error, "error"))
        return None
    read_rows = partial(files.read, offered, offered.options, source)
    job = files.start_reading("new-rows", (offered.attempt, content_key(source)), read_rows)
    if files.await_reading(job) is not State.COMPLETE:
        return None
    rows = job.results[0]
    if isinstance(rows, Question):
        page.write(Notice(f"{offered.name} is not read yet. {rows.reason}", "warning"))
        files.show_replies(rows, offered, partial(_correct, offered))
    elif isinstance(rows, DatasetError):
        page.write(Notice(str(rows), "error"))
    else:
        page.write(Bullets([f"{rows.name}: {counted(len(rows.X), 'row')}", *describe_reading(rows)]))
    with st.expander("Correct how it is read", expanded=type(rows) is DatasetError):
        files.show_corrections(
            str(offered.attempt), rows.roles, offered.options, partial(_correct, offered), has_labels=False
        )
    return None if isinstance(rows, DatasetError) else rows


def _offer(offered: OfferedFile) -> None:
    session().new_rows_file = offered
    files.refuse_without_room(offered)


def _correct(offered: OfferedFile, options: dict[str, Any]) -> None:
    _offer(OfferedFile(offered.name, offered.content, options))
