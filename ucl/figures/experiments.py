"""Charts of held-out scores themselves. Their differences are in changes.py."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from ucl._parameters import Axis
from ucl.figures.changes import along
from ucl.figures.style import (
    ACCENT,
    INK,
    MUTED,
    PAPER,
    Figure,
    Trace,
    axis,
    downwards,
    escaped,
    figure,
    name_axis,
    series_style,
    short,
)
from ucl.trials.describing import title_of_dataset
from ucl.trials.metrics import METRICS, Reliability

_FEWEST_ROWS_A_BIN = 10
"""The share that is right among fewer is mostly chance."""


def _floats(column: pd.Series) -> np.ndarray:
    return column.to_numpy(float)


def _close_range(shares: Sequence[float]) -> list[float]:
    """Return a range on which two points of accuracy can be seen. It ends at multiples of 5%, and seldom moves."""
    known = [share for share in shares if np.isfinite(share)] or [0, 1]
    low, high = np.floor(20 * min(known) - 0.1) / 20, np.ceil(20 * max(known) + 0.1) / 20
    return [max(low, 0) - 0.003, min(max(high, low + 0.1), 1) + 0.003]


def fold_strip(scores: Sequence[tuple[str, list[float]]], title: str, split: str = "fold") -> Figure:
    """A row for each method's title and scores: a dot for each fold and a bar at their mean."""
    traces = []
    for index, (name, values) in enumerate(scores):
        known = np.array([value for value in values if np.isfinite(value)])
        colour = ACCENT if index == 0 else MUTED
        base = {"type": "scatter", "mode": "markers", "hovertemplate": "%{fullData.name}: %{x:.1%}<extra></extra>"}
        jitter = index + 0.22 * np.sin(2.4 * np.arange(len(known)))
        traces.append(
            base
            | {
                "name": f"{escaped(name)}, one {split}",
                "x": known,
                "y": jitter,
                "marker": {"color": colour, "size": 8, "opacity": 0.55},
                "customdata": 1 + np.flatnonzero(np.isfinite(values)),
                "hovertemplate": f"{split} %{{customdata}}: %{{x:.1%}}<extra></extra>",
            }
        )
        if len(known):
            bar = {"symbol": "line-ns", "size": 24, "line": {"color": INK, "width": 3}}
            traces.append(base | {"name": f"{escaped(name)}, mean", "x": [known.mean()], "y": [index], "marker": bar})
    y_axis = name_axis([name for name, _ in scores], range=downwards(len(scores)))
    return figure(
        traces,
        showlegend=False,
        margin={"l": 8, "r": 14, "t": 4, "b": 42 if title else 20},
        xaxis=axis(title, range=_close_range([value for _, values in scores for value in values]), tickformat=".0%"),
        yaxis=y_axis,
    )


def reliability_curves(curves: Mapping[str, Reliability]) -> Figure:
    traces: list[Trace] = []
    for (name, curve), colour, symbol in zip(curves.items(), (ACCENT, MUTED), ("circle", "diamond"), strict=False):
        is_shown = curve.n_rows >= min(_FEWEST_ROWS_A_BIN, curve.n_rows.max())
        sizes = 5 + 13 * np.sqrt(curve.n_rows[is_shown] / curve.n_rows.sum())
        traces.append(
            {
                "type": "scatter",
                "mode": "lines+markers",
                "name": f"{escaped(name)}: off by {100 * curve.error:.0f} points on average",
                "x": curve.probability[is_shown],
                "y": curve.share_right[is_shown],
                "customdata": curve.n_rows[is_shown],
                "marker": {"color": colour, "symbol": symbol, "size": sizes, "opacity": 1},
                "line": {"color": colour, "width": 1.5},
                "hovertemplate": "said %{x:.0%}, and %{y:.0%} of %{customdata:,} were right<extra></extra>",
            }
        )
    shares = {"range": [-0.03, 1.03], "dtick": 0.2, "tickformat": ".0%"}
    diagonal = {"type": "line", "x0": 0, "y0": 0, "x1": 1, "y1": 1, "line": {"color": MUTED, "width": 1, "dash": "dot"}}
    return figure(
        traces,
        showlegend=True,
        xaxis=axis("probability given to the prediction", **shares),
        yaxis=axis("share that was right", **shares),
        shapes=[diagonal],
    )


def _standard_errors(table: pd.DataFrame) -> np.ndarray:
    return np.nan_to_num(_floats(table["std"] / np.sqrt(table["splits"])))


def _mean_axis(metric: str) -> dict[str, Any]:
    return axis(METRICS[metric].title, tickformat="" if METRICS[metric].is_count else ".3~%")


def mean_curves(table: pd.DataFrame, varied: Axis, metric: str, heading: str) -> Figure:
    """Draw each `series` of a finding's table along its rows' `place`, as in the paper's Figures 1 and 2."""
    places, x_axis = along(varied, [value for (value,) in table["place"]])
    traces: list[Trace] = [
        {"type": "scatter", "mode": "lines+markers", "name": short(str(name), 40), **series_style(index)}
        | {"x": [places[value] for (value,) in part["place"]], "y": _floats(part["mean"])}
        | {"hovertemplate": "%{y:.3f}<extra>%{fullData.name}</extra>"}
        for index, (name, part) in enumerate(table.groupby("series", sort=False))
    ]
    x_axis["title"]["text"] += f"<br><b>{escaped(heading)}</b>"
    return figure(traces, showlegend=True, xaxis=x_axis, yaxis=_mean_axis(metric))


def mean_bars(table: pd.DataFrame, metric: str) -> Figure:
    """Draw the paper's Figure 3 from a finding's table: a group of bars for each dataset."""
    datasets, traces = table["dataset"].unique().tolist(), []
    for index, (title, part) in enumerate(table.groupby("method", sort=False)):
        colour = series_style(index)["marker"]["color"]
        pattern = {"shape": ("", "/", ".", "x", "-")[index % 5], "size": 5, "bgcolor": PAPER, "fgcolor": colour}
        marker = {"color": colour, "pattern": pattern if index else {}, "line": {"color": colour, "width": 1}}
        bars = {"type": "bar", "name": escaped(str(title)), "x": list(map(datasets.index, part["dataset"]))}
        errors = {"type": "data", "array": _standard_errors(part), "color": INK, "thickness": 1, "width": 2}
        traces.append(bars | {"y": _floats(part["mean"]), "marker": marker, "error_y": errors})
    y_axis = _mean_axis(metric)
    y_axis["title"]["text"] += "<br>± standard error"
    return figure(
        traces, showlegend=True, barmode="group", xaxis=name_axis(list(map(title_of_dataset, datasets))), yaxis=y_axis
    )
