"""The paper's figures, to stand beside measured ones."""

from functools import cache
from pathlib import Path

import pandas as pd

from ucl.experiments.fits import Fit
from ucl.experiments.study import Variant
from ucl.trials.specs import DataSpec, Splitting

CITATION = "Dong, Hang, Wei and Zhang, “Can Label-Specific Features Help Partial-Label Learning?”, AAAI 2023"


@cache
def _table() -> pd.DataFrame:
    path = Path(__file__).with_suffix(".csv")
    return pd.read_csv(path, comment="#", index_col="condition", encoding="utf-8").fillna("")


def published_accuracy(variant: Variant, fit: Fit) -> tuple[float, ...]:
    """Return the paper's mean and deviation for this method, at its defaults, on these candidates; or nothing."""
    model, data, made = variant.model, variant.data, dict(fit.conditions)
    if model.parameters or model.tuning or model.method.name not in _table() or fit.splitting == Splitting.DRAWS:
        return ()
    # Under another name, as in an ablation, it is not being compared.
    if variant.name.lower() != model.method.name or data.imbalance != DataSpec.imbalance:
        return ()
    others = ("p", "epsilon", "q", "look_alike", "noise", "candidate_maker")
    is_made_as_in_paper = all(getattr(data, name) == getattr(DataSpec, name) for name in others)
    for condition in (data.dataset, f"{data.dataset} r={made.get('r')}" if is_made_as_in_paper else ""):
        if condition in _table().index and (figure := _table().loc[condition, model.method.name]):
            return tuple(map(float, figure.split("±")))
    return ()
