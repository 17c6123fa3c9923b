"""A network with at most one hidden ReLU layer, and Adam to train it."""

from itertools import pairwise

import numpy as np

from ucl._numerics.arrays import FloatArray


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
