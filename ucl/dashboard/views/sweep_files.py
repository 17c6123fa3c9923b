"""The sweeps in a result file."""

from dataclasses import replace

import pandas as pd
import streamlit as st

from ucl._parameters import EPSILON
from ucl.dashboard.views import result_files, sensitivity, studies
from ucl.dashboard.widgets import text
from ucl.dashboard.widgets.chart import chart
from ucl.experiments.results import summaries
from ucl.experiments.results.conditions import Condition, settings_except, split_by
from ucl.experiments.results.pairing import unfinished_warning
from ucl.experiments.results.wording import describe_design, sweep_verdict
from ucl.experiments.setup.axes import default_value, describe_axis
from ucl.experiments.studies.designs import GRID_SEPARATOR, Study
from ucl.export.reports import means_table
from ucl.figures import experiments


def show(fits: pd.DataFrame) -> None:
    # The paper's Figure 1 sweeps ε for several methods, whose names are its variants.
    varied = fits["variant"].mask(fits["study"] == Study.CO_OCCURRENCE, EPSILON.name)
    first, second, third = st.columns([3, 3, 2])
    with first:
        groups = [
            Condition(key, _title(part), part)
            for key, part in fits.assign(varied=varied).groupby(["study", "varied"], sort=False)
        ]
        part = result_files.choose(groups, "sweep", "Varied")
    names, is_figure_1 = part["varied"].iloc[0].split(GRID_SEPARATOR), part["study"].iloc[0] == Study.CO_OCCURRENCE
    # Within one chart, only what is swept and what tells the curves apart may differ.
    free = ["method", "preprocessing"] if is_figure_1 else ["arguments", *(["dataset", "r"] if len(names) == 1 else [])]
    conditions = split_by(part, settings_except(*names, *free))
    if not is_figure_1 and "r" not in names:
        conditions = [each for condition in conditions for each in _by_ambiguity(condition)]
    with second:
        part = result_files.choose(conditions, "sweep-part") if len(conditions) > 1 else part
    with third:
        metric = sensitivity.choose_metric(part["accuracy"].notna().any(), part["prototypes"].notna().any())
    if is_figure_1:
        _show_methods(part, metric)
    else:
        _show_changes(part, names, metric)
    text.caption(describe_design(part))


def _title(part: pd.DataFrame) -> str:
    names = part["varied"].iloc[0].split(GRID_SEPARATOR)
    title = " and ".join(describe_axis(name, part["method"].iloc[0]).label for name in names)
    return f"{title}, for each method" if part["study"].iloc[0] == Study.CO_OCCURRENCE else title


def _by_ambiguity(condition: Condition) -> list[Condition]:
    """Datasets with different r may share a chart, but one dataset under two values of r makes two."""
    if (condition.fits.groupby("dataset")["r"].nunique() == 1).all():
        return [condition]
    return [
        part._replace(title=", ".join(filter(None, [condition.title, part.title])))
        for part in split_by(condition.fits, ["r"])
    ]


def _show_changes(fits: pd.DataFrame, names: list[str], metric: str) -> None:
    """Changes are from each parameter's default, if the file tried it."""
    axes = [describe_axis(name, fits["method"].iloc[0]) for name in names]
    defaults = [default_value(name, fits["method"].iloc[0]) for name in names]
    titles = summaries.titles_of(fits, "dataset")
    tables = [
        summaries.sweep_changes(fits[fits["dataset"] == dataset], names, defaults, metric).assign(dataset=title)
        for dataset, title in titles.items()
    ]
    table = pd.concat(tables, ignore_index=True)
    if len(tables) == 1:
        studies.show_verdict(sweep_verdict(table, axes, metric), not unfinished_warning(fits))
    if len(names) == 1:
        text.table(sensitivity.draw_curve(table, axes[0], metric), "sweep")
        return
    tried = [summaries.in_order(variant[at] for variant in table["variant"]) for at in range(2)]
    sensitivity.draw_grid(
        table, [replace(axis, values=values) for axis, values in zip(axes, tried, strict=True)], metric
    )


def _show_methods(fits: pd.DataFrame, metric: str) -> None:
    report = means_table(fits, EPSILON.axis, metric)
    reading = "Each method's mean over the folds, in a band of ± one standard error. Compare has their differences."
    chart(experiments.curves(fits, EPSILON.name, metric, "variant"), "curves", reading, 400, table=report)
    text.downloads(report, "sweep")
