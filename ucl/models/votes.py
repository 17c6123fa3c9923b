"""Annotators' votes as evidence on a row's true label."""

from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.utils.validation import check_array

from ucl._numerics.arrays import BoolArray, FloatArray
from ucl._numerics.candidates import softmax_within
from ucl._numerics.inputs import without_matrix_class
from ucl.models.targets import Classes


def read_votes(votes: Any, classes: Classes, n_rows: int) -> FloatArray:
    names = (classes.labels if classes.names is None else classes.names).tolist()
    if isinstance(votes, pd.DataFrame) and set(votes.columns) == set(names) and votes.columns.is_unique:
        votes = votes[names]
    dense = votes.toarray() if sparse.issparse(votes) else without_matrix_class(votes)
    counts = check_array(dense, dtype=float, ensure_2d=False, input_name="votes")
    if counts.shape != (n_rows, len(names)):
        raise ValueError(
            f"votes has the shape {counts.shape}, but there are {n_rows} rows and {len(names)} classes. "
            "Give a count for each row and class."
        )
    if (counts < 0).any():
        raise ValueError("votes holds a negative number. Give how many people chose each class.")
    return counts


def vote_evidence(votes: FloatArray, candidates: BoolArray) -> FloatArray:
    """What a row's votes add to each class's log-odds. The more votes it has, the more they weigh.

    It is the mean of two readings. At face value, the class with most votes wins. The other is Dawid and Skene's, with
    one table of confusions for all annotators: if shirts often get votes for T-shirt, such a vote is no proof of one.
    """
    totals = votes.sum(axis=1, keepdims=True)
    at_face_value = totals * np.log(votes + 0.1)
    confusions = softmax_within(at_face_value, candidates).T @ (votes / np.maximum(totals, 1)) + 0.01
    through_confusions = votes @ np.log(confusions / confusions.sum(axis=1, keepdims=True)).T
    evidence = (at_face_value + through_confusions) / 2
    return evidence - evidence.max(axis=1, keepdims=True)
