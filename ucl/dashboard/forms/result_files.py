"""Opening a result file from the command line."""

import streamlit as st

from ucl.dashboard.state.session import session
from ucl.dashboard.widgets import page
from ucl.experiments.results.result_file import ResultFileError, parse_fits
from ucl.experiments.setup.designs import COMPARISONS
from ucl.panels.choices import ResultFile
from ucl.panels.experiments import result_files
from ucl.panels.values import Notice

_STUDIES_OF_PAGE = {"sensitivity": result_files.SWEEPS, "ablation": result_files.ABLATIONS, "compare": COMPARISONS}
_FILE, _ERROR = "result-file", "result-file-error"


def name_shown_on(address: str) -> str:
    """Return the name of the open file if this page shows it in place of a live study."""
    kinds = _STUDIES_OF_PAGE.get(address)
    if kinds is None or (file := page.choice("result_file")) is None:
        return ""
    return file.name if file.fits["study"].isin(kinds).any() else ""


def show_banner(address: str) -> bool:
    """Return whether the page is to show the open file."""
    page.show(result_files.banner, _STUDIES_OF_PAGE[address])
    return bool(name_shown_on(address))


def show_opener() -> None:
    with st.expander("Open a result file from the command line"):
        st.file_uploader("A file written by ucl evaluate, sweep or reproduce", key=_FILE, on_change=_open)
        if error := st.session_state.get(_ERROR):
            page.write(Notice(error, "error"))


def _open() -> None:
    file, st.session_state[_ERROR] = st.session_state.get(_FILE), ""
    try:
        if file:
            opened = ResultFile(file.name, parse_fits(file.getvalue(), file.name))
            session().change(result_file=opened, file_sweep=0, file_sweep_part=0, file_ablation=0, file_comparison=0)
    except ResultFileError as error:
        st.session_state[_ERROR] = str(error)
