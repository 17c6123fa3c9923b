"""Charts of what the functions of `ucl.experiments` return. Each has the name of its function."""

from collections.abc import Callable
from typing import Any

import pandas as pd
import plotly.graph_objects as go

from ucl._formats.names import as_plain
from ucl.experiments.results import summaries, sweeps
from ucl.experiments.results.conditions import Condition, ablation_conditions, comparison_conditions
from ucl.experiments.results.pairing import score_column
from ucl.experiments.results.records import reference_variant, to_table
from ucl.experiments.results.wording import enumerated
from ucl.experiments.setup.describing import title_of_setting
from ucl.experiments.setup.designs import COMPARISONS, PARAMETER_SWEEPS, Study
from ucl.experiments.studies.fit_table import records_in
from ucl.experiments.trials.metrics import METRICS
from ucl.experiments.why.explanation import Explanation
from ucl.figures.reasons import parts_of_a_change, variance_shares
from ucl.panels.experiments import findings
from ucl.plot.converting import Part, as_plotly


def sweep(table: pd.DataFrame, reference: Any = None, *, metric: str | None = None) -> go.Figure:
    """Draw a sweep's paired changes: a curve for each dataset, or a heat map for a grid of two parameters.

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
        Bars are 95% intervals, widened for their number, and a hollow dot is no clear difference.

    References
    ----------
    docs/experiments.md says how the changes are measured.

    Examples
    --------
    >>> from ucl import experiments, plot
    >>> plot.sweep(experiments.sweep("ucl", {"rho": [0.1, 0.2]}, "iris", folds=2)).layout.yaxis.title.text
    'Change from ρ = 0.2, points'
    """
    found = sweeps.sweeps_in(_fits_of(table, PARAMETER_SWEEPS, "sweep"))
    charts = [chart for each in found for chart in sweeps.charts_within(each.fits)]
    if len(charts) > 1:
        titles = [each.title for each in (found if len(found) > 1 else charts)]
        raise ValueError(f"The table needs a chart for each of {enumerated(titles)}. Pass the rows of one.")
    fits, names = charts[0].fits, sweeps.varied_names(charts[0].fits)
    metric = metric or score_column(fits)
    if metric not in METRICS or fits[metric].isna().all():
        measured = [name for name in METRICS if fits[name].notna().any()]
        raise ValueError(f"metric must be one of {', '.join(measured)}; got {metric!r}.")
    if len(names) > 2:
        raise ValueError(f"A chart has room for two parameters, and this sweep has {len(names)}. Sweep fewer.")
    start = () if reference is None else as_plain(reference if len(names) > 1 else [reference])
    changes = (
        sweeps.changes_in(fits, metric, start) if isinstance(start, tuple) and len(start) in (0, len(names)) else None
    )
    if changes is None or (start and start not in set(changes.table["variant"])):
        raise ValueError(
            f"The reference {reference!r} was not tried. Give one of the sweep's values of {enumerated(names)}."
        )
    return as_plotly(_title(fits, metric), [Part(findings.sweep_chart(changes, metric).figure)], 440)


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
        Bars are 95% intervals, widened for their number, and a hollow dot is no clear difference.

    References
    ----------
    docs/experiments.md says how the changes are measured.

    Examples
    --------
    >>> from ucl import experiments, plot
    >>> plot.compare(experiments.compare({"A": "sure", "B": "pl-knn"}, "iris", folds=2)).layout.yaxis.ticktext
    ('B',)
    """
    return _changes(_fits_of(table, COMPARISONS, "compare"), comparison_conditions, reference)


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
        Bars are 95% intervals, widened for their number, and a hollow dot is no clear difference.

    References
    ----------
    docs/experiments.md says how the changes are measured.

    Examples
    --------
    >>> from ucl import experiments, plot
    >>> len(plot.ablate(experiments.ablate("iris", ["pn"], folds=2)).data[0].x)
    2
    """
    return _changes(_fits_of(table, (Study.ABLATION,), "ablate"), ablation_conditions, reference)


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
    docs/experiments.md says how the changes are measured.

    Examples
    --------
    >>> from ucl import experiments, plot
    >>> [len(trace.x) for trace in plot.explain(experiments.explain("sure", "pl-knn", "iris", folds=2)).data]
    [1, 3]
    """
    if not isinstance(found, Explanation):
        raise ValueError("This is not an Explanation. Pass all that ucl.experiments.explain returned.")
    settings = found.settings.assign(title=list(map(title_of_setting, found.settings["setting"])))
    tables = {"Share by setting": settings, "Part by class": found.classes.assign(title=found.classes["class"])}
    by_setting, by_class = (parts_of_a_change(table, found.metric, name) for name, table in tables.items())
    parts = [Part(by_setting, (0, 0.4)), Part(by_class, (0.6, 1))] if len(settings) else [Part(by_class)]
    title = f"The first model's {METRICS[found.metric].title.lower()} differs by {100 * found.change:+.1f} points"
    return as_plotly(title, parts, _height(max(map(len, tables.values()))))


def importance(table: pd.DataFrame) -> go.Figure:
    """Draw each parameter's share of the variance, alone and with others.

    Parameters
    ----------
    table : DataFrame
        From `ucl.experiments.importance`.

    Returns
    -------
    plotly.graph_objects.Figure
        Whiskers are 95% intervals. A ranking that is too poor to use is grey, and its title says so.

    References
    ----------
    docs/experiments.md says how the changes are measured.

    Examples
    --------
    >>> from ucl import experiments, plot
    >>> shares = experiments.importance("sure", "fashion", fits=32, folds=2, train_size=200)
    >>> [trace.name for trace in plot.importance(shares).data]
    ['alone', 'with others']
    """
    if not (isinstance(table, pd.DataFrame) and {"alone", "with_others", "can_rank"} <= set(table) and len(table)):
        raise ValueError("This is not a table of shares. Pass one from ucl.experiments.importance.")
    titles = list(map(title_of_setting, table["parameter"]))
    title = "Which settings matter" if table["can_rank"].all() else "Too poor a fit to rank"
    return as_plotly(
        f"{title} (R² {table['r2'].iloc[0]:.2f})", [Part(variance_shares(table, titles))], _height(len(table))
    )


def _fits_of(table: pd.DataFrame, studies: tuple[Study, ...], function: str) -> pd.DataFrame:
    fits = to_table(records_in(table))
    if not fits["study"].isin(studies).any():
        raise ValueError(f"The table has no fits of {function}. Use the plot that has the name of its own function.")
    return fits[fits["study"].isin(studies)]


def _changes(
    fits: pd.DataFrame, conditions_of: Callable[[pd.DataFrame], list[Condition]], reference: str | None
) -> go.Figure:
    variants = {title: variant for variant, title in summaries.titles_of(fits, "variant").items()}
    if reference is not None and reference not in variants:
        raise ValueError(f"The reference {reference!r} was not run. Choose from {', '.join(variants)}.")
    chart = findings.joint_changes(conditions_of(fits), reference_variant(fits, variants.get(reference or "")))
    if chart is None:
        raise ValueError("The table has only one method, so there is no change to draw. Add another.")
    return as_plotly(_title(fits, score_column(fits)), [Part(chart.figure)], _height(len(chart.figure["data"][0]["x"])))


def _title(fits: pd.DataFrame, metric: str) -> str:
    return f"{METRICS[metric].title} on {enumerated(list(summaries.titles_of(fits, 'dataset').values()))}"


def _height(n_rows: int) -> int:
    return 130 + 30 * max(n_rows, 4)
