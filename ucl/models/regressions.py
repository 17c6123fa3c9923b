"""Kernel ridge regressions of class scores, factored once and retrained many times. SURE and Jury are built on them."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from operator import call
from typing import NamedTuple

import numpy as np

from ucl._numerics.arrays import BoolArray, FloatArray, IntArray, Rows
from ucl._numerics.distances import Measurable, as_points, column_means, gaussian_kernel, mean_distance
from ucl._numerics.lowrank import essential_landmarks
from ucl._numerics.ridge import ExactRidge, LandmarkRidge, Ridge, RowCounts
from ucl._numerics.sampling import sample_rows
from ucl._runtime.threads import map_threads, row_blocks
from ucl.models.feature_maps import FeatureMap

KernelFunction = Callable[[Measurable, Measurable, float, type], FloatArray]
_BANDWIDTH_ROWS = 128
_FEWEST_SAMPLED_ROWS = 20_000
MOST_EXACT_ROWS = 2000
"""For a kernel that is factored once. One that is factored for every class can afford fewer."""


@dataclass(frozen=True)
class Kernel:
    features: FeatureMap
    label: int
    support: Measurable
    """The support rows' features."""
    bandwidth: float
    dtype: type = np.float64
    function: KernelFunction = gaussian_kernel

    @classmethod
    def on(cls, features: FeatureMap, label: int, X: Rows, function: KernelFunction = gaussian_kernel) -> "Kernel":
        """With all rows as its support, and the mean distance between them as its bandwidth."""
        support = features.of_class(label, X).copy()
        return cls(features, label, support, mean_distance(support), function=function)

    def of(self, X: Measurable) -> FloatArray:
        return self.of_features(self.features.of_class(self.label, X, self.dtype))

    def of_features(self, features: Measurable) -> FloatArray:
        return self.function(features, self.support, self.bandwidth, self.dtype)


class Regressor(NamedTuple):
    """All that prediction needs of a regression."""

    labels: int | slice
    kernel: Kernel
    coefficients: FloatArray
    bias: FloatArray

    def in_float64(self) -> "Regressor":
        """In float32, a row's sixth decimal depends on how many other rows are scored with it."""
        return self._replace(kernel=replace(self.kernel, dtype=np.float64))


class Regression(NamedTuple):
    """One class on its own features, or all classes on shared ones."""

    labels: int | slice
    rows: IntArray
    """Where it takes targets and gives outputs. The targets of all other rows are zero."""
    kernel: Kernel
    ridge: Ridge

    def regressor(self, targets: FloatArray) -> Regressor:
        return Regressor(self.labels, self.kernel, *self.ridge.solve(targets))


@dataclass(frozen=True)
class Recipe:
    """How the regressions on one set of features are made."""

    features: FeatureMap
    penalty: float
    n_landmarks: int
    seed: int
    function: KernelFunction = gaussian_kernel
    dtype: type = np.float64
    """Of a kernel between all rows. One on landmarks is always float32."""

    def tasks(self, X: Rows, candidates: BoolArray, more_rows: IntArray | None) -> list[Callable[[], Regression]]:
        """Return the work of making each regression: one if the classes share their features, and else one for each.

        A class's regression covers the rows that have it as a candidate, and `more_rows`.
        """
        uses_landmarks = self.n_landmarks < X.shape[0]
        points = self.features._as_points(X, np.float32) if uses_landmarks else X

        def factorise(label: int) -> Regression:
            labels: int | slice = slice(None)
            offered = rows = np.arange(X.shape[0])
            if not self.features.is_shared:
                labels, offered = label, np.flatnonzero(candidates[:, label])
                rows = offered if more_rows is None else np.union1d(offered, more_rows)
            if uses_landmarks:
                return Regression(labels, rows, *self._on_landmarks(points, label, offered, rows))
            kernel = self._kernel_of_all_rows(X, label)
            return Regression(labels, rows, kernel, ExactRidge(kernel.of_features(kernel.support), self.penalty, rows))

        offered_labels = [0] if self.features.is_shared else np.flatnonzero(candidates.any(axis=0)).tolist()
        return [partial(factorise, label) for label in offered_labels]

    def notes(self, owner: str, candidates: BoolArray) -> list[str]:
        """Return a sentence on each shortcut that the regressions of the method `owner` take."""
        n_rows, n_rarest = len(candidates), int(candidates.sum(axis=0).min())
        if self.n_landmarks >= n_rows:
            return []
        notes = [f"{owner}'s kernels use up to {self.n_landmarks:,} landmark rows."]
        if not self.features.is_shared and n_rows - n_rarest > _others_to_sample(n_rarest):
            notes.append("A class's regression sees a weighted sample of the rows that don't have it as a candidate.")
        return notes

    def _kernel_of_all_rows(self, X: Rows, label: int) -> Kernel:
        if self.dtype is np.float64:
            return Kernel.on(self.features, label, X, self.function)
        support = self.features.of_class(label, X, self.dtype).copy()
        bandwidth = mean_distance(support[sample_rows(X.shape[0], _BANDWIDTH_ROWS, self.seed)])
        return Kernel(self.features, label, support, bandwidth, self.dtype, self.function)

    def _on_landmarks(self, X: Measurable, label: int, offered: IntArray, rows: IntArray) -> tuple[Kernel, Ridge]:
        n_rows, features_of = X.shape[0], _features_by_row(self.features, label, X)
        chosen = _choose_landmarks(n_rows, offered, self.n_landmarks, self.seed + label)
        landmarks = as_points(features_of(chosen), np.float32)
        bandwidth = mean_distance(features_of(sample_rows(n_rows, _BANDWIDTH_ROWS, self.seed)))
        among_landmarks = self.function(landmarks, landmarks, bandwidth, np.float32)
        # What is far below the penalty would be smoothed away, so landmarks that add no more than that are left out.
        kept, root = essential_landmarks(among_landmarks, min(max(self.penalty / 200, 5e-5), 5e-4))
        kernel = Kernel(self.features, label, landmarks[kept], bandwidth, np.float32, self.function)
        others = _other_rows(n_rows, rows, _others_to_sample(len(rows)), self.seed + label)
        seen, weight = np.concatenate([rows, others]), (n_rows - len(rows)) / len(others) if len(others) else 1
        blocks = (kernel.of_features(features_of(seen[block])) for block in row_blocks(len(seen)))
        origin, counts = column_means(among_landmarks)[kept], RowCounts(n_rows, len(rows), weight)
        return kernel, LandmarkRidge(root, origin, blocks, self.penalty, counts)


def factorise_all(
    recipes: Sequence[Recipe], X: Rows, candidates: BoolArray, more_rows: IntArray | None = None
) -> list[Regression]:
    """Return the regressions of one recipe after another."""
    tasks = [task for recipe in recipes for task in recipe.tasks(X, candidates, more_rows)]
    return map_threads(call, tasks, stage="classifier")


def landmarks_per_class(n_rows: int) -> int:
    if n_rows <= 300:
        return n_rows
    if n_rows <= 1200:
        return 128
    if n_rows <= MOST_EXACT_ROWS:
        return 256
    # The regressions keep a value for each candidate and landmark, which is most of a very large fit's memory.
    return 512 if n_rows <= 500_000 else 384


def summed_scores(regressors: Sequence[Regressor], X: Rows, n_classes: int) -> FloatArray:
    kernels = {id(kernel.features): kernel for _, kernel, _, _ in regressors}
    points = {key: kernel.features._as_points(X, kernel.dtype) for key, kernel in kernels.items()}

    def score(regressor: Regressor) -> FloatArray:
        _, kernel, coefficients, bias = regressor
        rows = points[id(kernel.features)]
        return np.concatenate([kernel.of(rows[block]) @ coefficients + bias for block in row_blocks(X.shape[0])])

    scores = np.zeros((X.shape[0], n_classes))
    parts = map_threads(score, regressors, stage="scores", parallel=X.shape[0] > 256)
    for regressor, part in zip(regressors, parts, strict=True):
        scores[:, regressor.labels] += part
    return scores


def _features_by_row(view: FeatureMap, label: int, X: Measurable) -> Callable[[IntArray | slice], Measurable]:
    """Those of few rows are computed once. Those of many would not fit in memory."""
    if len(row_blocks(X.shape[0])) == 1:
        return as_points(view.of_class(label, X, np.float32), np.float32).__getitem__
    return lambda rows: view.of_class(label, X[rows], np.float32)


def _choose_landmarks(n_rows: int, candidate_rows: IntArray, count: int, seed: int) -> IntArray:
    """Up to half from the class's candidates, near which its score varies most, and the rest from all rows."""
    chosen = candidate_rows[sample_rows(len(candidate_rows), count // 2, seed)]
    return np.concatenate([chosen, _other_rows(n_rows, chosen, count - len(chosen), seed)])


def _others_to_sample(n_own: int) -> int:
    """The other rows' targets are all zero, so a class's regression learns little from seeing more of them."""
    return max(n_own, _FEWEST_SAMPLED_ROWS)


def _other_rows(n_rows: int, taken: IntArray, count: int, seed: int) -> IntArray:
    """Draw at most `count` of the rows that are not `taken`."""
    is_free = np.ones(n_rows, dtype=bool)
    is_free[taken] = False
    return np.flatnonzero(is_free)[sample_rows(n_rows - len(taken), count, seed)]
