"""A strip of small maps, one for each value of a swept parameter."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import Any

from ucl._parameters import ALPHA, RHO, TAU_HIGH, TAU_LOW, TRAIN_SIZE, Axis
from ucl.experiments.results.wording import describe_values
from ucl.experiments.setup.settings import Settings
from ucl.experiments.trials import metrics
from ucl.experiments.trials.held_out import FoldResult
from ucl.figures import maps
from ucl.figures.canvas import Canvas
from ucl.figures.style import Figure
from ucl.panels import picks
from ucl.panels.canvases import held_out_canvas, training_canvas
from ucl.panels.choices import Changes
from ucl.panels.pipeline.mistakes import Outcomes, pick_tested_rows
from ucl.panels.pipeline.side_by_side import fitted
from ucl.panels.values import Caption, Chart, Grid, Heading, Value
from ucl.panels.view import View
from ucl.stages.regions import Region

_SIDE = 120
_CHANGING_REGIONS = (TAU_HIGH.name, TAU_LOW.name)
_CHANGING_PROTOTYPES = (ALPHA.name, RHO.name, TRAIN_SIZE.name)
MapAndFact = tuple[Figure, str]


def of_stages(view: View, varied: Axis, values: Mapping[Any, Settings], current: Any) -> Value:
    """Show, at each value, the first of UCL's stages that the parameter changes."""
    draw, reading = _confidences, "Larger, stronger dots are surer of “{}”."
    if varied.name in _CHANGING_REGIONS:
        draw, reading = _regions, "The regions of “{}”: positive in blue, uncertain in amber and negative in grey."
    elif varied.name in _CHANGING_PROTOTYPES:
        draw = _prototypes
        reading = "The prototypes of “{}”: positive in blue, negative in grey, and uncertain in amber, fading with α."
    sides = [view.showing(settings, focus=view.focus) for settings in values.values()]
    ready, status = fitted(
        view, "strip", sides, lambda side: side.stages.prototypes if draw is _prototypes else side.regions
    )
    # Each training size has other rows, so a row's number means nothing on the other maps.
    on_pick = picks.ignore if varied.name == TRAIN_SIZE.name else picks.select
    strip = _strip(varied, dict(zip(values, map(draw, ready), strict=False)), current, on_pick)
    return [status, strip, Caption(f"{reading.format(view.focus_name)} The maps zoom together.")]


def of_mistakes(view: View, varied: Axis, results: Mapping[Any, list[FoldResult]], current: Any) -> Value:
    """Show the held-out mistakes at each value, for a method that has no stages to show."""
    canvas, pictures = _small(held_out_canvas(view)), {}
    for value, folds in results.items():
        if folds:
            wrong = Outcomes.of(view.trial, folds).is_wrong
            pictures[value] = maps.outcome_map(canvas, {}, {"wrong": wrong}, "the rest"), f"{wrong.sum():,} mistakes"
    caption = Caption("Crosses are the held-out mistakes. The maps zoom together.")
    return [_strip(varied, pictures, current, pick_tested_rows(view)), caption]


def _strip(
    varied: Axis, pictures: Mapping[Any, MapAndFact], current: Any, on_pick: Callable[[picks.Pick], Changes]
) -> Grid:
    cells: list[Value] = []
    for position, (value, (figure, fact)) in enumerate(pictures.items()):
        title = describe_values([varied], [value]) if varied.symbol else varied.describe(value)
        chart = Chart(figure, fact, name=f"strip-{position}", height=_SIDE, on_pick=on_pick)
        cells.append([Heading(title, "now" if value == current else ""), chart])
    return Grid(cells, most_in_a_line=4, narrowest=_SIDE)


def _small(canvas: Canvas) -> Canvas:
    return replace(canvas, is_small=True, is_linked=True)


def _confidences(side: View) -> MapAndFact:
    confidence, y = side.stages.confidence, side.data.y
    canvas = _small(training_canvas(side))
    figure = maps.confidence_map(canvas, confidence[:, side.focus], side.candidates[:, side.focus])
    if y is None:
        return figure, f"top confidence {confidence.max(axis=1).mean():.0%}"
    return figure, f"{metrics.disambiguation_accuracy(confidence, y):.0%} resolved rightly"


def _regions(side: View) -> MapAndFact:
    figure = maps.partition_map(_small(training_canvas(side)), side.regions[:, side.focus])
    return figure, f"{metrics.uncertain_share(side.regions, side.candidates):.0%} of candidates uncertain"


def _prototypes(side: View) -> MapAndFact:
    of_class, canvas = side.stages.prototypes.by_class[side.focus], _small(training_canvas(side))
    figure = maps.prototype_map(canvas, side.regions[:, side.focus], of_class, side.settings.alpha)
    return figure, f"{len(of_class):,}, of which {(of_class.regions == Region.UNCERTAIN).sum():,} uncertain"
