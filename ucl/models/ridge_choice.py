"""Choosing SURE's ridge by cross-validation within the training rows, with no true label.

Leave-one-out scores would be cheaper, but they mislead here: after retraining, a row's neighbours echo its own guess,
and the smallest ridge wins. So rows are really held out, and one eigendecomposition serves all the ridges.
"""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np
from scipy.special import softmax

from ucl._numerics.arrays import BoolArray, FloatArray, IntArray, Rows
from ucl._numerics.distances import gaussian_kernel, mean_distance
from ucl._numerics.lowrank import essential_landmarks
from ucl._parameters import RIDGE
from ucl._runtime.threads import map_threads
from ucl.models.feature_maps import FeatureMap
from ucl.models.retraining import number_candidates, retrain

RIDGES = (0.0008, 0.003, 0.0125, RIDGE.default, 0.2, 0.8, 3.2)
_N_FOLDS, _N_ROUNDS, _MOST_ROWS = 4, 12, 3000
_SHARED_LANDMARKS, _LANDMARKS_PER_CLASS = 320, 96
_SHARPNESS = 2
"""Of the softmax that turns held-out scores into shares, in units of the scores' standard deviation."""
_CAUTION = 0.5
"""A ridge that is within this many standard errors of the best counts as equally good."""


class _Spectrum(NamedTuple):
    """Kernel ridge regression on one set of features, in the eigenvectors of its centred kernel."""

    trained: FloatArray
    """(training rows, m)"""
    held_out: FloatArray
    """(held-out rows, m)"""
    eigenvalues: FloatArray


def choose_ridge(
    views_without: Callable[[IntArray], list[FeatureMap]], X: Rows, candidates: BoolArray, guidance: float, seed: int
) -> float:
    """Return the ridge under which held-out rows give their own candidates the largest share of their scores.

    `views_without` gives the features as they would be if some rows had had no part in making them.
    """
    rows = np.random.default_rng(seed).permutation(len(candidates))[:_MOST_ROWS]
    if len(rows) < 2 * _N_FOLDS:
        return RIDGE.default

    def held_out_scores(test: IntArray) -> FloatArray:
        train = rows[~np.isin(rows, test)]
        regressions = [_regression(view, X[train], X[test], candidates.shape[1]) for view in views_without(test)]
        return _retrained(regressions, candidates[train], guidance)

    scores = np.concatenate(map_threads(held_out_scores, np.array_split(rows, _N_FOLDS), stage="classifier"), axis=1)
    spread = scores.std(axis=(0, 1), keepdims=True) + 1e-12
    covered = (softmax(_SHARPNESS * scores / spread, axis=0) * candidates[rows].T[:, :, None]).sum(axis=0)
    return RIDGES[_cautious_best(covered)]


def _cautious_best(covered: FloatArray) -> int:
    """Return the column nearest to the default's that is about as good as the best. Each row is one held-out row."""
    losses = covered[:, [covered.mean(axis=0).argmax()]] - covered
    is_as_good = losses.mean(axis=0) <= _CAUTION * losses.std(axis=0) / np.sqrt(len(covered))
    return min(np.flatnonzero(is_as_good).tolist(), key=lambda column: abs(column - RIDGES.index(RIDGE.default)))


_Regression = Callable[[FloatArray, bool], FloatArray]
"""From targets of shape (classes, training rows, ridges) to the outputs on those rows, or on the held-out ones."""


def _regression(view: FeatureMap, train: Rows, test: Rows, n_classes: int) -> _Regression:
    n_landmarks = _SHARED_LANDMARKS if view.is_shared else _LANDMARKS_PER_CLASS
    spectra = [
        _spectrum(view.of_class(label, train, np.float32), view.of_class(label, test, np.float32), n_landmarks)
        for label in range(1 if view.is_shared else n_classes)
    ]
    return partial(_outputs, _Spectrum(*map(_stacked, zip(*spectra, strict=True))))


def _spectrum(train: Rows, test: Rows, n_landmarks: int) -> _Spectrum:
    """The training rows come shuffled, so the first ones serve as landmarks."""
    landmarks = train[:n_landmarks]
    bandwidth = mean_distance(landmarks)
    kernel = gaussian_kernel(train, landmarks, bandwidth, np.float32)
    kept, root = essential_landmarks(kernel[:n_landmarks], 5e-5)
    centre = kernel[:, kept].mean(axis=0)
    features = (kernel[:, kept] - centre) @ root
    eigenvalues, vectors = np.linalg.eigh(features.T @ features)
    held_out = (gaussian_kernel(test, landmarks[kept], bandwidth, np.float32) - centre) @ root @ vectors
    return _Spectrum(features @ vectors, held_out, np.maximum(eigenvalues, 0))


def _stacked(arrays: tuple[FloatArray, ...]) -> FloatArray:
    """Classes keep different numbers of landmarks, so the last axis is filled up with zeros."""
    stack = np.zeros((len(arrays), *arrays[0].shape[:-1], max(each.shape[-1] for each in arrays)), np.float32)
    for layer, each in zip(stack, arrays, strict=True):
        layer[..., : each.shape[-1]] = each
    return stack


def _outputs(spectra: _Spectrum, targets: FloatArray, is_held_out: bool) -> FloatArray:
    n_classes, n_rows, n_ridges = targets.shape
    # Classes that share their features are regressed together, as columns of one matrix.
    columns = targets.transpose(0, 2, 1).reshape(len(spectra.trained), -1, n_rows)
    ridges = np.resize(np.array(RIDGES, np.float32), columns.shape[1])[:, None]
    weights = columns @ spectra.trained / (spectra.eigenvalues[:, None] + ridges)
    outputs = weights @ (spectra.held_out if is_held_out else spectra.trained).transpose(0, 2, 1)
    return (outputs + columns.mean(axis=2, keepdims=True)).reshape(n_classes, n_ridges, -1).transpose(0, 2, 1)


def _retrained(regressions: list[_Regression], candidates: BoolArray, guidance: float) -> FloatArray:
    """Run SURE's rounds at all ridges at once, and return the scores of the held-out rows."""
    allowed = np.repeat(candidates, len(RIDGES), axis=0)
    cells = number_candidates(allowed)

    def scores(targets: FloatArray, is_held_out: bool) -> FloatArray:
        by_class = targets.astype(np.float32)[cells.T].reshape(candidates.shape[1], -1, len(RIDGES))
        return np.mean([regression(by_class, is_held_out) for regression in regressions], axis=0)

    def regress(targets: FloatArray) -> FloatArray:
        return np.append(scores(targets, False).reshape(candidates.shape[1], -1).T[allowed], 0.0)

    return scores(retrain(regress, cells, guidance, _N_ROUNDS - 1)[1], True)
