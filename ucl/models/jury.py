"""Jury: the other rows judge each row, and a common class can't swallow a rare one."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Annotated, Any, NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import softmax

from ucl._numerics.arrays import BoolArray, FloatArray, IntArray, Rows
from ucl._numerics.calibration import calibrate, predicts_sets
from ucl._numerics.candidates import softmax_within, uniform_confidence
from ucl._numerics.distances import laplacian_kernel
from ucl._numerics.ridge import outputs_of
from ucl._numerics.sampling import sample_rows
from ucl._parameters import ADAPT_KERNEL, BALANCE, LEAVE_OUT, RIDGE, SOLVER
from ucl._runtime.environment import checkpoint
from ucl._runtime.threads import row_blocks
from ucl.models.base import PerClassClassifier
from ucl.models.cooccurrence import company_dispersion
from ucl.models.estimator import COUNT, JOBS, POSITIVE, SWITCH, as_seed, check_parameters, one_of
from ucl.models.feature_maps import FeatureMap, PlainFeatures
from ucl.models.regressions import (
    MOST_EXACT_ROWS,
    Recipe,
    Regression,
    Regressor,
    factorise_all,
    landmarks_per_class,
    summed_scores,
)
from ucl.models.votes import Voters, read_voters, trust_in_features

_AUDITED_ROWS = 1000
"""Enough to choose the kernel and to calibrate the probabilities."""
_TRIAL_ROUNDS = 10
_PEAKED_SHARES = (0.0, 0.25, 0.5, 0.75, 1.0)
# Held-out scores flatter a little, since a row has shaped its judges' labels; and more so among its own candidates.
_CAUTION, _CAUTION_AMONG_CANDIDATES = 0.9, 0.8
TIE_BREAKING = 0.01
"""What the logits of useless features are multiplied by: they keep their order, and lose their weight."""
FEATURES_TELL_NOTHING = (
    "The features show no link with the candidates: they predict a row's candidates no better than chance. "
    "Labels that rest on them are guesses."
)


class _Member(NamedTuple):
    weight: float
    regression: Regression
    leverages: FloatArray


class Bench:
    """Kernel regressions on the rows' current labels, each with its weight in the scores."""

    def __init__(self, members: Sequence[_Member]) -> None:
        self._members = members

    @classmethod
    def one_for_each(
        cls, recipes: Sequence[Recipe], X: Rows, candidates: BoolArray, audited: IntArray
    ) -> list["Bench"]:
        """They score each row's candidates, and all classes of the `audited` rows."""

        def member(regression: Regression) -> _Member:
            leverages = np.minimum(regression.ridge.leverages(), 0.999)  # it is 1 where there is only one row
            return _Member(1.0, regression, leverages[:, None] if regression.kernel.features.is_shared else leverages)

        members = list(map(member, factorise_all(recipes, X, candidates, audited)))
        return [cls(members[own]) for own in row_blocks(len(members), len(members) // len(recipes))]

    def blended(self, other: "Bench", share: float) -> "Bench":
        """A bench in which `other` has this share of the say."""
        sides = ((1 - share, self), (share, other))
        return Bench(
            [member._replace(weight=say * member.weight) for say, side in sides if say for member in side._members]
        )

    @property
    def effective_parameters(self) -> float:
        sizes = [member.regression.ridge.effective_parameters for member in self._members]
        return float(np.average(sizes, weights=[member.weight for member in self._members]))

    def scores(self, labels: FloatArray, leave_out: bool = True) -> FloatArray:
        """With `leave_out`, each row's scores are those of a regression on all the other rows."""
        targets = [labels[_cells(member.regression)] for member in self._members]
        outputs = outputs_of([member.regression.ridge for member in self._members], targets)
        scores = np.zeros_like(labels)
        for (weight, regression, leverages), own, fitted in zip(self._members, targets, outputs, strict=True):
            judged = (fitted - leverages * own) / (1 - leverages) if leave_out else fitted
            scores[_cells(regression)] += weight * judged
        return scores

    def regressors(self, labels: FloatArray) -> list[Regressor]:
        return [regression.regressor(weight * labels[_cells(regression)]) for weight, regression, _ in self._members]


def _cells(regression: Regression) -> tuple[IntArray | slice, int | slice]:
    is_shared = isinstance(regression.labels, slice)
    return slice(None) if is_shared else regression.rows, regression.labels


@dataclass(kw_only=True, eq=False, repr=False)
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
        For each training row, the probability of each candidate, supposing that one of them is true. With votes it is
        too sure, since people share their mistakes: use it to rank rows.
    held_out_proba_ : ndarray of shape (n_samples, n_classes)
        What the other rows make of each training row, whatever its candidates. As UCL's classifier, and without
        features, it is None.
    effective_parameters_ : float
        How flexible a class's regression is: the trace of its hat matrix, as a mean over the classes.
    notes_ : list of str
        A sentence on each shortcut of this fit, and one if the features seem to tell nothing.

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

    leave_out: Annotated[bool, SWITCH] = LEAVE_OUT.default
    balance: Annotated[bool, SWITCH] = BALANCE.default
    adapt_kernel: Annotated[bool, SWITCH] = ADAPT_KERNEL.default
    sharpness: Annotated[float, POSITIVE] = 6.0
    ridge: Annotated[float, POSITIVE] = RIDGE.default
    n_rounds: Annotated[int, COUNT] = 40
    solver: Annotated[str, one_of(*SOLVER.options)] = SOLVER.default
    random_state: Any = 0
    n_jobs: Annotated[int | None, JOBS] = None

    def fit(self, X: ArrayLike, y: Any, votes: ArrayLike | None = None, answers: Any = None) -> Self:
        """Learn from rows, their candidate labels, and any votes behind those.

        Parameters
        ----------
        X : {array-like, sparse matrix} of shape (n_samples, n_features)
            The training rows. Beside `votes` or `answers` they may have no columns; the fit then gives `confidence_`,
            and can't predict.
        y : array-like of shape (n_samples, n_classes) or (n_samples,)
            A matrix with 1 where a class is a candidate and 0 or −1 elsewhere, which may be sparse or a DataFrame;
            or a set of labels for each row; or one ordinary label for each row, with −1 for unknown.
        votes : array-like of shape (n_samples, n_classes), default=None
            How many people chose each class, in the order of `classes_` or under y's headings. Give counts and not
            shares: the more votes a row has, the more they weigh against its features.
        answers : `Dataset.answers`, or array-like of shape (n_samples, n_annotators), default=None
            Who voted for what: each class by its place in `classes_`, and −1 for no answer. Each annotator is then
            weighed by how she did on the other rows. It takes the place of `votes`.

        Returns
        -------
        self
            The fitted estimator.
        """
        has_votes = votes is not None or answers is not None
        if has_votes and getattr(X, "shape", ())[1:] == (0,):
            return self._fit_on_votes_alone(np.shape(X)[0], y, votes, answers)
        rows, candidates = self._read_training_set(X, y)
        voters = read_voters(votes, answers, self._classes, candidates) if has_votes else None
        with self._threads():
            self._fit_per_class(PlainFeatures(), rows, candidates, voters)
        return self

    def _fit_on_votes_alone(self, n_rows: int, y: Any, votes: Any, answers: Any) -> Self:
        check_parameters(self)
        candidates = self._read_candidates(y, n_rows)
        voters = read_voters(votes, answers, self._classes, candidates)
        labels = self._deliberate(voters.logits_alone, voters.first_labels, candidates, self.n_rounds)
        self.confidence_ = _verdict(voters.logits_alone(labels), candidates, voters)
        self.held_out_proba_: FloatArray | None = None
        self.notes_: list[str] = []
        self.n_features_in_, self.effective_parameters_ = 0, 0.0
        return self

    def _fit_per_class(
        self, features: FeatureMap, X: Rows, candidates: BoolArray, voters: Voters | None = None
    ) -> None:
        seed = as_seed(self.random_state)
        audited = sample_rows(len(candidates), _AUDITED_ROWS, seed)
        first: FloatArray = (uniform_confidence(candidates) if voters is None else voters.first_labels).astype(
            self._dtype
        )
        recipes = self._recipes(features, len(first), seed)
        self.notes_ = recipes[0].notes("Jury", candidates)
        smooth, *peaked = Bench.one_for_each(recipes, X, candidates, audited)

        def deliberate(bench: Bench, n_rounds: int) -> FloatArray:
            logits = partial(self._logits, bench, candidates, voters, audited, self.sharpness)
            return self._deliberate(logits, first, candidates, n_rounds)

        bench = smooth
        if peaked:
            bench = _best_blend(smooth, peaked[0], deliberate(smooth, _TRIAL_ROUNDS), candidates, audited)
        labels = deliberate(bench, self.n_rounds)
        self._regressors = [regressor.in_float64() for regressor in bench.regressors(labels)]
        self.effective_parameters_ = bench.effective_parameters

        held_out = bench.scores(labels)
        self._calibrated_sharpness = _CAUTION * calibrate(held_out[audited], candidates[audited]).sharpness
        # The rounds stay soft so that a wrong guess can be undone. The verdict may be as sure as the scores deserve.
        sharpness = max(self.sharpness, _CAUTION_AMONG_CANDIDATES * self._calibrated_sharpness)
        logits = self._logits(bench, candidates, voters, audited, sharpness, labels).astype(float)
        # The rounds make neighbours agree even on random features, so only the scores before them can show that.
        if features.is_shared and not predicts_sets(bench.scores(first), first):
            self.notes_.append(FEATURES_TELL_NOTHING)
            self._calibrated_sharpness = 1.0
            logits = logits * TIE_BREAKING if voters is None else logits
        self.confidence_ = _verdict(logits, candidates, voters)
        self.held_out_proba_ = self._probabilities(held_out) if features.is_shared else None

    def _deliberate(
        self, logits: Callable[[FloatArray], FloatArray], labels: FloatArray, candidates: BoolArray, n_rounds: int
    ) -> FloatArray:
        """Return each row's soft label after some rounds."""
        for index in range(n_rounds):
            checkpoint("retraining", index / n_rounds)
            # Moving only halfway keeps two neighbours from swapping their labels in every round.
            labels = (labels + softmax_within(logits(labels), candidates)) / 2
        return labels

    def _logits(
        self,
        bench: Bench,
        candidates: BoolArray,
        voters: Voters | None,
        audited: IntArray,
        sharpness: float,
        labels: FloatArray,
    ) -> FloatArray:
        scores = bench.scores(labels, self.leave_out)
        bonus = _bonus_for_rarity(labels, candidates) if self.balance else 0
        if voters is None:
            return sharpness * scores + bonus
        evidence: FloatArray = voters.evidence(labels).astype(self._dtype)
        trust = trust_in_features(self.sharpness * scores[audited], evidence[audited])
        return trust * (sharpness * scores + bonus) + evidence

    def _recipes(self, features: FeatureMap, n_rows: int, seed: int) -> list[Recipe]:
        count = self._landmark_count(n_rows, features.is_shared)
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

    def _validated(self, X: Any, reset: bool) -> Rows:
        if not reset and not self.n_features_in_:
            raise ValueError("This Jury was fitted on votes alone, so it can't judge new rows. See its confidence_.")
        return super()._validated(X, reset)

    def _scores(self, X: Rows) -> FloatArray:
        return summed_scores(self._regressors, X, self.confidence_.shape[1])

    def _probabilities(self, scores: FloatArray) -> FloatArray:
        return softmax(self._calibrated_sharpness * scores.astype(float), axis=1)


def _verdict(logits: FloatArray, candidates: BoolArray, voters: Voters | None) -> FloatArray:
    """People share their mistakes, so n votes are worth only about √n independent ones."""
    n_votes = 1 if voters is None else np.maximum(voters.counts.sum(axis=1, keepdims=True), 1)
    return softmax_within(logits / np.sqrt(n_votes), candidates)


def _best_blend(smooth: Bench, peaked: Bench, labels: FloatArray, candidates: BoolArray, audited: IntArray) -> Bench:
    """Return the mix of kernels whose scores put most weight on each row's candidates."""
    by_smooth, by_peaked = (bench.scores(labels)[audited] for bench in (smooth, peaked))

    def log_likelihood(share: float) -> float:
        return calibrate((1 - share) * by_smooth + share * by_peaked, candidates[audited]).log_likelihood

    return smooth.blended(peaked, max(_PEAKED_SHARES, key=log_likelihood))


def _bonus_for_rarity(labels: FloatArray, candidates: BoolArray) -> FloatArray:
    """For each class. Where false candidates are random, a rare class is simply unlikely, and gets nothing."""
    strength = 0.5 * (1 - 2 / max(company_dispersion(labels, candidates), 2))
    return -strength * np.log(labels.mean(axis=0) + 1e-4)
