"""`importance`: which parameters matter."""

import warnings
from collections.abc import Mapping
from dataclasses import replace
from numbers import Integral, Real
from typing import Any

import numpy as np
import pandas as pd

from ucl._parameters import RIDGE, Axis
from ucl.datasets.record import Dataset
from ucl.experiments.conclusions import Conclusion
from ucl.experiments.influence.ranges import Range, given_range, places, spread_tasks, usual_ranges
from ucl.experiments.influence.ranking import ranked, too_poor, verdict
from ucl.experiments.influence.surrogate import FEWEST_FITS, influence
from ucl.experiments.notebook.saving import keep_record
from ucl.experiments.results.pairing import score_column
from ucl.experiments.setup.axes import are_cuts_crossed, check_sweep, in_full, used_axes
from ucl.experiments.setup.calls import describe_model
from ucl.experiments.setup.designs import Run, Study
from ucl.experiments.setup.methods import build_model
from ucl.experiments.setup.settings import Settings
from ucl.experiments.studies.protocol import Protocol, Source, as_method, name_of_method, only_dataset, settings_like
from ucl.experiments.studies.tasks import plan_tasks
from ucl.models.foreign import arguments_of, full_name
from ucl.stages.strategies import RULE_PREFIX


def importance(
    method: Any,
    dataset: Source,
    *,
    fits: int = 128,
    ranges: Mapping[str, tuple[float, float] | None] | None = None,
    **protocol: Any,
) -> pd.DataFrame:
    """Vary all of a method's parameters together, and give each one's share of the variance in its held-out score.

    The fits are spread over the ranges by a Sobol sequence. Each runs on one split, and is measured from the method's
    own score there. A Gaussian process is fitted to them, and the shares are its Sobol indices.

    Parameters
    ----------
    method : estimator or str
        As one of `compare`'s methods.
    dataset : str, path, DataFrame or Dataset
        A built-in name, a file, or your own data.
    fits : int, default=128
        How many combinations of values to try; at least 16.
    ranges : dict of str to tuple, default=None
        The lowest and highest value of further parameters, or in place of a usual range; None holds one still. Two
        whole numbers give whole values. UCL's sliders, the ridge and a rule's own parameters have usual ranges.
    **protocol : dict
        Any of `compare`'s keyword arguments but `tune`.

    Returns
    -------
    DataFrame of shape (n_parameters, 12)
        A row for each `parameter`, the most important first: its share `alone`, and `with_others` which adds all its
        interactions, each with the half-width of its 95% interval; the parameter that it `interacts_with` most, and
        that pair's `interaction`; its range from `low` to `high`, on its `scale`; and the surrogate's `r2` on fits
        that it has not seen. Under 0.3, `can_rank` is False, and there is a warning.

    References
    ----------
    Sobol, "Global Sensitivity Indices for Nonlinear Mathematical Models and Their Monte Carlo Estimates", 2001.

    Examples
    --------
    >>> from ucl.experiments import importance
    >>> importance("sure", "fashion", fits=32, folds=2, train_size=200).index[0]
    'ridge'
    """
    if not isinstance(fits, Integral) or fits < FEWEST_FITS:
        raise ValueError(f"fits must be a whole number of at least {FEWEST_FITS}; got {fits!r}.")
    name, chosen = name_of_method(method), Protocol.of(protocol)
    estimator = as_method(name, method)

    def design(settings: Settings, data: Dataset) -> list[Run]:
        return [Run(Study.IMPORTANCE, "usual", name, settings.with_changes(method=estimator))]

    usual = plan_tasks(chosen.plans([only_dataset(dataset)], design))[:fits]
    settings, data = usual[0].run.settings, usual[0].source
    spans = _ranges(settings, data, ranges or {})
    at = places(len(spans), fits, settings.seed)
    pairs = spread_tasks(usual, spans, at)
    table = chosen.measure([*usual, *(task for task, _ in pairs)])
    scores = table[score_column(table)].to_numpy()
    changes = scores[len(usual) :] - scores[[usual.index(base) for _, base in pairs]]
    if (is_scored := np.isfinite(changes)).sum() < FEWEST_FITS:
        raise ValueError(f"Only {is_scored.sum()} fits succeeded. Narrow the ranges to values that {name} accepts.")
    found = influence(at[is_scored], changes[is_scored])
    if not found.can_rank:
        warnings.warn(too_poor(found), UserWarning, stacklevel=2)
    named = {_shortest(settings, data, name): each for name, each in spans.items()}
    shares = ranked(found, named)
    conclusion = Conclusion(shares, verdict(found, named), [named[name].axis.short_label for name in shares.index])
    call = chosen.describe("importance", method, dataset, fits=fits, ranges=ranges)
    keep_record(shares, replace(conclusion.record(describe_model(method), settings), origin=call))
    return shares


def _ranges(settings: Settings, data: Dataset, given: Mapping[str, Any]) -> dict[str, Range]:
    """Return the ranges by the names that `with_values` takes."""
    model = build_model(settings, data)
    like = settings_like(model, settings, data) if not isinstance(settings.method, str) else settings
    axes = used_axes(like) if like else {}
    if settings.ridge != RIDGE.default:  # each fit chooses its own
        axes.pop(RIDGE.name, None)
    spans = usual_ranges(axes)
    for name, bounds in given.items():
        full = next((each for each in (name, RULE_PREFIX + name) if each in spans), in_full(settings, name))
        spans.pop(full, None)
        if bounds is not None:
            spans[full] = given_range(Axis(full, full, ()), bounds)
    if not spans:
        numbers = [name for name, value in arguments_of(model).items() if isinstance(value, Real)]
        raise ValueError(
            f'There is nothing to vary. Give ranges, as in ranges={{"{(numbers or ["name"])[0]}": (0.1, 1.0)}}.'
        )
    check_sweep(settings, {name: (each.low, each.high) for name, each in spans.items()}, data)
    extremes = {name: each.high if name.endswith("tau_low") else each.low for name, each in spans.items()}
    if are_cuts_crossed(settings, extremes, data):
        raise ValueError("The range of tau_low reaches above tau_high. Give both ranges, so that they don't overlap.")
    return spans


def _shortest(settings: Settings, data: Dataset, name: str) -> str:
    """A rule's parameter goes by its own name, unless UCL has one of that name too."""
    own = name.removeprefix(RULE_PREFIX)
    return own if full_name(build_model(settings, data), own).endswith(name) else name
