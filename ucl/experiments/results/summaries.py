"""From a tidy table of cells to the tables and sentences that the pages and the command line show."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from ucl._parameters import PARAMETERS, SEED
from ucl.experiments.paper.published import published_accuracy
from ucl.experiments.results.significance import corrected_paired, two_sample
from ucl.experiments.setup.methods import METHODS
from ucl.experiments.studies.designs import PLAIN, STRATEGY_TITLES

CONDITION = ["dataset", "p", "r", "epsilon", "seed"]


def score_column(cells: pd.DataFrame) -> str:
    return "accuracy" if cells["accuracy"].notna().any() else "covering"


def mean_over_folds(cells: pd.DataFrame, by: Sequence[str], metric: str) -> pd.DataFrame:
    """Columns: those of `by`, then mean, std, error (of the mean) and folds."""
    table = cells.groupby(list(by), dropna=False)[metric].agg(mean="mean", std="std", error="sem", folds="count")
    return table[table["folds"] > 0].reset_index()


def _by_fold(cells: pd.DataFrame, metric: str) -> pd.DataFrame:
    """Folds × variants, in the order of their first cells."""
    return cells.groupby(["fold", "variant"])[metric].mean().unstack().reindex(columns=cells["variant"].unique())


def against(cells: pd.DataFrame, reference: str) -> pd.DataFrame:
    """One row per variant of one condition. `lead` is the reference's over it, and the outcomes are the reference's."""
    scores = _by_fold(cells, score_column(cells))
    own = scores.get(reference, pd.Series(dtype=float))
    rows = []
    for variant, other in scores.items():
        paired, theirs = corrected_paired(own, other, len(scores)), cells[cells["variant"] == variant]
        is_tested = variant != reference and np.isfinite(paired.half_width)
        rows.append(
            {
                "variant": variant,
                "mean": other.mean(),
                "std": other.std(),
                "folds": other.count(),
                "lead": paired.mean if variant != reference else np.nan,
                "interval": paired.half_width if is_tested else np.nan,
                "t_test": two_sample(own, other).outcome if is_tested else "",
                "corrected": paired.outcome if is_tested else "",
                "features": theirs["features"].mean(),
                "seconds": theirs["seconds"].mean(),
                "published": published_accuracy(theirs.iloc[0].to_dict()),
            }
        )
    return pd.DataFrame(rows)


def against_by_condition(cells: pd.DataFrame, reference: str = "UCL") -> pd.DataFrame:
    groups = cells.groupby(CONDITION, dropna=False, sort=False)
    parts = [against(part, reference).assign(**dict(zip(CONDITION, key, strict=True))) for key, part in groups]
    return pd.concat(parts, ignore_index=True)


def tally(outcomes: pd.Series) -> str:
    return "/".join(str((outcomes == outcome).sum()) for outcome in ("win", "tie", "loss"))


def win_tie_loss(table: pd.DataFrame) -> pd.DataFrame:
    """The reference's record against each variant over all conditions, by both tests."""
    tested = table[table["t_test"] != ""]
    return tested.groupby("variant", sort=False)[["t_test", "corrected"]].agg(tally).reset_index()


def parameter_ranking(cells: pd.DataFrame, metric: str) -> tuple[pd.DataFrame, float]:
    """How far each parameter's sweep moves the metric, largest first; and how far the seed alone does."""
    spans = {}
    for name, part in cells.groupby("variant"):
        # Only folds that every value has finished, or the fold's difficulty would pass for an effect.
        means = part.groupby(["fold", name])[metric].mean().unstack().dropna().mean()
        spans[str(name)] = means.max() - means.min()
    noise = spans.pop(SEED.name, np.nan)
    rows = [(PARAMETERS[name].label, span) for name, span in spans.items() if name in PARAMETERS]
    return pd.DataFrame(rows, columns=["parameter", "span"]).sort_values("span", ascending=False), noise


def ablation_verdict(table: pd.DataFrame) -> str:
    """One sentence on P/U/N against the strategies that don't see true labels."""
    rivals = table[table["variant"].isin([PLAIN, STRATEGY_TITLES["none"], STRATEGY_TITLES["pn"]])]
    if rivals.empty or (rivals["corrected"] == "").any():
        return "There is no verdict: it takes at least two folds of every strategy."
    phrases = {
        "win": "P/U/N is clearly better than",
        "loss": "P/U/N is clearly worse than",
        "tie": "there is no clear difference between P/U/N and",
    }
    clauses = []
    for outcome, phrase in phrases.items():
        names = [f"“{name}”" for name in rivals.loc[rivals["corrected"] == outcome, "variant"]]
        if names:
            joint = " or " if outcome == "tie" else " and "
            clauses.append(f"{phrase} {joint.join(filter(None, [', '.join(names[:-1]), names[-1]]))}")
    return f"On these folds, {'; '.join(clauses)}."


def failures(cells: pd.DataFrame) -> list[str]:
    counts = cells[cells["error"] != ""].groupby(["dataset", "variant", "error"]).size()
    return [
        f"{variant} failed on {count} fold(s) of {dataset}. {error}"
        for (dataset, variant, error), count in counts.items()
    ]


def caveats(cells: pd.DataFrame) -> list[str]:
    return [METHODS[name].caveat for name in cells["method"].unique() if name in METHODS and METHODS[name].caveat]
