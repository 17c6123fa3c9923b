"""Sweeps from the current settings: a curve, a heat map, and a ranking."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

import pandas as pd
import streamlit as st

from ucl._formats.tables import Columns
from ucl._parameters import EPSILON, FALSE_CANDIDATES, TAU_HIGH, TAU_LOW, Axis
from ucl.dashboard.state.address import DATASETS
from ucl.dashboard.state.page_context import PageContext
from ucl.dashboard.state.session import adopt, session
from ucl.dashboard.views import differences, small_maps, sources, studies
from ucl.dashboard.views.studies import StudySoFar
from ucl.dashboard.widgets import controls, text
from ucl.dashboard.widgets.chart import chart
from ucl.dashboard.widgets.chart_events import CellClicked, ValueClicked
from ucl.datasets.record import Dataset
from ucl.experiments.results import summaries
from ucl.experiments.results.wording import describe_values, importance_verdict, sweep_verdict
from ucl.experiments.setup.axes import axes_for, current_value, is_argument, one_experiment, usual_values
from ucl.experiments.setup.known_methods import METHODS
from ucl.experiments.setup.methods import method_of, title_of
from ucl.experiments.setup.preparation import with_dataset
from ucl.experiments.setup.settings import Settings
from ucl.experiments.studies import designs
from ucl.experiments.studies.tasks import Plan
from ucl.experiments.trials.metrics import METRICS
from ucl.experiments.trials.trial import Trial
from ucl.export.reports import ranking_table, sweep_table
from ucl.figures import changes

_MEASURES = ("accuracy", "covering", "disambiguation", "uncertain", "purity", "prototypes")
_EXCLUSIVE = {FALSE_CANDIDATES.name: EPSILON.name, EPSILON.name: FALSE_CANDIDATES.name}


def choose_metric(has_truth: bool, partitions: bool) -> str:
    names = _MEASURES if partitions else _MEASURES[:2]
    titles = {name: METRICS[name].title for name in names if has_truth or not METRICS[name].needs_truth}
    return controls.select("Measure", titles, controls.selector("sensitivity_metric"))


def _choose_method(trial: Trial) -> Settings:
    """The sidebar's, or a baseline that has parameters of its own."""
    others = {name: method.title for name, method in METHODS.items() if method.axes and name != trial.settings.method}
    titles = {"": title_of(trial.settings)} | others
    name = controls.select("Method", titles, controls.selector("sensitivity_method"))
    return trial.settings.with_changes(method=name) if name else trial.settings


def _choose_axis(settings: Settings, source: Dataset, label: str, selector: str, other: str = "") -> Axis | None:
    offered = {
        name: axis for name, axis in axes_for(settings, source).items() if name not in (other, _EXCLUSIVE.get(other))
    }
    name = controls.select(label, {name: axis.label for name, axis in offered.items()}, controls.selector(selector))
    return offered.get(name)


def _start_from(settings: Settings, *names: str) -> Settings:
    """Say so if the sweep can't start from the current candidates."""
    start = one_experiment(settings, *names)
    if start != settings and EPSILON.name in names:
        text.caption("ε picks a row's one false candidate, so all these fits have r = 1 and no look-alikes.")
    elif start != settings:
        text.caption("A fixed partner is one false candidate, so all these fits draw their false candidates at random.")
    return start


def _use(settings: Settings, values: dict[str, Any]) -> None:
    """Move the sliders there. A baseline's arguments have none."""
    movable = {name: value for name, value in values.items() if not is_argument(settings, name)}
    if movable:
        adopt(one_experiment(session().settings, *movable).with_changes(**movable))


def reference_title(table: pd.DataFrame, axes: Sequence[Axis]) -> str:
    references = table.loc[table["is_reference"], "variant"].unique()
    return f"Change from {describe_values(axes, references[0]) if len(references) == 1 else 'each reference'}"


def draw_curve(
    table: pd.DataFrame, axis: Axis, metric: str, on_value: Callable[[ValueClicked], None] | None = None
) -> Columns:
    title = reference_title(table, [axis])
    report = sweep_table(table, [axis], metric, title)
    reading = f"{METRICS[metric].title}, against the reference on the same rows. {differences.HOLLOW}"
    reading += " Click a dot to use its value." if on_value else ""
    chart(changes.change_curves(table, axis, metric, title), "curves", reading, 330, table=report, on_value=on_value)
    return report


def draw_grid(
    table: pd.DataFrame, axes: Sequence[Axis], metric: str, on_cell: Callable[[CellClicked], None] | None = None
) -> None:
    title, reference = reference_title(table, axes), table.loc[table["is_reference"], "variant"].iloc[0]
    report = sweep_table(table, axes, metric, title)
    reading = f"{METRICS[metric].title}, against the framed cell on the same rows. {differences.BRACKETED}"
    if {TAU_LOW.name, TAU_HIGH.name} & {axis.name for axis in axes}:
        reading += " Cells with τl above τh stay blank."
    reading += " Click a cell to move the sliders there." if on_cell else ""
    chart(
        changes.change_cells(table, axes, metric, title, reference), "grid", reading, 400, table=report, on_cell=on_cell
    )
    text.downloads(report, "grid")


def show_curve(context: PageContext) -> None:
    trial = context.trial
    first, second, third, fourth = st.columns(4)
    with first:
        settings = _choose_method(trial)
    with second:
        axis = _choose_axis(settings, trial.source, "Parameter", "sensitivity_parameter")
        assert axis is not None
    with third:
        metric = choose_metric(trial.pool.y is not None, method_of(settings).has_stages)
    with fourth:
        others = _choose_datasets(settings)
    settings = _start_from(settings, axis.name)
    on_each = [settings, *(one_experiment(with_dataset(settings, name), axis.name) for name in others)]
    plans = [_curve_plan(each, axis.name) for each in on_each]
    if unswept := [sources.title_of(each.dataset) for each, plan in zip(on_each, plans, strict=True) if not plan.runs]:
        text.caption(f"Left out, because this can't be varied there: {', '.join(unswept)}.")
    study = studies.stream("sweep", plans)
    tables = [
        summaries.sweep_changes(fits, [axis.name], [current_value(each, axis.name, plan.source)], metric).assign(
            dataset=sources.title_of(each.dataset)
        )
        for number, (each, plan) in enumerate(zip(on_each, plans, strict=True))
        if len(fits := study.fits[study.fits["plan"] == number])
    ]
    verdict = sweep_verdict(tables[0], [axis], metric) if tables else "The curve follows when the first fits are in."
    studies.show_verdict(f"On {sources.title_of(settings.dataset)}: {verdict}" if others else verdict, study.is_final)
    values = {current_value(run.settings, axis.name, trial.source): run.settings for run in plans[0].runs}

    def use_value(event: ValueClicked) -> None:
        tried = [variant[0] for table in tables for variant in table["variant"]]
        _use(settings, {axis.name: min(tried, key=lambda value: abs(value - event.value))})

    left, right = st.columns([4, 5], gap="small")
    with right:
        _show_strip(context, axis, values, current_value(settings, axis.name, trial.source), study)
    if tables:
        with left:
            report = draw_curve(
                pd.concat(tables, ignore_index=True),
                axis,
                metric,
                None if is_argument(settings, axis.name) else use_value,
            )
        text.table(report, "sweep")


def _choose_datasets(settings: Settings) -> list[str]:
    titles = {
        name: sources.title_of(name) for name in DATASETS if name != settings.dataset and sources.is_at_hand(name)
    }
    return controls.several("Also on", titles, controls.selector("sensitivity_datasets"), placeholder="Other datasets")


def _curve_plan(settings: Settings, name: str) -> Plan:
    source = sources.load(settings)
    return Plan(designs.sweep(settings, {name: usual_values(settings, name, source)}), source)


def _show_strip(context: PageContext, axis: Axis, values: dict[Any, Settings], current: Any, study: StudySoFar) -> None:
    if method_of(next(iter(values.values()))).has_stages:
        small_maps.show_stages(context, axis, values, current)
        return
    results = {value: study.predictions(settings) for value, settings in values.items()}
    small_maps.show_mistakes(context, axis, {value: folds for value, folds in results.items() if folds}, current)


def show_grid(context: PageContext) -> None:
    source = context.trial.source
    first, second, third, fourth = st.columns(4)
    with first:
        settings = _choose_method(context.trial)
    with second:
        across = _choose_axis(settings, source, "Across", "sensitivity_x")
        assert across is not None
    with third:
        up = _choose_axis(settings, source, "Up", "sensitivity_y", across.name)
    with fourth:
        metric = choose_metric(context.trial.pool.y is not None, method_of(settings).has_stages)
    if up is None:
        text.notice("This method has only one parameter to vary on this data. See it under “One parameter”.")
        return
    settings = _start_from(settings, across.name, up.name)
    axes = [replace(axis, values=tuple(usual_values(settings, axis.name, source))) for axis in (across, up)]
    names, current = [axis.name for axis in axes], [current_value(settings, axis.name, source) for axis in axes]
    runs = designs.sweep(settings, {axis.name: axis.values for axis in axes})
    study = studies.stream("grid", [Plan(runs, source)])
    if len(study.done) < len(runs):
        return

    def use_cell(cell: CellClicked) -> None:
        _use(settings, {across.name: axes[0].values[cell.column], up.name: axes[1].values[cell.row]})

    table = summaries.sweep_changes(study.fits, names, current, metric)
    studies.show_verdict(sweep_verdict(table, axes, metric), study.is_final)
    draw_grid(table, axes, metric, None if all(is_argument(settings, name) for name in names) else use_cell)


def show_ranking(context: PageContext) -> None:
    source = context.trial.source
    first, second, *_ = st.columns(4)
    with first:
        settings = _choose_method(context.trial)
    with second:
        metric = choose_metric(context.trial.pool.y is not None, method_of(settings).has_stages)
    runs, offered = designs.ranking(settings, source), axes_for(settings, source)
    study = studies.stream("ranking", [Plan(runs, source)])
    if len(study.done) < len(runs):
        return
    current = {run.variant: current_value(settings, run.variant, source) for run in runs}
    ranking = summaries.parameter_ranking(study.fits, current, metric)
    if ranking.empty:
        return
    axes = [offered[name] for name in ranking["parameter"]]
    studies.show_verdict(importance_verdict(ranking, axes, metric), study.is_final)
    report = ranking_table(ranking, axes, metric)
    titles = [describe_values([axis], variant) for axis, variant in zip(axes, ranking["variant"], strict=True)]
    left, right = st.columns(2, gap="medium")
    with left:
        reading = "Each parameter at the value that changes the measure most, with the others held still. "
        figure = changes.change_dots(ranking, titles, metric, "Change from now")
        chart(figure, "ranking", reading + differences.HOLLOW, 80 + 30 * max(len(ranking), 3), table=report)
    with right:
        text.table(report, "ranking")
        text.caption("Each value is the most extreme of several, so its interval is widened by Bonferroni's rule.")
