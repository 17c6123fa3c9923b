"""The maps: one point per row, coloured by what a stage made of it."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from ucl._formats.words import counted
from ucl._numerics.arrays import BoolArray, FloatArray, IntArray
from ucl.datasets.record import UNKNOWN
from ucl.embedding.layouts import places_of_groups
from ucl.figures.canvas import Canvas
from ucl.figures.events import EventKind
from ucl.figures.style import (
    FAINT,
    INK,
    PAPER,
    POINT_SCALE,
    REGION_MARKS,
    RIGHT,
    WRONG,
    Figure,
    Trace,
    class_colour,
    class_marker,
    colour_bar,
    escaped,
    regions_to_show,
    short,
)
from ucl.stages.prototypes import ClassPrototypes
from ucl.stages.regions import Region

_MOST_LEGEND_CLASSES = 5
_MOST_NAMED_CLASSES = 30
_MOST_FRAME_VALUES = 400_000
_OPACITIES_BY_ALPHA = (0.12, 1.0)


def _backdrop(canvas: Canvas, rows: IntArray, name: str) -> Trace:
    return canvas.scatter(rows, name, {"color": FAINT, "size": 0.65 * canvas.point_size})


def _frames(history: FloatArray) -> dict[str, Any]:
    """Every round, or where that is too much to send, ever fewer of the later ones."""
    count = max(_MOST_FRAME_VALUES // max(history.shape[1], 1), 2)
    rounds = np.unique(np.geomspace(1, len(history), count).round().astype(int)) - 1
    return {"rounds": rounds, "frames": list(history[rounds])}


def confidence_map(
    canvas: Canvas, confidence: FloatArray, is_candidate: BoolArray, history: FloatArray | None = None
) -> Figure:
    """One class's confidences. With `history` (rounds × its candidates), the browser can play them."""
    rows = np.flatnonzero(is_candidate)
    sizes = [0.75 * canvas.point_size, 1.5 * canvas.point_size]
    bar = {"orientation": "h", "x": 1, "xanchor": "right", "y": 1, "yanchor": "bottom", "len": 0.42, "ypad": 2}
    marker = {
        "color": confidence[rows],
        "size": np.interp(confidence[rows], [0, 1], sizes),
        "colorscale": POINT_SCALE,
        "cmin": 0,
        "cmax": 1,
        "showscale": not canvas.is_small,
        "colorbar": colour_bar(
            "", **bar, thickness=7, tickvals=[0, 0.5, 1], tickfont={"size": 10}, ticklabelposition="outside"
        ),
    }
    points = canvas.scatter(rows, "candidate", marker, "confidence %{marker.color:.2f}", showlegend=False)
    points["meta"] |= {"sizes": sizes}
    if history is not None:
        points["meta"] |= _frames(history)
    return canvas.figure([_backdrop(canvas, np.flatnonzero(~is_candidate), "not a candidate"), points])


def _region_traces(canvas: Canvas, regions: IntArray, scale: float = 1, opacity: float = 0.9) -> dict[Region, Trace]:
    traces: dict[Region, Trace] = {}
    for region, mark in REGION_MARKS.items():
        rows = np.flatnonzero(regions == region)
        if region in regions_to_show(regions):
            size = canvas.point_size * scale * (0.7 if region in (Region.NEGATIVE, Region.ALL) else 1.25)
            marker = {"color": mark.colour, "symbol": mark.symbol, "size": size, "opacity": opacity}
            traces[region] = canvas.scatter(
                rows, f"{len(rows):,} {mark.title}", marker, mark.title, legendrank=-len(traces)
            )
    return traces


def partition_map(canvas: Canvas, regions: IntArray) -> Figure:
    """One class's regions."""
    traces = _region_traces(canvas, regions)
    for region, trace in traces.items():
        trace["meta"] |= {"region": region.name}
    return canvas.figure(list(traces.values()))


def prototype_map(canvas: Canvas, regions: IntArray, prototypes: ClassPrototypes, alpha: float) -> Figure:
    """Prototypes sit on their most central member, sized by their members; uncertain ones are as solid as α."""
    traces = [trace | {"showlegend": False} for trace in _region_traces(canvas, regions, 0.7, 0.3).values()]
    members, kinds = prototypes.members, prototypes.regions
    places, sizes = places_of_groups(canvas.points, members), np.array([len(rows) for rows in members])
    for region, mark in REGION_MARKS.items():
        chosen = np.flatnonzero(kinds == region)
        if len(chosen):
            is_weighted = region == Region.UNCERTAIN
            marker: dict[str, Any] = {
                "color": mark.colour,
                "symbol": mark.symbol,
                "size": canvas.scale
                * (7 + 12 * np.sqrt(sizes[chosen] / sizes.max()) * min(1, 8 / np.sqrt(len(sizes)))),
                "opacity": np.interp(alpha, [0, 1], _OPACITIES_BY_ALPHA) if is_weighted else 0.95,
                "line": {"color": INK, "width": 1},
            }
            if region == Region.NEGATIVE:  # they are many, and the least telling
                marker |= {"size": 0.6 * marker["size"], "opacity": 0.6}
            name = counted(len(chosen), f"{mark.title} prototype")
            traces.append(
                canvas.scatter(places[chosen], name, {}, legendrank=-len(traces))
                | {
                    "marker": marker,
                    "customdata": chosen,
                    "text": [f"{mark.title} prototype of {counted(size, 'row')}" for size in sizes[chosen].tolist()],
                    "hovertemplate": "%{text}<extra></extra>",
                    "meta": {"event": EventKind.PROTOTYPE, "central": places[chosen]}
                    | ({"opacities": _OPACITIES_BY_ALPHA} if is_weighted else {}),
                }
            )
    return canvas.figure(traces)


def class_traces(canvas: Canvas, labels: IntArray, names: Sequence[str], outline: float = 0) -> list[Trace]:
    edge = {"line": {"color": PAPER, "width": outline}}
    traces = [
        canvas.scatter(np.flatnonzero(labels == label), short(names[label]), class_marker(label) | edge)
        for label in np.unique(labels[labels != UNKNOWN])
    ]
    return traces + ([_backdrop(canvas, np.flatnonzero(labels == UNKNOWN), "undecided")] if UNKNOWN in labels else [])


def _class_legend(names: Sequence[str]) -> dict[str, Any]:
    if len(names) <= _MOST_LEGEND_CLASSES:
        return {}
    beside = {"orientation": "v", "x": 1, "y": 1, "yanchor": "top", "itemsizing": "constant", "font": {"size": 11}}
    return {"legend": beside | {"tracegroupgap": 0}, "showlegend": len(names) <= _MOST_NAMED_CLASSES}


def _crosses(canvas: Canvas, labels: IntArray, truth: IntArray | None) -> list[Trace]:
    if truth is None:
        return []
    wrong = np.flatnonzero((labels != truth) & (truth != UNKNOWN) & (labels != UNKNOWN))
    marker = {"symbol": "x-thin", "size": canvas.point_size * 0.8, "line": {"color": INK, "width": 1.2}}
    return [canvas.scatter(wrong, f"{len(wrong):,} wrong", marker, legendrank=0)]


def class_map(canvas: Canvas, labels: IntArray, names: Sequence[str], truth: IntArray | None = None) -> Figure:
    """A colour and a shape per class, with a cross wherever `labels` differs from `truth`."""
    return canvas.figure(
        [*class_traces(canvas, labels, names), *_crosses(canvas, labels, truth)], **_class_legend(names)
    )


def pie_map(
    canvas: Canvas,
    history: FloatArray,
    candidates: BoolArray,
    names: Sequence[str],
    labels: IntArray,
    truth: IntArray | None,
) -> Figure:
    """Each row as a pie of its candidates. `history` is rounds × all candidates, and the browser can play it.

    Only the page paints pies. In a saved figure, each row has the colour of its class in `labels`.
    """
    colours = [class_colour(label) for label in range(len(names))]
    rows, classes = np.nonzero(candidates)
    marker = {"size": 1.55 * canvas.point_size, "color": np.array([*colours, FAINT])[labels], "opacity": 1}
    pies = canvas.scatter(np.arange(len(candidates)), "", marker, " ", showlegend=False)
    starts = np.searchsorted(rows, np.arange(len(candidates) + 1))
    pies["meta"] |= {"pies": {"starts": starts, "classes": classes, "shares": history[-1], "colors": colours}}
    pies["meta"] |= _frames(history) if len(history) > 1 else {}
    key = {"type": "scatter", "mode": "markers", "x": [None], "y": [None]}
    keys = [
        key | {"name": short(name), "marker": {"color": colour}} for name, colour in zip(names, colours, strict=True)
    ]
    figure = canvas.figure(
        [pies, *_crosses(canvas, labels, truth), *keys[:_MOST_NAMED_CLASSES]], **_class_legend(names)
    )
    figure["layout"]["legend"] = figure["layout"]["legend"] | {"itemclick": False, "itemdoubleclick": False}
    return figure


def decision_map(canvas: Canvas, winners: IntArray, labels: IntArray, names: Sequence[str]) -> Figure:
    """`winners` is the predicted class on the canvas's square grid, one row of it per y."""
    stops = [
        [(label + edge) / len(names), class_marker(label)["color"]] for label in range(len(names)) for edge in (0, 1)
    ]
    x, y = canvas.grid_lines(len(winners))
    regions: Trace = {"type": "heatmap", "name": "predicted class", "x": x, "y": y, "z": winners, "colorscale": stops}
    regions |= {"zmin": -0.5, "zmax": len(names) - 0.5, "opacity": 0.25, "showscale": False, "hoverinfo": "skip"}
    has_legend = len(names) <= 8 and not canvas.is_small
    return canvas.figure([regions, *class_traces(canvas, labels, names, 0.6)], showlegend=has_legend)


def outcome_map(canvas: Canvas, good: dict[str, BoolArray], bad: dict[str, BoolArray], rest: str) -> Figure:
    """Named sets of rows that went well or badly, over all the others."""
    marked = np.any([*good.values(), *bad.values()], axis=0)
    traces = [_backdrop(canvas, np.flatnonzero(~marked), rest)]
    for sets, colour, symbol in ((good, RIGHT, "circle"), (bad, WRONG, "x")):
        marker = {"color": colour, "symbol": symbol, "size": 1.2 * canvas.point_size}
        traces += [
            canvas.scatter(np.flatnonzero(rows), f"{rows.sum():,} {escaped(name)}", marker)
            for name, rows in sets.items()
        ]
    return canvas.figure(traces)
