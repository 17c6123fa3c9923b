"""Votes as evidence on a row's label, weighed by what is known of each annotator from her other items."""

import numpy as np

from ucl._numerics.answers import Answers
from ucl._numerics.arrays import BoolArray, FloatArray, IntArray

_PSEUDO_VOTES = 10
"""How many of an annotator's own votes it takes to weigh as much as the crowd's average."""
_MOST_SHORTLISTED = 8
"""For a row's other candidates the whole crowd's confusions serve, which keeps the work in step with the votes."""
_NOTICEABLE_CHANGE = 0.003
"""The annotators are judged again only once the labels have moved this much a row, which spares most rounds."""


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
        self._label_cell, self._pooled_cell = rows * n_classes + truth, truth * n_classes + said
        # Only those cells of an annotator's confusion table are numbered that her votes can fall in.
        self._own_row = _numbered(answers.annotators[self._vote_of_pair] * n_classes + truth)
        self._own_cell = _numbered(self._own_row * n_classes + said)
        self._latest: tuple[FloatArray, FloatArray] | None = None

    def evidence(self, labels: FloatArray) -> FloatArray:
        """Return the log-likelihood of each row's votes under each class, given every row's soft label.

        A confusion table sees which classes an annotator mixes up, but needs many votes. Her plain rate of being
        right needs few. Their mean does well on small and on large crowds.
        """
        if self._latest is None or np.abs(labels - self._latest[0]).sum(axis=1).mean() > _NOTICEABLE_CHANGE:
            evidence = (self._through_confusions(labels) + self._through_right_rates(labels)) / 2
            self._latest = labels, evidence - evidence.max(axis=1, keepdims=True)
        return self._latest[1]

    def logits_alone(self, labels: FloatArray) -> FloatArray:
        return self.evidence(labels) + np.log(labels.mean(axis=0) + 1e-4)

    def _through_confusions(self, labels: FloatArray) -> FloatArray:
        pooled = labels.T @ self.counts + 1 / labels.shape[1]
        pooled /= pooled.sum(axis=1, keepdims=True)
        weights, usual = self._weights[self._vote_of_pair], pooled.ravel()[self._pooled_cell]
        mass = weights * labels.ravel()[self._label_cell]
        own = _shrunk(_sum_of_others(mass, self._own_cell), _sum_of_others(mass, self._own_row), usual)
        departures = np.bincount(self._label_cell, weights * np.log(own / usual), labels.size)
        return self.counts @ np.log(pooled).T + departures.reshape(labels.shape)

    def _through_right_rates(self, labels: FloatArray) -> FloatArray:
        answers, weights, n_classes = self._answers, self._weights, labels.shape[1]
        right = weights * labels[answers.rows, answers.labels]
        usual = (right.sum() + 1) / (weights.sum() + 2)
        rate = _shrunk(_sum_of_others(right, answers.annotators), _sum_of_others(weights, answers.annotators), usual)
        return answers.counts(n_classes, weights * np.log(max(n_classes - 1, 1) * rate / (1 - rate)))


def _numbered(keys: IntArray) -> IntArray:
    return np.unique(keys, return_inverse=True)[1]


def _sum_of_others(values: FloatArray, groups: IntArray) -> FloatArray:
    """Return, for each value, the sum of the other values in its group."""
    return np.maximum(np.bincount(groups, values)[groups] - values, 0)


def _shrunk(hits: FloatArray, trials: FloatArray, usual: FloatArray | float) -> FloatArray:
    return (hits + _PSEUDO_VOTES * usual) / (trials + _PSEUDO_VOTES)
