"""The row that is being followed, with the paper's equations worked out for it; or the selected group of rows."""

import re
from collections.abc import Iterable

import numpy as np
import pandas as pd

from ucl._formats.words import counted
from ucl._parameters import TAU_HIGH, TAU_LOW
from ucl.datasets.record import UNKNOWN, row_name
from ucl.figures.style import REGION_MARKS, shortened
from ucl.panels import galleries, picks
from ucl.panels.canvases import neighbour_weights
from ucl.panels.choices import NO_SELECTION, Changes, Group
from ucl.panels.panel import FOLLOWED, MAP, SELECTION, Step, View, panel
from ucl.panels.phrases import first_few
from ucl.panels.pipeline.classifying import ANCHOR
from ucl.panels.values import Button, Caption, Equation, Heading, Line, Row, Table, Value, table_to_keep
from ucl.stages.prototypes import cluster_counts
from ucl.stages.regions import Region
from ucl.stages.strategies import as_strategy, cuts_of
from ucl.trials.live import LiveTrial
from ucl.trials.metrics import top_classes
from ucl.trials.settings import Settings

_MOST_LISTED_ROWS = 20
# Under other strategies, τl and τh are not values of a row's confidence, or do not decide its region.
_CUT_BY_CONFIDENCE = ("pun", "pn", "u-joins-p", "u-dropped")
_OF_PROPAGATION = 3
"""The first equations, which a user's disambiguator replaces."""


def selected_name(view: View) -> str:
    if view.item is not None:
        return row_name(view.chosen_trial.pool, view.item)
    return "" if view.sample is None else row_name(view.data, view.sample)


def selecting(view: View, words: str) -> Changes:
    """Return the changes that select a row by the name that the pages show, or by the number in that name.

    Where the rows have names of their own without that number, it counts them from 1.
    """
    trial, wanted = view.chosen_trial, words.strip().casefold()
    if not wanted:
        return NO_SELECTION
    names = [row_name(trial.pool, row).casefold() for row in range(len(trial.pool.X))]
    numbers = [re.sub(r"^.*?(\d*)$", r"\1", name, flags=re.DOTALL) for name in names]
    counts = [] if all(numbers) else [str(row) for row in range(1, len(names) + 1)]
    row = next((ways.index(wanted) for ways in (names, numbers, counts) if wanted in ways), None)
    if row is None:
        return {
            "notices": (f"No row here is called “{shortened(words, 40)}”. The first is “{row_name(trial.pool, 0)}”.",)
        }
    among_training = np.flatnonzero(trial.rows_of_data == row)
    chosen = {"sample": int(among_training[0])} if len(among_training) else {"item": row}
    return {**NO_SELECTION, "notices": (), **chosen}


@panel(reads=Step.DATA | SELECTION)
def pointer(view: View, is_item_in_view: bool = False) -> Value:
    """Say what is selected. This floats in a corner, since the details may be below the fold."""
    link: tuple[str, str] | None = ("details ↓", ANCHOR)
    clearing: Changes = {"item": None, "group": None}
    if view.item is not None:
        words = f"Looking at {shortened(row_name(view.chosen_trial.pool, view.item))}"
        link = None if is_item_in_view else link
    elif view.group is not None:
        words = f"{counted(len(view.group.rows), 'row')} selected"
    elif view.sample is not None:
        words, clearing = f"Following {shortened(row_name(view.data, view.sample))}", NO_SELECTION
    else:
        return None
    return Line([Caption(words, link), Button("Clear", clearing, "tertiary")])


@panel(reads=Step.CLASSIFIER | MAP)
def selection(view: View) -> Value:
    if view.group is not None:
        return (_of_held_out_group if view.group.is_held_out else _of_group)(view, view.group)
    return None if view.sample is None or view.item is not None else _of_sample(view, view.sample)


@panel(reads=Step.STUDY | FOLLOWED)
def example_equations(view: View) -> Value:
    """Take the row that the maps ring through the equations, until the visitor selects something herself."""
    if not view.choices.intro or any(each is not None for each in (view.sample, view.item, view.group)):
        return None
    return _equations_of(view, view.followed, view.focus)


def _of_sample(view: View, row: int) -> Value:
    data, is_candidate = view.data, view.candidates[row]
    labels = np.flatnonzero(is_candidate)
    detail = "candidates: " + first_few([data.class_names[label] for label in labels], 8)
    if data.y is not None and data.y[row] != UNKNOWN:
        detail += f" · true label: {data.class_names[data.y[row]]}"
    trial, trained_on = view.trial.without(row)
    scores = trial.scores(data.X[[row]])[0]
    order = np.lexsort((-scores, ~is_candidate))
    table = pd.DataFrame([_class_row(view, row, label, scores[label]) for label in order])
    is_held_out = not view.has_draws and row not in trained_on
    model = "that was tested on this row, and never saw it" if is_held_out else "on the maps, which trained on this row"
    by_class: Value = [
        Table(table, marked=int(np.argmax(order == scores.argmax()))),
        Caption(f"The scores are those of the model {model}. The highlighted class wins."),
    ]
    return [
        Heading(row_name(data, row), detail, ANCHOR),
        Row([_look_of(view, row), by_class], [1, 5], narrowest=130),
        _neighbours_of(view, row) if galleries.can_show(data) else None,
        _equations_of(view, row, view.focus if is_candidate[view.focus] else int(order[0])),
    ]


def _look_of(view: View, row: int) -> Value:
    data = view.data
    if galleries.can_show(data):
        return galleries.of_rows(data, [row], lambda _: [""], is_large=True)
    values = [f"{name} {value:.4g}" for name, value in zip(data.feature_names, data.X[row], strict=False)]
    return Caption(first_few(values, 9))


def _neighbours_of(view: View, row: int) -> Value:
    data, stages = view.data, view.stages
    weights = neighbour_weights(view, row)

    def lines_of(other: int) -> list[str]:
        belief = data.class_names[stages.confidence[other].argmax()]
        return [f"believes {belief}", f"{weights[other]:.0%} of the say", *galleries.truth_line(data, other)]

    return [Heading("Its neighbours", "whose confidences it listens to"), galleries.of_rows(data, weights, lines_of)]


def _class_row(view: View, row: int, label: int, score: float) -> dict[str, object]:
    stages = view.stages
    prototypes = stages.prototypes.by_class[label]
    distances = np.linalg.norm(prototypes.centres - stages.X[row], axis=1)
    nearest = REGION_MARKS[Region(prototypes.regions[distances.argmin()])]
    return {
        "Class": view.data.class_names[label],
        "Candidate": "yes" if stages.candidates[row, label] else "no",
        "Confidence": float(stages.confidence[row, label]),
        "Region": REGION_MARKS[Region(stages.regions[row, label])].title,
        "Nearest prototype": f"{nearest.title}, {distances.min():.2f} away",
        "Score": float(score),
    }


def _of_group(view: View, group: Group) -> Value:
    data, rows, confidence = view.data, group.rows, view.stages.confidence
    regions = view.regions[rows, view.focus]
    split = ", ".join(
        f"{(regions == region).sum():,} {mark.title}" for region, mark in REGION_MARKS.items() if region in regions
    )
    offers, means = view.candidates[rows].sum(axis=0), confidence[rows].mean(axis=0)
    table = pd.DataFrame(
        {
            "Class": data.class_names,
            "Candidate of": offers,
            "Top candidate of": top_classes(confidence[rows]).sum(axis=0),
            "Mean confidence": means,
        }
    )
    if data.y is not None:
        table["True label of"] = (data.y[rows, None] == np.arange(len(data.class_names))).sum(axis=0)

    def lines_of(row: int) -> list[str]:
        return [f"believes {data.class_names[confidence[row].argmax()]}", *galleries.truth_line(data, row)]

    return [
        Heading(group.title, f"{counted(len(rows), 'row')} · for “{view.focus_name}”: {split}", ANCHOR),
        galleries.of_rows(data, rows, lines_of),
        table_to_keep(table.iloc[[label for label in np.argsort(-means) if offers[label]]], "selected-rows"),
    ]


def _of_held_out_group(view: View, group: Group) -> Value:
    """Show only predictions, since rows that the stages never saw have no confidences or regions."""
    pool, rows = view.trial.pool, group.rows[:_MOST_LISTED_ROWS]
    predicted = [pool.class_names[label] for label in view.trial.scores(pool.X[rows]).argmax(axis=1)]
    shown = f"the first {len(rows)} of {len(group.rows):,}; " if len(rows) < len(group.rows) else ""
    return [
        Heading(group.title, f"{shown}predicted by the model on the maps", ANCHOR),
        galleries.of_predictions(pool, rows, predicted, picks.select_held_out),
    ]


def _equations_of(view: View, row: int, label: int) -> Value:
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
    """Class names stay out of the LaTeX."""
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
