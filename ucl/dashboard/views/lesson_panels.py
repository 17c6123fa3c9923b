"""A lesson's pictures, each under its title and above its own number."""

from collections.abc import Callable, Iterator
from dataclasses import replace

import streamlit as st

from ucl.dashboard.background.turns import Urgency
from ucl.dashboard.lessons import facts, panels
from ucl.dashboard.lessons.course import Lesson
from ucl.dashboard.state.drawing import drawing
from ucl.dashboard.state.page_context import PageContext
from ucl.dashboard.state.session import session
from ucl.dashboard.views import decisions, galleries, pipeline, scores, sources
from ucl.dashboard.widgets import live, progress, text
from ucl.experiments.setup.costs import estimate_seconds
from ucl.experiments.setup.methods import method_of, title_of
from ucl.experiments.trials.metrics import METRICS, Metrics
from ucl.experiments.trials.trial import Trial
from ucl.stages.strategies import as_strategy, is_oracle

_HEIGHT = 360
Picture = Callable[[PageContext, int, str], None]


def _examples(context: PageContext, height: int, name: str) -> None:
    galleries.show_examples(context, 9)


def _comparison(context: PageContext, height: int, name: str) -> None:
    """UCL keeps its usual preprocessing, and the control sets its rival's."""
    trial = context.trial.with_settings(truth=True)
    ucl, rival = trial.with_settings(preprocessing="auto"), scores.with_and_without_features(trial)[1]
    rows = [
        (
            scores.side_title(side),
            scores.fold_scores(side, progress.cross_validation(side, f"{name} {place}").results[:]),
        )
        for place, side in enumerate((ucl, rival))
    ]
    scores.split_strip(trial, rows, height - 100, "UCL's features are always rescaled.", name)


_OF_ANY_METHOD: dict[str, Picture] = {
    "examples": _examples,
    "candidate-pies": pipeline.candidate_pies,
    "candidates": pipeline.candidate_sets,
    "beliefs": pipeline.belief_pies,
    "top-candidates": pipeline.top_candidates,
}
_OF_UCL: dict[str, Picture] = {
    "propagation": lambda context, height, name: pipeline.confidences(context, height, name, is_playable=True),
    "partitions": pipeline.partitions,
    "prototypes": pipeline.prototypes,
    "features": pipeline.feature_space,
    "comparison": _comparison,
}
_FOLLOWING_A_DRAG = ("beliefs", "top-candidates", "propagation", "partitions", "prototypes", "features")


def _picture(name: str, trial: Trial) -> Picture:
    """Where the data or the method can't give the lesson's own, the top candidates stand in."""
    if name in ("borders", "decisions") and trial.data.X.shape[1] == 2:
        return decisions.show_one
    return (_OF_ANY_METHOD | (_OF_UCL if method_of(trial.settings).has_stages else {})).get(
        name, pipeline.top_candidates
    )


def show(lesson: Lesson) -> None:
    snapshot = drawing().snapshot
    shown = panels.panels(lesson, snapshot.view.revealed, snapshot.settings)
    start = Trial(sources.load(lesson.settings), lesson.settings)
    names = start.data.class_names
    focus = PageContext(start, names.index(lesson.focus) if lesson.focus in names else None).focus
    for position, (column, panel) in enumerate(zip(st.columns(len(shown), gap="medium"), shown, strict=True)):
        with column:
            _show_panel(lesson, panel, focus, "yours" if panel.is_the_visitors else f"fixed-{position}")


def _show_panel(lesson: Lesson, panel: panels.Panel, focus: int, name: str) -> None:
    snapshot, source = drawing().snapshot, sources.load(panel.settings)
    shows_truth = snapshot.settings.truth or is_oracle(as_strategy(panel.settings.partition))
    trial = Trial(source, panel.settings.with_changes(truth=shows_truth))
    seconds = len(trial.folds) * estimate_seconds(trial.settings, trial.pool)
    if not progress.is_approved(f"panel {name}", trial.key, seconds, "These settings"):
        return
    has_stages = method_of(trial.settings).has_stages
    context = PageContext(trial, focus, has_same_rows=panel.is_the_visitors and has_stages, follows_sliders=False)

    def title(now: PageContext) -> None:
        settings = now.trial.settings.with_changes(truth=True)
        text.heading(
            panels.title_for(lesson, snapshot.view.revealed, settings) if panel.is_the_visitors else panel.title
        )

    def picture(now: PageContext) -> None:
        _picture(lesson.picture, now.trial)(replace(now, fixed_focus=focus), _HEIGHT, f"lesson-{name}")

    def number(now: PageContext) -> None:
        _show_number(lesson, now.trial, name)

    is_live = (
        panel.is_the_visitors
        and has_stages
        and trial.settings == snapshot.settings
        and lesson.picture in _FOLLOWING_A_DRAG
    )
    if is_live:
        session().context = replace(context, follows_sliders=True)
    for part in (title, picture, number):
        if is_live:
            live.follow(f"lesson-{part.__name__}", part)
        else:
            part(context)


def _show_number(lesson: Lesson, shown: Trial, name: str) -> None:
    trial = Trial(shown.source, panels.measured_settings(lesson, shown.settings.with_changes(truth=True)))

    def steps() -> Iterator[Metrics]:
        yield facts.measure_trial(trial)

    job = progress.start(f"number {name}", (trial.key, trial.splits_key), steps, 1, urgency=Urgency.PAGE)
    value = facts.written(job.results[0], lesson.watch) if job.is_complete else "…"
    where = "on rows that it has never seen" if lesson.watch in ("accuracy", "covering") else "in this picture"
    detail = job.error or f"of {title_of(trial.settings)}, {where}"
    text.stat(METRICS[lesson.watch].title, value, detail, name=f"watched-{name}", is_provisional=job.is_running)
