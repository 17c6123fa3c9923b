"""What a table or a chart of fits is of, in words that travel with its files."""

import pandas as pd

from ucl.experiments.results.records import SETTING_NAMES
from ucl.experiments.results.wording import describe_design
from ucl.experiments.setup.describing import describe_setting
from ucl.experiments.setup.settings import Settings

_TOLD_OTHERWISE = ("dataset", "seed", "n_folds", "subsample")


def provenance(fits: pd.DataFrame, datasets: str, is_final: bool) -> str:
    """Name the data, the unusual settings that all the fits share, their splits, and whether some are missing."""
    shared = {
        name: fits[name].iloc[0]
        for name in SETTING_NAMES
        if name not in _TOLD_OTHERWISE and fits[name].nunique(dropna=False) == 1 and fits[name].notna().all()
    }
    unusual = [describe_setting(name, value) for name, value in shared.items() if value != getattr(Settings, name)]
    seeds = sorted(fits["seed"].unique())
    setting = ", ".join([datasets, *unusual, f"seed{'s' if len(seeds) > 1 else ''} {', '.join(map(str, seeds))}"])
    return f"{'' if is_final else 'Unfinished: some fits are missing. '}{setting}. {describe_design(fits)}"
