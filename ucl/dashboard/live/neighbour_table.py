"""What the browser needs to run the propagation and the two cuts by itself (assets/web/propagation.js)."""

import numpy as np

from ucl._parameters import N_NEIGHBORS
from ucl.experiments.trials.trial import Trial
from ucl.figures.serialize import to_json
from ucl.stages.graph import neighbour_graph
from ucl.stages.propagation import MAX_ROUNDS, TOLERANCE


def as_json(trial: Trial) -> str:
    """Distances are in multiples of the bandwidth at σ = 1. Candidates are listed row by row."""
    graph = neighbour_graph(trial.stages.X, int(N_NEIGHBORS.high), 1.0, solver=trial.settings.solver)
    rows, classes = np.nonzero(trial.candidates)
    return to_json(
        {
            "neighbours": graph.neighbours.ravel(),
            "distances": (graph.distances / graph.bandwidth).ravel(),
            "rows": rows,
            "classes": classes,
            "nRows": trial.candidates.shape[0],
            "nClasses": trial.candidates.shape[1],
            "maxRounds": MAX_ROUNDS,
            "tolerance": TOLERANCE,
        }
    )
