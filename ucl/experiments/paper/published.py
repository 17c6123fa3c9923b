"""The paper's figures, to stand beside measured ones."""

from collections.abc import Mapping
from functools import cache
from pathlib import Path
from typing import Any

import pandas as pd

CITATION = "Dong, Hang, Wei and Zhang, “Can Label-Specific Features Help Partial-Label Learning?”, AAAI 2023"


@cache
def _table() -> pd.DataFrame:
    path = Path(__file__).with_suffix(".csv")
    return pd.read_csv(path, comment="#", index_col="condition", encoding="utf-8").fillna("")


def published_accuracy(fit: Mapping[Any, Any]) -> str:
    """The paper's mean ± deviation for a fit's method and kind of candidates, or "" where it has none."""
    conditions = [fit["dataset"]]
    if fit["p"] == 1 and pd.isna(fit["epsilon"]):
        conditions.append(f"{fit['dataset']} r={fit['r']}")
    for condition in conditions:
        if condition in _table().index and fit["variant"] in _table():
            return _table().loc[condition, fit["variant"]]
    return ""
