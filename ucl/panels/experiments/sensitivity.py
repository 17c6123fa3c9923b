"""Sweeps from the current settings: a curve, a heat map, and a ranking."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Any

import pandas as pd

from ucl._parameters import AUTO, EPSILON, FALSE_CANDIDATES, Axis
from ucl.datasets.catalog import CATALOG
from ucl.experiments.results import summaries
from ucl.experiments.results.wording import describe_values, enumerated, one_at_a_time_verdict, sweep_verdict
from ucl.experiments.setup import designs
from ucl.experiments.setup.axes import (
    axes_for,
    current_value,
    is_argument,
    model_axes,
    one_experiment,
    used_axes,
    usual_values,
    with_values,
)
from ucl.experiments.setup.known_methods import METHODS
from ucl.experiments.setup.methods import method_of, title_of
from ucl.experiments.setup.preparation import with_dataset
from ucl.experiments.setup.settings import Settings
from ucl.experiments.studies.tasks import Plan
from ucl.experiments.trials.metrics import METRICS
from ucl.export.reports import ranking_table
from ucl.figures import changes
from ucl.panels import picks, sources, studies, why
from ucl.panels.choices import Changes
from ucl.panels.downloads import table_of, table_to_keep
from ucl.panels.experiments import differences, influence, saving, strips
from ucl.panels.menus import Menu, menu, without
from ucl.panels.panel import MAP, Step, panel
from ucl.panels.studies import StudySoFar
from ucl.panels.values import Button, Caption, Chart, Heading, Notice, Row, Value
from ucl.panels.view import View

_MEASURES_OF_ANY_METHOD = ("accuracy", "covering")
_MEASURES_OF_STAGES = ("disambiguation", "uncertain", "purity", "prototypes")
_EXCLUSIVE = {FALSE_CANDIDATES.name: EPSILON.name, EPSILON.name: FALSE_CANDIDATES.name}
_SWEEP = Step.STUDY | {"sensitivity_method", "sensitivity_metric"}
_EXPLAINED = _SWEEP | {"sensitivity_why"}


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
    unused = _unused(_with_method(view, view.settings))
    return {name: f"{axis.label} (unused)" if name in unused else axis.label for name, axis in _axes(view).items()}


def _unused(settings: Settings) -> dict[str, Axis]:
    used = used_axes(settings)
    return {name: axis for name, axis in model_axes(settings).items() if name not in used}


def _say_unused(settings: Settings, names: Iterable[str]) -> str:
    unused = [axis.short_label for name, axis in _unused(settings).items() if name in names]
    return f"{title_of(settings)} does not use {enumerated(unused)}." if unused else ""


def _run(view: View, name: str, plans: list[Plan]) -> StudySoFar:
    """All views use the splits that the ranking can afford, so that they come to the same verdict on a parameter."""
    ranked = Plan(designs.ranking(_with_method(view, view.trial.settings), view.source), view.source)
    return studies.run_study(view, "sensitivity", name, plans, paced_by=[ranked])


def _explained(
    view: View, study: StudySoFar, start: Settings, table: pd.DataFrame, varied: Sequence[Sequence[Axis]]
) -> tuple[list[Button | None], Value]:
    """Return a table's buttons, and why one of its rows differs from `start`. `varied` has each row's axes."""
    if metric_menu(view).chosen != view.chosen_trial.score_name:
        return [], None
    titles = [describe_values(axes, values) for axes, values in zip(varied, table["variant"], strict=True)]
    buttons = differences.why_buttons(table, titles, "sensitivity_why")
    row = differences.row_to_explain(table.assign(position=range(len(table))), titles, view.choices.sensitivity_why)
    if row is None or not study.is_final:
        return buttons, None
    axes = varied[row["position"]]
    moved = with_values(start, {axis.name: value for axis, value in zip(axes, row["variant"], strict=True)})
    now = describe_values(axes, [current_value(start, axis.name, view.source) for axis in axes])
    return buttons, why.section(view, why.Side(titles[row["position"]], moved), why.Side(now, start), study.repeats)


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
    return {"settings": with_values(one_experiment(view.settings, *movable), movable)}


@panel(reads=_EXPLAINED | MAP | {"sensitivity_parameter", "sensitivity_datasets"})
def curve(view: View) -> Value:
    axis, metric = _axes(view)[parameter_menu(view).chosen], metric_menu(view).chosen
    settings, note = _start(view, axis.name)
    if unused := _say_unused(settings, [axis.name]):
        return Notice(f"{unused} Choose another parameter.", "verdict")
    others = [name for name in view.choices.sensitivity_datasets if name in other_datasets(view)]
    starts = [settings, *(one_experiment(with_dataset(settings, name), axis.name) for name in others)]
    sides = [view.showing(start) for start in starts]
    values = [{axis.name: usual_values(side.settings, axis.name, side.source)} for side in sides]
    plans = [
        Plan(designs.sweep(side.settings, tried, side.source), side.source)
        for side, tried in zip(sides, values, strict=True)
    ]
    study = _run(view, "sweep", plans)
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
        if AUTO in tried:  # the values are then spaced evenly, and a click gives a position
            return _moving_to(view, settings, {axis.name: tried[round(pick.value)]})
        return _moving_to(view, settings, {axis.name: min(tried, key=lambda value: abs(value - pick.value))})

    chart, kept, explanation = None, None, None
    if tables:
        on_pick = None if is_argument(settings, axis.name) else use_value
        chart = differences.curves(pd.concat(tables, ignore_index=True), axis, metric, on_pick)
        buttons, explanation = _explained(view, study, settings, tables[0], [[axis]] * len(tables[0]))
        of_other_datasets = [None] * sum(map(len, tables[1:])) if buttons else []
        kept = table_of(chart, "sweep", [*buttons, *of_other_datasets])
    return [
        note,
        Caption(f"Left out, because this can't be varied there: {', '.join(unswept)}.") if unswept else None,
        Caption(designs.left_out(settings, values[0], view.source)),
        study.status,
        study.verdict(f"On {sources.dataset_title(view.choices)}: {verdict}" if others else verdict),
        study.captioned(view, [Row([chart, _strip(view, axis, settings, plans[0], study)], [4, 5]), kept]),
        saving.downloads(view, study, "sweep"),
        explanation,
    ]


def _strip(view: View, axis: Axis, start: Settings, plan: Plan, study: StudySoFar) -> Value:
    values = {current_value(run.settings, axis.name, view.source): run.settings for run in plan.runs}
    return strips.strip(view, axis, values, current_value(start, axis.name, view.source), study)


@panel(reads=_EXPLAINED | {"sensitivity_x", "sensitivity_y"})
def grid(view: View) -> Value:
    names, metric, source = [across_menu(view).chosen, up_menu(view).chosen], metric_menu(view).chosen, view.source
    if None in names:
        return Notice("This method has only one parameter to vary on this data. See it under “One parameter”.")
    settings, note = _start(view, *names)
    if unused := _say_unused(settings, names):
        return Notice(f"{unused} Choose other parameters.", "verdict")
    across, up = (replace(_axes(view)[name], values=tuple(usual_values(settings, name, source))) for name in names)
    runs = designs.sweep(settings, {across.name: across.values, up.name: up.values}, source)
    study = _run(view, "grid", [Plan(runs, source)])
    if len(study.done) < len(runs):
        return [note, study.status]

    def use_cell(cell: picks.Pick) -> Changes:
        assert isinstance(cell, picks.CellClicked)
        return _moving_to(view, settings, {across.name: across.values[cell.column], up.name: up.values[cell.row]})

    table = summaries.sweep_changes(
        study.fits, names, [current_value(settings, name, source) for name in names], metric
    )
    on_pick = None if all(is_argument(settings, name) for name in names) else use_cell
    chart = differences.cells(table, [across, up], metric, on_pick)
    buttons, explanation = _explained(view, study, settings, table, [[across, up]] * len(table))
    return [
        note,
        study.status,
        study.verdict(sweep_verdict(table, [across, up], metric)),
        study.captioned(view, [chart, table_of(chart, "grid", buttons)]),
        saving.downloads(view, study, "grid"),
        explanation,
    ]


@panel(reads=_EXPLAINED)
def ranking(view: View) -> Value:
    settings, metric = _with_method(view, view.trial.settings), metric_menu(view).chosen
    together = [
        Heading("All at once", "each parameter's share of the variance"),
        influence.together(view, settings, metric),
    ]
    alone, details = _one_at_a_time(view, settings, metric)
    return [Row([[Heading("One at a time", "with the others held still"), alone], together]), details]


def _one_at_a_time(view: View, settings: Settings, metric: str) -> tuple[Value, Value]:
    """Return the verdict and the chart; and the table and the explanation, which need the page's whole width."""
    runs = designs.ranking(settings, view.source)
    study = _run(view, "ranking", [Plan(runs, view.source)])
    if len(study.done) < len(runs):
        return study.status, None
    current = {run.variant: current_value(settings, run.variant, view.source) for run in runs}
    table = summaries.parameter_ranking(study.fits, current, metric)
    if table.empty:
        return study.status, None
    axes = [_axes(view)[name] for name in table["parameter"]]
    unused = list(_unused(settings).values())
    report = ranking_table(table, axes, metric, unused)
    titles = [describe_values([axis], variant) for axis, variant in zip(axes, table["variant"], strict=True)]
    reading = "Each at the value that changes the measure most, exactly as under “One parameter”."
    figure = changes.change_dots(table, titles, metric, "Change from now")
    chart = Chart(figure, f"{reading} {differences.HOLLOW}", height=90 + 30 * max(len(table), 3), table=report)
    sentence = f"{one_at_a_time_verdict(table, axes, metric)} {_say_unused(settings, _unused(settings))}"
    buttons, explanation = _explained(view, study, settings, table, [[axis] for axis in axes])
    kept = table_to_keep(report, "ranking", buttons=buttons and [*buttons, *[None] * len(unused)])
    shown = [study.verdict(sentence.strip()), study.captioned(view, chart), study.status]
    return shown, [study.captioned(view, kept), saving.downloads(view, study, "sweeps"), explanation]
