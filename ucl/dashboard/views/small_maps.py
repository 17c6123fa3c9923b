"""Maps of several settings side by side, fitted in the background unless that is quick."""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from typing import Any

import streamlit as st

from ucl._parameters import ALPHA, RHO, TAU_HIGH, TAU_LOW, TRAIN_SIZE, Axis
from ucl.dashboard.state.page_context import PageContext
from ucl.dashboard.views import mistakes
from ucl.dashboard.widgets import progress, text
from ucl.dashboard.widgets.chart import chart
from ucl.experiments.results.wording import describe_values
from ucl.experiments.setup.costs import describe_seconds, estimate_seconds
from ucl.experiments.setup.settings import Settings
from ucl.experiments.trials import metrics
from ucl.experiments.trials.held_out import FoldResult
from ucl.experiments.trials.trial import Trial
from ucl.figures import maps
from ucl.figures.canvas import Canvas
from ucl.figures.style import Figure
from ucl.stages.regions import Region

_AT_ONCE_SECONDS = 2
_SIDE = 134
_CHANGING_REGIONS = (TAU_HIGH.name, TAU_LOW.name)
_CHANGING_PROTOTYPES = (ALPHA.name, RHO.name, TRAIN_SIZE.name)


def fitted(name: str, trials: Sequence[Trial], fit: Callable[[Trial], object]) -> list[Trial]:
    """Those of the trials that `fit` has got through."""

    def steps() -> Iterator[Trial]:
        for trial in trials:
            fit(trial)
            yield trial

    seconds = sum(estimate_seconds(trial.settings, trial.pool) for trial in trials)
    signature = tuple((trial.key, trial.settings) for trial in trials)
    job = progress.start(name, signature, steps, len(trials), is_ready=lambda: seconds < _AT_ONCE_SECONDS)
    if seconds > progress.LONGEST_SILENT_WAIT:
        progress.show(job, "maps", label=f"Fitting {len(trials)} maps ({describe_seconds(seconds)} in all)")
    elif job.error:
        text.notice(job.error, "error")
    return job.results[:]


def places(count: int, most_in_a_row: int) -> list[Any]:
    """Columns for so many maps, in rows of equal length."""
    n_rows = math.ceil(count / most_in_a_row)
    return [column for _ in range(n_rows) for column in st.columns(max(math.ceil(count / n_rows), 2))]


def show_stages(context: PageContext, varied: Axis, values: dict[Any, Settings], current: Any) -> None:
    """At each value, the first of UCL's stages that the parameter changes."""
    draw, reading = _confidences, "Larger, stronger dots are surer of “{}”."
    if varied.name in _CHANGING_REGIONS:
        draw, reading = _regions, "The regions of “{}”: positive in blue, uncertain in amber and negative in grey."
    elif varied.name in _CHANGING_PROTOTYPES:
        draw, reading = (
            _prototypes,
            "The prototypes of “{}”: positive in blue, negative in grey, and uncertain in amber, fading with α.",
        )
    trials = [Trial(context.trial.source, settings) for settings in values.values()]
    ready = fitted(
        "strip", trials, lambda trial: trial.stages.prototypes if draw is _prototypes else trial.stages.regions
    )
    _show_strip(varied, dict(zip(values, (draw(context.showing(trial)) for trial in ready), strict=False)), current)
    text.caption(f"{reading.format(context.focus_name)} The maps zoom together.")


def show_mistakes(context: PageContext, varied: Axis, results: dict[Any, list[FoldResult]], current: Any) -> None:
    """For a method that has no stages to show."""
    canvas, pictures = replace(context.held_out_canvas, is_small=True, is_linked=True), {}
    for value, folds in results.items():
        wrong = mistakes.right_and_wrong(context.trial, mistakes.held_out_predictions(context.trial, folds)[0])[1]
        pictures[value] = maps.outcome_map(canvas, {}, {"wrong": wrong}, "the rest"), f"{wrong.sum():,} mistakes"
    _show_strip(varied, pictures, current, is_held_out=context.is_drawn)
    text.caption("Crosses are the held-out mistakes. The maps zoom together.")


def _show_strip(varied: Axis, pictures: dict[Any, tuple[Figure, str]], current: Any, is_held_out: bool = False) -> None:
    with st.container(horizontal=True, gap="xsmall", key="strip"):
        for position, (value, (figure, fact)) in enumerate(pictures.items()):
            with st.container(width=_SIDE, gap=None):
                text.heading(
                    describe_values([varied], [value]) if varied.symbol else varied.describe(value),
                    "now" if value == current else "",
                )
                selects_rows = varied.name != TRAIN_SIZE.name  # each of those maps has other rows
                chart(figure, f"strip-{position}", fact, _SIDE - 14, is_held_out=is_held_out, selects_rows=selects_rows)


def _canvas(context: PageContext) -> Canvas:
    return replace(context.canvas, is_small=True, is_linked=True)


def _confidences(context: PageContext) -> tuple[Figure, str]:
    confidence, y = context.trial.stages.confidence, context.data.y
    figure = maps.confidence_map(
        _canvas(context), confidence[:, context.focus], context.trial.candidates[:, context.focus]
    )
    if y is None:
        return figure, f"top confidence {confidence.max(axis=1).mean():.0%}"
    return figure, f"{metrics.disambiguation_accuracy(confidence, y):.0%} resolved rightly"


def _regions(context: PageContext) -> tuple[Figure, str]:
    regions = context.trial.stages.regions
    share = metrics.uncertain_share(regions, context.trial.candidates)
    return maps.partition_map(_canvas(context), regions[:, context.focus]), f"{share:.0%} of candidates uncertain"


def _prototypes(context: PageContext) -> tuple[Figure, str]:
    stages, alpha = context.trial.stages, context.trial.settings.alpha
    of_class = stages.prototypes.by_class[context.focus]
    figure = maps.prototype_map(_canvas(context), stages.regions[:, context.focus], of_class, alpha)
    n_uncertain = int((of_class.regions == Region.UNCERTAIN).sum())
    return figure, f"{len(of_class):,}, of which {n_uncertain:,} uncertain"
