"""Charts that the browser redraws by itself while a slider is ahead of the server (assets/web/preview.js)."""

from functools import partial
from typing import Literal

import numpy as np

from ucl._parameters import N_NEIGHBORS
from ucl._runtime.environment import cached
from ucl.datasets.record import content_key
from ucl.figures.for_browser import to_json
from ucl.figures.style import Figure
from ucl.panels.panel import View
from ucl.stages.graph import neighbour_graph
from ucl.stages.propagation import MAX_ROUNDS, TOLERANCE
from ucl.trials.live import LiveTrial

_MOST_ROWS, _MOST_CANDIDATES = 2000, 12_000
Kind = Literal["graph", "confidences", "pies", "regions", "histogram", "prototypes"]


def with_preview(view: View, figure: Figure, kind: Kind) -> Figure:
    """A preview of prototypes applies only α. The others propagate, which needs a table of neighbours of small data."""
    trial = view.chosen_trial
    is_small = len(view.data.X) <= _MOST_ROWS and view.candidates.sum() <= _MOST_CANDIDATES
    can_propagate = is_small and (kind == "graph" or not view.settings.disambiguator)
    if not view.follows_sliders or not (can_propagate or kind == "prototypes"):
        return figure
    preview: dict[str, str | int] = {"kind": kind}
    if kind != "prototypes":
        name = f"neighbours-{content_key(view.data)}-{trial.preprocessing}-{trial.settings.solver}.json"
        view.needs.is_previewed = True
        view.needs.files[name] = partial(cached, ("neighbour table", name), partial(neighbour_table, trial))
        preview |= {"table": name} if kind in ("graph", "pies") else {"table": name, "focus": view.focus}
    figure["layout"]["meta"] = figure["layout"].get("meta", {}) | {"preview": preview}
    return figure


def neighbour_table(trial: LiveTrial) -> bytes:
    """Return what assets/web/propagation.js runs on. Distances are in multiples of the bandwidth at σ = 1."""
    graph = neighbour_graph(trial.stages.X, int(N_NEIGHBORS.high), 1.0, solver=trial.settings.solver)
    rows, classes = np.nonzero(trial.candidates)
    table = {
        "neighbours": graph.neighbours.ravel(),
        "distances": (graph.distances / graph.bandwidth).ravel(),
        "rows": rows,
        "classes": classes,
        "nRows": trial.candidates.shape[0],
        "nClasses": trial.candidates.shape[1],
        "maxRounds": MAX_ROUNDS,
        "tolerance": TOLERANCE,
    }
    return to_json(table).encode()
