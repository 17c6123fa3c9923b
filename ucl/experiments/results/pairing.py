"""Setting variants against a reference, on the folds or draws that all of them have."""

from collections.abc import Hashable, Sequence
from functools import reduce
from typing import Any

import numpy as np
import pandas as pd

from ucl._numerics.arrays import FloatArray
from ucl.experiments.results.records import BY_BLOCK, SETTING_NAMES
from ucl.experiments.results.significance import Design, Difference, Finding, holm, jointly, paired, two_sample
from ucl.experiments.setup.axes import ESTIMATOR_PREFIX
from ucl.experiments.setup.preparation import Splitting
from ucl.experiments.setup.user_code import NAME_SEPARATOR
from ucl.experiments.trials.blocks import BLOCK_DIGITS, N_BLOCKS
from ucl.stages.strategies import RULE_PREFIX


def score_column(fits: pd.DataFrame) -> str:
    return "accuracy" if fits["accuracy"].notna().any() else "covering"


def split_noun(splitting: str, count: int = 2) -> str:
    noun = "draw" if splitting == Splitting.DRAWS else "fold"
    return noun if count == 1 else f"{noun}s"


def varied_values(fits: pd.DataFrame, name: str) -> pd.Series:
    """Each fit's value of a swept parameter, which is an argument of its estimator or its rule, or else a setting."""

    def value_of(fit: dict[Hashable, Any]) -> Any:
        of_rule = {
            RULE_PREFIX + key.removeprefix(f"{fit['partition']}."): value for key, value in fit["rule_arguments"]
        }
        value = (of_rule | dict(fit["arguments"])).get(name.removeprefix(ESTIMATOR_PREFIX), fit.get(name))
        return (
            value.removeprefix(NAME_SEPARATOR) if isinstance(value, str) else value
        )  # a notebook's rule has no module

    columns = {"partition", "arguments", "rule_arguments", name} & set(fits.columns)
    return pd.Series(list(map(value_of, fits[list(columns)].to_dict("records"))), fits.index)


def by_value(fits: pd.DataFrame, names: Sequence[str]) -> pd.DataFrame:
    """A sweep's fits, with the tuple of their values as their variant."""
    values = zip(*(varied_values(fits, name).tolist() for name in names), strict=True)
    return fits.assign(variant=pd.Series(list(values), fits.index, dtype=object))


class SplitScores:
    """Each variant's scores on the splits that all variants have, leaving aside a variant that has none."""

    def __init__(self, fits: pd.DataFrame, metric: str) -> None:
        codes, variants = pd.factorize(fits["variant"])
        self.variants: list[Hashable] = list(variants)
        self.titles: list[str] = fits["title"].iloc[np.unique(codes, return_index=True)[1]].tolist()
        n_splits = int(fits["n_splits"].max() or fits["fold"].max() + 1)
        self.design = Design(fits["splitting"].iloc[0], n_splits, fits["train_share"].max())
        scores = pd.DataFrame(_by_block(fits, metric), pd.MultiIndex.from_arrays([codes, fits["seed"], fits["fold"]]))
        scores = scores.groupby(level=[0, 1, 2]).mean()
        own = [scores.loc[code].dropna() for code in range(len(variants))]
        self._splits = reduce(pd.Index.intersection, [each.index for each in own if len(each)] or [own[0].index])
        self._scores = dict(zip(self.variants, own, strict=True))
        self._columns = scores.columns

    def of(self, variant: Hashable) -> pd.DataFrame:
        """Return a row for each split and a column for each block. Such tables can be added and subtracted."""
        if variant not in self._scores:
            return pd.DataFrame(np.nan, self._splits, self._columns)
        return self._scores[variant].reindex(self._splits)

    def difference(self, first: Hashable, second: Hashable) -> Difference:
        return paired(self.of(first) - self.of(second), self.design)


def _by_block(fits: pd.DataFrame, metric: str) -> FloatArray:
    """Return each fit's score in each block of rows; or in one column, unless all fits have blocks that match it."""
    scores = fits[metric].to_numpy(float)[:, None]
    is_scored = ~np.isnan(scores[:, 0])
    texts = fits[BY_BLOCK[metric]][is_scored].fillna("").tolist() if metric in BY_BLOCK else []
    if not (texts and all(texts)):
        return scores
    blocks = np.full((len(fits), N_BLOCKS), np.nan)
    blocks[is_scored] = [text.split() for text in texts]
    rounding = scores - blocks.mean(axis=1, keepdims=True)
    return blocks + rounding if np.nanmax(np.abs(rounding)) < 10**-BLOCK_DIGITS else scores


def changes_from(fits: pd.DataFrame, reference: Hashable, metric: str) -> pd.DataFrame:
    """Return a row for each variant of one condition, in the order of their first fits.

    `mean` and `std` are over the `splits` that every variant has. `difference` is its test against the reference, and
    `t_test` the finding of the paper's test. `judged` adds the other columns.
    """
    scores = SplitScores(fits, metric)
    base, rows = scores.of(reference).mean(axis=1), []
    for variant, title in zip(scores.variants, scores.titles, strict=True):
        theirs, is_reference = scores.of(variant).mean(axis=1), variant == reference
        rows.append(
            {
                "variant": variant,
                "title": title,
                "is_reference": is_reference,
                "mean": theirs.mean(),
                "std": theirs.std(),
                "splits": theirs.count(),
                "splitting": scores.design.splitting,
                "difference": Difference(0.0) if is_reference else scores.difference(variant, reference),
                "t_test": Finding.UNTESTED if is_reference else two_sample(theirs, base).finding,
            }
        )
    return judged(pd.DataFrame(rows))


def judged(table: pd.DataFrame) -> pd.DataFrame:
    """Test a table's `difference`s together. Every sentence, chart and export of a study reads this one result.

    It gives each row its `change`, the half-width of its `interval`, its `finding`, `p_value` and `p_holm`.
    """
    differences = jointly(table["difference"].tolist())
    p_values = [each.p_value for each in differences]
    return table.assign(
        difference=differences,
        change=[each.mean for each in differences],
        interval=[each.half_width for each in differences],
        finding=[each.finding for each in differences],
        p_value=p_values,
        p_holm=holm(p_values),
    )


def unfinished_warning(fits: pd.DataFrame) -> str:
    """A sentence if some run lacks folds or repeats. A file of the first release does not say how many it needs."""
    runs = fits.groupby(["study", "variant", *SETTING_NAMES], dropna=False)
    n_done, n_planned = runs["fold"].nunique(), runs["n_splits"].max()
    is_known = n_planned > 0
    n_planned = n_planned.where(is_known, runs["n_folds"].max())
    if (n_done >= n_planned).all():
        return _missing_repeats(fits)
    state = "is unfinished" if is_known.all() or n_done.nunique() > 1 else "seems unfinished"
    return (
        f"The file {state}: it has {n_done.sum():,} of the {np.maximum(n_planned, n_done).sum():,} fits that its runs "
        "need. Only the folds that all of them have are used. Run its command again to finish it."
    )


def _missing_repeats(fits: pd.DataFrame) -> str:
    runs = fits.groupby(["study", "variant", *(name for name in SETTING_NAMES if name != "seed")], dropna=False)
    n_done, n_planned = runs["seed"].nunique(), runs["n_repeats"].max()
    if not (is_short := n_done < n_planned).any():
        return ""
    share = f"{n_done[is_short].min()} of its {n_planned[is_short].max()} repeats"
    return f"The file is unfinished: the study was stopped after {share}. Open its page again to finish it."
