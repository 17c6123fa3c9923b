"""How reliable each annotator is, going by the labels as they stand."""

import numpy as np
import pandas as pd
from scipy.stats import beta

from ucl._numerics.answers import Answers
from ucl._numerics.arrays import IntArray
from ucl.datasets.record import UNKNOWN
from ucl.experiments.resolving.assessment import Assessment

_CONFUSIONS_NAMED = 2


def annotator_table(assessment: Assessment, answers: Answers) -> pd.DataFrame:
    """Return a row for each annotator, with a 95% interval. Those whose interval ends lowest come first.

    An item that she alone voted on would agree with her by construction, so it counts only once its label is known.
    """
    weights, n_annotators = answers.weights(), len(answers.annotator_names)
    n_voters = np.bincount(answers.rows, weights, len(answers))
    is_judged = ((n_voters > 1.5) | (assessment.problem.known != UNKNOWN))[answers.rows]
    probabilities = assessment.resolution.probabilities
    # The confidence also allows for a true class that nobody chose, and for what the random checks have found.
    chance = (
        probabilities[answers.rows, answers.labels] * (assessment.confidence / probabilities.max(axis=1))[answers.rows]
    )

    def total(values: np.ndarray) -> np.ndarray:
        return np.bincount(answers.annotators, weights * values, n_annotators)

    n_judged, n_right = total(is_judged), total(is_judged * chance)
    low, high = (beta.ppf(tail, n_right + 1, n_judged - n_right + 1) for tail in (0.025, 0.975))
    reliability = np.where(n_judged > 0, n_right / np.maximum(n_judged, 1e-9), np.nan)
    table = pd.DataFrame(
        {
            "annotator": answers.annotator_names,
            "items": total(np.ones(len(weights))).round().astype(int),
            "reliability": reliability.round(4),
            "low": np.fmin(low, reliability).round(4),
            "high": np.fmax(high, reliability).round(4),
            "confuses": _confusions(answers, assessment.labels, assessment.problem.source.class_names),
        }
    )
    return table[table["items"] > 0].sort_values("high", kind="stable", ignore_index=True)


def _confusions(answers: Answers, labels: IntArray, class_names: tuple[str, ...]) -> list[str]:
    """Word each annotator's commonest mistakes, as in "owl for hawk (4 of 11)": she said owl on 4 of her 11 hawks."""
    votes = pd.DataFrame({"annotator": answers.annotators, "label": labels[answers.rows], "said": answers.labels})
    votes["n_seen"] = votes.assign(weight=answers.weights()).groupby(["annotator", "label"])["weight"].transform("sum")
    commonest = votes[votes["label"] != votes["said"]].value_counts().groupby("annotator").head(_CONFUSIONS_NAMED)
    named: list[list[str]] = [[] for _ in answers.annotator_names]
    for (annotator, label, said, n_seen), count in commonest.items():
        named[annotator].append(f"{class_names[said]} for {class_names[label]} ({count:,} of {n_seen:,.0f})")
    return ["; ".join(mistakes) for mistakes in named]
