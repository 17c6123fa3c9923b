"""How one row gets its label: rays to a class's prototypes, their lengths as bars, and the classes' scores."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ucl._numerics.arrays import FloatArray, IntArray
from ucl.embedding.layouts import places_of_groups
from ucl.figures.canvas import Canvas
from ucl.figures.events import EventKind
from ucl.figures.style import (
    ACCENT,
    CLEAR,
    FAINT,
    INK,
    OPACITIES_BY_ALPHA,
    PAPER,
    REGION_MARKS,
    Figure,
    Trace,
    axis,
    downwards,
    figure,
    name_axis,
)
from ucl.stages.prototypes import ClassPrototypes
from ucl.stages.regions import Region

_MOST_SCORES = 8


class Rays(NamedTuple):
    """From one row to each prototype of one class."""

    ends: FloatArray
    """The prototypes' places on the map."""
    regions: IntArray
    distances: FloatArray
    """Among the features, where the method measures them, and before α."""
    alpha: float

    def by_region(self) -> dict[Region, IntArray]:
        """Return the positions of each region's prototypes, the nearest first. P comes first, then U, then N."""
        order = np.argsort(self.distances, kind="stable")
        found = {region: order[self.regions[order] == region] for region in reversed(REGION_MARKS)}
        return {region: positions for region, positions in found.items() if len(positions)}


def places_of(prototypes: ClassPrototypes, points: FloatArray, is_the_data: bool) -> FloatArray:
    """`points` are the training rows' places. Only on a map of the data itself can a mean stand where it is."""
    if is_the_data:
        return np.array([points[rows].mean(axis=0) for rows in prototypes.members])
    return points[places_of_groups(points, prototypes.members)]


def ray_traces(canvas: Canvas, origin: FloatArray, rays: Rays) -> list[Trace]:
    """A map distorts distances, so a ray's width also tells how near its prototype is."""
    nearness = np.interp(rays.distances, [rays.distances.min(), rays.distances.max() + 1e-12], [2.6, 0.7])
    lines: list[Trace] = []
    ends: list[Trace] = []
    for region, positions in reversed(rays.by_region().items()):
        mark, places = REGION_MARKS[region], rays.ends[positions]
        opacity = np.interp(rays.alpha, [0, 1], OPACITIES_BY_ALPHA) if region == Region.UNCERTAIN else 0.85
        segments = np.stack([np.broadcast_to(origin, places.shape), places], axis=1)
        lines.append(canvas.segments(segments, "", mark.colour, 1, opacity, nearness[positions]))
        marker = {"color": mark.colour, "symbol": mark.symbol, "size": 11, "line": {"color": INK, "width": 1}}
        ends.append(canvas.marks(places, f"{len(places):,} {mark.title}", marker) | {"legendrank": -len(ends)})
    return [*lines, *ends]


def ray_map(canvas: Canvas, origin: FloatArray, rays: Rays, picture: str, beneath: Sequence[Trace] = ()) -> Figure:
    """`beneath` takes the place of the faint rows that are usually under the rays."""
    faint = {"color": FAINT, "size": 0.7 * canvas.point_size}
    rows = beneath or [canvas.scatter(np.arange(len(canvas.points)), "", faint, " ")]
    return canvas.figure([*rows, *ray_traces(canvas, origin, rays), *canvas.ring(origin, picture)])


def feature_bars(rays: Rays, longest: float) -> Figure:
    """Draw φ, a bar for each ray. An uncertain prototype's bar stands in the outline of its length before α."""
    traces, start, ticks = [], 0, {}
    gap = max(len(rays.regions) // 15, 1)
    for region, positions in rays.by_region().items():
        mark, lengths = REGION_MARKS[region], rays.distances[positions]
        bars = {"type": "bar", "x": start + np.arange(len(positions)), "width": 0.85}
        ticks[start + (len(positions) - 1) / 2] = mark.letter
        if region == Region.UNCERTAIN:
            outline = {"color": CLEAR, "line": {"color": mark.colour, "width": 1}}
            traces.append(bars | {"name": "before α", "y": lengths, "marker": outline, "hoverinfo": "skip"})
            lengths, ticks[max(ticks)] = rays.alpha * lengths, f"U × {rays.alpha:g}"
        hover = f"{mark.title}: %{{y:.2f}}<extra></extra>"
        traces.append(
            bars | {"name": mark.title, "y": lengths, "marker": {"color": mark.colour}, "hovertemplate": hover}
        )
        start += len(positions) + gap
    return figure(
        traces,
        barmode="overlay",
        showlegend=False,
        margin={"l": 8, "r": 4, "t": 4, "b": 8},
        xaxis=axis(tickvals=list(ticks), ticktext=list(ticks.values()), tickangle=0, showgrid=False),
        yaxis=axis("distance", range=[0, 1.03 * longest or 1]),
    )


def score_bars(scores: FloatArray, names: Sequence[str], truth: int | None, most: int = _MOST_SCORES) -> Figure:
    """Draw the `most` highest scores, and the true class's wherever it stands."""
    order = np.argsort(-scores, kind="stable").tolist()
    shown = [label for place, label in enumerate(order) if place < most or label == truth]
    notes = {order[0]: "winner"} | ({} if truth is None else {truth: "winner, true" if truth == order[0] else "true"})
    bars = {"type": "bar", "orientation": "h", "name": "score", "x": scores[shown], "y": np.arange(len(shown))}
    bars |= {"marker": {"color": [ACCENT if label in notes else FAINT for label in shown]}}
    bars |= {"customdata": shown, "meta": {"event": EventKind.CLASS}, "hovertemplate": "score %{x:.2f}<extra></extra>"}
    low, high = min(scores[shown].min(), 0), max(scores.max(), 0)
    beside = {"xanchor": "left", "showarrow": False}
    return figure(
        [bars],
        margin={"l": 8, "r": 4, "t": 4, "b": 8},
        xaxis=axis("score", range=[1.05 * low, high + 0.15 * (high - low) or 1], zeroline=True, zerolinecolor=INK),
        yaxis=name_axis([names[label] for label in shown], range=downwards(len(shown))),
        annotations=[
            beside
            | {"x": max(scores[label], 0), "y": shown.index(label), "text": f"<b>{note}</b>"}
            | ({"xanchor": "right", "font": {"color": PAPER}} if scores[label] > 0.6 * high > 0 else {})
            for label, note in notes.items()
        ],
    )
