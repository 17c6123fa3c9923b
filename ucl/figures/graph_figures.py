"""The neighbour graph's edges on the map, and its kernel over the neighbours' distances."""

from collections.abc import Sequence

import numpy as np

from ucl._numerics.arrays import IntArray
from ucl._numerics.sampling import sample_rows
from ucl.datasets.record import UNKNOWN
from ucl.figures.canvas import Canvas
from ucl.figures.maps import class_traces
from ucl.figures.style import ACCENT, FAINT, MUTED, WRONG, Figure, axis, figure
from ucl.stages.graph import Graph

MOST_EDGES = 100_000
_BINS = 40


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


def kernel_chart(graph: Graph, reach: float) -> Figure:
    """`reach` is the largest distance to show. The bars are scaled so that the highest meets the kernel's top."""
    counts, edges = np.histogram(np.minimum(graph.distances, reach), _BINS, (0, reach))
    bars = {"type": "bar", "name": "neighbours at this distance", "x": (edges[1:] + edges[:-1]) / 2}
    bars |= {"y": counts / counts.max(), "customdata": counts, "marker": {"color": FAINT}}
    bars["hovertemplate"] = "neighbours: %{customdata:,}<extra></extra>"
    x = np.linspace(0, reach, 200)
    curve = {"type": "scatter", "mode": "lines", "name": "their weight", "x": x, "line": {"color": ACCENT, "width": 3}}
    curve |= {"y": np.exp(-((x / (graph.bandwidth or 1)) ** 2) / 2), "hovertemplate": "weight %{y:.2f}<extra></extra>"}
    x_axis, y_axis = axis("distance", range=[0, reach], showgrid=False), axis("weight", range=[0, 1.04])
    return figure([bars, curve], showlegend=True, bargap=0.1, xaxis=x_axis, yaxis=y_axis)
