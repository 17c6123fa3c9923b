"""Opening a result file of a command, a page or a notebook."""

from collections.abc import Callable

import streamlit as st

from ucl.dashboard.state.session import session
from ucl.dashboard.state.storage.database import digest_of
from ucl.dashboard.widgets import page
from ucl.experiments.results.result_file import ResultFileError, parse_fits
from ucl.experiments.setup.designs import COMPARISONS, SWEEPS
from ucl.panels.choices import ResultFile
from ucl.panels.experiments import result_files
from ucl.panels.values import Notice

_STUDIES_OF_PAGE = {"sensitivity": SWEEPS, "ablation": result_files.ABLATIONS, "compare": COMPARISONS}
_FILE, _ERROR = "result-file", "result-file-error"


def name_shown_on(address: str) -> str:
    """Return the name of the file that this page shows, or asks for again, in place of a live study."""
    kinds = _STUDIES_OF_PAGE.get(address)
    if kinds is None:
        return ""
    if (file := page.choice("result_file")) is None:
        return result_files.name_in(page.choice("result_id"))
    return file.name if result_files.is_shown(file, kinds) else ""


def show_page(address: str, show_file: Callable[[], None], show_live: Callable[[], None]) -> None:
    """Show the open file or else a live study, and beneath it the way to open a file."""
    is_missing = page.read(lambda view: bool(view.choices.result_id) and view.choices.result_file is None)
    with st.container():
        page.show(result_files.banner, _STUDIES_OF_PAGE[address])
        if not name_shown_on(address):
            show_live()
        elif not is_missing:
            if page.read(lambda view: len(result_files.fits_of(view.choices, _STUDIES_OF_PAGE[address]))):
                show_file()
            page.show(result_files.saved_conclusions)
    with st.expander("Open a result file", expanded=is_missing):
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
            opened = ResultFile(file.name, parse_fits(file.getvalue(), file.name))
            visitor.workspace.hold_result_file(result_id, opened)
            if result_id != visitor.choices.result_id:
                visitor.change(**result_files.opening(opened, result_id))
    except ResultFileError as error:
        st.session_state[_ERROR] = str(error)
