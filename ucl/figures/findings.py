"""Charts of held-out scores, and of their differences.

A table of differences has the columns `change`, `interval`, `is_clear` and `is_reference`.
"""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from ucl._formats.tables import Column, Unit, cells_of
from ucl._numerics.arrays import FloatArray
from ucl._parameters import Axis
from ucl.datasets.catalog import title_of_dataset
from ucl.figures.events import EventKind
from ucl.figures.style import (
    ACCENT,
    DIVERGING,
    FAINT,
    INK,
    MUTED,
    PAPER,
    Figure,
    Trace,
    axis,
    colour_bar,
    downwards,
    escaped,
    figure,
    guide_line,
    name_axis,
    series_style,
    short,
)
from ucl.trials.metrics import METRICS, Reliability

_FEWEST_ROWS_A_BIN = 10
"""The share that is right among fewer is mostly chance."""


def _sizes(table: pd.DataFrame, metric: str) -> tuple[FloatArray, FloatArray]:
    """The changes and their half-widths, in points unless the metric is a count."""
    scale = 1 if METRICS[metric].is_count else 100
    return scale * table["change"].to_numpy(float), scale * table["interval"].to_numpy(float)


def _texts(table: pd.DataFrame, metric: str) -> list[str]:
    unit = Unit.AMOUNT_CHANGE if METRICS[metric].is_count else Unit.POINTS
    return cells_of(Column("", table["change"], unit, table["interval"]), percent=True)


def _change_axis(title: str, table: pd.DataFrame, metric: str) -> dict[str, Any]:
    """It always spans zero and a point to either side, so that a tiny change looks tiny."""
    change, interval = _sizes(table, metric)
    reach = np.nan_to_num(interval)
    low, high = np.nanmin([-1, *(change - reach)]), np.nanmax([1, *(change + reach)])
    return axis(_with_measure(title, metric), range=[low - 0.05 * (high - low), high + 0.05 * (high - low)])


def _with_measure(title: str, metric: str) -> str:
    """A saved chart leaves the page that says what it measures."""
    return f"{METRICS[metric].title}<br>{escaped(title)}{'' if METRICS[metric].is_count else ', points'}"


def _marks(table: pd.DataFrame, metric: str, marker: dict[str, Any], bars: str) -> Trace:
    """Solid where the change is clear, and hollow where it is not."""
    is_solid = table["is_clear"] | table["is_reference"]
    colour, interval = marker["color"], np.nan_to_num(_sizes(table, metric)[1])
    fills = [colour if solid else PAPER for solid in is_solid]
    return {
        "type": "scatter",
        "marker": marker | {"size": 9, "color": fills, "line": {"color": colour, "width": 2}},
        bars: {"type": "data", "array": interval, "color": colour, "thickness": 1.5, "width": 3},
        "text": _texts(table, metric),
    }


def change_dots(table: pd.DataFrame, titles: Sequence[str], metric: str, axis_title: str) -> Figure:
    dots = _marks(table, metric, {"color": ACCENT}, "error_x")
    dots |= {"mode": "markers", "name": "change", "x": _sizes(table, metric)[0], "y": np.arange(len(table))}
    dots["hovertemplate"] = "%{text}<extra></extra>"
    y_axis = name_axis(list(titles), range=downwards(len(titles)), showgrid=True)
    y_axis["ticktext"] = [short(title, 40) for title in titles]
    return figure(
        [dots],
        xaxis=_change_axis(axis_title, table, metric),
        yaxis=y_axis,
        shapes=[guide_line("x", 0, color=INK)],
        showlegend=False,
    )


def along(varied: Axis, tried: Sequence[Any]) -> tuple[dict[Any, Any], dict[str, Any]]:
    """Return each value's place, and the axis. Values that are not all numbers are spaced evenly."""
    values = list(dict.fromkeys(tried))
    if not all(isinstance(value, int | float) and not isinstance(value, bool) for value in values):
        return {value: at for at, value in enumerate(values)}, name_axis(
            list(map(varied.describe, values)), escaped(varied.label)
        )
    scale = "log" if varied.is_logarithmic and min(values) > 0 else "linear"
    return dict(zip(values, values, strict=True)), axis(
        escaped(varied.label), type=scale, tickvals=_spaced(values, scale), tickangle=0
    )


def change_curves(table: pd.DataFrame, varied: Axis, metric: str, axis_title: str) -> Figure:
    """Draw a curve for each `series` along its rows' `place`."""
    (places, x_axis), traces = along(varied, [value for (value,) in table["place"]]), []
    for index, (series, part) in enumerate(table.groupby("series", sort=False)):
        style = series_style(index)
        line = {"mode": "lines+markers", "x": [places[value] for (value,) in part["place"]], "line": style["line"]}
        line |= {"y": _sizes(part, metric)[0], "name": escaped(str(series)), "meta": {"event": EventKind.VALUE}}
        line["hovertemplate"] = "%{text}<extra>%{fullData.name}</extra>"
        traces.append(_marks(part, metric, style["marker"], "error_y") | line)
    return figure(
        traces,
        showlegend=len(traces) > 1,
        xaxis=x_axis,
        yaxis=_change_axis(axis_title, table, metric),
        shapes=[guide_line("y", 0, color=INK)],
    )


def change_cells(
    table: pd.DataFrame, axes: Sequence[Axis], metric: str, title: str, current: Sequence[Any] = ()
) -> Figure:
    """Draw a heat map over two axes, whose values each row has as its `place`. An unclear change is grey."""
    across, up = axes
    shape = (len(up.values), len(across.values))
    shades, texts = np.full(shape, np.nan), np.full(shape, "", dtype=object)
    rows = zip(table.to_dict("records"), _sizes(table, metric)[0], _texts(table, metric), strict=True)
    for row, change, words in rows:
        cell = (up.values.index(row["place"][1]), across.values.index(row["place"][0]))
        amount, _, spread = words.partition(" ± ")
        is_clear = row["is_clear"]
        if words:
            shades[cell] = change if is_clear else 0
            amount = f"<b>{amount}</b>" if is_clear else amount if row["is_reference"] else f"({amount})"
            texts[cell] = f"{amount}<br>± {spread}" if spread else amount
    reach = max(np.nan_to_num(np.abs(shades)).max(), 1)
    heat = {"type": "heatmap", "name": escaped(title), "z": shades, "zmin": -reach, "zmax": reach, "xgap": 2, "ygap": 2}
    heat |= {"colorscale": DIVERGING, "text": texts, "texttemplate": "%{text}", "textfont": {"color": INK, "size": 11}}
    heat |= {"hoverongaps": False, "hovertemplate": "%{text}<extra></extra>", "meta": {"event": EventKind.CELL}}
    # The bar lies above the cells, whose numbers need the whole width of a phone or of a paper's column.
    bar = colour_bar("", orientation="h", y=1, yanchor="bottom", thickness=8, ypad=2, xpad=0)
    heat["colorbar"] = bar | {"title": {"text": _with_measure(title, metric), "side": "top"}}
    shapes = []
    if current and current[0] in across.values and current[1] in up.values:
        x, y = across.values.index(current[0]), up.values.index(current[1])
        frame = {"type": "rect", "x0": x - 0.5, "x1": x + 0.5, "y0": y - 0.5, "y1": y + 0.5}
        shapes = [frame | {"line": {"color": INK, "width": 2.5}}]
    x_axis, y_axis = (name_axis([each.describe(value) for value in each.values], escaped(each.label)) for each in axes)
    return figure([heat], xaxis=x_axis, yaxis=y_axis, shapes=shapes)


def _spaced(values: list[float], scale: str) -> list[float]:
    """The values that have room for a tick label."""
    ordered = sorted(values)
    places = np.log(ordered) if scale == "log" else np.array(ordered)
    kept = [0]
    for index in range(1, len(ordered)):
        if places[index] - places[kept[-1]] >= 0.095 * np.ptp(places):
            kept.append(index)
    return [ordered[index] for index in kept]


def variance_shares(table: pd.DataFrame, titles: Sequence[str], metric: str) -> Figure:
    """Draw the table of `importance`. A ranking that can't be trusted is grey."""
    titles = [
        f"{title}, {low:g} to {high:g}" for title, low, high in zip(titles, table["low"], table["high"], strict=True)
    ]
    colour = ACCENT if table["can_rank"].all() else MUTED

    def bars(column: str, name: str, fill: str, shift: float) -> Trace:
        shares, intervals = table[column].to_numpy(float), table[f"{column}_interval"].to_numpy(float)
        whiskers = {"array": np.minimum(intervals, 1 - shares), "arrayminus": np.minimum(intervals, shares)}
        return {
            "type": "bar",
            "orientation": "h",
            "name": name,
            "x": shares,
            "y": np.arange(len(table)) + shift,
            "width": 0.36,
            "marker": {"color": fill},
            "error_x": {"type": "data", "symmetric": False, "color": INK, "thickness": 1, "width": 2} | whiskers,
            "hovertemplate": "%{x:.0%}<extra>%{fullData.name}</extra>",
        }

    return figure(
        [bars("alone", "alone", colour, -0.18), bars("with_others", "with others", FAINT, 0.18)],
        barmode="overlay",
        showlegend=True,
        xaxis=axis(f"{METRICS[metric].title}<br>Share of its variance", range=[0, 1], tickformat=".0%"),
        yaxis=name_axis(list(titles), range=downwards(len(titles)), ticktext=list(map(escaped, titles))),
    )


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
        margin={"l": 8, "r": 14, "t": 4, "b": 42},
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
