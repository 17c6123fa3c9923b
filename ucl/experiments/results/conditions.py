"""Parting a table of fits into conditions: the groups within which variants can be compared."""

from collections.abc import Hashable, Iterable, Iterator
from typing import NamedTuple

import pandas as pd

from ucl._parameters import CLUSTERING, JURY_SWITCHES, PREPROCESSING
from ucl.experiments.results.records import SETTING_NAMES
from ucl.experiments.setup.describing import describe_setting
from ucl.experiments.setup.known_methods import METHODS


class Condition(NamedTuple):
    key: Hashable
    title: str
    fits: pd.DataFrame


def split_by(fits: pd.DataFrame, columns: Iterable[str]) -> list[Condition]:
    """Each is titled by its dataset, and by those of the columns that vary."""
    varying = [column for column in columns if column == "dataset" or fits[column].nunique(dropna=False) > 1]
    if not varying:
        return [Condition((), "", fits)]
    conditions = []
    for values, part in fits.groupby(varying, dropna=False, sort=False):
        key = tuple((column, value) for column, value in zip(varying, values, strict=True) if value == value)  # not NaN
        conditions.append(Condition(key, ", ".join(describe_setting(*pair) for pair in key), part))
    return conditions


def settings_except(*names: str) -> list[str]:
    """Seeds are repeats of one condition, so the seed is never among them."""
    return [name for name in (*SETTING_NAMES, "splitting") if name not in (*names, "seed")]


def comparison_conditions(fits: pd.DataFrame) -> list[Condition]:
    # A strategy, a user's stage and any tuning are part of a variant, and so make no condition of their own.
    usual = fits["clustering"].where(fits["clustering"].isin(list(CLUSTERING.options)), CLUSTERING.default)
    varied = ("method", "partition", "disambiguator", "preprocessing", "tuning")
    conditions = split_by(fits.assign(clustering=usual), settings_except(*varied))
    return [part for condition in conditions for part in _by_set_up(condition)]


def ablation_conditions(fits: pd.DataFrame) -> list[Condition]:
    """One for each method whose strategies were tried, with the controls beside them."""
    conditions = []
    varied = ("method", "partition", *(switch.name for switch in JURY_SWITCHES))
    for key, title, part in split_by(fits, settings_except(*varied)):
        is_control = part["variant"] != part["partition"]
        if is_control.all():  # a classifier's own ideas were tried, and no strategy
            conditions.append(Condition((key, ()), title, part))
            continue
        for method in split_by(part[~is_control], ["method"]):
            titles = ", ".join(filter(None, [title, method.title]))
            conditions.append(Condition((key, method.key), titles, pd.concat([method.fits, part[is_control]])))
    return conditions


def _by_set_up(condition: Condition) -> Iterator[Condition]:
    """Where a method was run with two preprocessings, each set-up is a condition, in which it appears once."""
    key, title, fits = condition
    if (fits.groupby("variant")["preprocessing"].nunique() == 1).all():
        yield condition
        return
    partitions = fits["method"].isin([name for name, method in METHODS.items() if method.has_stages])
    is_papers = fits["preprocessing"] == partitions.map({True: "unit", False: "standardize"})
    has_papers = partitions[is_papers].nunique() == 2
    for name, part in fits.groupby("preprocessing", sort=False):
        if not (has_papers and is_papers[part.index].all()):
            yield Condition(
                (key, name), f"{title}, preprocessing: {PREPROCESSING.options.get(name, name).lower()}", part
            )
    if has_papers:
        yield Condition((key, None), f"{title}, the paper's set-up", fits[is_papers])
