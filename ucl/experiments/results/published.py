"""The paper's figures, to stand beside measured ones."""

import math
from collections.abc import Mapping
from functools import cache
from pathlib import Path
from typing import Any

import pandas as pd

from ucl.experiments.setup.preparation import Splitting

CITATION = "Dong, Hang, Wei and Zhang, “Can Label-Specific Features Help Partial-Label Learning?”, AAAI 2023"


@cache
def _table() -> pd.DataFrame:
    path = Path(__file__).with_suffix(".csv")
    return pd.read_csv(path, comment="#", index_col="condition", encoding="utf-8").fillna("")


def published_accuracy(fit: Mapping[Any, Any]) -> tuple[float, float]:
    """The paper's mean and standard deviation for a fit's method and kind of candidates; NaN where it has none."""
    conditions = [fit["dataset"]]
    if fit["p"] == 1 and pd.isna(fit["epsilon"]) and not (fit["look_alike"] or fit["noise"]):
        conditions.append(f"{fit['dataset']} r={fit['r']}")
    for condition in conditions:
        if condition in _table().index and fit["variant"] in _table() and fit["splitting"] != Splitting.DRAWS:
            mean, _, deviation = _table().loc[condition, fit["variant"]].partition("±")
            return float(mean or "nan"), float(deviation or "nan")
    return math.nan, math.nan
