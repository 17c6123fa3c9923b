"""How often each annotator agrees with the labels as they stand, and how often she is right where they are known."""

import numpy as np
import pandas as pd
from scipy.stats import beta

from ucl._numerics.answers import Answers
from ucl._numerics.arrays import FloatArray, IntArray
from ucl.datasets.record import UNKNOWN
from ucl.review.assessment import Assessment

_CONFUSIONS_NAMED = 2


def annotator_table(assessment: Assessment, answers: Answers) -> pd.DataFrame:
    """Return a row for each annotator. Those who most clearly disagree with the labels come first.

    She `agrees` on so many of the items that can be `compared`. An item that she alone voted on would agree with her
    by construction, so it counts only once its label is known.

    Agreement has no interval, because the labels come from the same votes. The 95% interval from `low` to `high` is
    for how often she is `right` on the items whose label is `known` independently: given, or checked at random.
    """
    weights, known = answers.weights(), assessment.problem.known
    is_compared = (np.bincount(answers.rows, weights, len(answers)) > 1.5) | (known != UNKNOWN)
    is_sampled = known != UNKNOWN
    is_sampled[list(assessment.checks)] = [check.is_random for check in assessment.checks.values()]

    def count(is_counted: np.ndarray) -> np.ndarray:
        return np.bincount(answers.annotators, weights * is_counted, len(answers.annotator_names)).round(2)

    table = pd.DataFrame(
        {
            "annotator": answers.annotator_names,
            "items": count(np.ones(len(weights))).astype(int),
            "compared": count(is_compared[answers.rows]).astype(int),
            "agrees": count(is_compared[answers.rows] & (answers.labels == assessment.labels[answers.rows])),
            "known": count(is_sampled[answers.rows]).astype(int),
            "right": count(is_sampled[answers.rows] & (answers.labels == known[answers.rows])),
        }
    )
    table.insert(4, "agreement", (table["agrees"] / table["compared"]).round(4))
    table["low"], table["high"] = _interval(table["right"].to_numpy(), table["known"].to_numpy())
    table["confuses"] = _confusions(answers, assessment.labels, assessment.problem.source.class_names)
    at_best = _interval(table["agrees"].to_numpy(), table["compared"].to_numpy())[1]
    order = np.lexsort((table["agreement"], at_best))
    return table.iloc[order].query("items > 0").reset_index(drop=True)


def _interval(n_right: FloatArray, n_items: FloatArray) -> FloatArray:
    """Return the ends of Clopper and Pearson's 95% interval; NaN where there are no items."""
    low = np.where(n_right > 0, beta.ppf(0.025, n_right, n_items - n_right + 1), 0)
    high = np.where(n_right < n_items, beta.ppf(0.975, n_right + 1, n_items - n_right), 1)
    return np.where(n_items > 0, [low, high], np.nan).round(4)


def _confusions(answers: Answers, labels: IntArray, class_names: tuple[str, ...]) -> list[str]:
    """Word each annotator's commonest mistakes, as in "owl for hawk (4 of 11)": she said owl on 4 of her 11 hawks."""
    votes = pd.DataFrame({"annotator": answers.annotators, "label": labels[answers.rows], "said": answers.labels})
    votes["n_seen"] = votes.assign(weight=answers.weights()).groupby(["annotator", "label"])["weight"].transform("sum")
    commonest = votes[votes["label"] != votes["said"]].value_counts().groupby("annotator").head(_CONFUSIONS_NAMED)
    named: list[list[str]] = [[] for _ in answers.annotator_names]
    for (annotator, label, said, n_seen), count in commonest.items():
        named[annotator].append(f"{class_names[said]} for {class_names[label]} ({count:,} of {n_seen:,.0f})")
    return ["; ".join(mistakes) for mistakes in named]
