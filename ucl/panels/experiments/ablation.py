"""The partition strategies side by side: on maps, by their scores, and by the rows on which they disagree."""

import math
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import pandas as pd

from ucl._numerics.arrays import FloatArray
from ucl.experiments.results import summaries
from ucl.experiments.results.pairing import score_column
from ucl.experiments.results.wording import ranking_verdict
from ucl.experiments.setup import designs
from ucl.experiments.setup.designs import Run
from ucl.experiments.setup.known_methods import Method
from ucl.experiments.setup.methods import with_stages
from ucl.experiments.setup.settings import Settings
from ucl.experiments.studies.tasks import Plan
from ucl.export.reports import ablation_table
from ucl.figures import maps
from ucl.panels import picks, studies, why
from ucl.panels.canvases import held_out_canvas, training_canvas
from ucl.panels.downloads import table_to_keep
from ucl.panels.experiments import class_grid, differences, findings, own_ridge, saving
from ucl.panels.menus import Menu, menu
from ucl.panels.outcomes import Outcomes
from ucl.panels.panel import MAP, SELECTION, Step, panel
from ucl.panels.phrases import percent, points
from ucl.panels.pipeline import changes
from ucl.panels.pipeline.prototypes import prototype_chart
from ucl.panels.pipeline.side_by_side import fitted
from ucl.panels.studies import StudySoFar
from ucl.panels.values import Bullets, Caption, Chart, Grid, Heading, Notice, Value
from ucl.panels.view import View
from ucl.stages.strategies import PAPERS_STRATEGY, Strategy

_ABLATION = Step.STUDY | {"ablation_strategies", "ablation_equal", "ablation_own_ridge"}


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


def _studies(view: View) -> tuple[StudySoFar, StudySoFar | None]:
    return own_ridge.run(view, "ablation", _runs(view))


def _class_accuracies(view: View, study: StudySoFar) -> dict[Strategy, FloatArray]:
    return {
        strategy: class_grid.class_accuracies(study.done, strategy.name, len(view.data.class_names))
        for strategy in (PAPERS_STRATEGY, *_chosen_strategies(view))
    }


@panel(reads=_ABLATION | MAP | {"ablation_changes"})
def strategies(view: View) -> Value:
    study, at_one_ridge = _studies(view)
    accuracies = _class_accuracies(view, study)
    # Until the visitor chooses a class, the page opens the one in which the strategies differ most.
    opened = class_grid.classes_by_spread(accuracies)[0] if view.choices.focus is None else view.focus
    sides = {
        each: view.showing(designs.with_strategy(ablated_settings(view), each), focus=opened) for each in accuracies
    }
    ready, status = fitted(
        view, "strategy maps", list(sides.values()), lambda side: side.strategy_problem or side.stages.prototypes
    )
    sides = dict(zip(sides, ready, strict=False))
    table = summaries.against(study.fits, PAPERS_STRATEGY.name) if study.done else None
    verdict = Notice("The ranking follows when the first fits are in.", "verdict")
    return [
        study.status,
        verdict if table is None else study.verdict(ranking_verdict(table, PAPERS_STRATEGY.title)),
        own_ridge.notice(view, study, at_one_ridge, PAPERS_STRATEGY.name),
        status,
        _by_class(view, sides, accuracies, opened) if sides else None,
        _maps(view, sides, table) if sides else None,
        None if table is None else _scores(view, study, table),
    ]


def _scores(view: View, study: StudySoFar, table: pd.DataFrame) -> Value:
    scores = findings.ablation_scores(table, score_column(study.fits), PAPERS_STRATEGY.title, "ablation_rival")
    return [study.captioned(view, scores), saving.downloads(view, study, "ablation", PAPERS_STRATEGY.name)]


def _by_class(
    view: View, sides: Mapping[Strategy, View], accuracies: Mapping[Strategy, FloatArray], opened: int
) -> Value:
    usable = {strategy: side for strategy, side in sides.items() if not side.strategy_problem}
    grid = class_grid.grid(usable, accuracies, opened)
    measure = "accuracy" if view.has_truth else "covering rate"
    caption = (
        f"Under {PAPERS_STRATEGY.title}, each class's regions and {measure}. Under the others, the rows that change "
        "region, and the class's change in points. These are means over the splits, and are not tested for chance. "
        "Click a cell to open its class."
    )
    if len(grid.headings) < len(view.data.class_names):
        caption += f" These are the {len(grid.headings)} classes in which the strategies differ most."
    return [grid, Caption(caption)]


def _maps(view: View, sides: Mapping[Strategy, View], table: pd.DataFrame | None) -> Value:
    chosen, papers = _chosen_strategies(view), sides[PAPERS_STRATEGY]
    in_words = {} if table is None else {row["variant"]: _score_in_words(row) for row in table.to_dict("records")}
    cells = []
    for strategy in filter(sides.__contains__, chosen):
        picture = _map(sides[strategy], strategy, papers if view.choices.ablation_changes else None)
        cells.append([Heading(strategy.title, in_words.get(strategy.name, "")), picture])
    what = (
        f"the rows whose region differs from that under {PAPERS_STRATEGY.title}"
        if view.choices.ablation_changes
        else "its prototypes"
    )
    caption = (
        f"Each map shows {what}. The figure beside its name is over all classes. "
        "The maps zoom together. To use a strategy on every page, choose it in the sidebar."
    )
    return [Heading(f"In “{papers.focus_name}”"), Grid.of(cells, len(chosen), most_in_a_line=3), Caption(caption)]


def _map(side: View, strategy: Strategy, papers: View | None) -> Value:
    """With `papers`, draw what differs from that."""
    if side.strategy_problem:
        return Notice(side.strategy_problem, "error")
    canvas = replace(training_canvas(side), is_linked=True, focus=side.focus)
    if papers is None:
        chart = prototype_chart(side, canvas, strategy.explanation)
    elif strategy is PAPERS_STRATEGY:
        chart = Chart(maps.partition_map(canvas, side.regions[:, side.focus]), strategy.explanation)
    else:
        chart = Chart(changes.regions_since(side, papers, canvas)[0], strategy.explanation)
    return replace(chart, name=f"strategy-{strategy.name}", height="min(85cqw, 100vh - 220px)")


def _score_in_words(row: Mapping[Any, Any]) -> str:
    if math.isnan(row["mean"]):
        return ""
    return percent(row["mean"]) if row["is_reference"] else points(row["difference"])


def rival_menu(view: View) -> Menu:
    rivals = {run.variant: run.title for run in _runs(view) if run.variant != PAPERS_STRATEGY.name}
    return menu(view, f"{PAPERS_STRATEGY.title} against", "ablation_rival", rivals)


@panel(reads=_ABLATION | SELECTION | {"ablation_rival"})
def disagreements(view: View) -> Value:
    (study, _), rivals = _studies(view), rival_menu(view)
    settings = {fit.record.variant: fit.planned.task.run.settings for fit in study.done if not fit.planned.repeat}
    if not {PAPERS_STRATEGY.name, rivals.chosen} <= settings.keys():
        return Caption("This follows when both have been tested.")
    ours, theirs = (
        Outcomes.of(view.chosen_trial, studies.predictions(study.done, settings[variant]))
        for variant in (PAPERS_STRATEGY.name, rivals.chosen)
    )
    flips, on_pick = changes.Flips(theirs, ours), picks.of_tested_rows(view.has_draws)
    rows = "in the first draw" if view.has_draws else "in the first round of folds"
    reading = (
        f"The held-out predictions that {rivals.titles[rivals.chosen]} fixes or breaks {rows}, where the figures above "
        "are means. Click one to see it."
    )
    chart = Chart(flips.map(held_out_canvas(view)), reading, height="min(60cqw, 420px)", on_pick=on_pick)
    rival = why.Side(rivals.titles[rivals.chosen], settings[rivals.chosen])
    papers = why.Side(PAPERS_STRATEGY.title, settings[PAPERS_STRATEGY.name])
    return [why.section(view, rival, papers, study.repeats) if study.is_final else None, chart]


@panel(reads=Step.STUDY | {"ablation_rival"})
def switches(view: View, method: Method) -> Value:
    """Show what each of a classifier's ideas adds."""
    runs = designs.switch_ablation(view.trial.settings, method)
    study = studies.run_study(view, "ablation", "switches", [Plan(runs, view.source)])
    ideas = Bullets([f"{switch.title}. {switch.explanation}" for switch in method.switches])
    if not study.done:
        return [study.status, ideas]
    table, metric = summaries.against(study.fits, method.name), score_column(study.fits)
    report, variants = ablation_table(table, metric, method.title, "Variant"), table["variant"].tolist()
    scored = [
        differences.dots(table, metric, method.title, report),
        table_to_keep(report, method.name, buttons=differences.why_buttons(table, variants, "ablation_rival")),
    ]
    row = differences.row_to_explain(table, variants, view.choices.ablation_rival) if study.is_final else None
    sides = {run.variant: why.Side(run.title, run.settings) for run in runs}
    return [
        study.status,
        study.verdict(ranking_verdict(table, method.title)),
        study.captioned(view, scored),
        saving.downloads(view, study, method.name, method.name),
        ideas,
        None if row is None else why.section(view, sides[row["variant"]], sides[method.name], study.repeats),
    ]
