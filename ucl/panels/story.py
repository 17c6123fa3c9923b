"""The picture that stays beside the story's text. assets/web/story.js sets the step, and animates between steps."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from ucl._numerics.arrays import IntArray
from ucl._parameters import STAGE_PARAMETERS
from ucl.figures import maps
from ucl.figures.style import ACCENT, MUTED, REGION_MARKS
from ucl.lessons import course
from ucl.panels import galleries, picks
from ucl.panels.canvases import example_canvas, neighbour_weights, training_canvas
from ucl.panels.panel import View, panel
from ucl.panels.pipeline import classifying, confidences, prototypes, regions, scores
from ucl.panels.values import Chart, Example, Notice, Row, Value, Widget

GUESS = "story_guess"
_N_OPENING, _MOST_NEIGHBOURS, _N_BELIEFS = 12, 10, 5
_OUTCOMES = {
    "Random tags: UCL": "usual",
    "…no prototypes": "plain",
    "Look-alikes: UCL": "alike",
    "…no uncertain group": "alike_one_cut",
}
"""The cases that the last step sets side by side, by their titles."""


def _view_of(view: View, control: str = "") -> View:
    """A step has the story's settings, and the visitor's value of its one slider."""
    story = course.story()
    moved = {control: view.choices.value_of(control)} if control in STAGE_PARAMETERS else {}
    side = view.showing(story.settings.with_changes(**moved), sample=story.sample, item=None, group=None, changes=False)
    return side.showing(side.settings, focus=side.data.class_names.index(story.focus))


def guesses(view: View) -> list[str]:
    """Return the candidates of the picture that the story follows."""
    side = _view_of(view)
    return _tags(side, side.followed)


def _tags(view: View, row: int) -> list[str]:
    return [view.data.class_names[label] for label in np.flatnonzero(view.candidates[row])]


def _opening_rows(view: View) -> IntArray:
    """Return the followed row, the first row of each class, and further ones up to a dozen."""
    assert view.data.y is not None
    firsts = np.sort(np.unique(view.data.y, return_index=True)[1])
    return np.array(list(dict.fromkeys([view.followed, *firsts, *range(_N_OPENING)]))[:_N_OPENING])


def _opening(view: View, has_guessed: bool) -> Value:
    def tags(row: int) -> list[str]:
        truth = view.data.class_names[view.data.y[row]] if has_guessed and view.data.y is not None else None
        return ["", *(f"✓ {tag}" if tag == truth else tag for tag in _tags(view, row))]

    return galleries.of_rows(view.data, _opening_rows(view), tags)


def _map(view: View) -> tuple[Chart, Value]:
    canvas = replace(training_canvas(view), sample=None, names=())
    figure = canvas.figure([canvas.scatter(np.arange(len(canvas.points)), "a picture", {"color": MUTED})])
    return Chart(figure, "Each dot is a picture, and similar pictures lie close together."), None


def _neighbours(view: View) -> tuple[Chart, Value]:
    weights = neighbour_weights(view, view.followed)
    figure = maps.graph_map(example_canvas(view), view.stages.graph, None, view.data.class_names)
    shown = galleries.of_rows(
        view.data, list(weights)[:_MOST_NEIGHBOURS], lambda row: [f"{weights[row]:.0%}", *_tags(view, row)]
    )
    return Chart(figure, "Each picture is joined to its k nearest."), shown


def _beliefs(view: View) -> tuple[Chart, Value]:
    chart, confidence = confidences.pies(view), view.stages.confidence[view.followed, view.candidates[view.followed]]
    example = confidences.example(view)
    assert isinstance(chart, Chart) and isinstance(example, Example)
    chart.figure["layout"]["meta"]["hasPlayer"] = False
    shares = [f"{tag} {share:.0%}" for tag, share in zip(example.candidates, confidence, strict=True)]
    chosen = example.chosen if np.ptp(confidence) > 0.01 else -1
    return chart, replace(
        example, opening="Our picture ends up believing", candidates=shares, chosen=chosen, sentence=""
    )


def _partitions(view: View) -> tuple[Value, Value]:
    """The detail has pictures from the surest to the least sure."""
    confidence, region = view.stages.confidence[:, view.focus], view.regions[:, view.focus]
    rows = dict.fromkeys(int(np.abs(confidence - wanted).argmin()) for wanted in np.linspace(1, 0, _N_BELIEFS))
    shown = galleries.of_rows(view.data, rows, lambda row: [f"{confidence[row]:.0%}", REGION_MARKS[region[row]].title])
    return regions.partitions(view), shown


def _outcomes(view: View) -> tuple[Value, Value]:
    trials = {title: view.showing(course.story().cases[case]).trial for title, case in _OUTCOMES.items()}
    by_title = {title: scores.cross_validate(view, trial, title).scores for title, trial in trials.items()}
    strip = scores.split_strip(view.trial, by_title, 260, "")
    for trace in strip.figure["data"]:
        if "color" in trace["marker"] and "UCL" in trace["name"]:
            trace["marker"]["color"] = ACCENT
    return strip, Notice("Each dot is one test on new pictures, and the bar is their mean.")


def _new_picture(view: View, part: int) -> tuple[Value, Value]:
    rays, *bars = classifying.rays_features_and_scores(view.showing(view.settings, item=course.story().item))
    return rays, bars[part]


_PICTURES: dict[str, Callable[[View], tuple[Value, Value]]] = {
    "tags": _map,
    "map": _map,
    "neighbours": _neighbours,
    "beliefs": _beliefs,
    "partitions": _partitions,
    "prototypes": lambda view: (prototypes.clusters(view), None),
    "features": lambda view: _new_picture(view, 0),
    "scores": lambda view: _new_picture(view, 1),
    "outcomes": _outcomes,
}


@panel(reads=lambda choices: {"story_step", GUESS, course.story().steps[choices.story_step].control} - {""})
def stage(view: View) -> Value:
    """Show the step's picture, and a detail beneath it. The opening pictures are always there, so that they can fly."""
    step = course.story().steps[view.choices.story_step]
    side = _view_of(view, step.control)
    chart, detail = _PICTURES[step.picture](side)
    assert isinstance(chart, Chart)
    places = training_canvas(side).points[_opening_rows(side)].tolist()
    return [
        Widget("story", {"step": view.choices.story_step, "picture": step.picture, "places": places}),
        _opening(side, view.choices.story_guess is not None),
        replace(chart.without_caption(), name="story-map", height=None, on_pick=picks.ignore),
        Row([detail]),
    ]


@panel(reads={GUESS})
def verdict(view: View) -> Value:
    if (guess := view.choices.story_guess) is None:
        return None
    truth = course.story().focus
    return Notice(f"{'✓ Right' if guesses(view)[guess] == truth else '✗ Not quite'}: it is a {truth}.", "verdict")
