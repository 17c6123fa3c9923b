"""The paper's figures, to stand beside measured ones."""

import math
from collections.abc import Mapping
from functools import cache
from pathlib import Path
from typing import Any

import pandas as pd

from ucl._parameters import RIDGE, STAGE_PARAMETERS
from ucl.experiments.setup.known_methods import METHODS
from ucl.experiments.setup.preparation import Splitting
from ucl.experiments.setup.settings import Settings

CITATION = "Dong, Hang, Wei and Zhang, “Can Label-Specific Features Help Partial-Label Learning?”, AAAI 2023"


@cache
def _table() -> pd.DataFrame:
    path = Path(__file__).with_suffix(".csv")
    return pd.read_csv(path, comment="#", index_col="condition", encoding="utf-8").fillna("")


def _is_the_papers_method(fit: Mapping[Any, Any]) -> bool:
    """Return False once a setting that acts on the method has been moved."""
    method = METHODS.get(fit["variant"])
    if method is None:
        return False
    names = [*STAGE_PARAMETERS, "partition", "clustering", "disambiguator"] if method.has_stages else []
    names += ["arguments", "tuning", *([RIDGE.name] if method.has_ridge else [])]
    return all(fit[name] == getattr(Settings, name) for name in names)


def published_accuracy(fit: Mapping[Any, Any]) -> tuple[float, float]:
    """The paper's mean and standard deviation for a fit's method and kind of candidates; NaN where it has none."""
    conditions = [fit["dataset"]] if _is_the_papers_method(fit) else []
    is_made_as_in_paper = fit["p"] == 1 and pd.isna(fit["epsilon"]) and not (fit["look_alike"] or fit["noise"])
    if conditions and is_made_as_in_paper and not fit["candidate_maker"]:
        conditions.append(f"{fit['dataset']} r={fit['r']}")
    for condition in conditions:
        if condition in _table().index and fit["variant"] in _table() and fit["splitting"] != Splitting.DRAWS:
            mean, _, deviation = _table().loc[condition, fit["variant"]].partition("±")
            return float(mean or "nan"), float(deviation or "nan")
    return math.nan, math.nan
