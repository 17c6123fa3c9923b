"""Several methods' decision regions side by side, on 2-D data."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from ucl._numerics.arrays import IntArray
from ucl._runtime.environment import cached
from ucl.dashboard.state.page_context import PageContext
from ucl.dashboard.views import small_maps
from ucl.dashboard.widgets import text
from ucl.dashboard.widgets.chart import chart
from ucl.experiments.trials import metrics
from ucl.experiments.trials.beliefs import beliefs
from ucl.experiments.trials.trial import Trial
from ucl.figures import maps
from ucl.figures.canvas import Canvas
from ucl.figures.style import Figure

_GRID_SIDE = 70


def show(context: PageContext, trials: Mapping[str, Trial]) -> None:
    """`trials` by their titles."""
    if context.data.X.shape[1] != 2:
        text.caption("Choose 2-D data, such as Spirals, to see the decision regions here.")
        return
    canvas, y = replace(context.canvas, is_linked=True), context.data.y
    text.heading("Decision regions")
    text.caption(
        f"The shade is the class predicted there, and dots show {'top candidates' if y is None else 'true labels'}. "
        "The maps zoom together."
    )
    ready = small_maps.fitted("decisions", list(trials.values()), lambda trial: _winners(trial, canvas))
    places = small_maps.places(len(trials), most_in_a_row=5)
    for position, (place, title, trial) in enumerate(zip(places, trials, ready, strict=False)):
        with place:
            text.heading(title)
            is_small = len(trials) > 3
            figure = _figure(context, trial, replace(canvas, is_small=is_small))
            chart(figure, f"decisions-{position}", "", 190 if is_small else 380, label=f"The decisions of {title}")


def show_one(context: PageContext, height: int, name: str) -> None:
    dots = "most believed candidates" if context.data.y is None else "true labels"
    reading = f"The shade is the class that a new point would get there. Dots show the {dots}."
    chart(_figure(context, context.trial, context.canvas), name, reading, height)


def _figure(context: PageContext, trial: Trial, canvas: Canvas) -> Figure:
    y = context.data.y
    labels = metrics.clear_winners(beliefs(context.trial)) if y is None else y
    return maps.decision_map(canvas, _winners(trial, canvas), labels, context.data.class_names)


def _winners(trial: Trial, canvas: Canvas) -> IntArray:
    grid = np.stack(np.meshgrid(*canvas.grid_lines(_GRID_SIDE)), axis=-1)
    return cached(("decisions", *trial.key), lambda: trial.predict(grid.reshape(-1, 2)).reshape(grid.shape[:2]))
