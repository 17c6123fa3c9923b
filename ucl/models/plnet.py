"""PLNet: a small network, trained by gradient descent on a partial-label loss.

Each loss is a mean over rows, and treats its weights as constants in the gradient.
"""

from collections.abc import Callable, Iterator
from dataclasses import KW_ONLY, dataclass
from itertools import pairwise
from typing import Annotated, Any, NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike
from scipy.linalg import get_blas_funcs
from scipy.sparse.linalg import LinearOperator
from scipy.special import expit, log_softmax, logsumexp

from ucl._numerics.arrays import BoolArray, FloatArray, IntArray, Rows
from ucl._numerics.candidates import softmax_within, top_candidate, uniform_confidence
from ucl._runtime.environment import checkpoint
from ucl._runtime.threads import row_blocks
from ucl.models.base import PartialLabelClassifier
from ucl.models.estimator import COUNT, NON_NEGATIVE, POSITIVE, WHOLE, as_seed, one_of, or_none

_LEVERAGE = 2
"""LWS's β: how much more a non-candidate's loss counts than a candidate's."""


class Loss(NamedTuple):
    measure: Callable[[FloatArray, BoolArray, FloatArray], tuple[float, FloatArray]]
    """From logits, candidates and weights: the loss, and its gradient by the logits."""
    renew: Callable[[FloatArray, BoolArray], FloatArray] | None = None
    """From logits and candidates: the weights of the next step."""
    start: Callable[[BoolArray], FloatArray] = uniform_confidence


def _cross_entropy(logits: FloatArray, candidates: BoolArray, weights: FloatArray) -> tuple[float, FloatArray]:
    log_shares = log_softmax(logits, axis=1)
    return -float((weights * log_shares).sum()) / len(logits), (np.exp(log_shares) - weights) / len(logits)


def _set_likelihood(logits: FloatArray, candidates: BoolArray, weights: FloatArray) -> tuple[float, FloatArray]:
    log_shares = log_softmax(logits, axis=1)
    loss = -float(logsumexp(np.where(candidates, log_shares, -np.inf), axis=1).mean())
    return loss, (np.exp(log_shares) - softmax_within(logits, candidates)) / len(logits)


def _leveraged(logits: FloatArray, candidates: BoolArray, weights: FloatArray) -> tuple[float, FloatArray]:
    high = expit(logits)
    loss = float((weights * np.where(candidates, 1 - high, _LEVERAGE * high)).sum())
    slopes = weights * high * (1 - high)
    return loss / len(logits), np.where(candidates, -slopes, _LEVERAGE * slopes) / len(logits)


def _shares_on_either_side(logits: FloatArray, candidates: BoolArray) -> FloatArray:
    return softmax_within(logits, candidates) + softmax_within(logits, ~candidates)


def _even_over_all_classes(candidates: BoolArray) -> FloatArray:
    return np.full(candidates.shape, 1 / candidates.shape[1])


def _most_activated(logits: FloatArray, candidates: BoolArray) -> FloatArray:
    """The authors mask by multiplying, and so pick a non-candidate where all candidates' values are negative."""
    best = top_candidate(logits * np.abs(1 - logits), candidates)
    return (best[:, None] == np.arange(logits.shape[1])).astype(logits.dtype)


LOSSES = {
    "average": Loss(_cross_entropy),
    "cc": Loss(_set_likelihood),
    "proden": Loss(_cross_entropy, softmax_within),
    "lws": Loss(_leveraged, _shares_on_either_side, _even_over_all_classes),
    "cavl": Loss(_cross_entropy, _most_activated),
}


@dataclass(eq=False, repr=False)
class PLNet(PartialLabelClassifier):
    """A linear model, or a network with one hidden layer, trained by Adam on a partial-label loss.

    It centres the features and scales them as a whole, which leaves standardized ones as they are.

    Parameters
    ----------
    loss : {"proden", "cc", "lws", "cavl", "average"}, default="proden"
        "average" trusts all candidates alike. "cc" raises their total probability. "proden" weighs them by the
        model's own probabilities, "lws" also pushes down the likeliest non-candidates, and "cavl" keeps just one.
    hidden_units : int, default=0
        The size of the hidden ReLU layer; 0 for a linear model.
    n_steps : int, default=300
        The number of gradient steps.
    learning_rate : float, default=0.02
        Adam's step size.
    weight_decay : float, default=0.01
        The L2 penalty, added to the gradient.
    batch_size : int, default=None
        The rows of each step; None for all.
    random_state : int, RandomState or None, default=0
        Draws the hidden layer's first weights, and the batches.

    Attributes
    ----------
    classes_ : ndarray of shape (n_classes,)
        What `predict` returns: the labels, or after a fit on a matrix its column numbers.
    confidence_ : ndarray of shape (n_samples, n_classes)
        The training rows' probabilities, renormalised over their candidates.
    loss_curve_ : list of float
        The loss before each step so far.

    References
    ----------
    Feng et al., "Provably Consistent Partial-Label Learning", NeurIPS 2020 (CC). Lv et al., "Progressive Identification
    of True Labels for Partial-Label Learning", ICML 2020 (PRODEN). Wen et al., "Leveraged Weighted Loss for Partial
    Label Learning", ICML 2021 (LWS). Zhang et al., "Exploiting Class Activation Value for Partial-Label Learning",
    ICLR 2022 (CAVL).

    Examples
    --------
    >>> from ucl import PLNet
    >>> from ucl.datasets import load_dataset, make_partial
    >>> data = load_dataset("iris")
    >>> candidates = make_partial(data.y, r=1)
    >>> PLNet("cc").fit(data.X, candidates).score(data.X, data.y) > 0.9
    True
    >>> [len(model.loss_curve_) for model in PLNet().fit_in_steps(data.X, candidates, every=100)]
    [100, 200, 300]
    """

    _works_on_sparse = True
    _sharpness = 1

    loss: Annotated[str, one_of(*LOSSES)] = "proden"
    hidden_units: Annotated[int, WHOLE] = 0
    _: KW_ONLY
    n_steps: Annotated[int, COUNT] = 300
    learning_rate: Annotated[float, POSITIVE] = 0.02
    weight_decay: Annotated[float, NON_NEGATIVE] = 0.01
    batch_size: Annotated[int | None, or_none(COUNT)] = None
    random_state: Any = 0

    def fit_in_steps(self, X: ArrayLike, y: Any, every: int = 1) -> Iterator[Self]:
        """Fit, and pause on the way. Running it to its end gives the same model as `fit`.

        Parameters
        ----------
        X : {array-like, sparse matrix} of shape (n_samples, n_features)
            The training rows.
        y : array-like of shape (n_samples, n_classes) or (n_samples,)
            In any form that `fit` takes.
        every : int, default=1
            The gradient steps between two pauses.

        Returns
        -------
        iterator of PLNet
            This estimator at each pause, ready to predict.
        """
        if not COUNT.accepts(every):
            raise ValueError(f"every must be {COUNT.expected}; got {every!r}.")
        return self._train(*self._read_training_set(X, y), every)

    def _fit(self, X: Rows, candidates: BoolArray) -> None:
        next(self._train(X, candidates, self.n_steps))

    def _train(self, X: Rows, candidates: BoolArray, every: int) -> Iterator[Self]:
        rng, loss = np.random.default_rng(as_seed(self.random_state)), LOSSES[self.loss]
        self._centre = X.mean(axis=0)
        variances = X.var(axis=0) if isinstance(X, np.ndarray) else X.power(2).mean(axis=0) - self._centre**2
        self._spread = float(np.sqrt(abs(variances.mean()))) or 1.0
        self._network = network = Network(X.shape[1], self.hidden_units, candidates.shape[1], rng)
        self.loss_curve_: list[float] = []
        optimiser = Adam(network.parameters, self.learning_rate, self.weight_decay)
        whole, weights = self._scaled(X, np.float32), loss.start(candidates).astype(np.float32)
        batches = _batches(X.shape[0], self.batch_size, rng)

        def passes() -> Iterator[float]:
            """Take a step each time, and yield its loss. On all rows, one forward pass serves two steps."""
            last_inputs, logits = network.forward(whole)
            for rows in batches:
                inputs = whole if isinstance(rows, slice) else self._scaled(X[rows], np.float32)
                if inputs is not whole:
                    last_inputs, logits = network.forward(inputs)
                value, gradient = loss.measure(logits, candidates[rows], weights[rows])
                optimiser.step(network.gradients(inputs, last_inputs, gradient))
                last_inputs, logits = network.forward(inputs)
                if loss.renew:
                    weights[rows] = loss.renew(logits, candidates[rows])
                yield value

        steps = passes()
        for start in range(0, self.n_steps, every):
            with self._threads():
                for index in range(start, min(start + every, self.n_steps)):
                    checkpoint("training", index / self.n_steps)
                    self.loss_curve_.append(next(steps))
                self.confidence_ = softmax_within(self._scores(X), candidates)
            yield self

    def _scaled(self, X: Rows, dtype: type = np.float64) -> Any:
        """Centred sparse rows would be dense, so they become an operator that centres its products."""
        if isinstance(X, np.ndarray):
            return ((X - self._centre) / self._spread).astype(dtype, copy=False)
        rows, centre = (X / self._spread).astype(dtype), (self._centre / self._spread).astype(dtype)
        add_outer = get_blas_funcs("ger", dtype=dtype)

        def backward(values: FloatArray) -> FloatArray:
            return add_outer(-1, values.sum(axis=0), centre, a=(rows.T @ values).T, overwrite_a=True).T

        return LinearOperator(X.shape, None, None, lambda weights: rows @ weights - centre @ weights, dtype, backward)

    def _scores(self, X: Rows) -> FloatArray:
        return np.vstack([self._network.forward(self._scaled(X[block]))[1] for block in row_blocks(X.shape[0])])


def _batches(n_rows: int, size: int | None, rng: np.random.Generator) -> Iterator[IntArray | slice]:
    """Without end. The rows are shuffled for each pass, and those left over from its last whole batch sit it out."""
    while True:
        if size is None or size >= n_rows:
            yield slice(None)
        else:
            yield from rng.permutation(n_rows)[: n_rows - n_rows % size].reshape(-1, size)


class Network:
    def __init__(self, n_inputs: int, n_hidden: int, n_outputs: int, rng: np.random.Generator) -> None:
        """A linear one starts from zero. Hidden units must differ from the start, so they are drawn as in PyTorch."""
        sizes = [n_inputs, n_hidden, n_outputs] if n_hidden else [n_inputs, n_outputs]
        self.parameters: list[FloatArray] = []
        """Each layer's weights, then its biases."""
        for fan_in, fan_out in pairwise(sizes):
            bound = fan_in**-0.5 if n_hidden else 0.0
            for shape in ((fan_in, fan_out), (fan_out,)):
                self.parameters.append(rng.uniform(-bound, bound, shape).astype(np.float32))

    def forward(self, X: FloatArray) -> tuple[FloatArray, FloatArray]:
        """The last layer's inputs, and its outputs: the logits."""
        *hidden, weights, biases = self.parameters
        inputs = np.maximum(X @ hidden[0] + hidden[1], 0) if hidden else X
        return inputs, inputs @ weights + biases

    def gradients(self, X: FloatArray, last_inputs: FloatArray, by_logits: FloatArray) -> list[FloatArray]:
        """One for each of `parameters`, from the loss's gradient by the logits."""
        of_last = [last_inputs.T @ by_logits, by_logits.sum(axis=0)]
        if len(self.parameters) == 2:
            return of_last
        by_hidden = (by_logits @ self.parameters[2].T) * (last_inputs > 0)
        return [X.T @ by_hidden, by_hidden.sum(axis=0), *of_last]


class Adam:
    """Kingma and Ba 2015, with the weight decay added to the gradient, as in PyTorch. It overwrites its arrays."""

    def __init__(self, parameters: list[FloatArray], learning_rate: float, weight_decay: float) -> None:
        self._parameters, self._learning_rate, self._weight_decay = parameters, learning_rate, weight_decay
        self._means = [np.zeros_like(parameter) for parameter in parameters]
        self._squares = [np.zeros_like(parameter) for parameter in parameters]
        self._n_steps = 0

    def step(self, gradients: list[FloatArray]) -> None:
        self._n_steps += 1
        rate, bias = self._learning_rate / (1 - 0.9**self._n_steps), (1 - 0.999**self._n_steps) ** 0.5
        for parameter, gradient, mean, square in zip(
            self._parameters, gradients, self._means, self._squares, strict=True
        ):
            gradient += self._weight_decay * parameter
            mean *= 0.9
            mean += 0.1 * gradient
            square *= 0.999
            square += 0.001 * np.square(gradient, out=gradient)
            parameter -= rate * bias * mean / (np.sqrt(square, out=gradient) + 1e-8 * bias)
