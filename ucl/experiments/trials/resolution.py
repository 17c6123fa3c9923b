"""The answers that a data owner takes away: resolved labels for their rows, and predictions for new ones."""

import numpy as np
import pandas as pd

from ucl._numerics.arrays import BoolArray, FloatArray
from ucl._numerics.simplex import project_to_candidates
from ucl.datasets.record import Dataset, row_name
from ucl.experiments.trials.trial import Trial


def resolve_labels(trial: Trial) -> pd.DataFrame:
    """Each row's best candidate by the model fitted on all rows, least certain first."""
    table = _ranked(trial.data, trial.scores(trial.data.X), trial.candidates)
    names = np.array(trial.data.class_names, dtype=object)
    table["candidates"] = ["|".join(names[row]) for row in trial.candidates]
    return table.sort_values("confidence", kind="stable", ignore_index=True)


def predict_rows(trial: Trial, rows: Dataset) -> pd.DataFrame:
    """In the file's order; every class is a candidate."""
    scores = trial.scores(rows.X)
    return _ranked(rows, scores, np.ones(scores.shape, dtype=bool))


def _ranked(data: Dataset, scores: FloatArray, candidates: BoolArray) -> pd.DataFrame:
    # SURE's scores already sum to about 1. Votes and margins are brought to that scale.
    confidence = project_to_candidates(scores / max(np.median(np.ptp(scores, axis=1)), 1), candidates)
    order = np.argsort(np.where(candidates, -scores, np.inf), axis=1, kind="stable")
    rows, names = np.arange(len(scores)), np.array(data.class_names, dtype=object)
    has_rival = candidates.sum(axis=1) > 1
    table = pd.DataFrame(
        {
            "row": rows + 1,
            "name": [row_name(data, row) for row in range(len(rows))],
            "label": names[order[:, 0]],
            "confidence": confidence[rows, order[:, 0]].round(4),
            "runner_up": np.where(has_rival, names[order[:, 1]], ""),
            "runner_up_confidence": confidence[rows, order[:, 1]].round(4),
        }
    )
    return table if data.row_names else table.drop(columns="name")
