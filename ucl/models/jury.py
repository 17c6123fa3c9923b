"""Jury: the other rows judge each row, and a common class can't swallow a rare one."""

from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import softmax

from ucl._numerics.arrays import BoolArray, FloatArray, IntArray, Rows
from ucl._numerics.calibration import calibrate
from ucl._numerics.candidates import softmax_within
from ucl._numerics.distances import laplacian_kernel
from ucl._numerics.sampling import sample_rows
from ucl._parameters import ADAPT_KERNEL, BALANCE, LEAVE_OUT, RIDGE, SOLVER
from ucl._runtime.environment import checkpoint
from ucl.models.base import PerClassClassifier
from ucl.models.benches import Bench
from ucl.models.constraints import COUNT, JOBS, POSITIVE, SWITCH, Constraint, as_seed, one_of
from ucl.models.cooccurrence import company_dispersion
from ucl.models.feature_maps import FeatureMap, PlainFeatures
from ucl.models.regressions import MOST_EXACT_ROWS, Recipe, landmarks_per_class, summed_scores
from ucl.models.votes import read_votes, vote_evidence

_AUDITED_ROWS = 1000
"""Enough to choose the kernel and to calibrate the probabilities."""
_TRIAL_ROUNDS = 10
_PEAKED_SHARES = (0.0, 0.25, 0.5, 0.75, 1.0)
# Held-out scores flatter a little, since a row has shaped its judges' labels; and more so among its own candidates.
_CAUTION, _CAUTION_AMONG_CANDIDATES = 0.9, 0.8


class Jury(PerClassClassifier):
    """Kernel ridge regression in which each row's label is decided by the other rows.

    This is our method, not the paper's. In each round every row is scored by a regression that has not seen it, and
    moves halfway to the softmax of those scores over its candidates. Scale the features first.

    Parameters
    ----------
    leave_out : bool, default=True
        Score each row without its own current label, which would otherwise confirm itself.
    balance : bool, default=True
        Favour rare classes, as far as the sets show that classes come in each other's company.
    adapt_kernel : bool, default=True
        Mix the Gaussian kernel with a peaked (Laplacian) one, in the proportion that best predicts the sets.
    sharpness : float, default=6.0
        What the scores are multiplied by in each round's softmax.
    ridge : float, default=0.05
        The penalty of the regression. The peaked kernel gets twice as much.
    n_rounds : int, default=40
        How often the rows are judged.
    solver : {"auto", "exact"}, default="auto"
        "exact" factors whole kernel matrices in float64. "auto" uses float32, and landmark rows on larger data.
    random_state : int, RandomState or None, default=0
        Picks the landmarks, and the rows that set the bandwidth, the kernel and the calibration.
    n_jobs : int, default=None
        The threads to use: None or −1 for all cores, −2 for all but one. The result does not depend on it.

    Attributes
    ----------
    classes_ : ndarray of shape (n_classes,)
        What `predict` returns: the labels, or after a fit on a matrix its column numbers.
    confidence_ : ndarray of shape (n_samples, n_classes)
        For each training row, the probability that each candidate is its true label.
    held_out_proba_ : ndarray of shape (n_samples, n_classes)
        What the other rows make of each training row, whatever its candidates. As UCL's classifier, it is None.
    effective_parameters_ : float
        How flexible a class's regression is: the trace of its hat matrix, as a mean over the classes.
    notes_ : list of str
        A sentence on each shortcut of this fit.

    References
    ----------
    docs/beyond-the-paper.md describes it, with what it was developed on and whose ideas it resembles.

    Examples
    --------
    >>> from ucl import Jury
    >>> from ucl.datasets import load_dataset, make_partial
    >>> data = load_dataset("iris")
    >>> model = Jury().fit(data.X, make_partial(data.y, r=1))
    >>> bool((model.confidence_.argmax(axis=1) == data.y).mean() > 0.95)
    True
    """

    _constraints: ClassVar[dict[str, Constraint]] = {
        **dict.fromkeys(("leave_out", "balance", "adapt_kernel"), SWITCH),
        "sharpness": POSITIVE,
        "ridge": POSITIVE,
        "n_rounds": COUNT,
        "solver": one_of(*SOLVER.options),
        "n_jobs": JOBS,
    }

    def __init__(
        self,
        *,
        leave_out: bool = LEAVE_OUT.default,
        balance: bool = BALANCE.default,
        adapt_kernel: bool = ADAPT_KERNEL.default,
        sharpness: float = 6.0,
        ridge: float = RIDGE.default,
        n_rounds: int = 40,
        solver: str = SOLVER.default,
        random_state: Any = 0,
        n_jobs: int | None = None,
    ) -> None:
        self.leave_out = leave_out
        self.balance = balance
        self.adapt_kernel = adapt_kernel
        self.sharpness = sharpness
        self.ridge = ridge
        self.n_rounds = n_rounds
        self.solver = solver
        self.random_state = random_state
        self.n_jobs = n_jobs

    def fit(self, X: ArrayLike, y: Any, votes: ArrayLike | None = None) -> Self:
        """Learn from rows, their candidate labels, and any votes behind those.

        Parameters
        ----------
        X : {array-like, sparse matrix} of shape (n_samples, n_features)
            The training rows.
        y : array-like of shape (n_samples, n_classes) or (n_samples,)
            A matrix with 1 where a class is a candidate and 0 or −1 elsewhere, which may be sparse or a DataFrame;
            or a set of labels for each row; or one ordinary label for each row.
        votes : array-like of shape (n_samples, n_classes), default=None
            How many people chose each class, in the order of `classes_` or under y's headings. Give counts and not
            shares: the more votes a row has, the more they weigh against its features.

        Returns
        -------
        self
            The fitted estimator.
        """
        rows, candidates = self._read_training_set(X, y)
        counts = None if votes is None else read_votes(votes, self._classes, len(candidates))
        with self._threads():
            self._fit_per_class(PlainFeatures(), rows, candidates, counts)
        return self

    def _fit_per_class(
        self, features: FeatureMap, X: Rows, candidates: BoolArray, votes: FloatArray | None = None
    ) -> None:
        seed = as_seed(self.random_state)
        audited = sample_rows(len(candidates), _AUDITED_ROWS, seed)
        evidence = (
            np.zeros((1, 1), self._dtype) if votes is None else vote_evidence(votes, candidates).astype(self._dtype)
        )
        bench = self._choose_bench(self._recipes(features, len(candidates), seed), X, candidates, evidence, audited)
        labels = self._deliberate(bench, candidates, evidence, self.n_rounds)
        self._regressors = [regressor.in_float64() for regressor in bench.regressors(labels)]
        self.effective_parameters_ = bench.effective_parameters

        held_out = bench.scores(labels)
        self._calibrated_sharpness = _CAUTION * calibrate(held_out[audited], candidates[audited]).sharpness
        # The rounds stay soft so that a wrong guess can be undone. The verdict may be as sure as the scores deserve.
        sharpness = max(self.sharpness, _CAUTION_AMONG_CANDIDATES * self._calibrated_sharpness)
        logits = self._logits(bench, labels, candidates, sharpness) + evidence
        self.confidence_ = softmax_within(logits.astype(float), candidates)
        self.held_out_proba_ = self._probabilities(held_out) if features.is_shared else None

    def _deliberate(self, bench: Bench, candidates: BoolArray, evidence: FloatArray, n_rounds: int) -> FloatArray:
        """Each row's soft label. It starts from the even split, or from the votes."""
        labels = softmax_within(evidence, candidates)
        for index in range(n_rounds):
            checkpoint("retraining", index / n_rounds)
            logits = self._logits(bench, labels, candidates, self.sharpness) + evidence
            # Moving only halfway keeps two neighbours from swapping their labels in every round.
            labels = (labels + softmax_within(logits, candidates)) / 2
        return labels

    def _logits(self, bench: Bench, labels: FloatArray, candidates: BoolArray, sharpness: float) -> FloatArray:
        logits = sharpness * bench.scores(labels, self.leave_out)
        return logits + _bonus_for_rarity(labels, candidates) if self.balance else logits

    def _choose_bench(
        self, recipes: list[Recipe], X: Rows, candidates: BoolArray, evidence: FloatArray, audited: IntArray
    ) -> Bench:
        """After a short trial, the mix of kernels whose scores put most weight on each row's candidates."""
        smooth, *others = Bench.one_for_each(recipes, X, candidates, audited)
        if not others:
            return smooth
        labels = self._deliberate(smooth, candidates, evidence, _TRIAL_ROUNDS)
        by_smooth, by_peaked = (bench.scores(labels)[audited] for bench in (smooth, others[0]))

        def log_likelihood(share: float) -> float:
            return calibrate((1 - share) * by_smooth + share * by_peaked, candidates[audited]).log_likelihood

        return smooth.blended(others[0], max(_PEAKED_SHARES, key=log_likelihood))

    def _recipes(self, features: FeatureMap, n_rows: int, seed: int) -> list[Recipe]:
        count = self._landmark_count(n_rows, features.is_shared)
        self.notes_ = [f"Jury's kernels use up to {count:,} landmark rows."] if count < n_rows else []
        smooth = Recipe(features, self.ridge, count, seed, dtype=self._dtype)
        peaked = Recipe(features, 2 * self.ridge, count, seed, laplacian_kernel, self._dtype)
        return [smooth, peaked] if self.adapt_kernel else [smooth]

    def _landmark_count(self, n_rows: int, is_shared: bool) -> int:
        if self.solver == "exact" or (is_shared and n_rows <= MOST_EXACT_ROWS):
            return n_rows
        # A kernel holds a value for each row and landmark, so very many rows get fewer.
        return int(np.clip(10**8 // n_rows, 512, 1536)) if is_shared else landmarks_per_class(n_rows)

    @property
    def _dtype(self) -> type:
        return np.float64 if self.solver == "exact" else np.float32

    def _scores(self, X: Rows) -> FloatArray:
        return summed_scores(self._regressors, X, self.confidence_.shape[1])

    def _probabilities(self, scores: FloatArray) -> FloatArray:
        return softmax(self._calibrated_sharpness * scores.astype(float), axis=1)


def _bonus_for_rarity(labels: FloatArray, candidates: BoolArray) -> FloatArray:
    """For each class. Where false candidates are random, a rare class is simply unlikely, and gets nothing."""
    strength = 0.5 * (1 - 2 / max(company_dispersion(labels, candidates), 2))
    return -strength * np.log(labels.mean(axis=0) + 1e-4)
