"""The paper's six equations, with one sample's numbers in them. Class names stay out of the LaTeX."""

from collections.abc import Iterable

import numpy as np
import streamlit as st

from ucl._parameters import TAU_HIGH, TAU_LOW
from ucl.dashboard.state.page_context import PageContext
from ucl.dashboard.widgets import text
from ucl.experiments.setup.settings import Settings
from ucl.experiments.trials.trial import Trial
from ucl.figures.style import REGION_MARKS
from ucl.stages.prototypes import cluster_counts
from ucl.stages.regions import Region
from ucl.stages.strategies import as_strategy, cuts_of

# Under other strategies, τl and τh are not values of a row's confidence, or do not decide its region.
_CUT_BY_CONFIDENCE = ("pun", "pn", "u-joins-p", "u-dropped")


def show(context: PageContext, row: int, label: int) -> None:
    text.heading(
        "The equations with this row's numbers", f"i is this row, and j is “{context.data.class_names[label]}”"
    )
    for number, (title, formula) in enumerate(worked_equations(context.trial, row, label), start=1):
        left, right = st.columns([1, 4], vertical_alignment="center")
        with left:
            text.caption(f"Eq. {number} · {title}")
        right.latex(formula, width="content")
    made, wanted = len(context.trial.stages.prototypes.by_class[label]), sum(_counts(context.trial, label).values())
    if made != wanted:
        text.caption(
            f"Eq. 5 asks for {wanted:,} prototypes in all, and Eq. 6 has {made:,}. A cluster that ends up empty gives "
            "none, as often happens at a small σ, and a large region's number is capped."
        )


def _counts(trial: Trial, label: int) -> dict[Region, int]:
    return cluster_counts(trial.stages.region_sizes[label].tolist(), trial.settings.rho)


def _listed(values: Iterable[float], most: int = 3, digits: int = 3) -> str:
    shown = [f"{value:.{digits}f}" for value in values]
    return r",\ ".join(shown[:most] + [r"\dots"] * (len(shown) > most))


def worked_equations(trial: Trial, row: int, label: int) -> list[tuple[str, str]]:
    stages, beta = trial.stages, trial.settings.beta
    near, weights = stages.graph.neighbours[row], stages.graph.weights[row]
    heard = weights @ stages.confidence[near]
    start = stages.candidates[row] / stages.candidates[row].sum()
    mixed = (beta * heard + (1 - beta) * start) * stages.candidates[row]
    confidence = stages.confidence[row, label]
    return [
        (
            "its neighbours' weights",
            rf"w_{{ia}} \propto e^{{-d_{{ia}}^2 / 2s^2}},\ s = {stages.graph.bandwidth:.3g}:\allowbreak\quad "
            rf"d = ({_listed(stages.graph.distances[row], digits=2)}) \;\to\; w = ({_listed(weights)})",
        ),
        (
            "one more round",
            rf"\tilde F_{{ij}} = \beta \textstyle\sum_a w_{{ia}} F_{{aj}} + (1 - \beta) P_{{ij}} = "
            rf"{beta:g} \cdot {heard[label]:.3f} + {1 - beta:.2g} \cdot {start[label]:.3f} = {mixed[label]:.3f}",
        ),
        (
            "rescaled over its candidates",
            rf"F_{{ij}} = \tilde F_{{ij}} \big/ \textstyle\sum_{{l \in S_i}} \tilde F_{{il}} = "
            rf"{mixed[label]:.3f} / {mixed.sum():.3f} = {mixed[label] / mixed.sum():.3f}",
        ),
        ("its region", _region_formula(trial.settings, Region(stages.regions[row, label]), confidence)),
        ("prototypes to make", _count_formula(trial, label)),
        ("its features for j", _feature_formula(trial, row, label)),
    ]


def _region_formula(settings: Settings, region: Region, confidence: float) -> str:
    """Where the confidence lies among the cuts that the strategy uses."""
    if region == Region.ALL:
        return r"\text{no partition}"
    strategy, confidence = as_strategy(settings.partition), round(confidence, 12)
    if strategy.name not in _CUT_BY_CONFIDENCE:
        return rf"F_{{ij}} = {confidence:.3f},\quad \text{{{REGION_MARKS[region].title} by this strategy's rule}}"
    cuts = cuts_of(strategy)
    high, low = rf"\tau_h = {settings.tau_high:g}", rf"\tau_l = {settings.tau_low:g}"
    test = rf"F_{{ij}} = {confidence:.3f}"
    if TAU_HIGH.name in cuts and confidence > settings.tau_high:
        test = f"{test} > {high}"
    elif TAU_LOW.name in cuts and confidence < settings.tau_low:
        test = f"{test} < {low}"
    else:
        test = rf"{low} \le {test}" if TAU_LOW.name in cuts else test
        test = rf"{test} \le {high}" if TAU_HIGH.name in cuts else test
    outcome = r"\text{dropped}" if region == Region.DROPPED else rf"x_i \in {REGION_MARKS[region].letter}_j"
    return rf"{test} \;\Rightarrow\; {outcome}"


def _count_formula(trial: Trial, label: int) -> str:
    rho, sizes = trial.settings.rho, trial.stages.region_sizes[label].tolist()
    made = _counts(trial, label)
    if Region.ALL in made:
        return rf"\lceil \rho n \rceil = \lceil {rho:g} \cdot {sizes[Region.ALL]} \rceil = {made[Region.ALL]}"
    positive, negative, uncertain = sizes[:3]
    paired = made.get(Region.POSITIVE, made.get(Region.NEGATIVE, 0))
    m = rf"\lceil \rho \min(|P_j|, |N_j|) \rceil = \lceil {rho:g} \cdot {min(positive, negative)} \rceil = {paired}"
    if not (positive and negative):
        m = rf"{paired} \text{{ (one side is empty)}}"
    return (
        rf"m_j = {m},\allowbreak\quad c_j = \lceil \rho |U_j| \rceil = \lceil {rho:g} \cdot "
        rf"{uncertain} \rceil = {made.get(Region.UNCERTAIN, 0)}"
    )


def _feature_formula(trial: Trial, row: int, label: int) -> str:
    stages, parts = trial.stages, []
    for region, clusters in stages.prototypes.by_class[label].clusters.items():
        values = _listed(np.linalg.norm(clusters.centres - stages.X[row], axis=1), 2, 2)
        weighted = rf"{trial.settings.alpha:g} \cdot ({values})" if region == Region.UNCERTAIN else values
        parts.append(
            rf"\underbrace{{{weighted}}}_{{\text{{{len(clusters.centres)} to {REGION_MARKS[region].letter}}}}}"
        )
    return r"\varphi_j(x_i) = [\," + r",\allowbreak\ ".join(parts) + r"\,]"
