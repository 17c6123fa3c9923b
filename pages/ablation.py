"""Does the uncertain region earn its place?"""

import pandas as pd
import streamlit as st

from ucl._parameters import (
    BLEND,
    CLUSTERING,
    COOCCURRENCE,
)
from ucl.dashboard.state.page_context import current
from ucl.dashboard.state.session import change, session
from ucl.dashboard.views import mistakes, pipeline, studies
from ucl.dashboard.widgets import controls, text
from ucl.dashboard.widgets.chart import chart
from ucl.experiments.results import summaries
from ucl.experiments.setup.methods import CLASSIFIER, LIVE_METHOD
from ucl.experiments.setup.settings import Settings
from ucl.experiments.studies.designs import PLAIN, STRATEGY_TITLES, ablation
from ucl.experiments.studies.tasks import Outcome
from ucl.export.reports import ablation_table
from ucl.figures import experiments, maps
from ucl.stages.strategies import STRATEGIES, blind_strategies

REFERENCE = STRATEGY_TITLES["pun"]
visit = current()
trial = visit.trial


def switch_propagation(is_on: bool) -> None:
    memory = session().memory
    if not is_on:
        memory["beta"] = session().settings.beta
    change(beta=memory.get("beta", Settings.beta) if is_on else 0.0)


def switches() -> None:
    with st.container(horizontal=True, vertical_alignment="center", gap="medium"):
        hidden = {"label_visibility": "collapsed"}
        controls.choice(LIVE_METHOD, "ablation", **hidden)
        controls.choice(CLUSTERING, "ablation", **hidden)
        if trial.settings.method == "ucl":
            controls.choice(CLASSIFIER, "ablation", **hidden)
        else:
            controls.switch(BLEND, "ablation")
            controls.switch(COOCCURRENCE, "ablation")
        controls.toggle("Propagation", controls.Binding("propagation", trial.settings.beta > 0, switch_propagation))


def strategy_maps() -> None:
    strategies = STRATEGIES if visit.data.y is not None else blind_strategies()
    for column, name in zip(st.columns(len(strategies)), strategies, strict=True):
        with column:
            text.heading(STRATEGY_TITLES[name])
            pipeline.prototypes(
                visit, 220, f"strategy-{name}", trial.with_settings(partition=name), STRATEGIES[name].explanation
            )


def figures(cells: pd.DataFrame, is_final: bool = True) -> None:
    table, metric = summaries.against(cells, REFERENCE), summaries.score_column(cells)
    text.notice(
        summaries.ablation_verdict(table) if is_final else "The verdict follows when all folds are in.", "verdict"
    )
    left, right = st.columns([6, 5], gap="medium")
    with left:
        text.table(ablation_table(table, metric, REFERENCE), "ablation")
    with right:
        reading = "Paired differences with corrected 95% intervals. One that crosses the line is no clear difference."
        chart(experiments.paired_differences(table, REFERENCE), "differences", reading, 180)


def disagreements(outcomes: list[Outcome]) -> None:
    text.heading("Where they disagree")
    rivals = {run.variant: run.variant for run in runs if run.variant != REFERENCE}
    rival = controls.select("P/U/N against", rivals, controls.remembered("ablation-rival", "PN"), width=260)
    (ours_right, ours_wrong), (theirs_right, theirs_wrong) = (
        mistakes.judge(
            trial,
            mistakes.gather(trial, [own.result for own in outcomes if own.result and own.cell.run.variant == name])[0],
        )
        for name in (REFERENCE, rival)
    )
    figure = maps.outcome_map(
        visit.canvas,
        {"only P/U/N right": ours_right & theirs_wrong},
        {f"only {rival} right": theirs_right & ours_wrong},
        "same outcome",
    )
    chart(
        figure,
        "disagreements",
        "The held-out rows that one strategy gets right and the other wrong. Click one to follow it.",
        420,
    )


opened = studies.opened_cells("ablation")
if opened is not None:
    part = studies.choose_part(opened, "file-ablation", studies.settings_except("method", "partition"))
    is_control = part["variant"] == PLAIN
    figures(pd.concat([part[is_control], studies.choose_part(part[~is_control], "file-method", ["method"], "Method")]))
else:
    runs = ablation(trial.settings, has_truth=visit.data.y is not None)
    switches()
    strategy_maps()
    cells, outcomes = studies.stream("ablation", [(runs, trial.source)])
    if outcomes:
        figures(cells, is_final=len(cells) == len(runs) * len(trial.folds))
        disagreements(outcomes)
studies.file_opener()
