"""Result tables with readable headings, shared by the pages and the command line."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from ucl._parameters import PARAMETERS
from ucl.experiments.results.summaries import mean_over_folds
from ucl.experiments.studies.designs import GRID_SEPARATOR
from ucl.experiments.trials.metrics import METRICS
from ucl.experiments.trials.multilabel import METRIC_TITLES, LiftFold, MultiLabelMetrics


def mean_and_deviation(mean: float, deviation: float, digits: int = 3) -> str:
    if np.isnan(mean):
        return ""
    return f"{mean:.{digits}f}" + ("" if np.isnan(deviation) else f" ± {deviation:.{digits}f}")


def _scores(table: pd.DataFrame, digits: int = 3) -> list[str]:
    return [mean_and_deviation(*pair, digits) for pair in zip(table["mean"], table["std"], strict=True)]


def comparison_table(table: pd.DataFrame, metric: str, reference_title: str) -> pd.DataFrame:
    """From `summaries.against`."""
    outcomes = {"win": f"{reference_title} wins", "loss": f"{reference_title} loses"}
    columns = {"Method": table["title"], f"{METRICS[metric].title}, measured": _scores(table)}
    if table["published"].any():
        columns["Published"] = table["published"]
    columns |= {
        "t-test": table["t_test"].replace(outcomes),
        "Corrected test": table["corrected"].replace(outcomes),
        "Seconds a fold": table["seconds"],
    }
    return pd.DataFrame(columns)


def ablation_table(table: pd.DataFrame, metric: str, reference_title: str) -> pd.DataFrame:
    leads = [mean_and_deviation(*pair) for pair in zip(table["lead"], table["interval"], strict=True)]
    return pd.DataFrame(
        {
            "Strategy": table["title"],
            METRICS[metric].title: _scores(table),
            f"Lead of {reference_title} (95%)": leads,
            METRICS["features"].title: table["features"].round().astype("Int64"),
        }
    )


def sweep_table(fits: pd.DataFrame, metric: str) -> pd.DataFrame:
    """For the fits of one sweep or grid."""
    names = fits["variant"].iloc[0].split(GRID_SEPARATOR)
    table = mean_over_folds(fits, ["dataset", *names], metric)
    columns = {
        PARAMETERS[name].symbol if name in PARAMETERS else name: table[name].map("{:g}".format) for name in names
    }
    return pd.DataFrame(
        {"Dataset": table["dataset"], **columns, METRICS[metric].title: _scores(table), "Folds": table["folds"]}
    )


def paper_table(table: pd.DataFrame, with_r: bool = False, with_tests: bool = True) -> pd.DataFrame:
    """From `summaries.against_by_condition`."""
    columns = {"Dataset": table["dataset"]}
    if with_r:
        columns["r"] = table["r"]
    columns |= {"Method": table["title"], "Measured": _scores(table, 4), "Published": table["published"]}
    if with_tests:
        columns |= {"UCL by t-test": table["t_test"], "UCL by corrected test": table["corrected"]}
    return pd.DataFrame(columns)


def tally_table(tally: pd.DataFrame) -> pd.DataFrame:
    return tally.set_axis(["UCL against", "By t-test", "By corrected test"], axis=1)


def multilabel_table(folds: Sequence[LiftFold]) -> pd.DataFrame:
    def column(results: list[MultiLabelMetrics]) -> list[str]:
        table = pd.DataFrame(results)
        return [mean_and_deviation(table[name].mean(), table[name].std()) for name in METRIC_TITLES]

    return pd.DataFrame(
        {
            "Metric": list(METRIC_TITLES.values()),
            "LIFT": column([fold.lift for fold in folds]),
            "Binary relevance": column([fold.binary_relevance for fold in folds]),
        }
    )
