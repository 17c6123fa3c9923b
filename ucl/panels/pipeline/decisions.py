"""Decision regions, on 2-D data."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from ucl._numerics.arrays import IntArray
from ucl._runtime.environment import cached
from ucl.figures import maps
from ucl.figures.canvas import Canvas
from ucl.figures.style import Figure, Trace, class_colour_beside_regions
from ucl.panels.canvases import training_canvas
from ucl.panels.panel import SELECTION, Step, View, panel
from ucl.panels.pipeline.scores import counterpart_of, side_title
from ucl.panels.progress import fitted
from ucl.panels.values import SQUARE, Caption, Chart, Grid, Heading, Value
from ucl.trials import metrics
from ucl.trials.live import beliefs
from ucl.trials.specs import ModelSpec
from ucl.trials.trial import Trial

_GRID_SIDE = 150


@panel(reads=Step.STUDY | SELECTION)
def decisions(view: View) -> Value:
    sides = (view.trial, counterpart_of(view.trial))
    return side_by_side(view, {side_title(trial): trial.model_spec for trial in sides})


def side_by_side(view: View, methods: Mapping[str, ModelSpec]) -> Value:
    """`methods` has each map's model, by its title."""
    if view.data.X.shape[1] != 2:
        return Caption("Choose 2-D data, such as Spirals, to see the decision regions here.")
    is_small = len(methods) > 3
    canvas = replace(training_canvas(view), is_linked=True, is_small=is_small)
    own = view.trial
    trials = {title: Trial(view.source, own.data_spec, model, own.splits, own.seed) for title, model in methods.items()}
    ready, status = fitted(view, "decisions", trials, lambda title: _winners(trials[title], canvas))
    cells: list[Value] = []
    for position, title in enumerate(ready):
        figure, label = _figure(view, trials[title], canvas), f"The decisions of {title}"
        chart = Chart(
            figure,
            "",
            name=f"decisions-{position}",
            label=label,
            height=SQUARE if is_small else "min(75cqw, 100vh - 200px)",
        )
        cells.append([Heading(title), chart])
    dots = "true labels" if view.has_truth else "top candidates"
    reading = f"The shade is the class predicted there, and dots show {dots}. The maps zoom together."
    return [Heading("Decision regions"), Caption(reading), status, Grid.of(cells, len(methods), most_in_a_line=5)]


def decision_chart(view: View) -> Chart:
    dots = "true labels" if view.has_truth else "most believed candidates"
    reading = f"The shade is the class that a new point would get there. Dots show the {dots}."
    return Chart(_figure(view, view.trial, training_canvas(view)), reading)


def regions_and_rows(view: View) -> tuple[Canvas, list[Trace]]:
    """Return the decision regions with faint rows, to lie beneath other traces, and their canvas."""
    canvas = replace(training_canvas(view), sample=None, colour_of=class_colour_beside_regions)
    regions, *rows = _traces(view, view.trial, canvas)
    return canvas, [
        regions,
        *(each | {"marker": each["marker"] | {"opacity": 0.35}, "showlegend": False} for each in rows),
    ]


def _traces(view: View, trial: Trial, canvas: Canvas) -> list[Trace]:
    labels = metrics.clear_winners(beliefs(view.trial)) if view.data.y is None else view.data.y
    return maps.decision_traces(canvas, _winners(trial, canvas), labels, view.data.class_names)


def _figure(view: View, trial: Trial, canvas: Canvas) -> Figure:
    return canvas.figure(_traces(view, trial, canvas))


def _winners(trial: Trial, canvas: Canvas) -> IntArray:
    grid = np.stack(np.meshgrid(*canvas.grid_lines(_GRID_SIDE)), axis=-1)
    return cached(("decisions", *trial.key), lambda: trial.predict(grid.reshape(-1, 2)).reshape(grid.shape[:2]))
