"""One strategy's lead over another, across two conditions of the data."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import product
from typing import Any

import pandas as pd

from ucl._parameters import AMBIGUOUS_SHARE, FALSE_CANDIDATES, NOISE, OVERLAP, TRAIN_SIZE, Axis
from ucl.datasets.catalog import CATALOG
from ucl.datasets.record import Dataset
from ucl.experiments.results.pairing import changes_from, judged, score_column
from ucl.experiments.setup.axes import current_value, has_usual_candidates, one_experiment
from ucl.experiments.setup.settings import CANDIDATE_KINDS, CandidateKind, Settings

_KIND = Axis("kind", "Kind of candidates", tuple(CandidateKind), titles=CANDIDATE_KINDS)
_MOST_FALSE_CANDIDATES = 6


def condition_axes(settings: Settings, source: Dataset) -> dict[str, Axis]:
    """The conditions that can be changed on this data, each with a few values."""
    axes = []
    if has_usual_candidates(settings, source):
        most = min(len(source.class_names) - 2, _MOST_FALSE_CANDIDATES)
        if most > 1:
            axes.append(replace(FALSE_CANDIDATES.axis, values=tuple(sorted({1, 2, min(4, most), most}))))
        axes += [_KIND, replace(NOISE.axis, values=(0.0, 0.1, 0.2, 0.4))]
        axes.append(replace(AMBIGUOUS_SHARE.axis, values=(0.3, 0.5, 0.7, 1.0)))
    if source.train_size:
        axes.append(TRAIN_SIZE.axis)
    if settings.dataset in CATALOG and CATALOG[settings.dataset].generate:
        axes.append(OVERLAP.axis)
    return {axis.name: axis for axis in axes}


def condition_of(settings: Settings, name: str, source: Dataset) -> Any:
    if name == _KIND.name:
        return settings.candidate_kind
    return settings.overlap if name == OVERLAP.name else current_value(settings, name, source)


def grid_cells(settings: Settings, axes: Sequence[Axis]) -> dict[tuple[Any, ...], Settings]:
    """The settings of each pair of values. A fixed partner is one false candidate, so it has no cell with more."""
    names = [axis.name for axis in axes]
    settings, cells = one_experiment(settings, *names), {}
    for values in product(*(axis.values for axis in axes)):
        changes = dict(zip(names, values, strict=True))
        kind = changes.pop(_KIND.name, None)
        if kind is not CandidateKind.PARTNER or changes.get(FALSE_CANDIDATES.name, 1) == 1:
            cell = settings.with_changes(**changes)
            cells[values] = cell if kind is None else cell.with_candidate_kind(kind)
    return cells


def comparable_kinds(settings: Settings, axes: Sequence[Axis]) -> Settings:
    """Kinds of candidates differ in nothing else only at r = 1, unless r is the other axis."""
    names = {axis.name for axis in axes}
    return settings.with_changes(r=1) if _KIND.name in names and FALSE_CANDIDATES.name not in names else settings


def leads(fits: pd.DataFrame, cells: Sequence[tuple[Any, ...]], leader: str, rival: str) -> pd.DataFrame:
    """A row of `changes_from` for each cell that has both strategies. `fits` has each one's cell number as `plan`."""
    rows = []
    for number in fits["plan"].unique():
        part = fits[fits["plan"] == number]
        table = changes_from(part, rival, score_column(fits))
        for row in table[table["variant"] == leader].to_dict("records"):
            rows.append(row | {"variant": cells[number], "dataset": part["dataset"].iloc[0]})
    return judged(pd.DataFrame(rows)) if rows else pd.DataFrame()
