"""Setting variants against a reference, on the folds or draws that all of them have."""

from collections.abc import Hashable, Sequence

import numpy as np
import pandas as pd

from ucl.experiments.results.records import SETTING_NAMES
from ucl.experiments.results.significance import LEVEL, Difference, paired, two_sample
from ucl.experiments.setup.axes import ESTIMATOR_PREFIX
from ucl.experiments.setup.preparation import Splitting

_SPLIT = ["seed", "fold"]


def score_column(fits: pd.DataFrame) -> str:
    return "accuracy" if fits["accuracy"].notna().any() else "covering"


def split_noun(splitting: str, count: int = 2) -> str:
    noun = "draw" if splitting == Splitting.DRAWS else "fold"
    return noun if count == 1 else f"{noun}s"


def varied_values(fits: pd.DataFrame, name: str) -> pd.Series:
    """Each fit's value of a swept parameter, which is an argument of its estimator or else a setting."""
    argument = name.removeprefix(ESTIMATOR_PREFIX)
    values = [dict(arguments).get(argument) for arguments in fits["arguments"]]
    return fits[name] if name in fits and all(value is None for value in values) else pd.Series(values, fits.index)


def by_value(fits: pd.DataFrame, names: Sequence[str]) -> pd.DataFrame:
    """A sweep's fits, with the tuple of their values as their variant."""
    values = zip(*(varied_values(fits, name).tolist() for name in names), strict=True)
    return fits.assign(variant=pd.Series(list(values), fits.index, dtype=object))


def changes_from(fits: pd.DataFrame, reference: Hashable, metric: str, level: float = LEVEL) -> pd.DataFrame:
    """A row for each variant of one condition, in the order of their first fits.

    `mean` and `std` are over the `splits` that every variant has, leaving aside one that has none. `change` is its
    mean minus the reference's, `interval` that change's half-width, and `finding` what the paired test makes of it.
    `t_test` is the finding of the paper's test.
    """
    codes, variants = pd.factorize(fits["variant"])
    scores = fits.assign(code=codes).groupby([*_SPLIT, "code"])[metric].mean().unstack()
    scores = scores.dropna(subset=scores.columns[scores.notna().any()])
    splitting, n_splits = fits["splitting"].iloc[0], int(fits["n_splits"].max() or fits["fold"].max() + 1)
    known = list(variants)
    base = scores[known.index(reference)] if reference in known else pd.Series(np.nan, scores.index)
    rows = []
    for code, (variant, first) in enumerate(zip(known, np.unique(codes, return_index=True)[1], strict=True)):
        theirs = scores[code]
        is_reference = variant == reference
        difference = Difference(0.0) if is_reference else paired(theirs, base, splitting, n_splits, level)
        rows.append(
            {
                "variant": variant,
                "title": fits["title"].iloc[first],
                "is_reference": is_reference,
                "mean": theirs.mean(),
                "std": theirs.std(),
                "splits": theirs.count(),
                "splitting": splitting,
                "change": difference.mean,
                "interval": difference.half_width,
                "p_value": difference.p_value,
                "finding": difference.finding,
                "t_test": difference.finding if is_reference else two_sample(theirs, base).finding,
            }
        )
    return pd.DataFrame(rows)


def unfinished_warning(fits: pd.DataFrame) -> str:
    """A sentence if some run lacks folds. A file of the first release does not say how many it should have."""
    runs = fits.groupby(["study", "variant", *SETTING_NAMES], dropna=False)
    n_done, n_planned = runs["fold"].nunique(), runs["n_splits"].max()
    is_known = n_planned > 0
    n_planned = n_planned.where(is_known, runs["n_folds"].max())
    if (n_done >= n_planned).all():
        return ""
    state = "is unfinished" if is_known.all() or n_done.nunique() > 1 else "seems unfinished"
    return (
        f"The file {state}: it has {n_done.sum():,} of the {np.maximum(n_planned, n_done).sum():,} fits that its runs "
        "need. Only the folds that all of them have are used. Run its command again to finish it."
    )
