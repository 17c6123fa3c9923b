"""The panels of propagation: what each row believes of its candidates, and how that settles."""

import numpy as np

from ucl._numerics.candidates import uniform_confidence
from ucl.datasets.record import UNKNOWN, row_name
from ucl.experiments.trials import metrics
from ucl.experiments.trials.beliefs import beliefs
from ucl.figures import charts, maps
from ucl.figures.pictures import picture_of
from ucl.figures.style import height_for, shortened
from ucl.panels.canvases import training_canvas
from ucl.panels.panel import MAP, SELECTION, Step, panel
from ucl.panels.previews import with_preview
from ucl.panels.values import Chart, Example, Heading, Stat, Value
from ucl.panels.view import View
from ucl.stages.propagation import MAX_ROUNDS, change_sizes

_MOST_CANDIDATES_IN_THE_EXAMPLE = 8


@panel(reads=Step.PROPAGATION | {"sample"})
def example(view: View) -> Example:
    """Show the row that is being followed, or else the first with several candidates."""
    data = view.data
    row = int(np.argmax(view.candidates.sum(axis=1) > 1)) if view.sample is None else view.sample
    confidence, offered = view.stages.confidence[row], np.flatnonzero(view.candidates[row])
    labels = np.sort(offered[np.argsort(-confidence[offered], kind="stable")[:_MOST_CANDIDATES_IN_THE_EXAMPLE]])
    pick = int(confidence[labels].argmax())
    outcome = f"UCL asks similar rows, and picks “{data.class_names[labels[pick]]}”"
    if data.y is not None and data.y[row] == labels[pick]:
        outcome += ", which is right"
    elif data.y is not None and data.y[row] != UNKNOWN:
        outcome += f", but it is “{data.class_names[data.y[row]]}”"
    picture = picture_of(data, row)
    words = f"“{shortened(data.texts[row], 80)}”" if data.texts else shortened(row_name(data, row), 40)
    return Example(
        picture,
        "This picture is one of" if picture else f"{words[:1].upper()}{words[1:]} is one of",
        [shortened(data.class_names[label]) for label in labels],
        pick,
        f"That is a partial label: nobody says which candidate is true. {outcome}.",
    )


def confidence_chart(view: View, is_playable: bool) -> Chart:
    propagation, candidates = view.stages.propagation, view.candidates
    history = propagation.history[:, np.nonzero(candidates)[1] == view.focus] if is_playable else None
    figure = maps.confidence_map(
        training_canvas(view), propagation.confidence[:, view.focus], candidates[:, view.focus], history
    )
    reading = f"Larger, stronger dots are surer of “{view.focus_name}”. Click one to follow it."
    return Chart(with_preview(view, figure, "confidences"), reading)


@panel(reads=Step.PROPAGATION | MAP)
def confidences(view: View) -> Chart:
    return confidence_chart(view, is_playable=False)


@panel(reads=Step.PROPAGATION | MAP)
def rounds(view: View) -> Value:
    return [Heading("One class", view.focus_name), confidence_chart(view, is_playable=True)]


def _pie_chart(view: View, history: np.ndarray, belief: np.ndarray) -> Chart:
    data = view.data
    winners = metrics.clear_winners(belief)
    figure = maps.pie_map(training_canvas(view), history, view.candidates, data.class_names, winners, data.y)
    reading = "Each row is a pie of its candidates, and a larger slice is more believed."
    if data.y is not None:
        reading += " A cross marks a row that ends up wrong."
    if len(history) == 1:
        return Chart(figure, reading)
    return Chart(with_preview(view, figure, "pies"), f"{reading} Press Play to start from equal slices.")


@panel(reads=Step.PROPAGATION | SELECTION)
def pies(view: View) -> Chart:
    return _pie_chart(view, view.stages.propagation.history, view.stages.confidence)


def final_pies(view: View) -> Chart:
    """Show what a method without rounds of propagation believes in the end."""
    belief = beliefs(view.trial)
    return _pie_chart(view, belief[view.candidates][None], belief)


def even_pies(view: View) -> Chart:
    """Show the candidates before any learning."""
    candidates, even = view.candidates, uniform_confidence(view.candidates)
    winners = metrics.clear_winners(even)
    figure = maps.pie_map(
        training_canvas(view), even[candidates][None], candidates, view.data.class_names, winners, None
    )
    return Chart(figure, "Each row is a pie, with a slice for each of its candidates.")


def candidate_sets(view: View) -> Chart:
    canvas, is_candidate = training_canvas(view), view.candidates[:, view.focus]
    if view.data.y is None:
        figure = maps.outcome_map(canvas, {"offered": is_candidate}, {}, "not offered")
    else:
        is_true = view.data.y == view.focus
        good, bad = {"offered and true": is_candidate & is_true}, {"offered but false": is_candidate & ~is_true}
        figure = maps.outcome_map(canvas, good, bad, "not offered")
    reading = (
        f"The rows that have “{view.focus_name}” among their candidates. "
        "A learner can't see which of these offers are true."
    )
    return Chart(figure, reading)


def top_candidates(view: View) -> Chart:
    winners = metrics.clear_winners(beliefs(view.trial))
    reading = "Each row takes the colour and shape of its most confident candidate."
    if view.data.y is not None:
        reading += " A cross marks a wrong one."
    return Chart(maps.class_map(training_canvas(view), winners, view.data.class_names, view.data.y), reading)


@panel(reads=Step.PROPAGATION)
def disambiguation(view: View) -> Stat:
    confidence, y = view.stages.confidence, view.data.y
    if y is None:
        return Stat("Mean top confidence", confidence.max(axis=1).mean(), "no true labels to check against")
    share = metrics.disambiguation_accuracy(confidence, y)
    return Stat("Disambiguation accuracy", share, "rows whose top candidate is true")


@panel(reads=Step.PROPAGATION | {"sample"})
def heat_map(view: View) -> Chart:
    names = view.data.class_names
    reading = (
        "Each column is one row's confidences. One strong cell is a settled row; "
        "several faint ones are still in doubt. Click a column to follow it."
    )
    figure = charts.confidence_heat_map(view.stages.confidence, names, view.sample)
    return Chart(figure, reading, height=height_for(names))


@panel(reads=Step.PROPAGATION)
def convergence(view: View) -> Value:
    propagation = view.stages.propagation
    ending = "stopped at" if propagation.n_rounds == MAX_ROUNDS else "settled after"
    reading = "How much each round changes the confidences. It stops at the dotted line; a higher β gets there later."
    figure = charts.convergence(change_sizes(propagation, view.candidates))
    return [
        Heading("Convergence", f"{ending} round {propagation.n_rounds}"),
        Chart(figure, reading, height=height_for(view.data.class_names)),
    ]
