"""Opening a result file from the command line, which the experiment pages then show in place of a live study."""

import math
from collections.abc import Sequence
from typing import Any

import pandas as pd
import streamlit as st

from ucl.dashboard.state.records import OpenedResults
from ucl.dashboard.state.session import session
from ucl.dashboard.widgets import controls, text
from ucl.experiments.results import summaries
from ucl.experiments.results.conditions import Condition
from ucl.experiments.results.pairing import unfinished_warning
from ucl.experiments.results.result_file import ResultFileError, parse_fits
from ucl.experiments.results.summary import Summary, describe_ranks, summarize_conditions, summary_columns
from ucl.experiments.studies.designs import COMPARISONS, Study

_STUDIES_OF_PAGE = {
    "sensitivity": (Study.SWEEP, Study.GRID, Study.CO_OCCURRENCE),
    "ablation": (Study.ABLATION,),
    "compare": COMPARISONS,
}
_ALL = "all"


def show_opener() -> None:
    visitor = session()

    def receive() -> None:
        file, visitor.results_error = st.session_state["result-file"], ""
        try:
            if file:
                visitor.selectors.file_parts.clear()
                visitor.opened_results = OpenedResults(file.name, parse_fits(file.getvalue(), file.name))
        except ResultFileError as error:
            visitor.results_error = str(error)

    with st.expander("Open a result file from the command line"):
        st.file_uploader("A file written by ucl evaluate, sweep or reproduce", key="result-file", on_change=receive)
        if visitor.results_error:
            text.notice(visitor.results_error, "error")


def shown_on(page: str) -> OpenedResults | None:
    """The part of the opened file that this page shows in place of a live study, if there is any."""
    opened = session().opened_results
    if opened is None:
        return None
    fits = opened.fits[opened.fits["study"].isin(_STUDIES_OF_PAGE.get(page, ()))]
    return None if fits.empty else OpenedResults(opened.name, fits)


def opened_fits(page: str) -> pd.DataFrame | None:
    """The fits that the page shows, under a banner; None if it should run live."""
    opened, shown = session().opened_results, shown_on(page)
    if opened is None:
        return None
    with st.container(horizontal=True, vertical_alignment="center"):
        if shown is None:
            text.notice(f"{opened.name} has no results for this page, so it runs live.")
        else:
            text.notice(f"Showing {opened.name}; the sidebar does not affect it.")
        st.button("Close the file", on_click=_close)
    if shown is None:
        return None
    for warning in filter(None, [unfinished_warning(shown.fits), summaries.release_warning(shown.fits)]):
        text.notice(warning, "warning")
    for failure in summaries.failures(shown.fits):
        text.notice(failure, "error")
    return shown.fits


def _close() -> None:
    session().opened_results = None


def choose(conditions: Sequence[Condition], name: str, label: str = "Results for") -> pd.DataFrame:
    return conditions[_select(label, _titles(conditions), name)].fits


def choose_or_summarize(conditions: Sequence[Condition], name: str, reference: str) -> pd.DataFrame | None:
    """The fits of the condition that the visitor picks; or None, having shown them all in one table."""
    has_reference = any(reference in set(condition.fits["variant"]) for condition in conditions)
    together = {_ALL: "All of them, in one table"} if len(conditions) > 1 and has_reference else {}
    chosen = _select("Results for", _titles(conditions) | together, name)
    if chosen != _ALL:
        return conditions[chosen].fits
    _show_summary(summarize_conditions(conditions, reference))
    return None


def _titles(conditions: Sequence[Condition]) -> dict[Any, str]:
    return {position: condition.title for position, condition in enumerate(conditions)}


def _select(label: str, titles: dict[Any, str], name: str) -> Any:
    return controls.select(label, titles, controls.entry(session().selectors.file_parts, name, "file"), width=520)


def _show_summary(summary: Summary) -> None:
    text.notice(describe_ranks(summary), "verdict")
    if not math.isnan(summary.critical_difference):
        diagram = summary.to_svg()
        text.picture(diagram, "The mean ranks, with bars that join those that can't be told apart")
        text.caption("Rank 1 is best. A thick bar joins those that the test can't tell apart.")
        st.download_button("SVG", diagram, "ranks.svg", on_click="ignore", type="tertiary", icon=":material/download:")
    text.table(summary_columns(summary), "summary")
    text.caption("Each p-value is that of the paired test, corrected for all the comparisons in this table.")
