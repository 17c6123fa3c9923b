"""The maps: one point per row, joined or coloured by what a stage made of it."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from ucl._formats.words import counted
from ucl._numerics.arrays import BoolArray, FloatArray, IntArray
from ucl._numerics.sampling import sample_rows
from ucl.datasets.record import UNKNOWN
from ucl.embedding.layouts import places_of_groups
from ucl.figures.canvas import Canvas
from ucl.figures.events import EventKind
from ucl.figures.style import (
    ACCENT,
    FAINT,
    INK,
    MUTED,
    OPACITIES_BY_ALPHA,
    PAPER,
    POINT_SCALE,
    REGION_MARKS,
    RIGHT,
    WRONG,
    Figure,
    Trace,
    class_marker,
    colour_bar,
    escaped,
    regions_to_show,
    short,
)
from ucl.stages.graph import Graph
from ucl.stages.prototypes import ClassPrototypes
from ucl.stages.regions import Region

_MOST_LEGEND_CLASSES = 16
_MOST_FRAME_VALUES = 400_000
_PICTURE_SIZE = 30
MOST_EDGES = 100_000


def _backdrop(canvas: Canvas, rows: IntArray, name: str) -> Trace:
    return canvas.scatter(rows, name, {"color": FAINT, "size": 0.65 * canvas.point_size})


def _frames(history: FloatArray) -> dict[str, Any]:
    """Every round, or where that is too much to send, ever fewer of the later ones."""
    count = max(_MOST_FRAME_VALUES // max(history.shape[1], 1), 2)
    rounds = _ever_fewer(len(history), count)
    return {"rounds": rounds, "frames": list(history[rounds])}


def _ever_fewer(n_rounds: int, count: int) -> IntArray:
    thinned = np.unique(np.geomspace(1, n_rounds, count).round().astype(int)) - 1
    return np.arange(n_rounds) if count >= n_rounds else thinned


def keep_fewer_rounds(figure: Figure, count: int) -> None:
    """Thin out the later rounds of a map that can be played. The browser blends the ones between."""
    for meta in (trace["meta"] for trace in figure["data"] if "frames" in trace.get("meta", {})):
        kept = _ever_fewer(len(meta["rounds"]), count)
        meta |= {"rounds": meta["rounds"][kept], "frames": [meta["frames"][at] for at in kept]}


def confidence_map(
    canvas: Canvas, confidence: FloatArray, is_candidate: BoolArray, history: FloatArray | None = None
) -> Figure:
    """One class's confidences. With `history` (rounds × its candidates), the browser can play them."""
    rows = np.flatnonzero(is_candidate)
    sizes = [0.75 * canvas.point_size, 1.5 * canvas.point_size]
    marker = {
        "color": confidence[rows],
        "size": np.interp(confidence[rows], [0, 1], sizes),
        "colorscale": POINT_SCALE,
        "cmin": 0,
        "cmax": 1,
        "showscale": not canvas.is_small,
        "colorbar": colour_bar("confidence"),
    }
    points = canvas.scatter(rows, "confidence", marker, "confidence %{marker.color:.2f}", legendrank=0)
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


def region_change_map(canvas: Canvas, regions: IntArray, before: IntArray) -> Figure:
    """The rows whose region differs from `before` stand out, with the mark of the region that they are in now."""
    is_changed = regions != before
    traces = [_backdrop(canvas, np.flatnonzero(~is_changed), "as before")]
    for region, mark in REGION_MARKS.items():
        if len(rows := np.flatnonzero(is_changed & (regions == region))):
            marker = {"color": mark.colour, "symbol": mark.symbol, "size": 1.4 * canvas.point_size}
            marker["line"] = {"color": INK, "width": 0.8}
            name = f"now {mark.title}"
            traces.append(canvas.scatter(rows, f"{len(rows):,} {name}", marker, name, legendrank=-len(traces)))
    return canvas.figure(traces)


def confidence_change_map(canvas: Canvas, change: FloatArray, least: float) -> Figure:
    """The rows whose confidence rose or fell by over `least` stand out, the larger the more it did."""
    traces = [_backdrop(canvas, np.flatnonzero(np.abs(change) <= least), "about as before")]
    for name, sign, colour, symbol in (("rose", 1, ACCENT, "circle"), ("fell", -1, WRONG, "triangle-down")):
        rows = np.flatnonzero(sign * change > least)
        marker = {"color": colour, "symbol": symbol, "size": canvas.point_size * (0.7 + 1.6 * sign * change[rows])}
        traces.append(canvas.scatter(rows, f"{len(rows):,} {name}", marker, f"its confidence {name}", legendrank=0))
    return canvas.figure(traces)


def prototype_map(
    canvas: Canvas,
    regions: IntArray,
    prototypes: ClassPrototypes,
    alpha: float,
    pictures: Mapping[int, str] | None = None,
) -> Figure:
    """Prototypes sit on their most central member, sized by their members; uncertain ones are as solid as α.

    With `pictures`, which has those of some prototypes by their positions, spokes also join each to its members.
    """
    members, kinds = prototypes.members, prototypes.regions
    places, sizes = places_of_groups(canvas.points, members), np.array([len(rows) for rows in members])
    rows = _region_traces(canvas, regions, 0.7, 0.3 if pictures is None else 0.6).values()
    spokes: list[Trace] = []
    markers: list[Trace] = []
    for region, mark in REGION_MARKS.items():
        if not len(chosen := np.flatnonzero(kinds == region)):
            continue
        is_weighted, is_negative = region == Region.UNCERTAIN, region == Region.NEGATIVE
        marker: dict[str, Any] = {
            "color": mark.colour,
            "symbol": mark.symbol,
            "size": 8 + 13 * np.sqrt(sizes[chosen] / sizes.max()) * min(1, 8 / np.sqrt(len(sizes))),
            "opacity": np.interp(alpha, [0, 1], OPACITIES_BY_ALPHA) if is_weighted else 0.95,
            "line": {"color": INK, "width": 1},
        }
        if is_negative:  # they are many, and the least telling
            marker |= {"size": 0.6 * marker["size"], "opacity": 0.7}
        meta = {"event": EventKind.PROTOTYPE, "central": places[chosen]}
        meta |= {"opacities": OPACITIES_BY_ALPHA} if is_weighted else {}
        if pictures is not None:
            meta |= {"pictures": [pictures.get(at, "") for at in chosen.tolist()], "pictureSize": _PICTURE_SIZE}
            pairs = np.column_stack(
                [np.repeat(places[chosen], sizes[chosen]), np.concatenate([members[at] for at in chosen])]
            )
            spokes.append(
                canvas.lines(pairs, "", mark.colour, 0.7 if is_negative else 1.2, 0.35 if is_negative else 0.8)
            )
        texts = [f"{mark.title} prototype of {counted(size, 'row')}" for size in sizes[chosen].tolist()]
        trace = canvas.scatter(places[chosen], f"{len(chosen):,} {mark.title}", {}, legendrank=-len(markers))
        hover = {"text": texts, "hovertemplate": "%{text}<extra></extra>"}
        markers.append(trace | hover | {"marker": marker, "customdata": chosen, "meta": meta})
    return canvas.figure([*spokes, *(trace | {"showlegend": False} for trace in rows), *markers])


def class_traces(
    canvas: Canvas, labels: IntArray, names: Sequence[str], outline: float = 0, size: float = 1
) -> list[Trace]:
    """Past a number of classes, only the names on the map tell them apart, and the legend has none."""
    look = {"line": {"color": PAPER, "width": outline}, "size": size * canvas.point_size}
    listed = {"showlegend": len(names) <= _MOST_LEGEND_CLASSES}
    traces = []
    for label in np.unique(labels[labels != UNKNOWN]):
        marker = class_marker(label) | look | {"color": canvas.colour_of(label)}
        traces.append(canvas.scatter(np.flatnonzero(labels == label), short(names[label]), marker) | listed)
    return traces + ([_backdrop(canvas, np.flatnonzero(labels == UNKNOWN), "undecided")] if UNKNOWN in labels else [])


def _crosses(canvas: Canvas, labels: IntArray, truth: IntArray | None) -> list[Trace]:
    if truth is None:
        return []
    wrong = np.flatnonzero((labels != truth) & (truth != UNKNOWN) & (labels != UNKNOWN))
    marker = {"symbol": "x", "size": 1.1 * canvas.point_size, "color": PAPER, "line": {"color": INK, "width": 0.8}}
    crosses = canvas.scatter(wrong, f"{len(wrong):,} wrong", marker, "ends up wrong", legendrank=0)
    crosses["meta"]["isOfTheEnd"] = True
    return [crosses]


def class_map(canvas: Canvas, labels: IntArray, names: Sequence[str], truth: IntArray | None = None) -> Figure:
    """A colour and a shape per class, with a cross wherever `labels` differs from `truth`."""
    return canvas.figure([*class_traces(canvas, labels, names), *_crosses(canvas, labels, truth)])


def pie_map(
    canvas: Canvas,
    history: FloatArray,
    candidates: BoolArray,
    names: Sequence[str],
    labels: IntArray,
    truth: IntArray | None,
) -> Figure:
    """Each row as a pie of its candidates. `history` is rounds × all candidates, and the browser can play it.

    Only the page paints pies. Where Plotly draws the figure, each row has the colour of its class in `labels`.
    """
    colours = [canvas.colour_of(label) for label in range(len(names))]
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
    return canvas.figure([pies, *_crosses(canvas, labels, truth), *(keys if len(keys) <= _MOST_LEGEND_CLASSES else [])])


def decision_traces(canvas: Canvas, winners: IntArray, labels: IntArray, names: Sequence[str]) -> list[Trace]:
    """`winners` is the predicted class on the canvas's square grid, one row of it per y."""
    colours = [canvas.colour_of(label) for label in range(len(names))]
    stops = [[(label + edge) / len(names), colour] for label, colour in enumerate(colours) for edge in (0, 1)]
    x, y = canvas.grid_lines(len(winners))
    regions: Trace = {"type": "heatmap", "name": "predicted class", "x": x, "y": y, "z": winners, "colorscale": stops}
    regions |= {"zmin": -0.5, "zmax": len(names) - 0.5, "opacity": 0.25, "showscale": False, "hoverinfo": "skip"}
    return [regions | {"meta": {"colors": colours}}, *class_traces(canvas, labels, names, 0.6)]


def outcome_map(canvas: Canvas, good: dict[str, BoolArray], bad: dict[str, BoolArray], rest: str) -> Figure:
    """Named sets of rows that went well or badly, over all the others."""
    marked = np.any([*good.values(), *bad.values()], axis=0)
    traces = [_backdrop(canvas, np.flatnonzero(~marked), rest)]
    for sets, colour, symbol in ((good, RIGHT, "circle"), (bad, WRONG, "x")):
        marker = {"color": colour, "symbol": symbol, "size": 1.5 * canvas.point_size}
        traces += [
            canvas.scatter(np.flatnonzero(rows), f"{rows.sum():,} {escaped(name)}", marker, escaped(name), legendrank=0)
            for name, rows in sets.items()
        ]
    return canvas.figure(traces)


def flip_map(canvas: Canvas, by_row: FloatArray, fixed: str, broken: str) -> Figure:
    """The rows that are fixed or broken on balance, the larger the more often. The legend gives the two totals."""
    traces = [_backdrop(canvas, np.flatnonzero(by_row == 0), "as before")]
    for total, verb, sign, colour, symbol in ((fixed, "fixed", 1, RIGHT, "circle"), (broken, "broken", -1, WRONG, "x")):
        rows = np.flatnonzero(sign * by_row > 0)
        marker = {"color": colour, "symbol": symbol, "size": canvas.point_size * (0.8 + 1.4 * sign * by_row[rows])}
        traces.append(canvas.scatter(rows, f"{total} {verb}", marker, verb, legendrank=0))
    return canvas.figure(traces)


def graph_map(canvas: Canvas, graph: Graph, y: IntArray | None, names: Sequence[str]) -> Figure:
    """An edge's width follows the root of its weight. With true labels, the edges that join two classes stand out."""
    n_rows, k = graph.neighbours.shape
    drawn = sample_rows(n_rows * k, MOST_EDGES, 0)
    pairs = np.column_stack([drawn // k, graph.neighbours.ravel()[drawn]])
    strengths = np.sqrt(graph.weights.ravel()[drawn])
    groups = np.full(n_rows, UNKNOWN) if y is None else y
    is_across = (groups[pairs[:, 0]] != groups[pairs[:, 1]]) & (groups[pairs] != UNKNOWN).all(axis=1)
    kinds = {"within": (~is_across, "an edge" if y is None else "within a class", MUTED)}
    kinds |= {} if y is None else {"across": (is_across, "across classes", WRONG)}
    traces = []
    for kind, (is_of_kind, name, colour) in kinds.items():
        traces.append(canvas.lines(pairs[is_of_kind], name, colour, 2, 0.45, strengths[is_of_kind]))
        traces[-1]["meta"]["edges"] = kind
    if y is None:
        traces.append(canvas.scatter(np.arange(n_rows), "", {"color": MUTED, "size": 0.6 * canvas.point_size}, " "))
    else:
        traces += [trace | {"showlegend": False} for trace in class_traces(canvas, y, names, size=0.65)]
    drawing = canvas.figure(traces)
    drawing["layout"]["meta"]["groups"] = groups
    return drawing
