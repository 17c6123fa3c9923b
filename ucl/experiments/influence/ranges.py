"""The ranges over which parameters vary together, and the fits that are spread over them."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import replace
from numbers import Integral, Real
from typing import Any, NamedTuple

import numpy as np
from scipy.stats import qmc

from ucl._numerics.arrays import FloatArray
from ucl._parameters import TAU_HIGH, TAU_LOW, Axis
from ucl.experiments.setup.axes import with_values
from ucl.experiments.setup.designs import Run, Study
from ucl.experiments.studies.tasks import Task

_CUTS_MEET_AT = 0.4
"""The shares need parameters that vary independently, so the ranges of τl and τh must not overlap."""
_LOGARITHMIC_FROM = 25
"""A range whose ends differ by this factor is sampled on a logarithmic scale."""


class Range(NamedTuple):
    axis: Axis
    low: float
    high: float

    @property
    def is_logarithmic(self) -> bool:
        return self.low > 0 and self.high / self.low >= _LOGARITHMIC_FROM

    def value_at(self, place: float) -> float:
        """`place` runs from 0 to 1."""
        low, high = self.low, self.high
        value = low * (high / low) ** place if self.is_logarithmic else low + place * (high - low)
        return round(value) if isinstance(low, Integral) and isinstance(high, Integral) else float(f"{value:.4g}")


def usual_ranges(axes: Mapping[str, Axis]) -> dict[str, Range]:
    """Return the span of each axis's usual values."""
    ranges = {name: Range(axis, min(axis.values), max(axis.values)) for name, axis in axes.items()}
    low, high = (next((name for name in axes if axes[name] == cut.axis), None) for cut in (TAU_LOW, TAU_HIGH))
    if low and high:
        ranges |= {low: ranges[low]._replace(high=_CUTS_MEET_AT), high: ranges[high]._replace(low=_CUTS_MEET_AT)}
    return ranges


def given_range(axis: Axis, bounds: Any) -> Range:
    is_pair = np.shape(bounds) == (2,) and all(isinstance(each, Real) and math.isfinite(each) for each in bounds)
    if not (is_pair and bounds[0] < bounds[1]):
        raise ValueError(f"The range of {axis.name} must be two numbers, the lower first; got {bounds!r}.")
    return Range(axis, *bounds)


def places(n_parameters: int, n_fits: int, seed: int) -> FloatArray:
    """Return a Sobol sequence in the unit cube. Any number of its first rows is spread evenly too."""
    return qmc.Sobol(n_parameters, seed=seed).random_base2(math.ceil(math.log2(n_fits)))[:n_fits]


def spread_tasks(usual: Sequence[Task], ranges: Mapping[str, Range], at: FloatArray) -> list[tuple[Task, Task]]:
    """Return a fit for each place, with the `usual` fit that it is measured from. The fits take the splits in turn."""
    # Consecutive Sobol points differ in a fixed pattern, so a fixed cycle of splits would follow some parameter.
    order = np.random.default_rng(0).permuted(
        np.tile(np.arange(len(usual)), (math.ceil(len(at) / len(usual)), 1)), axis=1
    )
    pairs = []
    for number, (place, split) in enumerate(zip(at, order.flat, strict=False)):
        base = usual[split]
        values = {name: each.value_at(share) for (name, each), share in zip(ranges.items(), place, strict=True)}
        run = Run(Study.IMPORTANCE, str(number), "A combination of values", with_values(base.run.settings, values))
        pairs.append((replace(base, run=run), base))
    return pairs
