"""Opening a result file of a command, a page or a notebook."""

from collections.abc import Callable

import streamlit as st

from ucl.dashboard.state.address import EXPERIMENT_PAGES
from ucl.dashboard.state.session import session
from ucl.dashboard.state.storage.database import digest_of
from ucl.dashboard.widgets import controls, page
from ucl.experiments.result_file import ResultFileError, read_results
from ucl.panels.experiments import result_files
from ucl.panels.values import Notice

_FILE, _ERROR = "result-file", "result-file-error"


def name_shown_on(address: str) -> str:
    """Return the name of the file that this page shows, or asks for again, in place of a live study."""
    return result_files.name_in(page.choice("result_id")) if address in EXPERIMENT_PAGES else ""


def show_page(show_live: Callable[[], None]) -> None:
    """Show the open file or else a live study, and beneath it the way to open a file."""
    is_wanted, is_held = bool(page.choice("result_id")), page.choice("result_file") is not None
    with st.container():
        if is_held and (menus := [each for each in page.read(result_files.menus) if len(each.titles) > 1]):
            controls.menus(menus, n_columns=3)
        if is_wanted:
            page.show(result_files.saved_finding)
        else:
            show_live()
    with st.expander("Open a result file", expanded=is_wanted and not is_held):
        st.file_uploader(
            "A file from these pages, a command, or save_results in a notebook", key=_FILE, on_change=_open
        )
        if error := st.session_state.get(_ERROR):
            page.write(Notice(error, "error"))


def _open() -> None:
    file, st.session_state[_ERROR] = st.session_state.get(_FILE), ""
    try:
        if file:
            visitor, result_id = session(), result_files.result_id(file.name, digest_of(file.getvalue()))
            opened = result_files.opened(file.name, read_results(file.getvalue(), file.name))
            visitor.workspace.hold_result_file(result_id, opened)
            if result_id != visitor.choices.result_id:
                visitor.change(result_id=result_id, **result_files.AS_SAVED)
    except ResultFileError as error:
        st.session_state[_ERROR] = str(error)
