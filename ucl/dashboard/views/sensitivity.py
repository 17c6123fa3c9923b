"""The Sensitivity page's three views: curves, a heat map, and a ranking."""

from typing import Any

import numpy as np
import pandas as pd
import streamlit as st

from ucl._parameters import PARAMETERS
from ucl.dashboard.state.address import DATASETS
from ucl.dashboard.state.session import change
from ucl.dashboard.views import sources
from ucl.dashboard.views.studies import choose_part, settings_except, stream
from ucl.dashboard.widgets import controls, text
from ucl.dashboard.widgets.chart import chart
from ucl.experiments.results import summaries
from ucl.experiments.studies import designs
from ucl.experiments.trials.metrics import METRICS
from ucl.experiments.trials.trial import Trial
from ucl.export.reports import sweep_table
from ucl.figures import experiments

_MEASURES = ("accuracy", "covering", "disambiguation", "uncertain", "purity", "prototypes")


def _choose_metric(has_truth: bool) -> str:
    titles = {name: METRICS[name].title for name in _MEASURES if has_truth or not METRICS[name].needs_truth}
    return controls.select("Measure", titles, controls.remembered("sensitivity-metric"))


def _choose_parameter(trial: Trial, label: str, key: str, default: str, other: str = "") -> str:
    excluded = {other, {"r": "epsilon", "epsilon": "r"}.get(other)}
    titles = {name: own.label for name, own in PARAMETERS.items() if name not in excluded and _values(trial, name)}
    return controls.select(label, titles, controls.remembered(key, default))


def _values(trial: Trial, name: str) -> list[float]:
    return designs.sweep_values(name, trial.settings, trial.source)


def _apply(values: dict[str, Any]) -> None:
    change(**{name: PARAMETERS[name].number_type(round(value, 4)) for name, value in values.items()})


def _draw_curves(cells: pd.DataFrame, name: str, metric: str, current: float | None, series: str = "dataset") -> None:
    reading = "The mean over the folds, in a band of ± one standard error. Click a point to use its value."
    figure = experiments.curves(cells, name, metric, series, current)
    chart(figure, "curves", reading, 400, value=lambda event: _apply({name: event["x"]}))


def _draw_grid(cells: pd.DataFrame, stops: dict[str, list[float]], metric: str, current: dict[str, Any]) -> None:
    (x_name, xs), (y_name, ys) = stops.items()
    reading = "The mean over the folds; the frame is the current setting. Click a cell to move the sliders there."
    reading += " Cells with τl above τh stay blank." * bool({"tau_low", "tau_high"} & set(stops))
    figure = experiments.grid_heat_map(cells, stops, metric, current)
    chart(figure, "grid", reading, 420, cell=lambda event: _apply({x_name: xs[event["x"]], y_name: ys[event["y"]]}))


def show_curves(trial: Trial) -> None:
    first, second, third = st.columns([2, 2, 3])
    with first:
        name = _choose_parameter(trial, "Parameter", "sensitivity-parameter", "beta")
    with second:
        metric = _choose_metric(trial.data.y is not None)
    titles = {
        own: sources.title_of(own) for own in DATASETS if own != trial.settings.dataset and sources.is_at_hand(own)
    }
    with third:
        binding = controls.remembered("sensitivity-datasets", [])
        others = controls.several("Also on", titles, binding, placeholder="Other datasets")
    plans = []
    for settings in (trial.settings, *(trial.settings.with_changes(dataset=own, subsample=True) for own in others)):
        source = sources.load(settings)
        plans.append((designs.sweep(settings, name, designs.sweep_values(name, settings, source)), source))
    if unswept := [source.name for runs, source in plans if not runs]:
        text.caption(f"Left out, because their candidates are real and not made: {', '.join(unswept)}.")

    cells, outcomes = stream("sweep", plans)
    if outcomes:
        cells = cells.assign(dataset=cells["dataset"].map(sources.title_of))
        _draw_curves(cells, name, metric, getattr(trial.settings, name))
        text.downloads(sweep_table(cells, metric), "sweep")


def show_grid(trial: Trial) -> None:
    first, second, third = st.columns(3)
    with first:
        x_name = _choose_parameter(trial, "Across", "sensitivity-x", "tau_high")
    with second:
        y_name = _choose_parameter(trial, "Up", "sensitivity-y", "tau_low", x_name)
    with third:
        metric = _choose_metric(trial.data.y is not None)
    stops = {name: _values(trial, name) for name in (x_name, y_name)}

    cells, outcomes = stream("grid", [(designs.grid(trial.settings, stops), trial.source)])
    if outcomes:
        _draw_grid(cells, stops, metric, vars(trial.settings))
        text.downloads(sweep_table(cells, metric), "grid")


def show_ranking(trial: Trial) -> None:
    with st.columns(3)[0]:
        metric = _choose_metric(trial.data.y is not None)

    cells, outcomes = stream("ranking", [(designs.ranking(trial.settings, trial.source), trial.source)])
    if outcomes:
        ranking, noise = summaries.parameter_ranking(cells, metric)
        reading = (
            "How far each parameter moves the measure over its range, the others held still. "
            "A bar that ends before the line moves it less than a change of seed does."
        )
        chart(experiments.ranking_bars(ranking, noise, metric), "ranking", reading, 340)
        if np.isfinite(noise):
            names = [label.split(" ")[0] for label in ranking.loc[ranking["span"] > noise, "parameter"]]
            text.notice(f"Beyond the noise between seeds: {', '.join(names) or 'no parameter'}.", "verdict")
        text.downloads(ranking.assign(noise=noise), "ranking")


def show_file(cells: pd.DataFrame) -> None:
    is_figure_1 = cells["study"] == "co-occurrence"
    cells = cells.assign(series=cells["variant"].where(is_figure_1, cells["dataset"]))
    cells["variant"] = cells["variant"].mask(is_figure_1, "epsilon")
    first, second = st.columns([3, 2])
    with first:
        part = choose_part(cells, "file-sweep", ["variant"], "Varied")
        names = part["variant"].iloc[0].split(designs.GRID_SEPARATOR)
        # What tells one curve from another may vary within a chart; nothing else may.
        curves = ("method", "preprocessing") if is_figure_1[part.index].any() else ("dataset",) * (len(names) == 1)
        part = choose_part(part, "file-sweep-part", settings_except(*names, *curves))
    with second:
        metric = _choose_metric(part["accuracy"].notna().any())
    if not set(names) <= set(PARAMETERS):
        text.notice("This part of the file varies something that this version does not know.", "error")
    elif len(names) == 1:
        _draw_curves(part, names[0], metric, None, "series")
    else:
        _draw_grid(part, {name: sorted(set(part[name].tolist())) for name in names}, metric, {})
