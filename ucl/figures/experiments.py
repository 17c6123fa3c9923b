"""Charts of cross-validated results."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from ucl._parameters import PARAMETERS
from ucl.experiments.results.summaries import mean_over_folds, titles_of
from ucl.experiments.trials.metrics import METRICS
from ucl.figures.events import EventKind
from ucl.figures.style import (
    ACCENT,
    FAINT,
    INK,
    MUTED,
    SCALE,
    Figure,
    Trace,
    axis,
    class_marker,
    colour_bar,
    downwards,
    escaped,
    figure,
    guide_line,
    name_axis,
)
from ucl.stages.strategies import Strategy


def _floats(column: pd.Series) -> np.ndarray:
    return column.to_numpy(float)


def fold_strip(scores: Sequence[tuple[str, list[float]]], title: str) -> Figure:
    """A row for each method's title and scores: a dot for each fold and a bar at their mean."""
    traces = []
    for index, (name, values) in enumerate(scores):
        known = np.array([value for value in values if np.isfinite(value)])
        colour = ACCENT if index == 0 else MUTED
        base = {"type": "scatter", "mode": "markers", "hovertemplate": "%{fullData.name}: %{x:.3f}<extra></extra>"}
        jitter = index + 0.22 * np.sin(2.4 * np.arange(len(known)))
        traces.append(
            base
            | {
                "name": f"{name}, one fold",
                "x": known,
                "y": jitter,
                "marker": {"color": colour, "size": 8, "opacity": 0.55},
            }
        )
        if len(known):
            bar = {"symbol": "line-ns", "size": 24, "line": {"color": INK, "width": 3}}
            traces.append(base | {"name": f"{name}, mean", "x": [known.mean()], "y": [index], "marker": bar})
    y_axis = name_axis([name for name, _ in scores], range=downwards(len(scores)))
    return figure(
        traces,
        showlegend=False,
        xaxis=axis(title, range=[-0.01, 1.01], dtick=0.2, tickformat=".0%"),
        yaxis=y_axis,
        margin={"l": 8, "r": 8, "t": 4, "b": 42 if title else 20},
    )


def curves(
    fits: pd.DataFrame, parameter: str, metric: str, series: str = "dataset", current: float | None = None
) -> Figure:
    """One curve per value of the column `series`, in a band of ± one standard error."""
    table = mean_over_folds(fits, [series, parameter], metric)
    traces: list[Trace] = []
    for index, (name, title) in enumerate(titles_of(fits, series).items()):
        part, marker = table[table[series] == name], class_marker(index)
        x, mean, error = _floats(part[parameter]), _floats(part["mean"]), _floats(part["error"].fillna(0))
        shared = {"type": "scatter", "legendgroup": str(index)}
        band = {
            "x": np.r_[x, x[::-1]],
            "y": np.r_[mean + error, (mean - error)[::-1]],
            "fill": "toself",
            "mode": "none",
        }
        traces.append(
            shared
            | band
            | {
                "name": f"{escaped(title)}, band",
                "fillcolor": marker["color"],
                "opacity": 0.14,
                "hoverinfo": "skip",
                "showlegend": False,
            }
        )
        line = {
            "x": x,
            "y": mean,
            "mode": "lines+markers",
            "marker": marker | {"size": 8},
            "line": {"color": marker["color"]},
        }
        hover = f"{PARAMETERS[parameter].symbol} = %{{x:.3~g}}: %{{y:.3f}}<extra>%{{fullData.name}}</extra>"
        traces.append(
            shared | line | {"name": escaped(title), "hovertemplate": hover, "meta": {"event": EventKind.VALUE}}
        )
    is_log = bool(PARAMETERS[parameter].stops)
    x_axis = axis(
        PARAMETERS[parameter].label,
        type="log" if is_log else "linear",
        tickvals=sorted(set(table[parameter].tolist())),
        tickangle=0,
    )
    marks: dict[str, Any] = {}
    if current is not None:
        label = {
            "x": np.log10(current) if is_log else current,
            "y": 0,
            "yref": "paper",
            "xanchor": "left",
            "yanchor": "bottom",
        }
        marks = {
            "shapes": [guide_line("x", current, color=INK)],
            "annotations": [label | {"text": "now", "showarrow": False}],
        }
    return figure(traces, showlegend=True, xaxis=x_axis, yaxis=axis(METRICS[metric].title), **marks)


def grid_heat_map(
    fits: pd.DataFrame, stops: Mapping[str, list[float]], metric: str, current: Mapping[str, Any]
) -> Figure:
    """`stops` holds the x and then the y parameter's values. Cells that were not run stay blank."""
    (x_name, xs), (y_name, ys) = stops.items()
    means = fits.groupby([y_name, x_name])[metric].mean().unstack().reindex(index=ys, columns=xs)
    digits = ".0f" if METRICS[metric].is_count else ".3f"
    heat = {
        "type": "heatmap",
        "name": METRICS[metric].title,
        "z": means.to_numpy(float),
        "colorscale": SCALE,
        "xgap": 2,
        "ygap": 2,
    }
    heat |= {
        "text": [["" if np.isnan(value) else format(value, digits) for value in row] for row in means.to_numpy(float)]
    }
    heat |= {
        "texttemplate": "%{text}",
        "hoverongaps": False,
        "colorbar": colour_bar(METRICS[metric].title),
        "meta": {"event": EventKind.CELL},
    }
    heat["hovertemplate"] = "%{text}<br>click to use these settings<extra></extra>"
    shapes = []
    if current.get(x_name) in xs and current.get(y_name) in ys:
        x, y = xs.index(current[x_name]), ys.index(current[y_name])
        shapes = [
            {
                "type": "rect",
                "x0": x - 0.5,
                "x1": x + 0.5,
                "y0": y - 0.5,
                "y1": y + 0.5,
                "line": {"color": INK, "width": 3},
            }
        ]
    x_axis, y_axis = (
        name_axis([f"{value:g}" for value in part], PARAMETERS[name].label) for name, part in stops.items()
    )
    return figure([heat], xaxis=x_axis, yaxis=y_axis, shapes=shapes)


def ranking_bars(ranking: pd.DataFrame, noise: float, metric: str) -> Figure:
    spans = _floats(ranking["span"])
    bars = {"type": "bar", "orientation": "h", "name": "span", "x": spans, "y": np.arange(len(spans))}
    bars |= {
        "marker": {"color": [ACCENT if span > noise else FAINT for span in spans]},
        "hovertemplate": "%{x:.3f}<extra></extra>",
    }
    marks: dict[str, Any] = {}
    if np.isfinite(noise):
        label = {
            "x": noise,
            "y": 1,
            "yref": "paper",
            "yanchor": "bottom",
            "text": "changing only the seed",
            "showarrow": False,
        }
        marks = {"shapes": [guide_line("x", noise, color=INK)], "annotations": [label]}
    x_axis = axis(f"{METRICS[metric].title}: highest minus lowest", range=[0, 1.15 * np.nanmax([*spans, noise, 1e-3])])
    return figure(
        [bars],
        xaxis=x_axis,
        yaxis=name_axis([PARAMETERS[name].label for name in ranking["parameter"]], range=downwards(len(spans))),
        **marks,
    )


def _dots(values: np.ndarray, errors: np.ndarray, name: str, marker: dict[str, Any], shift: float = 0) -> Trace:
    bars = {"type": "data", "array": np.nan_to_num(errors), "color": marker["color"], "thickness": 1.5, "width": 3}
    trace = {
        "type": "scatter",
        "mode": "markers",
        "name": name,
        "x": values,
        "y": np.arange(len(values)) + float(shift),
    }
    return trace | {
        "marker": {"size": 10} | marker,
        "error_x": bars,
        "hovertemplate": "%{x:.3f}<extra>%{fullData.name}</extra>",
    }


def _variant_axis(table: pd.DataFrame) -> dict[str, Any]:
    names = table["title"].tolist()
    return name_axis(names, range=downwards(len(names)), ticktext=[escaped(name) for name in names], showgrid=True)


def method_scores(table: pd.DataFrame, title: str) -> Figure:
    """Mean ± deviation over the folds, with the published figure below it where there is one."""
    published = np.array(
        [[float(part) for part in part.split("±")] if part else [np.nan] * 2 for part in table["published"]]
    )
    has_published = np.isfinite(published).any()
    traces = [
        _dots(_floats(table["mean"]), _floats(table["std"]), "measured", {"color": ACCENT}, -0.14 * has_published)
    ]
    if has_published:
        traces.append(
            _dots(published[:, 0], published[:, 1], "published", {"color": MUTED, "symbol": "diamond-open"}, 0.18)
        )
    return figure(traces, showlegend=True, xaxis=axis(title), yaxis=_variant_axis(table))


def paired_differences(table: pd.DataFrame, reference: Strategy) -> Figure:
    others = table[table["variant"] != reference.name]
    dots = _dots(_floats(others["lead"]), _floats(others["interval"]), "lead", {"color": ACCENT})
    reach = 1.1 * np.nanmax([0.02, *(others["lead"].abs() + others["interval"].fillna(0))])
    x_axis = axis(f"{escaped(reference.title)} minus each", range=[-reach, reach])
    return figure([dots], xaxis=x_axis, yaxis=_variant_axis(others), shapes=[guide_line("x", 0, color=INK)])


def strategy_bars(fits: pd.DataFrame, metric: str) -> Figure:
    """The paper's Figure 3: a group of bars per dataset."""
    table, datasets = mean_over_folds(fits, ["variant", "dataset"], metric), fits["dataset"].unique().tolist()
    traces = []
    for index, (variant, title) in enumerate(titles_of(fits, "variant").items()):
        part = table[table["variant"] == variant]
        marker = {"color": class_marker(index)["color"], "pattern": {"shape": ("", "/", ".", "x", "\\")[index % 5]}}
        bars = {
            "type": "bar",
            "name": escaped(title),
            "x": [datasets.index(name) for name in part["dataset"]],
            "marker": marker,
        }
        traces.append(bars | {"y": _floats(part["mean"]), "error_y": {"type": "data", "array": _floats(part["error"])}})
    return figure(traces, xaxis=name_axis(datasets), yaxis=axis(METRICS[metric].title))
