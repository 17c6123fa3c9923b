"""The paper's six equations, with one row's numbers in them. Class names stay out of the LaTeX."""

from collections.abc import Iterable

import numpy as np

from ucl._parameters import TAU_HIGH, TAU_LOW
from ucl.datasets.record import row_name
from ucl.figures.style import REGION_MARKS, shortened
from ucl.panels.values import Caption, Equation, Heading, Value
from ucl.panels.view import View
from ucl.stages.prototypes import cluster_counts
from ucl.stages.regions import Region
from ucl.stages.strategies import as_strategy, cuts_of
from ucl.trials.live import LiveTrial
from ucl.trials.settings import Settings

# Under other strategies, τl and τh are not values of a row's confidence, or do not decide its region.
_CUT_BY_CONFIDENCE = ("pun", "pn", "u-joins-p", "u-dropped")
_OF_PROPAGATION = 3
"""The first equations, which a user's disambiguator replaces."""


def equations_of(view: View, row: int, label: int) -> Value:
    n_made, n_wanted = len(view.stages.prototypes.by_class[label]), sum(_counts(view.trial, label).values())
    shortfall = (
        f"Eq. 5 asks for {n_wanted:,} prototypes in all, and Eq. 6 has {n_made:,}. A cluster that ends up empty gives "
        "none, as often happens at a small σ, and a large region's number is capped."
    )
    return [
        Heading("The equations", f"i is {shortened(row_name(view.data, row))}, j is “{view.data.class_names[label]}”"),
        _worked_equations(view.trial, row, label),
        Caption(shortfall) if n_made != n_wanted else None,
    ]


def _counts(trial: LiveTrial, label: int) -> dict[Region, int]:
    return cluster_counts(trial.stages.region_sizes[label].tolist(), trial.settings.rho)


def _listed(values: Iterable[float], most: int = 3, digits: int = 3) -> str:
    shown = [f"{value:.{digits}f}" for value in values]
    return ", ".join(shown[:most] + [r"\dots"] * (len(shown) > most))


def _worked_equations(trial: LiveTrial, row: int, label: int) -> list[Equation]:
    stages, beta = trial.stages, trial.settings.beta
    near, weights = stages.graph.neighbours[row], stages.graph.weights[row]
    heard = weights @ stages.confidence[near]
    start = stages.candidates[row] / stages.candidates[row].sum()
    mixed = (beta * heard + (1 - beta) * start) * stages.candidates[row]
    region = Region(stages.regions[row, label])
    formulas = {
        "its neighbours' weights": [
            rf"w_{{ia}} \propto e^{{-d_{{ia}}^2 / 2s^2}},\ s = {stages.graph.bandwidth:.3g}:",
            rf"d = ({_listed(stages.graph.distances[row], digits=2)})",
            rf"\to w = ({_listed(weights)})",
        ],
        "one more round": [
            r"\tilde F_{ij} = \beta \sum_a w_{ia} F_{aj} + (1 - \beta) P_{ij}",
            rf"= {beta:g} \cdot {heard[label]:.3f} + {1 - beta:.2g} \cdot {start[label]:.3f} = {mixed[label]:.3f}",
        ],
        "rescaled over its candidates": [
            r"F_{ij} = \tilde F_{ij} / \sum_{l \in S_i} \tilde F_{il}",
            rf"= {mixed[label]:.3f} / {mixed.sum():.3f} = {mixed[label] / mixed.sum():.3f}",
        ],
        "its region": _region_formula(trial.settings, region, stages.confidence[row, label]),
        "prototypes to make": _count_formula(trial, label),
        "its features for j": _feature_formula(trial, row, label),
    }
    equations = [Equation(f"Eq. {at} · {title}", parts) for at, (title, parts) in enumerate(formulas.items(), start=1)]
    return equations[_OF_PROPAGATION:] if trial.settings.disambiguator else equations


def _region_formula(settings: Settings, region: Region, confidence: float) -> list[str]:
    """Place the confidence among the cuts that the strategy uses."""
    if region == Region.ALL:
        return [r"\text{no partition}"]
    strategy, confidence = as_strategy(settings.partition), round(confidence, 12)
    test = rf"F_{{ij}} = {confidence:.3f}"
    if strategy.name not in _CUT_BY_CONFIDENCE:
        return [f"{test},", rf"\text{{{REGION_MARKS[region].title} by this strategy's rule}}"]
    cuts = cuts_of(strategy)
    high, low = rf"\tau_h = {settings.tau_high:g}", rf"\tau_l = {settings.tau_low:g}"
    if TAU_HIGH.name in cuts and confidence > settings.tau_high:
        test = rf"{test} \gt {high}"
    elif TAU_LOW.name in cuts and confidence < settings.tau_low:
        test = rf"{test} \lt {low}"
    else:
        test = rf"{low} \le {test}" if TAU_LOW.name in cuts else test
        test = rf"{test} \le {high}" if TAU_HIGH.name in cuts else test
    outcome = r"\text{dropped}" if region == Region.DROPPED else rf"x_i \in {REGION_MARKS[region].letter}_j"
    return [test, rf"\Rightarrow {outcome}"]


def _count_formula(trial: LiveTrial, label: int) -> list[str]:
    rho, sizes, made = trial.settings.rho, trial.stages.region_sizes[label].tolist(), _counts(trial, label)
    if Region.ALL in made:
        return [rf"\lceil \rho n \rceil = \lceil {rho:g} \cdot {sizes[Region.ALL]} \rceil = {made[Region.ALL]}"]
    positive, negative, uncertain = sizes[:3]
    paired = made.get(Region.POSITIVE, made.get(Region.NEGATIVE, 0))
    of_sides = [
        r"m_j = \lceil \rho \min(\lvert P_j \rvert, \lvert N_j \rvert) \rceil",
        rf"= \lceil {rho:g} \cdot {min(positive, negative)} \rceil = {paired},",
    ]
    if not (positive and negative):
        of_sides = [rf"m_j = {paired} \text{{ (one side is empty)}},"]
    n_uncertain = made.get(Region.UNCERTAIN, 0)
    return [
        *of_sides,
        rf"c_j = \lceil \rho \lvert U_j \rvert \rceil = \lceil {rho:g} \cdot {uncertain} \rceil = {n_uncertain}",
    ]


def _feature_formula(trial: LiveTrial, row: int, label: int) -> list[str]:
    stages, groups = trial.stages, []
    for region, clusters in stages.prototypes.by_class[label].clusters.items():
        values = _listed(np.linalg.norm(clusters.centres - stages.X[row], axis=1), 2, 2)
        weighted = rf"{trial.settings.alpha:g} \cdot ({values})" if region == Region.UNCERTAIN else values
        groups.append(rf"\underset{{\text{{{len(clusters.centres)} to {REGION_MARKS[region].letter}}}}}{{{weighted}}}")
    return [r"\varphi_j(x_i) = [", *(f"{group}," for group in groups[:-1]), f"{groups[-1]} ]"]
