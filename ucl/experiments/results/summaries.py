"""From a table of fits to the tables and sentences that the pages and the command line show."""

import math
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from ucl._formats.words import counted
from ucl.datasets.catalog import CATALOG
from ucl.experiments.results.pairing import by_value, changes_from, judged, score_column
from ucl.experiments.results.published import published_accuracy
from ucl.experiments.results.release import this_release
from ucl.experiments.results.significance import CLEAR_FINDINGS, Finding
from ucl.experiments.results.wording import enumerated
from ucl.experiments.setup.known_methods import METHODS, PAPERS_METHOD

_PAPERS_CONDITION = ["dataset", "p", "r", "epsilon"]


def titles_of(fits: pd.DataFrame, column: str) -> dict[str, str]:
    """The title of each variant, or of each dataset, in the order of their first fits."""
    if column == "variant":
        return dict(zip(fits["variant"], fits["title"], strict=True))
    return {name: CATALOG[name].title if name in CATALOG else name for name in fits[column].unique()}


def mean_over_folds(fits: pd.DataFrame, by: Sequence[str], metric: str) -> pd.DataFrame:
    """Columns: those of `by`, then the mean and its standard error."""
    table = fits.groupby(list(by), dropna=False)[metric].agg(mean="mean", error="sem")
    return table.dropna(subset="mean").reset_index()


def against(fits: pd.DataFrame, reference: str) -> pd.DataFrame:
    """`changes_from` for methods or strategies, with their mean size and time, and any published figure."""
    metric = score_column(fits)
    table = changes_from(fits, reference, metric)
    averages = dict.fromkeys(["features", "prototypes", "seconds", "effective_parameters"], "mean")
    table = table.join(fits.groupby("variant").agg(averages | {"fitted_ridge": "median"}), on="variant")
    published = [published_accuracy(fit) for fit in fits.drop_duplicates("variant").to_dict("records")]
    table[["published", "published_std"]] = published if metric == "accuracy" else math.nan
    return table


def against_by_condition(fits: pd.DataFrame, reference: str = PAPERS_METHOD.name) -> pd.DataFrame:
    """The paper counts its wins, ties and losses pair by pair, so here each row is judged alone."""
    groups = fits.groupby(_PAPERS_CONDITION, dropna=False, sort=False)
    parts = [against(part, reference).assign(**dict(zip(_PAPERS_CONDITION, key, strict=True))) for key, part in groups]
    return pd.concat([judged(part[row : row + 1]) for part in parts for row in range(len(part))], ignore_index=True)


def tally(findings: pd.Series) -> str:
    """The reference's wins, ties and losses."""
    nouns = {Finding.LOWER: "win", Finding.UNCLEAR: "tie", Finding.HIGHER: "loss"}
    return ", ".join(counted(count, noun) for finding, noun in nouns.items() if (count := (findings == finding).sum()))


def win_tie_loss(table: pd.DataFrame) -> pd.DataFrame:
    """The reference's record against each variant over all conditions, by both tests."""
    tested = table[table["finding"] != Finding.UNTESTED]
    return tested.groupby("variant", sort=False).agg({"title": "first", "t_test": tally, "finding": tally})


def in_order(values: Iterable[Any]) -> tuple[Any, ...]:
    """The distinct ones: sorted if they can be, and otherwise as they came."""
    distinct = tuple(dict.fromkeys(values))
    try:
        return tuple(sorted(distinct))
    except TypeError:
        return distinct


def sweep_changes(fits: pd.DataFrame, names: Sequence[str], reference: Sequence[Any], metric: str) -> pd.DataFrame:
    """`changes_from` for one dataset's sweep, in the order of its values. Each variant is a tuple of them.

    Where a reference value was not tried, the first stands in for it.
    """
    fits = by_value(fits, names)
    tried = in_order(fits["variant"])
    base = max(tried, key=lambda values: sum(a == b for a, b in zip(values, reference, strict=True)))
    table = changes_from(fits, base, metric).assign(dataset=fits["dataset"].iloc[0])
    return table.iloc[np.argsort([tried.index(values) for values in table["variant"]])].reset_index(drop=True)


def parameter_ranking(fits: pd.DataFrame, current: Mapping[str, Any], metric: str) -> pd.DataFrame:
    """For each swept parameter, the row of its sweep that moves the metric most, largest change first."""
    rows = []
    for name, part in fits.groupby("variant", sort=False):
        table = sweep_changes(part, [str(name)], [current[str(name)]], metric)
        if (row := largest_change(table)) is not None:
            rows.append(row.to_dict() | {"parameter": name})
    return pd.DataFrame(sorted(rows, key=lambda row: -abs(row["change"])))


def largest_change(table: pd.DataFrame) -> pd.Series | None:
    """Return the row of the largest clear change, or if none is clear, of the largest."""
    others = table[~table["is_reference"]].dropna(subset="change")
    clear = others[others["finding"].isin(CLEAR_FINDINGS)]
    rows = others if clear.empty else clear
    return None if rows.empty else rows.iloc[int(rows["change"].abs().argmax())]


def release_warning(fits: pd.DataFrame) -> str:
    """A sentence if any of the fits were made by another release than this one."""
    counts = fits["release"].value_counts(sort=False)
    if set(counts.index) <= {this_release()}:
        return ""
    if len(counts) == 1:
        origin = f"These fits were made by release {counts.index[0]}"
    else:
        origin = "These results mix releases: " + enumerated([f"{n:,} fit(s) by {name}" for name, n in counts.items()])
    return f"{origin}. This is {this_release()}, whose results may differ. For fresh ones, run into a new file."


def failures(fits: pd.DataFrame) -> list[str]:
    counts = fits[fits["error"] != ""].groupby(["dataset", "title", "error"]).size()
    return [
        f"{title} failed on {count} fold(s) of {dataset}. {error}" for (dataset, title, error), count in counts.items()
    ]


def caveats(fits: pd.DataFrame) -> list[str]:
    return [METHODS[name].caveat for name in fits["method"].unique() if name in METHODS and METHODS[name].caveat]
