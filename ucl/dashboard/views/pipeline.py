"""The charts that several pages and the lessons show, each with its sentence on how to read it."""

from dataclasses import replace

import numpy as np
import streamlit as st

from ucl._numerics.arrays import IntArray
from ucl._runtime.context import cached
from ucl.dashboard.state.page_context import Visit
from ucl.dashboard.state.session import Group, select_group
from ucl.dashboard.widgets import text
from ucl.dashboard.widgets.chart import Event, chart
from ucl.embedding.layouts import principal_plane
from ucl.experiments.setup.methods import plain_counterpart, title_of
from ucl.experiments.trials import metrics
from ucl.experiments.trials.trial import Trial
from ucl.figures import maps, stages
from ucl.figures.canvas import Canvas
from ucl.figures.style import REGION_MARKS
from ucl.stages.regions import Region

_GRID_SIDE = 70


def height_for(class_names: tuple[str, ...]) -> int:
    """Enough for a line of text per class."""
    return 90 + 18 * int(np.clip(len(class_names), 7, 40))


def confidences(visit: Visit, height: int, is_playable: bool = False) -> None:
    propagation, candidates = visit.trial.stages.propagation, visit.trial.candidates
    history = propagation.history[:, np.nonzero(candidates)[1] == visit.focus] if is_playable else None
    figure = maps.confidence_map(
        visit.canvas, propagation.confidence[:, visit.focus], candidates[:, visit.focus], history
    )
    reading = f"Larger, stronger dots are surer of “{visit.focus_name}”. "
    reading += (
        "Press play to watch neighbours persuade each other, from an even split."
        if is_playable
        else "Click one to follow it."
    )
    chart(figure, "rounds" if is_playable else "confidences", reading, height)


def partitions(visit: Visit, height: int, is_draggable: bool = False) -> None:
    own = visit.trial.stages
    confidence = own.confidence[:, visit.focus] if is_draggable and visit.trial.settings.has_papers_cuts else None
    figure = maps.partition_map(visit.canvas, own.regions[:, visit.focus], confidence)
    chart(figure, "partitions", "Positive (P) above τh, negative (N) below τl, and uncertain (U) in between.", height)


def cuts(visit: Visit, height: int) -> None:
    own, settings, rows = visit.trial.stages, visit.trial.settings, visit.trial.candidates[:, visit.focus]
    figure = stages.confidence_histogram(
        own.confidence[rows, visit.focus], own.regions[rows, visit.focus], settings.tau_low, settings.tau_high
    )
    reading = (
        f"The confidences of this class's candidates; the other {(~rows).sum():,} rows sit at 0. "
        "Drag a cut and watch the map."
    )
    chart(figure, "cuts", reading, height)


def prototypes(
    visit: Visit, height: int, name: str = "prototypes", trial: Trial | None = None, reading: str | None = None
) -> None:
    trial = trial or visit.trial
    own = trial.stages.prototypes.by_class[visit.focus]

    def light_up(event: Event) -> None:
        kind = REGION_MARKS[Region(own.regions[int(event["id"])])].title
        select_group(Group(f"The members of one {kind} prototype of “{visit.focus_name}”", own.members[event["id"]]))

    figure = maps.prototype_map(visit.canvas, trial.stages.regions[:, visit.focus], own, trial.settings.alpha)
    usual = "A prototype sits on its most central member; click to see them all. Uncertain ones fade with α."
    chart(figure, name, usual if reading is None else reading, height, prototype=light_up)


def candidate_sets(visit: Visit, height: int) -> None:
    is_candidate = visit.trial.candidates[:, visit.focus]
    if visit.data.y is None:
        figure = maps.outcome_map(visit.canvas, {"offered": is_candidate}, {}, "not offered")
    else:
        is_true = visit.data.y == visit.focus
        figure = maps.outcome_map(
            visit.canvas,
            {"offered and true": is_candidate & is_true},
            {"offered but false": is_candidate & ~is_true},
            "not offered",
        )
    reading = (
        f"The rows that have “{visit.focus_name}” among their candidates. "
        "A learner can't see which of these offers are true."
    )
    chart(figure, "candidate-sets", reading, height)


def top_candidates(visit: Visit, height: int) -> None:
    trial = visit.trial
    figure = maps.class_map(
        visit.canvas, metrics.clear_winners(trial.stages.confidence), visit.data.class_names, visit.data.y
    )
    reading = "Each row takes the colour and shape of its most confident candidate."
    chart(figure, "top-candidates", reading + " A cross marks a wrong one." * (visit.data.y is not None), height)


def feature_space(visit: Visit, height: int) -> None:
    own, focus = visit.trial.stages, visit.focus
    key = ("feature plane", *visit.trial.key, focus)
    points = cached(key, lambda: principal_plane(own.features.of_class(focus, own.X)))
    # φ's scale and signs are arbitrary; fixing both keeps the picture still while sliders move.
    signs = np.where(points[own.confidence[:, focus].argmax()] < 0, -1, 1)
    canvas = replace(
        visit.canvas,
        points=signs * points / (np.abs(points).max(axis=0) + 1e-12),
        caption="PCA of φ",
        key=f"{visit.canvas.key}-{focus}",
    )
    figure = maps.partition_map(canvas, own.regions[:, focus])
    figure["layout"]["xaxis"]["range"] = figure["layout"]["yaxis"]["range"] = [-1.1, 1.1]
    count = len(own.features.centres[focus])
    reading = (
        f"The same rows in φ, their distances to the {count:,} prototypes of “{visit.focus_name}”, "
        "flattened by PCA. The classifier learns this class here."
    )
    chart(figure, "feature-space", reading, height)


def decisions(visit: Visit, height: int) -> None:
    """For 2-D data only."""
    trial, canvas = visit.trial, visit.canvas
    labels = metrics.clear_winners(trial.stages.confidence) if visit.data.y is None else visit.data.y
    pair = (trial, Trial(trial.source, plain_counterpart(trial.settings)))
    for column, own, name in zip(st.columns(2), pair, ("decision-ucl", "decision-plain"), strict=True):
        with column:
            text.heading(f"Decisions of {title_of(own.settings)}", "" if own is trial else "on plain features")
            reading = (
                "The shade is the class predicted there; "
                f"dots show {'top candidates' if visit.data.y is None else 'true labels'}."
            )
            chart(
                maps.decision_map(canvas, _winners(own, canvas), labels, visit.data.class_names), name, reading, height
            )


def _winners(trial: Trial, canvas: Canvas) -> IntArray:
    grid = np.stack(np.meshgrid(*canvas.grid_lines(_GRID_SIDE)), axis=-1)
    return cached(
        ("decisions", *trial.key), lambda: trial.scores(grid.reshape(-1, 2)).argmax(axis=1).reshape(grid.shape[:2])
    )


def disambiguation_stat(visit: Visit) -> None:
    confidence, y = visit.trial.stages.confidence, visit.data.y
    if y is None:
        text.stat(
            "Mean top confidence",
            text.percent(confidence.max(axis=1).mean()),
            "no true labels to check against",
            name="disambiguation",
        )
        return
    share = metrics.disambiguation_accuracy(confidence, y)
    text.stat("Disambiguation accuracy", text.percent(share), "rows whose top candidate is true", name="disambiguation")


def uncertain_stat(visit: Visit) -> None:
    share = metrics.uncertain_share(visit.trial.stages.regions, visit.trial.candidates)
    detail = "so τh, τl and α matter little here" if share < 0.03 else "over all classes"
    text.stat("Candidates in U", text.percent(share), detail, name="uncertain")


def prototype_stat(visit: Visit) -> None:
    features = visit.trial.stages.features
    counts = [len(centres) for centres in features.centres]
    total = counts[0] if features.is_shared else sum(counts)
    text.stat("Prototypes", f"{total:,}", f"over all classes; {counts[visit.focus]:,} for this one", name="prototypes")
