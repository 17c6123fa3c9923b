"""From a table of fits to the tables and sentences that the pages and the command line show."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from ucl._parameters import PARAMETERS, SEED
from ucl.datasets.catalog import CATALOG
from ucl.experiments.paper.published import published_accuracy
from ucl.experiments.results.release import this_release
from ucl.experiments.results.significance import corrected_paired, two_sample
from ucl.experiments.setup.methods import METHODS, PAPERS_METHOD
from ucl.stages.strategies import PAPERS_STRATEGY, STRATEGIES, is_oracle

CONDITION = ["dataset", "p", "r", "epsilon", "seed"]


def score_column(fits: pd.DataFrame) -> str:
    return "accuracy" if fits["accuracy"].notna().any() else "covering"


def titles_of(fits: pd.DataFrame, column: str) -> dict[str, str]:
    """The title of each variant, or of each dataset, in the order of their first fits."""
    if column == "variant":
        return dict(zip(fits["variant"], fits["title"], strict=True))
    return {name: CATALOG[name].title if name in CATALOG else name for name in fits[column].unique()}


def mean_over_folds(fits: pd.DataFrame, by: Sequence[str], metric: str) -> pd.DataFrame:
    """Columns: those of `by`, then mean, std, error (of the mean) and folds."""
    table = fits.groupby(list(by), dropna=False)[metric].agg(mean="mean", std="std", error="sem", folds="count")
    return table[table["folds"] > 0].reset_index()


def _by_fold(fits: pd.DataFrame, metric: str) -> pd.DataFrame:
    """Folds × variants, in the order of their first fits."""
    return fits.groupby(["fold", "variant"])[metric].mean().unstack().reindex(columns=fits["variant"].unique())


def against(fits: pd.DataFrame, reference: str) -> pd.DataFrame:
    """One row per variant of one condition. `lead` is the reference's over it, and the outcomes are the reference's."""
    metric = score_column(fits)
    scores = _by_fold(fits, metric)
    reference_scores = scores.get(reference, pd.Series(dtype=float))
    rows = []
    for variant, other in scores.items():
        paired, theirs = corrected_paired(reference_scores, other, len(scores)), fits[fits["variant"] == variant]
        is_tested = variant != reference and np.isfinite(paired.half_width)
        rows.append(
            {
                "variant": variant,
                "title": theirs["title"].iloc[0],
                "mean": other.mean(),
                "std": other.std(),
                "folds": other.count(),
                "lead": paired.mean if variant != reference else np.nan,
                "interval": paired.half_width if is_tested else np.nan,
                "t_test": two_sample(reference_scores, other).outcome if is_tested else "",
                "corrected": paired.outcome if is_tested else "",
                "features": theirs["features"].mean(),
                "seconds": theirs["seconds"].mean(),
                "published": published_accuracy(theirs.iloc[0].to_dict()) if metric == "accuracy" else "",
            }
        )
    return pd.DataFrame(rows)


def against_by_condition(fits: pd.DataFrame, reference: str = PAPERS_METHOD.name) -> pd.DataFrame:
    groups = fits.groupby(CONDITION, dropna=False, sort=False)
    parts = [against(part, reference).assign(**dict(zip(CONDITION, key, strict=True))) for key, part in groups]
    return pd.concat(parts, ignore_index=True)


def tally(outcomes: pd.Series) -> str:
    return "/".join(str((outcomes == outcome).sum()) for outcome in ("win", "tie", "loss"))


def win_tie_loss(table: pd.DataFrame) -> pd.DataFrame:
    """The reference's record against each variant over all conditions, by both tests."""
    tested = table[table["t_test"] != ""]
    return tested.groupby("variant", sort=False).agg({"title": "first", "t_test": tally, "corrected": tally})


def parameter_ranking(fits: pd.DataFrame, metric: str) -> tuple[pd.DataFrame, float]:
    """How far each parameter's sweep moves the metric, largest first; and how far the seed alone does."""
    spans = {}
    for name, part in fits.groupby("variant"):
        # Only folds that every value has finished, or the fold's difficulty would pass for an effect.
        means = part.groupby(["fold", name])[metric].mean().unstack().dropna().mean()
        spans[str(name)] = means.max() - means.min()
    noise = spans.pop(SEED.name, np.nan)
    rows = [(name, span) for name, span in spans.items() if name in PARAMETERS]
    return pd.DataFrame(rows, columns=["parameter", "span"]).sort_values("span", ascending=False), noise


def comparison_verdict(table: pd.DataFrame, reference_title: str) -> str:
    return (
        f"{reference_title}'s wins/ties/losses against the other methods, over {table['folds'].max()} folds: "
        f"{tally(table['t_test'])} by the paper's t-test, {tally(table['corrected'])} by the corrected paired test."
    )


def ablation_verdict(table: pd.DataFrame) -> str:
    """One sentence on the paper's strategy against the others that don't see true labels."""
    oracles = [name for name, strategy in STRATEGIES.items() if is_oracle(strategy)]
    rivals = table[~table["variant"].isin([PAPERS_STRATEGY.name, *oracles]) & (table["corrected"] != "")]
    if rivals.empty:
        return "There is no verdict: it takes at least two folds of each strategy."
    phrases = {
        "win": f"{PAPERS_STRATEGY.title} is clearly better than",
        "loss": f"{PAPERS_STRATEGY.title} is clearly worse than",
        "tie": f"there is no clear difference between {PAPERS_STRATEGY.title} and",
    }
    clauses = []
    for outcome, phrase in phrases.items():
        names = [f"“{title}”" for title in rivals.loc[rivals["corrected"] == outcome, "title"]]
        if names:
            clauses.append(f"{phrase} {_enumerated(names, 'or' if outcome == 'tie' else 'and')}")
    return f"On these folds, {'; '.join(clauses)}."


def _enumerated(names: list[str], conjunction: str) -> str:
    return names[0] if len(names) == 1 else f"{', '.join(names[:-1])} {conjunction} {names[-1]}"


def release_warning(fits: pd.DataFrame) -> str:
    """A sentence if any of the fits were made by another release than this one."""
    counts = fits["release"].value_counts(sort=False)
    if set(counts.index) <= {this_release()}:
        return ""
    if len(counts) == 1:
        origin = f"These fits were made by release {counts.index[0]}"
    else:
        origin = "These results mix releases: " + _enumerated(
            [f"{n:,} fit(s) by {name}" for name, n in counts.items()], "and"
        )
    return f"{origin}. This is {this_release()}, whose results may differ. For fresh ones, run into a new file."


def failures(fits: pd.DataFrame) -> list[str]:
    counts = fits[fits["error"] != ""].groupby(["dataset", "title", "error"]).size()
    return [
        f"{title} failed on {count} fold(s) of {dataset}. {error}" for (dataset, title, error), count in counts.items()
    ]


def caveats(fits: pd.DataFrame) -> list[str]:
    return [METHODS[name].caveat for name in fits["method"].unique() if name in METHODS and METHODS[name].caveat]
