"""The strategies side by side: on maps, by their scores, and by the rows on which they disagree."""

import math
from collections.abc import Mapping
from typing import Any

import pandas as pd
import streamlit as st

from ucl._numerics.arrays import BoolArray
from ucl._parameters import BLEND, CLUSTERING, COOCCURRENCE, EQUAL_PROTOTYPES, JURY_SWITCHES
from ucl.dashboard.state.page_context import PageContext
from ucl.dashboard.state.session import change, session
from ucl.dashboard.state.started_with import user_code
from ucl.dashboard.views import differences, mistakes, pipeline, result_files, small_maps, strategies, studies
from ucl.dashboard.views.studies import StudySoFar
from ucl.dashboard.widgets import controls, text
from ucl.dashboard.widgets.chart import chart
from ucl.experiments.results import summaries
from ucl.experiments.results.conditions import ablation_conditions
from ucl.experiments.results.pairing import score_column, unfinished_warning
from ucl.experiments.results.significance import Difference
from ucl.experiments.results.wording import describe_design, ranking_verdict
from ucl.experiments.setup.known_methods import JURY, PAPERS_METHOD
from ucl.experiments.setup.methods import CLASSIFIER, method_of
from ucl.experiments.setup.settings import Settings
from ucl.experiments.studies import designs
from ucl.experiments.studies.tasks import Plan
from ucl.experiments.trials.trial import Trial
from ucl.export.reports import ablation_table
from ucl.figures import maps
from ucl.stages.strategies import PAPERS_STRATEGY, Strategy


def settings_of(trial: Trial) -> Settings:
    return trial.with_stages.settings.with_changes(equal_prototypes=session().selectors.ablation_equal)


def show_switches(trial: Trial) -> None:
    controls.toggle(EQUAL_PROTOTYPES.title, controls.selector("ablation_equal"), help=EQUAL_PROTOTYPES.explanation)
    with st.popover("Other stages"):
        controls.choice(CLUSTERING, "ablation")
        if trial.settings.method == PAPERS_METHOD.name:
            controls.choice(CLASSIFIER, "ablation")
        elif method_of(trial.settings).has_stages:
            controls.switch(BLEND, "ablation")
            controls.switch(COOCCURRENCE, "ablation")
        for switch in JURY_SWITCHES if method_of(trial.settings).is_calibrated else ():
            controls.switch(switch, "ablation")
        controls.toggle("Propagation", controls.Binding("propagation", trial.settings.beta > 0, _switch_propagation))


def _switch_propagation(is_on: bool) -> None:
    visitor = session()
    if not is_on:
        visitor.selectors.beta_when_on = visitor.settings.beta
    change(beta=visitor.selectors.beta_when_on if is_on else 0.0)


def show_side_by_side(context: PageContext) -> None:
    settings, chosen = settings_of(context.trial), _choose_strategies(context.trial)
    scored = list({strategy.name: strategy for strategy in (PAPERS_STRATEGY, *chosen)}.values())
    plan = Plan(designs.ablation(settings, scored, user_code().methods), context.trial.source)
    study = studies.stream("ablation", [plan])
    table = summaries.against(study.fits, PAPERS_STRATEGY.name) if study.done else None
    if table is None:
        text.notice("The ranking follows when the first fits are in.", "verdict")
    else:
        studies.show_verdict(ranking_verdict(table, PAPERS_STRATEGY.title), study.is_final)
    _show_maps(context, settings, chosen, table)
    if table is not None:
        _show_scores(table, score_column(study.fits))
        _show_disagreements(context, plan, study)


def _choose_strategies(trial: Trial) -> list[Strategy]:
    offered, binding = strategies.offered(trial.pool.y is not None), controls.selector("ablation_strategies")
    titles = {name: strategy.title for name, strategy in offered.items()}
    names = controls.pills("Strategies", titles, binding, label_visibility="collapsed")
    return [strategy for name, strategy in offered.items() if name in names] or [PAPERS_STRATEGY]


def _show_maps(context: PageContext, settings: Settings, chosen: list[Strategy], table: pd.DataFrame | None) -> None:
    trials = [Trial(context.trial.source, designs.with_strategy(settings, strategy)) for strategy in chosen]
    ready = small_maps.fitted(
        "strategy maps", trials, lambda trial: strategies.failure_of(trial) or trial.stages.prototypes
    )
    places = small_maps.places(len(chosen), most_in_a_row=4)
    changes = {} if table is None else {row["variant"]: row for row in table.to_dict("records")}
    for place, strategy, trial in zip(places, chosen, ready, strict=False):
        with place:
            text.heading(strategy.title, _score_of(changes.get(strategy.name)))
            if failure := strategies.failure_of(trial):
                text.notice(failure, "error")
            else:
                name, height = f"strategy-{strategy.name}", 200 if len(chosen) > 2 else 340
                pipeline.prototypes(context.showing(trial), height, name, strategy.explanation, is_linked=True)
    text.caption(
        f"The prototypes of “{context.focus_name}”. "
        "The maps zoom together. To use a strategy on every page, choose it in the sidebar."
    )


def _score_of(row: Mapping[Any, Any] | None) -> str:
    if row is None or math.isnan(row["mean"]):
        return ""
    return text.percent(row["mean"]) if row["is_reference"] else text.points(Difference(row["change"], row["interval"]))


def show_jury(context: PageContext) -> None:
    trial = context.trial
    study = studies.stream("jury's ideas", [Plan(designs.switch_ablation(trial.settings, JURY), trial.source)])
    if study.done:
        table, metric = summaries.against(study.fits, JURY.name), score_column(study.fits)
        studies.show_verdict(ranking_verdict(table, JURY.title), study.is_final)
        report = ablation_table(table, metric, JURY.title, "Variant")
        left, right = st.columns([6, 5], gap="medium")
        with left:
            text.table(report, "jury")
        with right:
            differences.show_dots(table, metric, JURY.title, report)
    text.bullets([f"{switch.title}. {switch.explanation}" for switch in JURY_SWITCHES])
    text.caption("Real candidates show most: try Lost or MSRCv2. For the kernel, try Spirals.")


def show_file(fits: pd.DataFrame) -> None:
    part = result_files.choose_or_summarize(ablation_conditions(fits), "ablation", PAPERS_STRATEGY.name)
    if part is not None:
        table = summaries.against(part, PAPERS_STRATEGY.name)
        studies.show_verdict(ranking_verdict(table, PAPERS_STRATEGY.title), not unfinished_warning(part))
        _show_scores(table, score_column(part))
        text.caption(describe_design(part))


def _show_scores(table: pd.DataFrame, metric: str) -> None:
    report = ablation_table(table, metric, PAPERS_STRATEGY.title)
    left, right = st.columns([6, 5], gap="medium")
    with left:
        text.table(report, "ablation")
        text.caption("“Plain features” is the same classifier without UCL. A feature is the distance to one prototype.")
    with right:
        differences.show_dots(table, metric, PAPERS_STRATEGY.title, report)


def _show_disagreements(context: PageContext, plan: Plan, study: StudySoFar) -> None:
    def right_and_wrong(variant: str) -> tuple[BoolArray, BoolArray]:
        results = study.predictions(next(run.settings for run in plan.runs if run.variant == variant))
        return mistakes.right_and_wrong(context.trial, mistakes.held_out_predictions(context.trial, results)[0])

    text.heading("Where they disagree", "in the first draw" if context.is_drawn else "")
    rivals = {run.variant: run.title for run in plan.runs if run.variant != PAPERS_STRATEGY.name}
    rival = controls.select(f"{PAPERS_STRATEGY.title} against", rivals, controls.selector("ablation_rival"), width=260)
    (ours_right, ours_wrong), (theirs_right, theirs_wrong) = map(right_and_wrong, (PAPERS_STRATEGY.name, rival))
    figure = maps.outcome_map(
        context.held_out_canvas,
        {f"only {PAPERS_STRATEGY.title} right": ours_right & theirs_wrong},
        {f"only {rivals[rival]} right": theirs_right & ours_wrong},
        "same outcome",
    )
    reading = "The held-out rows that one strategy gets right and the other wrong. Click one to see it."
    chart(figure, "disagreements", reading, 420, is_held_out=context.is_drawn)
