"""Columns that say whether a piece of work counts."""

import numpy as np
import pandas as pd

from ucl.datasets.readers.headings import words_of
from ucl.datasets.readers.numbers import NO, YES

CANCELLED, REJECTED = "cancelled", "rejected"
_FAULTS = {
    **dict.fromkeys(("cancelled", "canceled", "skipped", "skip", "ignore", "ignored", "discarded", "draft"), CANCELLED),
    **dict.fromkeys(("rejected", "reject", "tainted", "invalid", "deleted", "excluded"), REJECTED),
}
_APPROVALS = {"approved", "accepted", "valid"}


def fault_of(heading: str, cell: str) -> str:
    """Return why a vote does not count, or "". The cell says it, or answers a heading such as "was_cancelled"."""
    value, words = cell.lower(), words_of(heading)
    if value in YES:
        return next((_FAULTS[word] for word in words if word in _FAULTS), "")
    return REJECTED if value and value in NO and _APPROVALS.intersection(words) else _FAULTS.get(value, "")


def faults_of(heading: str, cells: pd.Series) -> np.ndarray:
    codes, distinct = pd.factorize(cells)
    return np.array([fault_of(heading, cell) for cell in distinct], dtype=object)[codes]
