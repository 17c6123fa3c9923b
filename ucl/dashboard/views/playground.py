"""The boards on which a visitor paints, and two methods learn from that."""

import base64
from collections.abc import Iterator
from typing import Any

import numpy as np

from ucl._numerics.candidates import unpack
from ucl._parameters import MODEL_PARAMETERS
from ucl.dashboard.background.turns import Urgency
from ucl.dashboard.state.address import DRAWING
from ucl.dashboard.state.drawing import drawing
from ucl.dashboard.state.session import change, forget_selection, session
from ucl.dashboard.views import sources
from ucl.dashboard.widgets import component, progress
from ucl.datasets.drawing import CLASS_NAMES, MOST_POINTS, SIDE, checked_code, features_of, preset
from ucl.datasets.errors import DatasetError
from ucl.datasets.record import Dataset
from ucl.experiments.setup.known_methods import METHODS
from ucl.experiments.setup.settings import Settings
from ucl.experiments.trials import metrics
from ucl.experiments.trials.rounds import N_FRAMES, Frame, frames
from ucl.experiments.trials.trial import Trial
from ucl.figures.style import DARK, class_colour

_GRID_SIDE = 64
_FIRST_PRESET = "spirals"


def current_code() -> str:
    return drawing().snapshot.view.drawing or preset(_FIRST_PRESET)


def redraw(code: str) -> None:
    """Pages that show the old drawing must not keep a selection in it."""
    if session().settings.dataset == DRAWING:
        forget_selection()
    change(drawing=code)


def show(methods: list[str]) -> Dataset | None:
    """Returns the drawing as a dataset, if there is enough of it."""
    code, data, problem, boards = current_code(), None, "", []
    try:
        data = sources.drawn(code)
    except DatasetError as error:
        problem = str(error)
    for side, method in enumerate(methods):
        boards.append({"title": METHODS[method].title} | ({} if data is None else _learning(data, method, side)))
    colours = [class_colour(label) for label in range(len(CLASS_NAMES))]
    about = {"names": CLASS_NAMES, "colours": colours, "dark": DARK, "mostPoints": MOST_POINTS, "nFrames": N_FRAMES}
    message = {"kind": "playground", "code": code, "boards": boards, "problem": problem}
    component.mount_with_inbox("playground", about | message, lambda strokes: redraw(checked_code(strokes[-1]["code"])))
    return data


def _learning(data: Dataset, method: str, side: int) -> dict[str, Any]:
    sliders = {name: getattr(drawing().snapshot.settings, name) for name in MODEL_PARAMETERS}
    trial = Trial(data, Settings(dataset=DRAWING, method=method).with_changes(**sliders))
    centres = (np.arange(_GRID_SIDE) + 0.5) * SIDE / _GRID_SIDE - 0.5
    places = features_of(np.stack(np.meshgrid(centres, centres), axis=-1).reshape(-1, 2))

    def steps() -> Iterator[list[dict[str, Any]]]:
        yield [_describe(frame, trial) for frame in frames(trial, places)]

    job = progress.start(f"board {side}", trial.key, steps, 1, urgency=Urgency.PAGE)
    return {"frames": job.results[0]} if job.is_complete else {"error": job.error}


def _describe(frame: Frame, trial: Trial) -> dict[str, Any]:
    painted = np.array([CLASS_NAMES.index(name) for name in trial.data.class_names], dtype=np.uint8)
    share = metrics.disambiguation_accuracy(unpack(frame.beliefs, trial.candidates), trial.data.y)
    return {
        "words": f"{frame.title}, {share:.0%} of the points favour the class that was painted.",
        "beliefs": _packed(np.round(255 * frame.beliefs)),
        "winners": "" if frame.winners is None else _packed(painted[frame.winners]),
    }


def _packed(values: np.ndarray) -> str:
    return base64.b64encode(values.astype(np.uint8).tobytes()).decode()
