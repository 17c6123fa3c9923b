"""The studies of one result file together: which repeat another, which can be joined, and which must stay apart."""

import json
from collections.abc import Hashable, Sequence
from contextlib import suppress
from typing import Any

import pandas as pd

from ucl._formats.words import enumerated
from ucl.experiments.fit_table import results_in
from ucl.experiments.fits import (
    SWEEPS,
    record_of,
    settings_fitted,
)
from ucl.experiments.results import COLUMNS, CONDITIONS, TEST_KEY, Results
from ucl.experiments.study import Analysis, Study
from ucl.trials.settings import Settings


def families(studies: Sequence[Results]) -> dict[str, list[Results]]:
    """Group a file's studies by their kind, under labels such as "compare" and "sweep of rho".

    Fits that other code made, or that are of other data, never join the newest: they become "compare (2)", and so on.
    """
    found: dict[str, list[list[Results]]] = {_label(results.study): [] for results in studies}
    for results in reversed(studies):
        alike = found[_label(results.study)]
        if family := next((each for each in alike if all(_can_join(results, other) for other in each)), None):
            family.insert(0, results)
        else:
            alike.append([results])
    return {
        label if number == 1 else f"{label} ({number})": family
        for label, alike in found.items()
        for number, family in enumerate(alike, start=1)
    }


def _label(study: Study) -> str:
    return f"{study.name} of {','.join(axis.name for axis in study.axes)}" if study.name in SWEEPS else study.name


def _keys(results: Results) -> dict[Hashable, str]:
    """Return each fit's key, by what the fit is recorded to be."""
    texts = []
    for variant in results.study.variants:
        record = record_of(variant)
        if variant.model.method.fingerprint and results.fits[0].key:  # an edit of a module may change its defaults
            record["model"]["parameters"] = variant.place
        texts.append(json.dumps([record["title"], record["data"], record["model"]]))
    return {(texts[fit.variant], fit.n_splits, fit.split_seed, fit.seed, fit.fold): fit.key for fit in results.fits}


def _can_join(one: Results, other: Results) -> bool:
    ours, theirs = _keys(one), _keys(other)
    is_whole = one.study.analysis == Analysis.DIFFERENCES
    return is_whole and one.release == other.release and all(theirs.get(fit, key) == key for fit, key in ours.items())


def latest(studies: Sequence[Results]) -> list[Results]:
    """Leave out any study that a later one repeats and extends, as by another seed or another method."""

    def is_within(one: Results, other: Results) -> bool:
        is_alike = all(
            getattr(one.study, name) == getattr(other.study, name) for name in ("name", "reference", "measure")
        )
        return is_alike and _can_join(one, other) and _keys(one).keys() <= _keys(other).keys()

    return [one for at, one in enumerate(studies) if not any(is_within(one, other) for other in studies[at + 1 :])]


def table_of(labelled: dict[str, list[Results]]) -> pd.DataFrame:
    """Join families of studies into one table, with a column for any setting that tells two of its studies apart."""
    tables, settings = [], []
    for label, family in labelled.items():
        for results in family:
            tables.append(results.table.assign(study=label) if len(labelled) > 1 else results.table)
            fitted = [settings_fitted(variant) for variant in results.study.variants]
            settings.append(pd.DataFrame([fitted[fit.variant] for fit in results.fits]).map(_comparable))
    table = pd.concat(tables, ignore_index=True)
    identity = ["dataset", "method", "seed", "fold", "n_splits", *CONDITIONS, *table.columns.drop(COLUMNS)]
    alike = pd.concat(settings, ignore_index=True).groupby([table[name] for name in identity], dropna=False)
    differing = [name for name in settings[0] if name not in table and alike[name].nunique(dropna=False).max() > 1]
    table = table.assign(
        **{name: [each for own in settings for each in [_of_study(own[name])] * len(own)] for name in differing}
    )
    return table.drop_duplicates([*identity, TEST_KEY, *differing], keep="last", ignore_index=True)


def _comparable(value: Any) -> Any:
    return (json.dumps(value) if value else ()) if isinstance(value, dict) else value


def _of_study(values: pd.Series) -> Any:
    """Return a setting's value for a whole study, so that its methods which lack the setting stay beside the others."""
    usual = getattr(Settings, str(values.name), ())
    unusual = [value for value in values.unique() if value != usual] or [usual]
    return unusual[0] if len(unusual) == 1 else enumerated(map(str, unusual))


def with_overviews(studies: Sequence[Results]) -> list[Results]:
    """Return what a report shows of a file: each study, and before those of one family, all of them in one table."""
    shown = []
    for label, family in families(latest(studies)).items():
        if len(family) > 1 and len({(each.study.reference, each.study.measure) for each in family}) == 1:
            with suppress(ValueError):  # their fits can't be paired
                shown.append(results_in(table_of({label: family}), reference=family[0].study.reference))
        shown += family
    return shown
