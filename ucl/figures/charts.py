"""Charts of the data and the stages that are not maps."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from ucl._numerics.arrays import BoolArray, FloatArray, IntArray
from ucl.figures.events import EventKind
from ucl.figures.style import (
    ACCENT,
    FAINT,
    REGION_MARKS,
    SCALE,
    Figure,
    axis,
    class_marker,
    downwards,
    escaped,
    figure,
    guide_line,
    name_axis,
    regions_to_show,
    short,
)
from ucl.stages.graph import Graph
from ucl.stages.propagation import MAX_ROUNDS, TOLERANCE

_DISTANCE_BINS = 40
_HOVER_NAME = "%{hovertext}<br>%{fullData.name}: %{x:,}<extra></extra>"


def _class_bars(values: IntArray, names: Sequence[str], name: str, marker: dict[str, Any]) -> dict[str, Any]:
    bars = {"type": "bar", "orientation": "h", "x": values, "y": np.arange(len(names)), "name": name, "marker": marker}
    return bars | {"hovertext": [escaped(title) for title in names], "hovertemplate": _HOVER_NAME}


def class_sizes(candidates: BoolArray, y: IntArray | None, names: tuple[str, ...]) -> Figure:
    traces = [_class_bars(candidates.sum(axis=0), names, "a candidate", {"color": FAINT})]
    if y is not None:
        traces.append(
            _class_bars(np.bincount(y[y >= 0], minlength=len(names)), names, "true", {"color": ACCENT}) | {"width": 0.4}
        )
    y_axis = name_axis(names, range=downwards(len(names)))
    return figure(traces, barmode="overlay", showlegend=True, xaxis=axis("rows"), yaxis=y_axis)


def set_sizes(candidates: BoolArray) -> Figure:
    sizes, counts = np.unique(candidates.sum(axis=1), return_counts=True)
    bars = {"type": "bar", "name": "rows", "x": sizes, "y": counts, "marker": {"color": ACCENT}, "width": 0.7}
    bars["hovertemplate"] = "candidates: %{x}<br>rows: %{y:,}<extra></extra>"
    x_axis = axis("candidates", range=[0.4, max(sizes.max(), 3) + 0.6], dtick=max(1, sizes.max() // 8), showgrid=False)
    return figure([bars], xaxis=x_axis, yaxis=axis("rows"))


def agreements(annotators: pd.DataFrame) -> Figure:
    """Plot each annotator's agreement against her number of items, since a poor one matters more if she did many."""
    n_items = annotators["compared"].to_numpy()
    dots = {
        "type": "scatter",
        "mode": "markers",
        "name": "annotators",
        "x": n_items,
        "y": annotators["agreement"].to_numpy(),
        "marker": {"color": ACCENT, "size": 8},
        "hovertext": [escaped(name) for name in annotators["annotator"]],
        "hovertemplate": "%{hovertext}<br>agrees on %{y:.0%} of %{x:,} items<extra></extra>",
    }
    most = n_items.max()
    scale = {"type": "log", "dtick": 1} if most > 10 * n_items.min() else {"range": [0, 1.1 * most]}
    y_axis = axis("agrees", range=[0, 1.03], tickformat=".0%")
    return figure([dots], xaxis=axis("items compared", **scale), yaxis=y_axis)


def class_matrix(
    values: np.ndarray, names: tuple[str, ...], titles: tuple[str, str], cell: str, is_clickable: bool = False
) -> Figure:
    """Classes × classes. A symmetric table is shaded as a whole, any other row by row. `titles` name the axes."""
    is_symmetric = np.array_equal(values, values.T) and not values.trace()
    shares = values / np.maximum(values.max() if is_symmetric else values.sum(axis=1, keepdims=True), 1)
    heat = {
        "type": "heatmap",
        "name": cell,
        "z": shares,
        "customdata": values,
        "colorscale": SCALE,
        "zmin": 0,
        "showscale": False,
    }
    heat |= {
        "xgap": 1,
        "ygap": 1,
        "meta": {"event": EventKind.CELL} if is_clickable else {},
        "hovertemplate": f"{cell}: %{{customdata:,}}<extra></extra>",
    }
    if len(names) <= 40:
        heat["hovertext"] = [[f"{titles[0]} {escaped(a)}<br>{titles[1]} {escaped(b)}" for b in names] for a in names]
        heat["hovertemplate"] = "%{hovertext}<br>" + str(heat["hovertemplate"])
    if len(names) <= 16:
        heat |= {"text": np.where(values > 0, values.astype(str), ""), "texttemplate": "%{text}"}
    y_axis = name_axis(names, titles[0], range=downwards(len(names)))
    return figure([heat], xaxis=name_axis(names, titles[1]), yaxis=y_axis)


def convergence(changes: FloatArray) -> Figure:
    line = {"type": "scatter", "name": "change", "x": np.arange(1, len(changes) + 1), "y": np.maximum(changes, 1e-5)}
    line |= {"mode": "lines+markers", "line": {"color": ACCENT}, "marker": {"size": 4}}
    line["hovertemplate"] = "round %{x}: %{y:.2g}<extra></extra>"
    y_axis = axis("change", type="log", range=[-5.2, 1.5], exponentformat="power", dtick=2)
    return figure([line], yaxis=y_axis, shapes=[guide_line("y", TOLERANCE)], **_over_rounds(len(changes)))


def _over_rounds(last: int) -> dict[str, Any]:
    """Return the layout of a curve on which the browser marks the round of the page's timeline."""
    margin = {"l": 8, "r": 8, "t": 4, "b": 8}
    return {"xaxis": axis("round", range=[0, MAX_ROUNDS + 1]), "margin": margin, "meta": {"timeline": last}}


def confidence_by_round(history: FloatArray, labels: IntArray, names: tuple[str, ...]) -> Figure:
    """One sample: `history` has a column for each of `labels`."""
    traces = [
        {
            "type": "scatter",
            "mode": "lines+markers",
            "name": short(names[label]),
            "y": curve,
            "x": np.arange(len(curve)),
        }
        | {"marker": class_marker(label) | {"maxdisplayed": 8}, "line": {"color": class_marker(label)["color"]}}
        for label, curve in zip(labels, history.T, strict=True)
    ]
    best = history[-1].argmax()
    name = {"x": len(history) - 1, "y": history[-1, best], "text": traces[best]["name"], "showarrow": False}
    name |= {"xanchor": "right" if len(history) > MAX_ROUNDS / 2 else "left", "yanchor": "top"}
    y_axis = axis("confidence", range=[-0.03, 1.03])
    return figure(traces, showlegend=False, yaxis=y_axis, annotations=[name], **_over_rounds(len(history) - 1))


def confidence_histogram(confidence: FloatArray, regions: IntArray, cuts: tuple[float, float] | None) -> Figure:
    """One class's candidates. The browser draws a handle on each of the cuts, τl and τh."""
    edges = np.linspace(0, 1, 26)
    traces = [
        {"type": "bar", "name": mark.title, "x": (edges[1:] + edges[:-1]) / 2, "width": 0.036}
        | {"y": np.histogram(confidence[regions == region].clip(0, 1), edges)[0], "marker": {"color": mark.colour}}
        | {"hovertemplate": f"%{{y}} {mark.title}<extra></extra>", "meta": {"region": region.name}}
        for region, mark in REGION_MARKS.items()
        if region in regions_to_show(regions)
    ]
    return figure(
        traces,
        barmode="stack",
        showlegend=not cuts,
        margin={"l": 52, "r": 24, "t": 58, "b": 44},
        xaxis=axis("confidence", range=[-0.02, 1.02], showgrid=False, automargin=False),
        yaxis=axis("candidates", automargin=False),
        meta={"cuts": cuts} if cuts else {},
    )


def kernel_chart(graph: Graph, reach: float) -> Figure:
    """`reach` is the largest distance to show. The bars are scaled so that the highest meets the kernel's top."""
    counts, edges = np.histogram(np.minimum(graph.distances, reach), _DISTANCE_BINS, (0, reach))
    bars = {"type": "bar", "name": "neighbours at this distance", "x": (edges[1:] + edges[:-1]) / 2}
    bars |= {"y": counts / counts.max(), "customdata": counts, "marker": {"color": FAINT}}
    bars["hovertemplate"] = "neighbours: %{customdata:,}<extra></extra>"
    x = np.linspace(0, reach, 200)
    curve = {"type": "scatter", "mode": "lines", "name": "their weight", "x": x, "line": {"color": ACCENT, "width": 3}}
    curve |= {"y": np.exp(-((x / (graph.bandwidth or 1)) ** 2) / 2), "hovertemplate": "weight %{y:.2f}<extra></extra>"}
    x_axis, y_axis = axis("distance", range=[0, reach], showgrid=False), axis("weight", range=[0, 1.04])
    return figure([bars, curve], showlegend=True, bargap=0.1, xaxis=x_axis, yaxis=y_axis)
