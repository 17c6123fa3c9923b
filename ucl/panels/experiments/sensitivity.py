"""Sweeps from the current settings: a curve, a heat map, and a ranking."""

from dataclasses import replace
from typing import Any

import pandas as pd

from ucl._parameters import EPSILON, FALSE_CANDIDATES, Axis
from ucl.datasets.catalog import CATALOG
from ucl.experiments.results import summaries
from ucl.experiments.results.wording import describe_values, importance_verdict, sweep_verdict
from ucl.experiments.setup import designs
from ucl.experiments.setup.axes import axes_for, current_value, is_argument, one_experiment, usual_values
from ucl.experiments.setup.known_methods import METHODS
from ucl.experiments.setup.methods import method_of, title_of
from ucl.experiments.setup.preparation import with_dataset
from ucl.experiments.setup.settings import Settings
from ucl.experiments.studies.tasks import Plan
from ucl.experiments.trials.metrics import METRICS
from ucl.export.reports import ranking_table
from ucl.figures import changes
from ucl.panels import picks, sources, studies
from ucl.panels.choices import Changes
from ucl.panels.downloads import table_to_keep
from ucl.panels.experiments import differences, strips
from ucl.panels.menus import Menu, menu, without
from ucl.panels.panel import MAP, Step, panel
from ucl.panels.studies import StudySoFar
from ucl.panels.values import Caption, Chart, Notice, Row, Value
from ucl.panels.view import View

_MEASURES_OF_ANY_METHOD = ("accuracy", "covering")
_MEASURES_OF_STAGES = ("disambiguation", "uncertain", "purity", "prototypes")
_EXCLUSIVE = {FALSE_CANDIDATES.name: EPSILON.name, EPSILON.name: FALSE_CANDIDATES.name}
_SWEEP = Step.STUDY | {"sensitivity_method", "sensitivity_metric"}


def method_menu(view: View) -> Menu:
    """Offer the sidebar's method, and the baselines that have parameters of their own."""
    others = {name: method.title for name, method in METHODS.items() if method.axes and name != view.settings.method}
    return menu(view, "Method", "sensitivity_method", {"": title_of(view.settings)} | others)


def _with_method(view: View, settings: Settings) -> Settings:
    name = method_menu(view).chosen
    return settings.with_changes(method=name) if name else settings


def _axes(view: View) -> dict[str, Axis]:
    return axes_for(_with_method(view, view.settings), view.source)


def _axis_labels(view: View) -> dict[str, str]:
    return {name: axis.label for name, axis in _axes(view).items()}


def parameter_menu(view: View) -> Menu:
    return menu(view, "Parameter", "sensitivity_parameter", _axis_labels(view))


def across_menu(view: View) -> Menu:
    return menu(view, "Across", "sensitivity_x", _axis_labels(view))


def up_menu(view: View) -> Menu:
    across = across_menu(view).chosen
    return menu(view, "Up", "sensitivity_y", without(_axis_labels(view), across, _EXCLUSIVE.get(across)))


def measure_menu(view: View, has_truth: bool, has_stages: bool) -> Menu:
    names = _MEASURES_OF_ANY_METHOD + (_MEASURES_OF_STAGES if has_stages else ())
    titles = {name: METRICS[name].title for name in names if has_truth or not METRICS[name].needs_truth}
    return menu(view, "Measure", "sensitivity_metric", titles)


def metric_menu(view: View) -> Menu:
    return measure_menu(view, view.has_truth, method_of(_with_method(view, view.settings)).has_stages)


def other_datasets(view: View) -> dict[str, str]:
    at_hand = filter(sources.is_at_hand, sources.DATASETS)
    return {name: CATALOG[name].title for name in at_hand if name != view.settings.dataset}


def _start(view: View, *names: str) -> tuple[Settings, Value]:
    """Return the settings that a sweep of these names starts from, and a caption if its candidates had to change."""
    settings = _with_method(view, view.trial.settings)
    start = one_experiment(settings, *names)
    if start == settings:
        return start, None
    if EPSILON.name in names:
        return start, Caption("ε picks a row's one false candidate, so all these fits have r = 1 and no look-alikes.")
    why = "A fixed partner is one false candidate, so all these fits draw their false candidates at random."
    return start, Caption(why)


def _moving_to(view: View, swept: Settings, values: dict[str, Any]) -> Changes:
    """Move the sliders to these values. A baseline's arguments have no sliders."""
    movable = {name: value for name, value in values.items() if not is_argument(swept, name)}
    return {"settings": one_experiment(view.settings, *movable), **movable}


@panel(reads=_SWEEP | MAP | {"sensitivity_parameter", "sensitivity_datasets"})
def curve(view: View) -> Value:
    axis, metric = _axes(view)[parameter_menu(view).chosen], metric_menu(view).chosen
    settings, note = _start(view, axis.name)
    others = [name for name in view.choices.sensitivity_datasets if name in other_datasets(view)]
    starts = [settings, *(one_experiment(with_dataset(settings, name), axis.name) for name in others)]
    sides = [view.showing(start) for start in starts]
    plans = [
        Plan(
            designs.sweep(side.settings, {axis.name: usual_values(side.settings, axis.name, side.source)}), side.source
        )
        for side in sides
    ]
    study = studies.run_study(view, "sweep", plans)
    tables, unswept = [], []
    for position, (side, plan) in enumerate(zip(sides, plans, strict=True)):
        title, fits = sources.dataset_title(side.choices), study.fits[study.fits["plan"] == position]
        if not plan.runs:
            unswept.append(title)
        elif len(fits):
            current = current_value(side.settings, axis.name, side.source)
            tables.append(summaries.sweep_changes(fits, [axis.name], [current], metric).assign(dataset=title))
    verdict = sweep_verdict(tables[0], [axis], metric) if tables else "The curve follows when the first fits are in."

    def use_value(pick: picks.Pick) -> Changes:
        assert isinstance(pick, picks.ValueClicked)
        tried = [variant[0] for table in tables for variant in table["variant"]]
        return _moving_to(view, settings, {axis.name: min(tried, key=lambda value: abs(value - pick.value))})

    chart, report = None, None
    if tables:
        on_pick = None if is_argument(settings, axis.name) else use_value
        chart, report = differences.curves(pd.concat(tables, ignore_index=True), axis, metric, on_pick)
    return [
        note,
        Caption(f"Left out, because this can't be varied there: {', '.join(unswept)}.") if unswept else None,
        study.status,
        study.verdict(f"On {sources.dataset_title(view.choices)}: {verdict}" if others else verdict),
        Row([chart, _strip(view, axis, settings, plans[0], study)], [4, 5]),
        table_to_keep(report, "sweep") if report else None,
    ]


def _strip(view: View, axis: Axis, start: Settings, plan: Plan, study: StudySoFar) -> Value:
    values = {current_value(run.settings, axis.name, view.source): run.settings for run in plan.runs}
    return strips.strip(view, axis, values, current_value(start, axis.name, view.source), study)


@panel(reads=_SWEEP | {"sensitivity_x", "sensitivity_y"})
def grid(view: View) -> Value:
    names, metric, source = [across_menu(view).chosen, up_menu(view).chosen], metric_menu(view).chosen, view.source
    if None in names:
        return Notice("This method has only one parameter to vary on this data. See it under “One parameter”.")
    settings, note = _start(view, *names)
    across, up = (replace(_axes(view)[name], values=tuple(usual_values(settings, name, source))) for name in names)
    runs = designs.sweep(settings, {across.name: across.values, up.name: up.values})
    study = studies.run_study(view, "grid", [Plan(runs, source)])
    if len(study.done) < len(runs):
        return [note, study.status]

    def use_cell(cell: picks.Pick) -> Changes:
        assert isinstance(cell, picks.CellClicked)
        return _moving_to(view, settings, {across.name: across.values[cell.column], up.name: up.values[cell.row]})

    table = summaries.sweep_changes(
        study.fits, names, [current_value(settings, name, source) for name in names], metric
    )
    on_pick = None if all(is_argument(settings, name) for name in names) else use_cell
    return [
        note,
        study.status,
        study.verdict(sweep_verdict(table, [across, up], metric)),
        differences.cells(table, [across, up], metric, on_pick),
    ]


@panel(reads=_SWEEP)
def ranking(view: View) -> Value:
    settings, metric = _with_method(view, view.trial.settings), metric_menu(view).chosen
    runs = designs.ranking(settings, view.source)
    study = studies.run_study(view, "ranking", [Plan(runs, view.source)])
    if len(study.done) < len(runs):
        return study.status
    current = {run.variant: current_value(settings, run.variant, view.source) for run in runs}
    table = summaries.parameter_ranking(study.fits, current, metric)
    if table.empty:
        return study.status
    axes = [_axes(view)[name] for name in table["parameter"]]
    report = ranking_table(table, axes, metric)
    titles = [describe_values([axis], variant) for axis, variant in zip(axes, table["variant"], strict=True)]
    reading = "Each parameter at the value that changes the measure most, with the others held still."
    figure = changes.change_dots(table, titles, metric, "Change from now")
    chart = Chart(figure, f"{reading} {differences.HOLLOW}", height=80 + 30 * max(len(table), 3), table=report)
    caveat = Caption("Each value is the most extreme of several, so its interval is widened by Bonferroni's rule.")
    return [
        study.status,
        study.verdict(importance_verdict(table, axes, metric)),
        Row([chart, [table_to_keep(report, "ranking"), caveat]]),
    ]
