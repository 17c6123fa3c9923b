"""Charts of what the functions of `ucl.experiments` return. Each has the name of its function."""

from dataclasses import replace
from typing import Any

import pandas as pd
import plotly.graph_objects as go

from ucl._formats.words import enumerated
from ucl.experiments.analyses import asking, finding_of
from ucl.experiments.attributing import Explanation
from ucl.experiments.fit_table import results_in, rows_of, studies_of
from ucl.experiments.results import SWEEPS
from ucl.experiments.saving import carried_by
from ucl.experiments.sweeping import CONDITIONS


def sweep(table: pd.DataFrame, reference: Any = None, *, metric: str | None = None) -> go.Figure:
    """Draw a sweep's paired changes: a curve for each dataset, or a heat map for a grid of two parameters.

    A sweep of several methods gives a line for each method's mean, or a heat map for each one's lead over the first.

    Parameters
    ----------
    table : DataFrame
        From `ucl.experiments.sweep` or `load_results`.
    reference : object, default=None
        The value that changes are from; for a grid, a tuple. None is the method's own if that was tried, or the lowest.
    metric : str, default=None
        A column of the table, such as "purity". None is "accuracy", or "covering" without true labels.

    Returns
    -------
    plotly.graph_objects.Figure
        Bars are the finding's intervals, and a hollow dot is no clear difference.

    References
    ----------
    docs/statistics.md says how the changes are measured.

    Examples
    --------
    >>> from ucl import experiments, plot
    >>> plot.sweep(experiments.sweep("ucl", {"rho": [0.1, 0.2]}, "iris", folds=2)).layout.yaxis.title.text
    'Held-out accuracy<br>Change from ρ = 0.2, points'
    """
    table = rows_of(table, (*SWEEPS, CONDITIONS, "co-occurrence"), "sweep")
    results = results_in(table)
    n_groups = len({variant.group for variant in results.study.variants})
    if not results.study.axes or (results.study.name in SWEEPS and n_groups > table["dataset"].nunique()):
        charts = dict.fromkeys(finding_of(each).question for each in studies_of(table))
        raise ValueError(f"The table needs a chart for each of its studies: {' '.join(charts)} Pass the rows of one.")
    if len(axes := results.study.axes) > 2:
        raise ValueError(
            f"A chart has room for two parameters, and this sweep has {enumerated(a.name for a in axes)}. Sweep fewer."
        )
    return finding_of(asking(results_in(table, reference=reference), measure=metric or "")).figure


def compare(table: pd.DataFrame, reference: str | None = None) -> go.Figure:
    """Draw each method's paired change from a reference, on every dataset.

    Parameters
    ----------
    table : DataFrame
        From `ucl.experiments.compare` or `load_results`.
    reference : str, default=None
        A value in the column `method`. None is the first.

    Returns
    -------
    plotly.graph_objects.Figure
        Bars are the finding's intervals, and a hollow dot is no clear difference.

    References
    ----------
    docs/statistics.md says how the changes are measured.

    Examples
    --------
    >>> from ucl import experiments, plot
    >>> plot.compare(experiments.compare({"A": "sure", "B": "pl-knn"}, "iris", folds=2)).layout.yaxis.ticktext
    ('B',)
    """
    return _changes(table, ("compare", "co-occurrence"), "compare", reference)


def ablate(table: pd.DataFrame, reference: str | None = None) -> go.Figure:
    """Draw each partition strategy's paired change from a reference, on every dataset.

    Parameters
    ----------
    table : DataFrame
        From `ucl.experiments.ablate` or `load_results`.
    reference : str, default=None
        A value in the column `method`. None is P/U/N.

    Returns
    -------
    plotly.graph_objects.Figure
        Bars are the finding's intervals, and a hollow dot is no clear difference.

    References
    ----------
    docs/statistics.md says how the changes are measured.

    Examples
    --------
    >>> from ucl import experiments, plot
    >>> len(plot.ablate(experiments.ablate("iris", ["pn"], folds=2)).data[0].x)
    2
    """
    return _changes(table, ("ablation",), "ablate", reference)


def explain(found: Explanation) -> go.Figure:
    """Draw how a difference is shared among the settings that differ, and among the classes.

    Parameters
    ----------
    found : Explanation
        From `ucl.experiments.explain`.

    Returns
    -------
    plotly.graph_objects.Figure
        Each side's parts add up to the whole change, and a hollow dot is not clear.

    References
    ----------
    docs/statistics.md says how the changes are measured.

    Examples
    --------
    >>> from ucl import experiments, plot
    >>> [len(trace.x) for trace in plot.explain(experiments.explain("sure", "pl-knn", "iris", folds=2)).data]
    [1, 3]
    """
    if not isinstance(found, Explanation) or (results := carried_by(found)) is None:
        raise ValueError("This is not an Explanation. Pass all that ucl.experiments.explain returned.")
    return finding_of(results).figure


def importance(table: pd.DataFrame) -> go.Figure:
    """Draw each parameter's share of the variance, alone and with others.

    Parameters
    ----------
    table : DataFrame
        From `ucl.experiments.importance`.

    Returns
    -------
    plotly.graph_objects.Figure
        Whiskers are 95% intervals. A ranking that is too poor to use is grey, and says so.

    References
    ----------
    docs/statistics.md says how the changes are measured.

    Examples
    --------
    >>> from ucl import experiments, plot
    >>> shares = experiments.importance("sure", "fashion", fits=32, folds=2, train_size=200)
    >>> [trace.name for trace in plot.importance(shares).data]
    ['alone', 'with others']
    """
    if (
        not isinstance(table, pd.DataFrame)
        or table.empty
        or "alone" not in table
        or (results := carried_by(table)) is None
    ):
        raise ValueError("This is not a table of shares. Pass one from ucl.experiments.importance.")
    return finding_of(replace(results, conclusion={"shares": table.to_dict("records")})).figure


def _changes(table: pd.DataFrame, names: tuple[str, ...], function: str, reference: str | None) -> go.Figure:
    return finding_of(results_in(rows_of(table, names, function), reference=reference)).figure
