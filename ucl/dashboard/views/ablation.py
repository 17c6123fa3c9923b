"""The Ablation page's sections: the strategies on maps, their scores, and the rows on which they disagree."""

import math

import pandas as pd
import streamlit as st

from ucl._numerics.arrays import BoolArray
from ucl._parameters import BLEND, CLUSTERING, COOCCURRENCE
from ucl.dashboard.state.page_context import PageContext
from ucl.dashboard.state.session import change, session
from ucl.dashboard.state.started_with import user_code
from ucl.dashboard.views import mistakes, pipeline, result_files, studies
from ucl.dashboard.views.studies import StudySoFar
from ucl.dashboard.widgets import controls, text
from ucl.dashboard.widgets.chart import chart
from ucl.experiments.results import summaries
from ucl.experiments.setup.local_modules import describe_error
from ucl.experiments.setup.methods import CLASSIFIER, LIVE_METHOD, PAPERS_METHOD
from ucl.experiments.setup.user_code import UserStrategy
from ucl.experiments.studies import designs
from ucl.experiments.studies.tasks import Plan
from ucl.experiments.trials.trial import Trial
from ucl.export.reports import ablation_table
from ucl.figures import experiments, maps
from ucl.stages.strategies import PAPERS_STRATEGY, Strategy

_MOST_MAPS_IN_A_ROW = 5


def plan(trial: Trial) -> Plan:
    return Plan(designs.ablation(trial.settings, trial.data.y is not None, user_code()), trial.source)


def show_switches(trial: Trial) -> None:
    with st.container(horizontal=True, vertical_alignment="center", gap="medium"):
        controls.choice(LIVE_METHOD, "ablation", label_visibility="collapsed")
        controls.choice(CLUSTERING, "ablation", label_visibility="collapsed")
        if trial.settings.method == PAPERS_METHOD.name:
            controls.choice(CLASSIFIER, "ablation", label_visibility="collapsed")
        else:
            controls.switch(BLEND, "ablation")
            controls.switch(COOCCURRENCE, "ablation")
        controls.toggle("Propagation", controls.Binding("propagation", trial.settings.beta > 0, _switch_propagation))


def _switch_propagation(is_on: bool) -> None:
    visitor = session()
    if not is_on:
        visitor.selectors.beta_when_on = visitor.settings.beta
    change(beta=visitor.selectors.beta_when_on if is_on else 0.0)


def show_maps(context: PageContext) -> None:
    strategies = designs.ablation_strategies(context.data.y is not None, user_code())
    n_rows = math.ceil(len(strategies) / _MOST_MAPS_IN_A_ROW)
    places = [column for _ in range(n_rows) for column in st.columns(math.ceil(len(strategies) / n_rows))]
    for place, strategy in zip(places, strategies, strict=False):
        with place:
            text.heading(strategy.title)
            _show_map(context, strategy)


def _show_map(context: PageContext, strategy: Strategy) -> None:
    trial = Trial(context.trial.source, designs.with_strategy(context.trial.settings, strategy))
    try:
        _ = trial.stages.prototypes
    except Exception as error:
        if not isinstance(strategy, UserStrategy):
            raise
        text.notice(f"This rule failed. {describe_error(error)}", "error")
    else:
        pipeline.prototypes(context, 220, f"strategy-{strategy.name}", trial, strategy.explanation)


def choose_from_file(fits: pd.DataFrame) -> pd.DataFrame:
    """One method's strategies under one condition, with the controls."""
    part = result_files.choose_part(fits, "ablation", result_files.settings_except("method", "partition"))
    is_control = part["variant"] != part["partition"]
    return pd.concat([part[is_control], result_files.choose_part(part[~is_control], "method", ["method"], "Method")])


def show_scores(fits: pd.DataFrame, is_final: bool = True) -> None:
    table, metric = summaries.against(fits, PAPERS_STRATEGY.name), summaries.score_column(fits)
    studies.show_verdict(summaries.ablation_verdict(table), is_final)
    left, right = st.columns([6, 5], gap="medium")
    with left:
        text.table(ablation_table(table, metric, PAPERS_STRATEGY.title), "ablation")
    with right:
        reading = "Paired differences with corrected 95% intervals. One that crosses the line is no clear difference."
        chart(
            experiments.paired_differences(table, PAPERS_STRATEGY), "differences", reading, 60 + 24 * max(len(table), 5)
        )


def show_disagreements(context: PageContext, plan: Plan, study: StudySoFar) -> None:
    def right_and_wrong(variant: str) -> tuple[BoolArray, BoolArray]:
        results = [done.result for done in study.outcomes if done.result and done.record.variant == variant]
        return mistakes.right_and_wrong(context.trial, mistakes.held_out_predictions(context.trial, results)[0])

    text.heading("Where they disagree")
    rivals = {run.variant: run.title for run in plan.runs if run.variant != PAPERS_STRATEGY.name}
    rival = controls.select(f"{PAPERS_STRATEGY.title} against", rivals, controls.selector("ablation_rival"), width=260)
    (ours_right, ours_wrong), (theirs_right, theirs_wrong) = map(right_and_wrong, (PAPERS_STRATEGY.name, rival))
    figure = maps.outcome_map(
        context.canvas,
        {f"only {PAPERS_STRATEGY.title} right": ours_right & theirs_wrong},
        {f"only {rivals[rival]} right": theirs_right & ours_wrong},
        "same outcome",
    )
    reading = "The held-out rows that one strategy gets right and the other wrong. Click one to follow it."
    chart(figure, "disagreements", reading, 420)
