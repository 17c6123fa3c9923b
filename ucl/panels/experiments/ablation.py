"""The partition strategies side by side: on maps, by their scores, and by the rows on which they disagree."""

import math
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import pandas as pd

from ucl.experiments.results import summaries
from ucl.experiments.results.pairing import score_column
from ucl.experiments.results.significance import Difference
from ucl.experiments.results.wording import ranking_verdict
from ucl.experiments.setup import designs
from ucl.experiments.setup.designs import Run
from ucl.experiments.setup.known_methods import Method
from ucl.experiments.setup.methods import with_stages
from ucl.experiments.setup.settings import Settings
from ucl.experiments.studies.tasks import Plan
from ucl.export.reports import ablation_table
from ucl.figures import maps
from ucl.panels import studies
from ucl.panels.canvases import held_out_canvas, training_canvas
from ucl.panels.downloads import table_to_keep
from ucl.panels.experiments import differences
from ucl.panels.menus import Menu, menu
from ucl.panels.panel import MAP, SELECTION, Step, panel
from ucl.panels.phrases import percent, points
from ucl.panels.pipeline.mistakes import Outcomes, pick_tested_rows
from ucl.panels.pipeline.prototypes import prototype_chart
from ucl.panels.pipeline.side_by_side import fitted
from ucl.panels.studies import StudySoFar
from ucl.panels.values import Bullets, Caption, Chart, Grid, Heading, Notice, Row, Value
from ucl.panels.view import View
from ucl.stages.strategies import PAPERS_STRATEGY, Strategy

_ABLATION = Step.STUDY | {"ablation_strategies", "ablation_equal"}


def offered_strategies(view: View) -> dict[str, Strategy]:
    return {strategy.name: strategy for strategy in designs.ablation_strategies(view.has_truth, view.host.user_code)}


def strategy_titles(view: View) -> dict[str, str]:
    return {name: strategy.title for name, strategy in offered_strategies(view).items()}


def ablated_settings(view: View) -> Settings:
    return with_stages(view.settings).with_changes(equal_prototypes=view.choices.ablation_equal)


def _chosen_strategies(view: View) -> list[Strategy]:
    wanted = view.choices.ablation_strategies
    return [strategy for name, strategy in offered_strategies(view).items() if name in wanted] or [PAPERS_STRATEGY]


def _runs(view: View) -> list[Run]:
    strategies = {strategy.name: strategy for strategy in (PAPERS_STRATEGY, *_chosen_strategies(view))}
    return designs.ablation(ablated_settings(view), strategies.values(), view.host.user_code.methods)


def _study(view: View) -> StudySoFar:
    return studies.run_study(view, "ablation", [Plan(_runs(view), view.source)])


@panel(reads=_ABLATION | MAP)
def strategies(view: View) -> Value:
    study = _study(view)
    if not study.done:
        return [study.status, Notice("The ranking follows when the first fits are in.", "verdict"), _maps(view, {})]
    table = summaries.against(study.fits, PAPERS_STRATEGY.name)
    return [
        study.status,
        study.verdict(ranking_verdict(table, PAPERS_STRATEGY.title)),
        _maps(view, {row["variant"]: _score_in_words(row) for row in table.to_dict("records")}),
        scores(table, score_column(study.fits)),
    ]


def _maps(view: View, scores_in_words: Mapping[str, str]) -> Value:
    chosen = _chosen_strategies(view)
    sides = [view.showing(designs.with_strategy(ablated_settings(view), each), focus=view.focus) for each in chosen]
    ready, status = fitted(view, "strategy maps", sides, lambda side: side.strategy_problem or side.stages.prototypes)
    cells = []
    for strategy, side in zip(chosen, ready, strict=False):
        picture: Value = Notice(side.strategy_problem, "error")
        if not side.strategy_problem:
            chart = prototype_chart(side, replace(training_canvas(side), is_linked=True), strategy.explanation)
            picture = replace(chart, name=f"strategy-{strategy.name}", height=200 if len(chosen) > 2 else 340)
        cells.append([Heading(strategy.title, scores_in_words.get(strategy.name, "")), picture])
    caption = (
        f"The prototypes of “{view.focus_name}”. "
        "The maps zoom together. To use a strategy on every page, choose it in the sidebar."
    )
    return [status, Grid.of(cells, len(chosen), most_in_a_line=4), Caption(caption)]


def _score_in_words(row: Mapping[Any, Any]) -> str:
    if math.isnan(row["mean"]):
        return ""
    return percent(row["mean"]) if row["is_reference"] else points(Difference(row["change"], row["interval"]))


def scores(table: pd.DataFrame, metric: str) -> Row:
    report = ablation_table(table, metric, PAPERS_STRATEGY.title)
    caption = Caption(
        "“Plain features” is the same classifier without UCL. A feature is the distance to one prototype."
    )
    dots = differences.dots(table, metric, PAPERS_STRATEGY.title, report)
    return Row([[table_to_keep(report, "ablation"), caption], dots], [6, 5])


def rival_menu(view: View) -> Menu:
    rivals = {run.variant: run.title for run in _runs(view) if run.variant != PAPERS_STRATEGY.name}
    return menu(view, f"{PAPERS_STRATEGY.title} against", "ablation_rival", rivals)


@panel(reads=_ABLATION | SELECTION | {"ablation_rival"})
def disagreements(view: View) -> Value:
    study, rivals = _study(view), rival_menu(view)
    settings = {run.variant: run.settings for run in _runs(view)}
    ours, theirs = (
        Outcomes.of(view.chosen_trial, studies.predictions(study.done, settings[variant]))
        for variant in (PAPERS_STRATEGY.name, rivals.chosen)
    )
    if not theirs.is_judged.any():
        return Caption("This follows when both have been tested.")
    figure = maps.outcome_map(
        held_out_canvas(view),
        {f"only {PAPERS_STRATEGY.title} right": ours.is_right & theirs.is_wrong},
        {f"only {rivals.titles[rivals.chosen]} right": theirs.is_right & ours.is_wrong},
        "same outcome",
    )
    rows = "rows of the first draw" if view.has_draws else "rows"
    reading = f"The held-out {rows} that one strategy gets right and the other wrong. Click one to see it."
    return Chart(figure, reading, height=420, on_pick=pick_tested_rows(view))


@panel(reads=Step.STUDY)
def switches(view: View, method: Method) -> Value:
    """Show what each of a classifier's ideas adds."""
    plan = Plan(designs.switch_ablation(view.trial.settings, method), view.source)
    study = studies.run_study(view, "switches", [plan])
    ideas = Bullets([f"{switch.title}. {switch.explanation}" for switch in method.switches])
    if not study.done:
        return [study.status, ideas]
    table, metric = summaries.against(study.fits, method.name), score_column(study.fits)
    report = ablation_table(table, metric, method.title, "Variant")
    return [
        study.status,
        study.verdict(ranking_verdict(table, method.title)),
        Row([table_to_keep(report, method.name), differences.dots(table, metric, method.title, report)], [6, 5]),
        ideas,
    ]
