"""What the experiment pages share: streaming a study's cells, and opening a result file in their place."""

from collections.abc import Sequence
from dataclasses import fields

import pandas as pd
import streamlit as st

from ucl.dashboard.state.session import session
from ucl.dashboard.widgets import controls, progress, text
from ucl.datasets.record import Dataset, content_key
from ucl.experiments.results.result_file import ResultFileError, parse_results
from ucl.experiments.results.summaries import failures
from ucl.experiments.setup.methods import estimate_seconds
from ucl.experiments.setup.preparation import prepare
from ucl.experiments.setup.settings import Settings
from ucl.experiments.studies.designs import Run
from ucl.experiments.studies.tasks import Outcome, compute, plan_cells, tidy, tidy_outcomes

_NAMING = ("dataset", "variant")
Plan = tuple[list[Run], Dataset]


def seconds_for(runs: Sequence[Run], source: Dataset) -> float:
    data = prepare(source, runs[0].settings) if runs else source
    return sum(run.settings.n_folds * estimate_seconds(run.settings, data) for run in runs)


def stream(name: str, plans: Sequence[Plan], ask: bool = True) -> tuple[pd.DataFrame, list[Outcome]]:
    """Cross-validate each dataset's runs in the background, show the progress, and return the cells so far."""
    signature = tuple((tuple(runs), content_key(source)) for runs, source in plans)
    with st.container(key="study-status"):
        job = session().jobs.find(name, signature)
        if job is None:
            if ask and not progress.is_approved(name, signature, sum(seconds_for(*plan) for plan in plans)):
                return tidy([]), []
            planned = sorted((cell for plan in plans for cell in plan_cells(*plan)), key=lambda cell: cell.fold)
            job = session().jobs.ensure(name, signature, lambda: map(compute, planned), len(planned))
        progress.show(progress.watch(job))
        outcomes = job.results[:]
        if len(outcomes) < job.total:
            text.caption("Unfinished: the figures below are for the folds done so far, and will change.")
            # Runs are comparable only on folds that all of them have finished.
            outcomes = [own for own in outcomes if own.cell.fold < outcomes[-1].cell.fold] or outcomes
        cells = tidy_outcomes(outcomes)
        for failure in failures(cells):
            text.notice(failure, "error")
    return cells, outcomes


def opened_cells(*kinds: str) -> pd.DataFrame | None:
    """The opened result file's cells of these studies, under a banner; None if the page should run live."""
    memory = session().memory
    if "result file" not in memory:
        return None
    name, cells = memory["result file"]
    cells = cells[cells["study"].isin(kinds)]
    with st.container(horizontal=True, vertical_alignment="center"):
        text.notice(
            f"{name} has no results for this page, so it runs live."
            if cells.empty
            else f"Showing {name}; the sidebar does not affect it."
        )
        st.button("Close the file", on_click=memory.pop, args=("result file",))
    for failure in failures(cells):
        text.notice(failure, "error")
    return None if cells.empty else cells


def settings_except(*names: str) -> list[str]:
    return [field.name for field in fields(Settings) if field.name not in names]


def choose_part(cells: pd.DataFrame, key: str, by: Sequence[str], label: str = "Results for") -> pd.DataFrame:
    """Let the visitor pick one group of a file's cells that agree on the columns `by`."""
    varying = [column for column in by if column in _NAMING or cells[column].nunique(dropna=False) > 1]
    if not varying:
        return cells
    parts = {
        ", ".join(
            str(value) if column in _NAMING else f"{column} = {value}"
            for column, value in zip(varying, values, strict=True)
            if pd.notna(value)
        ): part
        for values, part in cells.groupby(varying, dropna=False, sort=False)
    }
    return parts[controls.select(label, {name: name for name in parts}, controls.remembered(key), width=520)]


def file_opener() -> None:
    memory = session().memory

    def receive() -> None:
        file, memory["result file error"] = st.session_state["result-file"], ""
        try:
            if file:
                memory["result file"] = (file.name, tidy(parse_results(file.getvalue(), file.name)))
        except ResultFileError as error:
            memory["result file error"] = str(error)

    with st.expander("Open a result file from the command line"):
        st.file_uploader("A file written by ucl evaluate, sweep or reproduce", key="result-file", on_change=receive)
        if memory.get("result file error"):
            text.notice(memory["result file error"], "error")
