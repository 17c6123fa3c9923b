"""Annotators' votes as evidence on a row's true label."""

from typing import Any, Protocol

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.special import logsumexp
from sklearn.utils.validation import check_array

from ucl._numerics.answers import Answers
from ucl._numerics.arrays import BoolArray, FloatArray, IntArray
from ucl._numerics.candidates import softmax_within
from ucl._numerics.inputs import without_matrix_class
from ucl.models.targets import Classes

_TRUSTS = np.array([0.01, 0.15, 0.3, 0.5, 0.75, 1], np.float32)
"""The least still lets the features break a tie."""
_PSEUDO_VOTES = 10
"""How many of an annotator's own votes it takes to weigh as much as the crowd's average."""
_MOST_SHORTLISTED = 8
"""For a row's other candidates the whole crowd's confusions serve, which keeps the work in step with the votes."""
_MOST_JUDGEMENTS = 6
"""The annotators are judged only in the first rounds. After that, labels and tables only confirm each other."""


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


class Crowd:
    """Dawid and Skene's model, in which no item has a say in the reliability of its own voters."""

    def __init__(self, answers: Answers, candidates: BoolArray) -> None:
        n_classes = candidates.shape[1]
        self._answers, self._weights = answers, answers.weights()
        self.counts = answers.counts(n_classes, self._weights)
        offered = candidates * (self.counts + 1e-3)
        self.first_labels = offered / offered.sum(axis=1, keepdims=True)
        # Each vote is paired with every class that its row may truly have.
        shortlist = np.argsort(np.where(candidates, -self.counts, np.inf), axis=1, kind="stable")[:, :_MOST_SHORTLISTED]
        self._vote_of_pair, place = np.nonzero(np.take_along_axis(candidates, shortlist, axis=1)[answers.rows])
        rows, said = answers.rows[self._vote_of_pair], answers.labels[self._vote_of_pair]
        truth = shortlist[rows, place]
        self._truth, self._is_right = truth, truth == said
        self._label_cell, self._pooled_cell = rows * n_classes + truth, truth * n_classes + said
        # Only those cells of an annotator's confusion table are numbered that her votes can fall in.
        self._own_row = _numbered(answers.annotators[self._vote_of_pair] * n_classes + truth)
        self._own_cell = _numbered(self._own_row * n_classes + said)
        self._evidence, self._n_judgements = np.zeros(candidates.shape), 0

    def evidence(self, labels: FloatArray) -> FloatArray:
        """Return the log-likelihood of each row's votes under each class, given every row's soft label."""
        if self._n_judgements < _MOST_JUDGEMENTS:
            evidence = self._through_confusions(labels)
            self._evidence, self._n_judgements = evidence - evidence.max(axis=1, keepdims=True), self._n_judgements + 1
        return self._evidence

    def logits_alone(self, labels: FloatArray) -> FloatArray:
        return self.evidence(labels) + np.log(labels.mean(axis=0) + 1e-4)

    def _through_confusions(self, labels: FloatArray) -> FloatArray:
        pooled = labels.T @ self.counts + 1 / labels.shape[1]
        pooled /= pooled.sum(axis=1, keepdims=True)
        weights, usual = self._weights[self._vote_of_pair], pooled.ravel()[self._pooled_cell]
        mass = weights * labels.ravel()[self._label_cell]
        prior = self._expected_of_her(labels, np.diag(pooled)[self._truth], usual)
        own = _shrunk(_sum_of_others(mass, self._own_cell), _sum_of_others(mass, self._own_row), prior)
        departures = np.bincount(self._label_cell, weights * np.log(own / usual), labels.size)
        return self.counts @ np.log(pooled).T + departures.reshape(labels.shape)

    def _expected_of_her(self, labels: FloatArray, usually_right: FloatArray, usual: FloatArray) -> FloatArray:
        """Return each pair's probability from its annotator's plain rate of being right, which needs few votes.

        It is the mean of two guesses: that her mistakes are spread evenly, and that they are spread like the crowd's.
        """
        answers, weights, n_wrong = self._answers, self._weights, max(labels.shape[1] - 1, 1)
        right = weights * labels[answers.rows, answers.labels]
        overall = (right.sum() + 1) / (weights.sum() + 2)
        rate = _shrunk(_sum_of_others(right, answers.annotators), _sum_of_others(weights, answers.annotators), overall)
        rate = rate[self._vote_of_pair]
        odds_ratio = rate / (1 - rate) * (1 - overall) / overall
        like_the_crowd = usual * np.where(self._is_right, odds_ratio, 1) / (1 + (odds_ratio - 1) * usually_right)
        return (np.where(self._is_right, rate, (1 - rate) / n_wrong) + like_the_crowd) / 2


def _numbered(keys: IntArray) -> IntArray:
    return np.unique(keys, return_inverse=True)[1]


def _sum_of_others(values: FloatArray, groups: IntArray) -> FloatArray:
    """Return, for each value, the sum of the other values in its group."""
    return np.maximum(np.bincount(groups, values)[groups] - values, 0)


def _shrunk(hits: FloatArray, trials: FloatArray, usual: FloatArray | float) -> FloatArray:
    return (hits + _PSEUDO_VOTES * usual) / (trials + _PSEUDO_VOTES)
