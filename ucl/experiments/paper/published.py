"""The paper's figures, to stand beside measured ones."""

from collections.abc import Mapping
from functools import cache
from pathlib import Path
from typing import Any

import pandas as pd

CITATION = "Dong, Hang, Wei and Zhang, “Can Label-Specific Features Help Partial-Label Learning?”, AAAI 2023"


@cache
def _table() -> pd.DataFrame:
    return pd.read_csv(Path(__file__).with_suffix(".csv"), comment="#", index_col="condition", encoding="utf-8").fillna(
        ""
    )


def published_accuracy(cell: Mapping[Any, Any]) -> str:
    """ "mean ± deviation" for a cell's method and kind of candidates, or "" where the paper has no figure."""
    conditions = [cell["dataset"]]
    if cell["p"] == 1 and pd.isna(cell["epsilon"]):
        conditions.append(f"{cell['dataset']} r={cell['r']}")
    for condition in conditions:
        if condition in _table().index and cell["variant"] in _table():
            return _table().loc[condition, cell["variant"]]
    return ""
