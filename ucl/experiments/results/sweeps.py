"""The sweeps among a table of fits, parted into what one chart can show, and their changes."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import pandas as pd

from ucl._parameters import EPSILON, Axis
from ucl.experiments.results import summaries
from ucl.experiments.results.conditions import Condition, settings_except, split_by
from ucl.experiments.results.records import recorded_reference
from ucl.experiments.setup.axes import default_value, describe_axis
from ucl.experiments.setup.designs import GRID_SEPARATOR, SWEEPS, Study
from ucl.stages.strategies import RULE_PREFIX


class SweepChanges(NamedTuple):
    table: pd.DataFrame
    """Each dataset's `sweep_changes`."""
    axes: list[Axis]
    """Each has the values that were tried."""


def sweeps_in(fits: pd.DataFrame) -> list[Condition]:
    """Return a condition for each parameter, or pair of them, that was varied."""
    fits = fits[fits["study"].isin(SWEEPS)]
    # The paper's Figure 1 sweeps ε for several methods, whose names are its variants.
    varied = fits["variant"].mask(fits["study"] == Study.CO_OCCURRENCE, EPSILON.name)
    return [Condition(key, _title(part), part) for key, part in fits.groupby([fits["study"], varied], sort=False)]


def varied_names(fits: pd.DataFrame) -> list[str]:
    return [EPSILON.name] if compares_methods(fits) else fits["variant"].iloc[0].split(GRID_SEPARATOR)


def compares_methods(fits: pd.DataFrame) -> bool:
    return fits["study"].iloc[0] == Study.CO_OCCURRENCE


def _axes(fits: pd.DataFrame) -> list[Axis]:
    return [describe_axis(name, fits["method"].iloc[0]) for name in varied_names(fits)]


def _title(fits: pd.DataFrame) -> str:
    title = " and ".join(axis.label for axis in _axes(fits))
    return f"{title}, for each method" if compares_methods(fits) else title


def charts_within(fits: pd.DataFrame) -> list[Condition]:
    """Split one sweep so that within each part, only what is swept and what tells the curves apart differ."""
    names = varied_names(fits)
    if compares_methods(fits):
        return split_by(fits, settings_except(*names, "method", "preprocessing"))
    may_differ = [*names, *settings_that_hold(names)]
    if len(names) > 1:
        return split_by(fits, settings_except(*may_differ))
    of_datasets = [name for name in ("r", "train_size", "splitting") if name not in names]
    conditions = split_by(fits, settings_except(*may_differ, "dataset", *of_datasets))
    return [part for condition in conditions for part in _with_each_dataset_once(condition, of_datasets)]


def settings_that_hold(names: Sequence[str]) -> list[str]:
    """Return the settings that hold the swept values, where those are arguments of an estimator or of a rule."""
    return ["arguments", *(["rule_arguments"] if any(name.startswith(RULE_PREFIX) for name in names) else [])]


def _with_each_dataset_once(condition: Condition, columns: list[str]) -> list[Condition]:
    """Datasets that differ in these columns may share a chart, but one dataset under two values of them makes two."""
    if (condition.fits.groupby("dataset")[columns].nunique() == 1).all(axis=None):
        return [condition]
    return [
        part._replace(title=", ".join(filter(None, [condition.title, part.title])))
        for part in split_by(condition.fits, columns)
    ]


def changes_in(fits: pd.DataFrame, metric: str, reference: Sequence[Any] = ()) -> SweepChanges:
    """For one chart's fits. By default, changes are from the values that the sweep started at, or the defaults."""
    names, method = varied_names(fits), fits["method"].iloc[0]
    tables = []
    for dataset, title in summaries.titles_of(fits, "dataset").items():
        part = fits[fits["dataset"] == dataset]
        start = reference or recorded_reference(part) or [default_value(name, method) for name in names]
        tables.append(summaries.sweep_changes(part, names, start, metric).assign(dataset=title))
    table = pd.concat(tables, ignore_index=True)
    tried = [summaries.in_order(variant[at] for variant in table["variant"]) for at in range(len(names))]
    return SweepChanges(table, [replace(axis, values=each) for axis, each in zip(_axes(fits), tried, strict=True)])
