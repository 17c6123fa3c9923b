"""The sweeps in a result file."""

from dataclasses import replace

import pandas as pd

from ucl._parameters import EPSILON
from ucl.experiments.results import summaries
from ucl.experiments.results.conditions import Condition, settings_except, split_by
from ucl.experiments.results.pairing import unfinished_warning
from ucl.experiments.results.wording import sweep_verdict
from ucl.experiments.setup.axes import default_value, describe_axis
from ucl.experiments.setup.designs import GRID_SEPARATOR, Study
from ucl.export.reports import means_table
from ucl.figures import experiments
from ucl.panels import studies
from ucl.panels.downloads import table_to_keep
from ucl.panels.experiments import differences
from ucl.panels.experiments.result_files import SWEEPS, condition_titles, fits_of, from_file
from ucl.panels.experiments.sensitivity import measure_menu
from ucl.panels.menus import Menu, menu
from ucl.panels.panel import panel
from ucl.panels.values import Chart, TableFiles, Value
from ucl.panels.view import View
from ucl.stages.strategies import RULE_PREFIX


def _chosen_sweep(view: View) -> tuple[pd.DataFrame, list[Menu]]:
    """Return the fits that one chart shows, and the menus that chose them. The last menu is that of the measure."""
    fits = fits_of(view.choices, SWEEPS)
    # The paper's Figure 1 sweeps ε for several methods, whose names are its variants.
    varied = fits["variant"].mask(fits["study"] == Study.CO_OCCURRENCE, EPSILON.name)
    by_varied = fits.assign(varied=varied).groupby(["study", "varied"], sort=False)
    sweeps = [Condition(key, _title(part), part) for key, part in by_varied]
    menus = [menu(view, "Varied", "file_sweep", condition_titles(sweeps))]
    part = sweeps[menus[0].chosen].fits
    if len(conditions := _charts_within(part)) > 1:
        menus.append(menu(view, "Results for", "file_sweep_part", condition_titles(conditions)))
        part = conditions[menus[1].chosen].fits
    return part, [*menus, measure_menu(view, part["accuracy"].notna().any(), part["prototypes"].notna().any())]


def menus(view: View) -> list[Menu]:
    return _chosen_sweep(view)[1]


def _varied_names(fits: pd.DataFrame) -> list[str]:
    return fits["varied"].iloc[0].split(GRID_SEPARATOR)


def _compares_methods(fits: pd.DataFrame) -> bool:
    return fits["study"].iloc[0] == Study.CO_OCCURRENCE


def _title(fits: pd.DataFrame) -> str:
    title = " and ".join(describe_axis(name, fits["method"].iloc[0]).label for name in _varied_names(fits))
    return f"{title}, for each method" if _compares_methods(fits) else title


def _charts_within(fits: pd.DataFrame) -> list[Condition]:
    """Split a sweep so that within each part, only what is swept and what tells the curves apart differ."""
    names = _varied_names(fits)
    if _compares_methods(fits):
        return split_by(fits, settings_except(*names, "method", "preprocessing"))
    conditions = split_by(
        fits, settings_except(*names, *_within_other_settings(names), *(["dataset", "r"] if len(names) == 1 else []))
    )
    return conditions if "r" in names else [each for condition in conditions for each in _by_ambiguity(condition)]


def _within_other_settings(names: list[str]) -> list[str]:
    """Return the settings that hold the swept values, where those are arguments of an estimator or of a rule."""
    return ["arguments", *(["rule_arguments"] if any(name.startswith(RULE_PREFIX) for name in names) else [])]


def _by_ambiguity(condition: Condition) -> list[Condition]:
    """Datasets with different r may share a chart, but one dataset under two values of r makes two."""
    if (condition.fits.groupby("dataset")["r"].nunique() == 1).all():
        return [condition]
    return [
        part._replace(title=", ".join(filter(None, [condition.title, part.title])))
        for part in split_by(condition.fits, ["r"])
    ]


@panel(reads={"result_file", "file_sweep", "file_sweep_part", "sensitivity_metric"})
def saved_sweep(view: View) -> Value:
    fits, (*_, measure) = _chosen_sweep(view)
    shown = _methods(fits, measure.chosen) if _compares_methods(fits) else _changes(fits, measure.chosen)
    return from_file(view, fits, shown)


def _changes(fits: pd.DataFrame, metric: str) -> Value:
    """Show the changes from each parameter's default, if the file tried that."""
    names, method = _varied_names(fits), fits["method"].iloc[0]
    axes, defaults = [describe_axis(name, method) for name in names], [default_value(name, method) for name in names]
    tables = [
        summaries.sweep_changes(fits[fits["dataset"] == dataset], names, defaults, metric).assign(dataset=title)
        for dataset, title in summaries.titles_of(fits, "dataset").items()
    ]
    table, verdict = pd.concat(tables, ignore_index=True), None
    if len(tables) == 1:
        verdict = studies.verdict(sweep_verdict(table, axes, metric), not unfinished_warning(fits))
    if len(names) == 1:
        chart, report = differences.curves(table, axes[0], metric)
        return [verdict, chart, table_to_keep(report, "sweep")]
    tried = [summaries.in_order(variant[at] for variant in table["variant"]) for at in range(2)]
    axes = [replace(axis, values=values) for axis, values in zip(axes, tried, strict=True)]
    chart, report = differences.cells(table, axes, metric)
    return [verdict, chart, table_to_keep(report, "grid")]


def _methods(fits: pd.DataFrame, metric: str) -> Value:
    report, figure = means_table(fits, EPSILON.axis, metric), experiments.curves(fits, EPSILON.name, metric, "variant")
    reading = "Each method's mean over the folds, in a band of ± one standard error. Compare has their differences."
    return [Chart(figure, reading, name="curves", height=400, table=report), TableFiles(report, "sweep")]
