"""The boards on which a visitor paints, and two methods learn from that (assets/web/playground.js)."""

import base64
import re
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from ucl._formats.tables import to_csv
from ucl._numerics.candidates import unpack
from ucl._parameters import MODEL_PARAMETERS
from ucl._runtime.jobs import Job, Urgency
from ucl.datasets.drawing import CLASS_NAMES, MOST_POINTS, PRESETS, SIDE, features_of, preset
from ucl.datasets.errors import DatasetError
from ucl.datasets.record import Dataset, candidates_of
from ucl.figures.style import DARK, class_colour
from ucl.panels import picks, progress, sources
from ucl.panels.canvases import pool_canvas
from ucl.panels.choices import DRAWING, NO_SELECTION
from ucl.panels.menus import Menu, menu
from ucl.panels.panel import View, panel
from ucl.panels.pipeline import classifying
from ucl.panels.values import Button, Download, Heading, Line, Value, Widget
from ucl.playground_frames import N_FRAMES, STEPPED_METHODS, Frame, frames
from ucl.trials import metrics
from ucl.trials.live import LiveTrial
from ucl.trials.methods import METHODS, PAPERS_METHOD
from ucl.trials.settings import Settings

_GRID_SIDE = 64


def method_menus(view: View) -> list[Menu]:
    titles = {name: METHODS[name].title for name in STEPPED_METHODS}
    return [
        menu(view, "First method", "playground_left", titles),
        menu(view, "Second method", "playground_right", titles),
    ]


def preset_menu(view: View) -> Menu:
    return menu(view, "Drawing", "playground_preset", PRESETS)


def code_of(view: View) -> str:
    return view.choices.drawing or preset(preset_menu(view).chosen)


def problem_of(view: View) -> str:
    """Say why nothing can be learned from the drawing, if that is so."""
    try:
        sources.drawn(code_of(view))
    except DatasetError as error:
        return str(error)
    return ""


def _point(view: View) -> tuple[int, int] | None:
    found = re.fullmatch("([0-9]{1,3}),([0-9]{1,3})", view.choices.playground_point)
    return (int(found[1]), int(found[2])) if found and max(map(int, found.groups())) < SIDE else None


def _settings(view: View, method: str) -> Settings:
    sliders = {name: getattr(view.settings, name) for name in MODEL_PARAMETERS}
    return Settings(dataset=DRAWING, method=method).with_changes(**sliders)


@panel(reads={"drawing", "playground_preset", "playground_point", *MODEL_PARAMETERS})
def classified_point(view: View) -> Value:
    if (point := _point(view)) is None or problem_of(view):
        return None
    drawn = view.showing(_settings(view, PAPERS_METHOD.name), drawing=code_of(view), focus=None, **NO_SELECTION)
    canvas, features = pool_canvas(drawn), features_of(np.array(point))
    case = classifying.Case(drawn.trial, np.arange(len(canvas.points)), canvas, features, features)
    opening: Value = [
        Heading("The point that you picked"),
        Line([Button("Close", {"playground_point": ""}, "tertiary")]),
    ]
    return classifying.explanation(drawn, case, opening, "point", picks.ignore)


@panel(
    reads={"drawing", "playground_preset", "playground_left", "playground_right", "playground_point", *MODEL_PARAMETERS}
)
def boards(view: View) -> Value:
    problem = problem_of(view)
    learned = [
        {"title": each.titles[each.chosen]} | ({} if problem else _learning(view, each.chosen, each.name))
        for each in method_menus(view)
    ]
    colours = [class_colour(label) for label in range(len(CLASS_NAMES))]
    about = {"names": CLASS_NAMES, "colours": colours, "dark": DARK, "mostPoints": MOST_POINTS, "nFrames": N_FRAMES}
    about["canPaint"] = view.host.is_live
    widget = Widget(
        "playground", about | {"code": code_of(view), "boards": learned, "problem": problem, "point": _point(view)}
    )
    failed = [each.name for each, board in zip(method_menus(view), learned, strict=True) if board.get("error")]
    again = Button("Try again", partial(view.host.jobs.forget_all, lambda job: job.name in failed))
    return [widget, Line([again])] if failed else widget


def _learning(view: View, method: str, job_name: str) -> dict[str, Any]:
    trial = LiveTrial(sources.drawn(code_of(view)), _settings(view, method))
    centres = np.linspace(-0.5, SIDE - 0.5, _GRID_SIDE)
    places = features_of(np.stack(np.meshgrid(centres, centres), axis=-1).reshape(-1, 2))
    learning = progress.once(lambda: [_describe(frame, trial) for frame in frames(trial, places)])
    so_far = progress.follow(view, Job(job_name, trial.key, learning, 1, Urgency.PAGE))
    return {"frames": so_far.results[0]} if so_far.results else {"error": so_far.job.error}


def _describe(frame: Frame, trial: LiveTrial) -> dict[str, str]:
    painted = np.array([CLASS_NAMES.index(name) for name in trial.data.class_names], dtype=np.uint8)
    share = metrics.disambiguation_accuracy(unpack(frame.beliefs, trial.candidates), trial.data.y)
    return {
        "words": f"{frame.title}, {share:.0%} of the points favour the class that was painted.",
        "beliefs": _packed(np.round(255 * frame.beliefs)),
        "winners": "" if frame.winners is None else _packed(painted[frame.winners]),
    }


def _packed(values: np.ndarray) -> str:
    return base64.b64encode(values.astype(np.uint8).tobytes()).decode()


@panel(reads={"drawing", "playground_preset"})
def drawing_file(view: View) -> Value:
    if problem_of(view):
        return None
    data = sources.drawn(code_of(view))
    return Download("CSV", data.name, partial(_as_csv, data))


def _as_csv(data: Dataset) -> bytes:
    names = np.array(data.class_names)
    sets = ["|".join(names[offered]) for offered in candidates_of(data)]
    return to_csv(pd.DataFrame({"x": data.X[:, 0], "y": data.X[:, 1], "candidates": sets, "label": names[data.y]}))
