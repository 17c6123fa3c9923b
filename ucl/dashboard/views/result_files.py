"""Opening a result file from the command line, which the experiment pages then show in place of a live study."""

from collections.abc import Hashable, Sequence

import pandas as pd
import streamlit as st

from ucl.dashboard.state.records import OpenedResults
from ucl.dashboard.state.session import session
from ucl.dashboard.widgets import controls, text
from ucl.experiments.results import summaries
from ucl.experiments.results.records import SETTING_NAMES, to_table
from ucl.experiments.results.result_file import ResultFileError, parse_results
from ucl.experiments.studies.designs import Study

# A part is always called by these, and by other columns only where they vary.
_NAMING_COLUMNS = ("dataset", "varied")


def show_opener() -> None:
    visitor = session()

    def receive() -> None:
        file, visitor.results_error = st.session_state["result-file"], ""
        try:
            if file:
                visitor.opened_results = OpenedResults(file.name, to_table(parse_results(file.getvalue(), file.name)))
        except ResultFileError as error:
            visitor.results_error = str(error)

    with st.expander("Open a result file from the command line"):
        st.file_uploader("A file written by ucl evaluate, sweep or reproduce", key="result-file", on_change=receive)
        if visitor.results_error:
            text.notice(visitor.results_error, "error")


def opened_fits(*studies: Study) -> pd.DataFrame | None:
    """The opened file's fits of these studies, under a banner; None if the page should run live."""
    opened = session().opened_results
    if opened is None:
        return None
    fits = opened.fits[opened.fits["study"].isin(studies)]
    with st.container(horizontal=True, vertical_alignment="center"):
        if fits.empty:
            text.notice(f"{opened.name} has no results for this page, so it runs live.")
        else:
            text.notice(f"Showing {opened.name}; the sidebar does not affect it.")
        st.button("Close the file", on_click=_close)
    if warning := summaries.release_warning(fits):
        text.notice(warning, "warning")
    for failure in summaries.failures(fits):
        text.notice(failure, "error")
    return None if fits.empty else fits


def _close() -> None:
    session().opened_results = None


def settings_except(*names: str) -> list[str]:
    return [name for name in SETTING_NAMES if name not in names]


def choose_part(fits: pd.DataFrame, name: str, by: Sequence[str], label: str = "Results for") -> pd.DataFrame:
    """Let the visitor pick one group of a file's fits that agree on the columns `by`."""
    varying = [column for column in by if column in _NAMING_COLUMNS or fits[column].nunique(dropna=False) > 1]
    if not varying:
        return fits
    parts: dict[Hashable, pd.DataFrame] = {}
    titles = {}
    for values, part in fits.groupby(varying, dropna=False, sort=False):
        key = tuple((column, value) for column, value in zip(varying, values, strict=True) if pd.notna(value))
        parts[key] = part
        titles[key] = ", ".join(
            str(value) if column in _NAMING_COLUMNS else f"{column} = {value}" for column, value in key
        )
    return parts[
        controls.select(label, titles, controls.entry(session().selectors.file_parts, name, "file"), width=520)
    ]
