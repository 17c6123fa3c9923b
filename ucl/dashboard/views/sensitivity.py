"""The Sensitivity page's three views: curves, a heat map, and a ranking."""

from typing import Any

import numpy as np
import pandas as pd
import streamlit as st

from ucl._parameters import PARAMETERS
from ucl.dashboard.state.address import DATASETS
from ucl.dashboard.state.session import change
from ucl.dashboard.views import sources
from ucl.dashboard.views.result_files import choose_part, settings_except
from ucl.dashboard.views.studies import stream
from ucl.dashboard.widgets import controls, text
from ucl.dashboard.widgets.chart import chart
from ucl.experiments.results import summaries
from ucl.experiments.setup.settings import UPLOAD
from ucl.experiments.studies import designs
from ucl.experiments.studies.designs import Study
from ucl.experiments.studies.tasks import Plan
from ucl.experiments.trials.metrics import METRICS
from ucl.experiments.trials.trial import Trial
from ucl.export.reports import sweep_table
from ucl.figures import experiments

_MEASURES = ("accuracy", "covering", "disambiguation", "uncertain", "purity", "prototypes")


def _choose_metric(has_truth: bool) -> str:
    titles = {name: METRICS[name].title for name in _MEASURES if has_truth or not METRICS[name].needs_truth}
    return controls.select("Measure", titles, controls.selector("sensitivity_metric"))


def _choose_parameter(trial: Trial, label: str, selector: str, other: str = "") -> str:
    excluded = {other, {"r": "epsilon", "epsilon": "r"}.get(other)}
    titles = {name: PARAMETERS[name].label for name in PARAMETERS if name not in excluded and _values(trial, name)}
    return controls.select(label, titles, controls.selector(selector))


def _values(trial: Trial, name: str) -> list[float]:
    return designs.sweep_values(name, trial.settings, trial.source)


def _apply(values: dict[str, Any]) -> None:
    change(**{name: PARAMETERS[name].number_type(round(value, 4)) for name, value in values.items()})


def _draw_curves(fits: pd.DataFrame, name: str, metric: str, current: float | None, series: str = "dataset") -> None:
    reading = "The mean over the folds, in a band of ± one standard error. Click a point to use its value."
    figure = experiments.curves(fits, name, metric, series, current)
    chart(figure, "curves", reading, 400, on_value=lambda event: _apply({name: event.value}))


def _draw_grid(fits: pd.DataFrame, stops: dict[str, list[float]], metric: str, current: dict[str, Any]) -> None:
    (x_name, xs), (y_name, ys) = stops.items()
    reading = "The mean over the folds; the frame is the current setting. Click a cell to move the sliders there."
    if {"tau_low", "tau_high"} & set(stops):
        reading += " Cells with τl above τh stay blank."
    figure = experiments.grid_heat_map(fits, stops, metric, current)
    chart(figure, "grid", reading, 420, on_cell=lambda cell: _apply({x_name: xs[cell.column], y_name: ys[cell.row]}))


def show_curves(trial: Trial) -> None:
    first, second, third = st.columns([2, 2, 3])
    with first:
        name = _choose_parameter(trial, "Parameter", "sensitivity_parameter")
    with second:
        metric = _choose_metric(trial.data.y is not None)
    titles = {
        dataset: sources.title_of(dataset)
        for dataset in DATASETS
        if dataset != trial.settings.dataset and sources.is_at_hand(dataset)
    }
    with third:
        binding = controls.selector("sensitivity_datasets")
        others = controls.several("Also on", titles, binding, placeholder="Other datasets")
    plans = []
    for settings in (
        trial.settings,
        *(trial.settings.with_changes(dataset=dataset, subsample=True) for dataset in others),
    ):
        source = sources.load(settings)
        plans.append(Plan(designs.sweep(settings, name, designs.sweep_values(name, settings, source)), source))
    if unswept := [source.name for runs, source in plans if not runs]:
        text.caption(f"Left out, because their candidates are real and not made: {', '.join(unswept)}.")

    fits = stream("sweep", plans).fits
    if not fits.empty:
        fits = fits.assign(dataset=fits["dataset"].replace(UPLOAD, sources.title_of(UPLOAD)))
        _draw_curves(fits, name, metric, getattr(trial.settings, name))
        text.downloads(sweep_table(fits, metric), "sweep")


def show_grid(trial: Trial) -> None:
    first, second, third = st.columns(3)
    with first:
        x_name = _choose_parameter(trial, "Across", "sensitivity_x")
    with second:
        y_name = _choose_parameter(trial, "Up", "sensitivity_y", x_name)
    with third:
        metric = _choose_metric(trial.data.y is not None)
    stops = {name: _values(trial, name) for name in (x_name, y_name)}

    fits = stream("grid", [Plan(designs.grid(trial.settings, stops), trial.source)]).fits
    if not fits.empty:
        _draw_grid(fits, stops, metric, vars(trial.settings))
        text.downloads(sweep_table(fits, metric), "grid")


def show_ranking(trial: Trial) -> None:
    with st.columns(3)[0]:
        metric = _choose_metric(trial.data.y is not None)

    fits = stream("ranking", [Plan(designs.ranking(trial.settings, trial.source), trial.source)]).fits
    if not fits.empty:
        ranking, noise = summaries.parameter_ranking(fits, metric)
        reading = (
            "How far each parameter moves the measure over its range, the others held still. "
            "A bar that ends before the line moves it less than a change of seed does."
        )
        chart(experiments.ranking_bars(ranking, noise, metric), "ranking", reading, 340)
        if np.isfinite(noise):
            names = [PARAMETERS[name].symbol for name in ranking.loc[ranking["span"] > noise, "parameter"]]
            text.notice(f"Beyond the noise between seeds: {', '.join(names) or 'no parameter'}.", "verdict")
        text.downloads(ranking.assign(noise=noise), "ranking")


def show_file(fits: pd.DataFrame) -> None:
    # The paper's Figure 1 sweeps ε with a curve per method; a sweep has a curve per dataset.
    is_figure_1 = fits["study"] == Study.CO_OCCURRENCE
    fits = fits.assign(varied=fits["variant"].mask(is_figure_1, "epsilon"))
    first, second = st.columns([3, 2])
    with first:
        part = choose_part(fits, "sweep", ["varied"], "Varied")
        names = part["varied"].iloc[0].split(designs.GRID_SEPARATOR)
        # Within one chart, only the swept parameters and what tells the curves apart may vary.
        if is_figure_1[part.index].any():
            series, free = "variant", ["method", "preprocessing"]
        else:
            series, free = "dataset", ["dataset"] if len(names) == 1 else []
        part = choose_part(part, "sweep-part", settings_except(*names, *free))
    with second:
        metric = _choose_metric(part["accuracy"].notna().any())
    if not set(names) <= set(PARAMETERS):
        text.notice("This part of the file varies something that this version does not know.", "error")
    elif len(names) == 1:
        _draw_curves(part, names[0], metric, None, series)
    else:
        _draw_grid(part, {name: sorted(set(part[name].tolist())) for name in names}, metric, {})
