"""Making candidates by a user's function, `maker(X, y)`."""

import numpy as np

from ucl._numerics.arrays import BoolArray, IntArray
from ucl._numerics.inputs import as_indicator, check_candidates
from ucl.datasets.errors import DatasetError
from ucl.datasets.record import UNKNOWN, Dataset
from ucl.experiments.setup.local_modules import describe_error
from ucl.experiments.setup.settings import UserPart
from ucl.stages.strategies import required_parameters


def extra_arguments(maker: UserPart, source: Dataset, seed: int) -> dict[str, int]:
    """Return what the maker asks for beside X and y."""
    offered = {"seed": seed, "n_classes": len(source.class_names)}
    required = required_parameters(maker.value)
    return {name: value for name, value in offered.items() if name in required}


def made_by(maker: UserPart, source: Dataset, labels: IntArray, seed: int) -> BoolArray:
    """The maker gets copies of the rows whose label is known. Any other row has every class as a candidate."""
    known, n_classes = labels != UNKNOWN, len(source.class_names)
    extras = extra_arguments(maker, source, seed)
    candidates = np.ones((len(labels), n_classes), dtype=bool)
    try:
        made = maker.value(source.X[known], labels[known], **extras)
        if np.shape(made) != candidates[known].shape:
            raise ValueError(
                f"it gave shape {np.shape(made)}, where {candidates[known].shape} (rows, classes) is needed"
            )
        candidates[known] = check_candidates(as_indicator(made), int(known.sum()))
    except Exception as error:  # a user's code may raise anything
        raise DatasetError(
            f"{maker.title} could not make candidates for {source.name}. {describe_error(error)}"
        ) from error
    return candidates
