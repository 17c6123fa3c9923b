"""The parameters ranked by their shares, as a table and a sentence."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from ucl.experiments.influence.ranges import Range
from ucl.experiments.influence.surrogate import Influence
from ucl.experiments.results.wording import enumerated

_SMALL_SHARE = 0.05


def ranked(found: Influence, ranges: Mapping[str, Range]) -> pd.DataFrame:
    """Return a row for each parameter, the largest share alone first."""
    pairs = found.shares.of_pairs + found.shares.of_pairs.T - np.eye(len(ranges))
    names = list(ranges)
    table = pd.DataFrame(
        {
            "parameter": names,
            "alone": found.shares.alone,
            "alone_interval": found.intervals.alone,
            "with_others": found.shares.with_others,
            "with_others_interval": found.intervals.with_others,
            "interacts_with": [names[other] if len(names) > 1 else None for other in pairs.argmax(axis=1)],
            "interaction": np.maximum(pairs.max(axis=1), 0),
            "low": [each.low for each in ranges.values()],
            "high": [each.high for each in ranges.values()],
            "scale": ["log" if each.is_logarithmic else "linear" for each in ranges.values()],
            "r2": found.r2,
            "can_rank": found.can_rank,
        },
        index=names,
    )
    return table.sort_values("alone", ascending=False, kind="stable")


def strongest_pair(table: pd.DataFrame) -> tuple[str, str] | None:
    row = table.iloc[int(table["interaction"].argmax())]
    return (row["parameter"], row["interacts_with"]) if len(table) > 1 else None


def too_poor(found: Influence) -> str:
    return (
        f"The fit is too poor to rank: from {found.n_fits} fits, a smooth model of them has an R² of {found.r2:.2f} "
        "on unseen ones. Chance may outweigh the settings here; more fits or wider ranges may help."
    )


def verdict(found: Influence, ranges: Mapping[str, Range]) -> str:
    if not found.can_rank:
        return too_poor(found)
    table = ranked(found, ranges)
    titles = pd.Series({name: each.axis.short_label for name, each in ranges.items()})[table.index]
    is_large = (table["alone"] >= _SMALL_SHARE) | (table["alone"] == table["alone"].max())
    parts = [f"{titles[name]} {share:.0%}" for name, share in table.loc[is_large, "alone"].items()]
    sentences = [f"The largest shares are {enumerated(parts)}."]
    if len(social := titles[~is_large & (table["with_others"] - table["with_others_interval"] >= _SMALL_SHARE)]):
        sentences.append(f"Only with others does {' or '.join(social)} matter.")
    sentences.append(f"They come from a smooth model of the fits, with an R² of {found.r2:.2f} on unseen ones.")
    return " ".join(sentences)
