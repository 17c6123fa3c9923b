"""Annotators' votes as evidence on a row's true label."""

from typing import Any, Protocol

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.special import logsumexp
from sklearn.utils.validation import check_array

from ucl._numerics.answers import Answers
from ucl._numerics.arrays import BoolArray, FloatArray
from ucl._numerics.candidates import softmax_within
from ucl._numerics.inputs import without_matrix_class
from ucl.models.crowd import Crowd
from ucl.models.targets import Classes

_TRUSTS = np.array([0.01, 0.15, 0.3, 0.5, 0.75, 1], np.float32)
"""The least still lets the features break a tie."""


class Voters(Protocol):
    counts: FloatArray
    first_labels: FloatArray
    """Each row's soft label by its own votes."""

    def evidence(self, labels: FloatArray) -> FloatArray:
        """Return what each row's votes add to each class's log-odds, given every row's soft label."""

    def logits_alone(self, labels: FloatArray) -> FloatArray:
        """Return each class's log-odds where there are no features to add to the evidence."""


def read_voters(votes: Any, answers: Any, classes: Classes, candidates: BoolArray) -> Voters:
    """Use the answers if there are any, since they hold the counts too."""
    if answers is None:
        return AnonymousVotes(_read_votes(votes, classes, len(candidates)), candidates)
    answers = answers if isinstance(answers, Answers) else Answers.from_table(answers)
    if len(answers) != len(candidates):
        raise ValueError(f"answers has {len(answers)} rows, but y has {len(candidates)}. Give both for the same rows.")
    if answers.labels.max(initial=0) >= candidates.shape[1]:
        raise ValueError(
            f"answers names the class {answers.labels.max()}, but y has {candidates.shape[1]} classes. "
            "Number them from 0."
        )
    return Crowd(answers, candidates)


def _read_votes(votes: Any, classes: Classes, n_rows: int) -> FloatArray:
    names = (classes.labels if classes.names is None else classes.names).tolist()
    if isinstance(votes, pd.DataFrame) and set(votes.columns) == set(names) and votes.columns.is_unique:
        votes = votes[names]
    dense = votes.toarray() if sparse.issparse(votes) else without_matrix_class(votes)
    counts = check_array(dense, dtype=float, ensure_2d=False, input_name="votes")
    if counts.shape != (n_rows, len(names)):
        raise ValueError(
            f"votes has the shape {counts.shape}, but there are {n_rows} rows and {len(names)} classes. "
            "Give a count for each row and class."
        )
    if (counts < 0).any():
        raise ValueError("votes holds a negative number. Give how many people chose each class.")
    return counts


class AnonymousVotes:
    """Counts of votes, with no record of who cast them. The more votes a row has, the more they weigh.

    Their evidence is the mean of two readings. At face value, the class with most votes wins. The other is Dawid and
    Skene's, with one table of confusions for all: if shirts often get votes for T-shirt, such a vote proves little.
    """

    def __init__(self, votes: FloatArray, candidates: BoolArray) -> None:
        totals = votes.sum(axis=1, keepdims=True)
        at_face_value = totals * np.log(votes + 0.1)
        confusions = softmax_within(at_face_value, candidates).T @ (votes / np.maximum(totals, 1)) + 0.01
        through_confusions = votes @ np.log(confusions / confusions.sum(axis=1, keepdims=True)).T
        evidence = (at_face_value + through_confusions) / 2
        self._evidence = evidence - evidence.max(axis=1, keepdims=True)
        self.counts, self.first_labels = votes, softmax_within(self._evidence, candidates)

    def evidence(self, labels: FloatArray) -> FloatArray:
        return self._evidence

    def logits_alone(self, labels: FloatArray) -> FloatArray:
        return self._evidence


def trust_in_features(logits: FloatArray, evidence: FloatArray) -> float:
    """Return the factor up to 1 for the features' logits that makes the votes likeliest, so useless ones get none."""
    scaled = _TRUSTS[:, None, None] * logits
    return float(_TRUSTS[(logsumexp(scaled + evidence, axis=2) - logsumexp(scaled, axis=2)).sum(axis=1).argmax()])
