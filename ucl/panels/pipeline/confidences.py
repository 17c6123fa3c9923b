"""The panels of propagation: what each row believes of its candidates, and how that settles."""

import numpy as np

from ucl._numerics.candidates import uniform_confidence
from ucl.datasets.record import UNKNOWN, row_name
from ucl.figures import charts, maps
from ucl.figures.pictures import picture_of
from ucl.figures.style import shortened
from ucl.panels.canvases import example_canvas, training_canvas
from ucl.panels.panel import FOCUS, FOLLOWED, Step, View, panel
from ucl.panels.pipeline import changes
from ucl.panels.previews import with_preview
from ucl.panels.values import Chart, Example, Heading, Row, Stat, Value
from ucl.stages.propagation import MAX_ROUNDS, change_sizes
from ucl.trials import metrics
from ucl.trials.live import beliefs

_MOST_CANDIDATES_IN_THE_EXAMPLE = 8
_MOST_CURVES = 12
_CURVE_HEIGHT = "max(140px, 20vh)"
_LEAST_CHANGE = 0.05


@panel(reads=Step.PROPAGATION | FOCUS)
def example(view: View) -> Example:
    """Show the row that the maps mark."""
    data, row = view.data, view.followed
    confidence, offered = view.stages.confidence[row], np.flatnonzero(view.candidates[row])
    labels = np.sort(offered[np.argsort(-confidence[offered], kind="stable")[:_MOST_CANDIDATES_IN_THE_EXAMPLE]])
    pick = int(confidence[labels].argmax())
    outcome = f"Similar rows make “{data.class_names[labels[pick]]}” {confidence[labels[pick]]:.0%} likely"
    if data.y is not None and data.y[row] == labels[pick]:
        outcome += ", rightly"
    elif data.y is not None and data.y[row] != UNKNOWN:
        outcome += f", but it is “{data.class_names[data.y[row]]}”"
    if labels[pick] != view.focus:
        outcome += f". The maps are of “{view.focus_name}”, which gets {confidence[view.focus]:.0%}"
    picture = picture_of(data, row)
    words = f"“{shortened(data.texts[row], 80)}”" if data.texts else shortened(row_name(data, row), 40)
    return Example(
        picture,
        "This picture is one of" if picture else f"{words[:1].upper()}{words[1:]} is one of",
        [shortened(data.class_names[label]) for label in labels],
        pick,
        f"Nobody says which: that is a partial label. {outcome}.",
    )


def confidence_chart(view: View, has_rounds: bool) -> Chart:
    propagation, candidates = view.stages.propagation, view.candidates
    history = propagation.history[:, np.nonzero(candidates)[1] == view.focus] if has_rounds else None
    figure = maps.confidence_map(
        example_canvas(view), propagation.confidence[:, view.focus], candidates[:, view.focus], history
    )
    reading = f"Larger, stronger dots are surer of “{view.focus_name}”."
    reading += " Click one to follow it." if view.host.is_live else ""
    return Chart(with_preview(view, figure, "confidences"), reading)


def with_player(view: View, chart: Chart) -> Chart:
    """Put the page's timeline beneath this map. It says how many rows are right in each round, if that is known."""
    accuracies = metrics.disambiguation_by_round(view.stages.propagation.history, view.candidates, view.data.y)
    chart.figure["layout"]["meta"] |= {"hasPlayer": True, "accuracies": accuracies}
    return chart


@panel(reads=changes.or_its_changes(Step.PROPAGATION | FOLLOWED))
def confidences(view: View) -> Chart:
    before = changes.baseline_on_show(view)
    if before is None:
        return confidence_chart(view, has_rounds=False).without_caption()
    change = (view.stages.confidence - before.stages.confidence)[:, view.focus]
    reading = f"Confidence in “{view.focus_name}”, against that at {changes.describe_baseline(view, before)}."
    return Chart(maps.confidence_change_map(example_canvas(view), change, _LEAST_CHANGE), "", label=reading)


@panel(reads=Step.PROPAGATION | FOLLOWED)
def rounds(view: View) -> Value:
    chart = confidence_chart(view, has_rounds=True)
    return [Heading(view.focus_name), chart.without_caption()]


def _pie_chart(view: View, history: np.ndarray, belief: np.ndarray) -> Chart:
    data = view.data
    winners = metrics.clear_winners(belief)
    figure = maps.pie_map(example_canvas(view), history, view.candidates, data.class_names, winners, data.y)
    reading = "Each row is a pie of its candidates, and a larger slice is more believed."
    if data.y is not None:
        reading += " A cross marks a row that ends up wrong."
    if len(history) == 1:
        return Chart(figure, reading)
    brief = "Each pie is a row's belief in its candidates. Press Play."
    return with_player(view, Chart(with_preview(view, figure, "pies"), brief, label=reading))


@panel(reads=Step.PROPAGATION | FOLLOWED)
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


@panel(reads=Step.PROPAGATION | FOCUS)
def convergence(view: View) -> Value:
    """Show, round by round, the followed row's confidences and the change in all rows'."""
    propagation, row = view.stages.propagation, view.followed
    labels = np.flatnonzero(view.candidates[row])
    history = propagation.history[:, view.candidates[:row].sum() + np.arange(len(labels))]
    shown = np.argsort(-history[-1], kind="stable")[:_MOST_CURVES]
    of_row = charts.confidence_by_round(history[:, shown], labels[shown], view.data.class_names)
    of_all = charts.convergence(change_sizes(propagation, view.candidates))
    ending = "Stopped at" if propagation.n_rounds == MAX_ROUNDS else "Settled after"
    left: Value = [
        Heading(shortened(row_name(view.data, row), 20)),
        Chart(of_row, "", label="The row's confidence in each candidate.", name="sample-rounds", height=_CURVE_HEIGHT),
    ]
    right: Value = [
        Heading(f"{ending} round {propagation.n_rounds}"),
        Chart(of_all, "", label="The change in each round. A higher β reaches the line later.", height=_CURVE_HEIGHT),
    ]
    return left if view.settings.disambiguator else Row([left, right], narrowest=160)
