"""A strip of small maps, one for each value of a swept parameter. Each shows what differs from the present value."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import Any

from ucl._formats.words import counted
from ucl._parameters import BETA, N_NEIGHBORS, SIGMA, TAU_HIGH, TAU_LOW, Axis
from ucl.experiments.study import describe_place
from ucl.figures import maps
from ucl.figures.canvas import Canvas
from ucl.figures.style import Figure
from ucl.panels import picks
from ucl.panels.canvases import held_out_canvas, training_canvas
from ucl.panels.flips import flips_between
from ucl.panels.outcomes import Outcomes
from ucl.panels.phrases import percent
from ucl.panels.pipeline import changes
from ucl.panels.pipeline.side_by_side import fitted
from ucl.panels.studies import StudySoFar
from ucl.panels.values import SQUARE, Caption, Chart, Grid, Heading, Value
from ucl.panels.view import View
from ucl.stages.strategies import RULE_PREFIX
from ucl.trials.settings import Settings

_NARROWEST = 120
_CHANGING_REGIONS = {parameter.name for parameter in (N_NEIGHBORS, SIGMA, BETA, TAU_HIGH, TAU_LOW)}
MapAndFact = tuple[Figure, str]


def strip(view: View, study: StudySoFar, settings_at: Callable[[Any], Settings]) -> Value:
    """Show the regions for a parameter that acts through them, and the held-out predictions for any other."""
    variants, (varied,) = study.results.study.variants, study.results.study.axes
    positions = {each.place[0]: at for at, each in enumerate(variants) if each.group == variants[0].group}
    current = next(value for value, at in positions.items() if variants[at].name == variants[at].base)
    sides = {value: view.showing(settings_at(value), focus=view.focus) for value in positions}
    changes_regions = varied.name in _CHANGING_REGIONS or varied.name.startswith(RULE_PREFIX)
    if changes_regions and variants[0].model.method.has_stages:
        return _of_regions(view, varied, sides, current)
    return _of_predictions(view, study, sides, positions, current)


def _of_regions(view: View, varied: Axis, sides: Mapping[Any, View], current: Any) -> Value:
    ready, status = fitted(
        view, "strip", {side: side.chosen_trial for side in sides.values()}, lambda side: side.regions
    )
    now, canvas = sides[current], _small(training_canvas(view))

    def picture(side: View) -> MapAndFact:
        if side is now:
            return maps.partition_map(canvas, now.regions[:, view.focus]), ""
        figure, n_changed = changes.regions_since(side, now, canvas)
        return figure, counted(n_changed, "row")

    caption = f"Rows that would turn ▲ positive, ◆ uncertain or ● negative for “{view.focus_name}”."
    return [
        status,
        _grid(varied, dict(zip(sides, map(picture, ready), strict=False)), current, picks.select),
        Caption(caption),
    ]


def _of_predictions(
    view: View, study: StudySoFar, sides: Mapping[Any, View], positions: Mapping[Any, int], current: Any
) -> Value:
    """Where a value tests other rows than the present one, as another overlap does, its own mistakes are shown."""
    pictures: dict[Any, MapAndFact] = {}
    for value, position in positions.items():
        canvas = _small(held_out_canvas(sides[value]))
        if value != current and (flips := flips_between(study.results, position, positions[current])):
            pictures[value] = flips.map(canvas), f"● {percent(flips.fixed)} ✕ {percent(flips.broken)}"
        elif folds := study.predictions(position):
            is_wrong = Outcomes.of(sides[value].chosen_trial, folds).is_wrong
            pictures[value] = (
                maps.outcome_map(canvas, {}, {"wrong": is_wrong}, "the rest"),
                counted(is_wrong.sum(), "mistake"),
            )
    grid = _grid(study.results.study.axes[0], pictures, current, picks.of_tested_rows(view.has_draws))
    return [grid, Caption("Rows that would be ● fixed or ✕ broken.")] if pictures else None


def _grid(varied: Axis, pictures: Mapping[Any, MapAndFact], current: Any, on_pick: picks.Handler) -> Grid:
    cells: list[Value] = []
    for position, (value, (figure, fact)) in enumerate(pictures.items()):
        title = describe_place([varied], [value]) if varied.symbol else varied.describe(value)
        chart = Chart(figure, fact, name=f"strip-{position}", height=SQUARE, on_pick=on_pick)
        cells.append([Heading(title, "now" if value == current else ""), chart])
    return Grid(cells, most_in_a_line=4, narrowest=_NARROWEST)


def _small(canvas: Canvas) -> Canvas:
    return replace(canvas, is_small=True, is_linked=True)
