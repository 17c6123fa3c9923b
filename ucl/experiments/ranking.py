"""Which parameters matter: the study that varies them all together, and its analysis.

The shares of the variance are Sobol's, from a Gaussian process that is fitted to the scores.
"""

import math
import warnings
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import combinations
from numbers import Integral, Real
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from scipy.special import stdtrit
from scipy.stats import qmc
from sklearn.exceptions import ConvergenceWarning
from sklearn.gaussian_process import GaussianProcessRegressor
from sklearn.gaussian_process.kernels import RBF, ConstantKernel, WhiteKernel

from ucl._formats.tables import Column, Unit
from ucl._formats.words import enumerated
from ucl._numerics.arrays import FloatArray
from ucl._parameters import AUTO, TAU_HIGH, TAU_LOW, Axis
from ucl._runtime.environment import Work, checkpoint, offload
from ucl._runtime.threads import single_threaded_blas
from ucl.experiments.finding import Exhibit, Finding
from ucl.experiments.results import Results, measure_of
from ucl.experiments.significance import LEVEL
from ucl.experiments.study import Analysis, Study, Variant, bases_of, trial_of
from ucl.experiments.sweeping import axis_called, check_sweep, with_values
from ucl.figures.findings import variance_shares
from ucl.stages.strategies import RULE_PREFIX
from ucl.trials.axes import are_cuts_crossed, used_axes, value_in
from ucl.trials.specs import Splits, path_of, values_of

_CUTS_MEET_AT = 0.4
"""The shares need parameters that vary independently, so the ranges of τl and τh must not overlap."""
_LOGARITHMIC_FROM = 25
"""A range whose ends differ by this factor is sampled on a logarithmic scale."""
_SMALL_SHARE = 0.05
FEWEST_FITS = 16
LOWEST_USEFUL_R2 = 0.3
_N_GROUPS = 8
_GRID = (np.arange(64) + 0.5) / 64


def _range(axis: Axis, low: float, high: float) -> Axis:
    return replace(axis, values=(low, high), is_logarithmic=low > 0 and high / low >= _LOGARITHMIC_FROM)


def usual_ranges(start: Variant) -> list[Axis]:
    """Return an axis for each parameter that has usual values, with the ends of those as its two values."""
    axes = {name: axis for name, axis in used_axes(start.model).items() if value_in(start.model, name) != AUTO}
    ends = {name: (min(axis.values), max(axis.values)) for name, axis in axes.items()}
    if (low := TAU_LOW.name) in ends and (high := TAU_HIGH.name) in ends:
        ends |= {low: (ends[low][0], _CUTS_MEET_AT), high: (_CUTS_MEET_AT, ends[high][1])}
    return [_range(axis, *ends[name]) for name, axis in axes.items()]


def ranges_of(start: Variant, splits: Splits, given: Mapping[str, Any]) -> list[Axis]:
    """Return the usual ranges, changed by those `given`. A rule's parameter goes by its own name where it can."""
    model, ranges = start.model, {}
    for axis in usual_ranges(start):
        path, own = path_of(model, axis.name), axis.name.removeprefix(RULE_PREFIX)
        ranges[path] = replace(axis, name=own) if path_of(model, own) == path else axis
    for name, bounds in given.items():
        ranges.pop(path := path_of(model, name), None)
        is_pair = np.shape(bounds) == (2,) and all(isinstance(each, Real) and math.isfinite(each) for each in bounds)
        if is_pair and bounds[0] < bounds[1]:
            ranges[path] = _range(axis_called(start, name), *bounds)
        elif bounds is not None:
            raise ValueError(f"The range of {name} must be two numbers, the lower first; got {bounds!r}.")
    if not ranges:
        example = next((path for path, value in values_of(model).items() if isinstance(value, Real)), "name")
        raise ValueError(f'There is nothing to vary. Give ranges, as in ranges={{"{example}": (0.1, 1.0)}}.')
    ends = {axis.name: axis.values for axis in ranges.values()}
    check_sweep(start, splits, ends)
    if are_cuts_crossed(with_values(start, {name: ends[name][name.endswith(TAU_LOW.name)] for name in ends}).model):
        raise ValueError("The range of tau_low reaches above tau_high. Give both ranges, so that they don't overlap.")
    return list(ranges.values())


def spread(start: Variant, ranges: Sequence[Axis], n_fits: int, splits: Splits, measure: str = "") -> Study:
    """Spread fits over the ranges by a Sobol sequence, so that any number of the first is spread evenly too.

    Each has one split, on which it is measured from `start`.
    """
    shares = qmc.Sobol(len(ranges), seed=splits.seeds[0]).random_base2(math.ceil(math.log2(n_fits)))[:n_fits]
    n_folds = len(trial_of(start, splits, splits.seeds[0]).folds)
    usable = [(seed, fold) for fold in range(n_folds) for seed in splits.seeds]
    # Consecutive Sobol points differ in a fixed pattern, so a fixed cycle of splits would follow some parameter.
    rounds = np.tile(np.arange(len(usable)), (math.ceil(n_fits / len(usable)), 1))
    variants = [replace(start, name="usual", place=(None,) * len(ranges))]
    for row, split in zip(shares, np.random.default_rng(0).permuted(rounds, axis=1).flat, strict=False):
        place = tuple(map(_value_at, ranges, row.tolist()))
        moved = with_values(start, {axis.name: value for axis, value in zip(ranges, place, strict=True)})
        variants.append(replace(moved, name=str(len(variants)), place=place, only_split=usable[split]))
    question = f"Which settings of {start.title} matter"
    return Study(
        variants,
        "usual",
        measure,
        splits,
        name="importance",
        question=question,
        axes=ranges,
        analysis=Analysis.IMPORTANCE,
    )


def _value_at(axis: Axis, share: float) -> float:
    low, high = axis.values
    value = low * (high / low) ** share if axis.is_logarithmic else low + share * (high - low)
    return round(value) if isinstance(low, Integral) and isinstance(high, Integral) else float(f"{value:.4g}")


def _shares_of_range(axis: Axis, values: FloatArray) -> FloatArray:
    scaled, low, high = (
        np.log(each) if axis.is_logarithmic else each for each in (values, min(axis.values), max(axis.values))
    )
    return (scaled - low) / (high - low)


def ranking(results: Results) -> Finding:
    """Give each of the study's axes its share of the variance in the variants' changes from the reference."""
    conclusion = results.conclusion or _conclusion(results)
    table = pd.DataFrame(conclusion["shares"]).set_axis([row["parameter"] for row in conclusion["shares"]])
    titles = pd.Series({axis.name: axis.short_label for axis in results.study.axes})[table.index]
    conclusion = {
        "sentence": _sentence(table, titles),
        "titles": titles.tolist(),
        **conclusion,
    }  # a saved sentence stays
    results = replace(results, study=replace(results.study, analysis=Analysis.IMPORTANCE), conclusion=conclusion)
    columns = [
        Column("Parameter", titles),
        *(Column(title, [f"{end:g}" for end in table[name]]) for title, name in (("From", "low"), ("To", "high"))),
        Column("Scale", table["scale"]),
        Column("Share alone", table["alone"], Unit.SHARE, table["alone_interval"], "95% interval"),
        Column("With others", table["with_others"], Unit.SHARE, table["with_others_interval"], "95% interval"),
    ]
    figure = variance_shares(table, titles.tolist(), measure_of(results))
    reading = "Each parameter's share of the variance, with its 95% interval. Other ranges would give other shares."
    exhibit = Exhibit("shares", figure, reading, 106 + 30 * max(len(table), 3), columns)
    source = f"The shares come from a smooth model of the fits, with an R² of {table['r2'].iloc[0]:.2f} on unseen ones."
    return Finding(
        results, str(conclusion["sentence"]), table, tables={"shares": columns}, exhibits=[exhibit], remarks=[source]
    )


def _conclusion(results: Results) -> dict[str, Any]:
    study, measure, bases = results.study, measure_of(results), bases_of(results.study)
    scores: dict[tuple[Any, ...], float] = {
        (fit.variant, fit.seed, fit.fold): fit.metrics.value_of(measure) for fit in results.fits
    }
    changes = defaultdict(list)
    for (position, *split), score in scores.items():
        if bases[position] != position and np.isfinite(change := score - scores.get((bases[position], *split), np.nan)):
            changes[position].append(change)
    if len(changes) < FEWEST_FITS or not study.axes:
        raise ValueError(
            f"A ranking needs {FEWEST_FITS} combinations of values that could be fitted, and there are {len(changes)}. "
            "Try more, or narrow the ranges to values that the method accepts."
        )
    positions = sorted(changes)
    places = np.array([study.variants[position].place for position in positions], dtype=float)
    in_cube = np.column_stack(list(map(_shares_of_range, study.axes, places.T)))
    found = offload(Work(influence, in_cube, (np.array([np.mean(changes[at]) for at in positions]),), 1, 2**24))
    names = [axis.name for axis in study.axes]
    pairs = found.shares.of_pairs + found.shares.of_pairs.T - np.eye(len(study.axes))
    table = pd.DataFrame(
        {
            "parameter": names,
            "alone": found.shares.alone,
            "alone_interval": found.intervals.alone,
            "with_others": found.shares.with_others,
            "with_others_interval": found.intervals.with_others,
            "interacts_with": [names[other] if len(names) > 1 else None for other in pairs.argmax(axis=1)],
            "interaction": np.maximum(pairs.max(axis=1), 0),
            "low": [min(axis.values) for axis in study.axes],
            "high": [max(axis.values) for axis in study.axes],
            "scale": ["log" if axis.is_logarithmic else "linear" for axis in study.axes],
            "r2": found.r2,
            "can_rank": found.can_rank,
        }
    )
    return {"shares": table.sort_values("alone", ascending=False, kind="stable").to_dict("records")}


def _sentence(table: pd.DataFrame, titles: pd.Series) -> str:
    if not table["can_rank"].all():
        return "The fit is too poor to rank: chance may outweigh the settings here. More fits or wider ranges may help."
    is_large = (table["alone"] >= _SMALL_SHARE) | (table["alone"] == table["alone"].max())
    parts = [f"{titles[name]} ({share:.0%})" for name, share in table.loc[is_large, "alone"][:4].items()]
    social = titles[~is_large & (table["with_others"] - table["with_others_interval"] >= _SMALL_SHARE)]
    only_with_others = f"; only with others does {' or '.join(social[:2])} matter" if len(social) else ""
    return f"The variance comes most from {enumerated(parts)}{only_with_others}."


class Shares(NamedTuple):
    alone: FloatArray
    with_others: FloatArray
    """Each parameter's share alone and in all its interactions."""
    of_pairs: FloatArray
    """(d, d), above the diagonal: the share of two parameters together, beyond their shares alone."""


class Influence(NamedTuple):
    shares: Shares
    intervals: Shares
    """Half-widths, at 95%."""
    r2: float
    """The share of the scores' variance that the surrogate predicts for fits that it has not seen."""

    @property
    def can_rank(self) -> bool:
        return self.r2 >= LOWEST_USEFUL_R2


def influence(places: FloatArray, scores: FloatArray) -> Influence:
    """Fit the surrogate again without each eighth of the fits. That gives its R², and jackknife intervals."""
    groups = np.arange(len(scores)) * _N_GROUPS // len(scores)
    predicted, without = np.zeros(len(scores)), []
    with single_threaded_blas():
        for group in range(_N_GROUPS):
            checkpoint("surrogate", group / _N_GROUPS)
            process = _fitted(places[groups != group], scores[groups != group])
            predicted[groups == group] = process.predict(places[groups == group])
            without.append(_shares_of(process))
        whole = _shares_of(_fitted(places, scores))
    factor = stdtrit(_N_GROUPS - 1, 1 - LEVEL / 2) * np.sqrt(_N_GROUPS - 1)
    intervals = Shares(*(np.minimum(factor * np.std(each, axis=0), 1) for each in zip(*without, strict=True)))
    r2 = 1 - np.mean((scores - predicted) ** 2) / scores.var() if np.ptp(scores) else 0.0
    return Influence(whole, intervals, float(r2))


def _fitted(places: FloatArray, scores: FloatArray) -> GaussianProcessRegressor:
    kernel = ConstantKernel(1, (0.01, 100)) * RBF(np.ones(places.shape[1]), (0.1, 30)) + WhiteKernel(0.2, (1e-4, 10))
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", ConvergenceWarning)  # a parameter without effect ends at its longest scale
        return GaussianProcessRegressor(kernel, normalize_y=True).fit(places, scores)


def _shares_of(process: GaussianProcessRegressor) -> Shares:
    """Integrate the surrogate one parameter at a time, which its product kernel allows.

    `scipy.stats.sobol_indices` would add sampling noise, and gives no shares of pairs.
    """
    places, weights = process.X_train_, process.alpha_
    n_parameters = places.shape[1]
    scales = np.broadcast_to(process.kernel_.k1.k2.length_scale, n_parameters)
    bumps = np.exp(-0.5 * ((_GRID[:, None, None] - places) / scales) ** 2).transpose(2, 1, 0)
    varying = bumps @ bumps.transpose(0, 2, 1) / len(_GRID)
    averaged = bumps.mean(axis=2)[:, :, None] * bumps.mean(axis=2)[:, None, :]

    def mean_square(kept: set[int]) -> float:
        """Of the surrogate, after all parameters but the `kept` are averaged out."""
        factors = [varying[each] if each in kept else averaged[each] for each in range(n_parameters)]
        return float(weights @ np.prod(factors, axis=0) @ weights)

    everything, base = set(range(n_parameters)), mean_square(set())
    variance = mean_square(everything) - base

    def share(kept: set[int]) -> float:
        return (mean_square(kept) - base) / variance if variance > 0 else 0.0

    alone = np.array([share({each}) for each in everything])
    with_others = np.array([share(everything) - share(everything - {each}) for each in everything])
    of_pairs = np.zeros((n_parameters, n_parameters))
    for one, other in combinations(everything, 2):
        of_pairs[one, other] = share({one, other}) - alone[one] - alone[other]
    return Shares(*(np.clip(each, 0, 1) for each in (alone, np.maximum(with_others, alone), of_pairs)))
