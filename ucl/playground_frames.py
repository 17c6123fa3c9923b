"""A method's learning, round by round: what it believes of each row, and where it would draw the borders."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
from sklearn.base import clone

from ucl._numerics.arrays import BoolArray, FloatArray, IntArray
from ucl._numerics.candidates import uniform_confidence, unpack
from ucl._runtime.environment import cached
from ucl.models.plnet import PLNet
from ucl.models.ucl import UCL
from ucl.stages.strategies import partition
from ucl.trials.live import LiveTrial, beliefs_of

STEPPED_METHODS = ("ucl", "sure", "jury", "average", "cc", "proden", "lws", "cavl", "pl-knn")
N_FRAMES = 12


class Frame(NamedTuple):
    title: str
    beliefs: FloatArray
    """One for each candidate of each row."""
    winners: IntArray | None
    """The class of each of the places that were asked about; None before any learning."""


def frames(trial: LiveTrial, places: FloatArray) -> list[Frame]:
    """There are always `N_FRAMES`, so that two methods can be played side by side."""
    return cached(("rounds", *trial.key, len(places)), lambda: trial.offloaded(_frames, places))


def _frames(trial: LiveTrial, places: FloatArray) -> list[Frame]:
    candidates, new_rows = trial.candidates, trial.transform(places)
    found = [Frame("At the start", uniform_confidence(candidates)[candidates], None)]
    for title, model, believed in _stages_of_learning(trial):
        believed = beliefs_of(model, trial.X, candidates) if believed is None else believed
        found.append(Frame(f"After {title}", believed[candidates], model.predict(new_rows)))
    return found + found[-1:] * (N_FRAMES - len(found))


def _rounds_to_show(last: int) -> list[int]:
    """Most of the change is in the first ones."""
    return (
        np.unique(
            np.maximum(np.geomspace(1, max(last, 1), N_FRAMES - 1).round(), np.arange(1, N_FRAMES)).clip(max=last)
        )
        .astype(int)
        .tolist()
    )


def _stages_of_learning(trial: LiveTrial) -> Iterator[tuple[str, Any, FloatArray | None]]:
    model, X, candidates = trial.new_model(), trial.X, trial.candidates
    if isinstance(model, UCL):
        history = trial.stages.propagation.history
        for number in _rounds_to_show(len(history) - 1):
            confidence = unpack(history[number], candidates)
            yield (
                f"round {number} of propagation",
                _as_if_it_ended_with(confidence, model).fit(X, candidates),
                confidence,
            )
    elif isinstance(model, PLNet):
        shown = _rounds_to_show(model.n_steps)
        for number, _ in enumerate(model.fit_in_steps(X, candidates), start=1):
            if number in shown:
                yield f"training step {number}", model, None
    elif "n_rounds" in model.get_params():
        for number in _rounds_to_show(model.n_rounds):
            yield f"round {number}", clone(model).set_params(n_rounds=number).fit(X, candidates), None
    else:
        yield "its only step", model.fit(X, candidates), None


def _as_if_it_ended_with(confidence: FloatArray, model: UCL) -> UCL:
    """The later stages see propagation only through the regions, so a rule can give them an earlier round's."""

    def rule(_: FloatArray, candidates: BoolArray) -> IntArray:
        return partition(confidence, candidates, tau_low=model.tau_low, tau_high=model.tau_high)

    return clone(model).set_params(partition=rule)
