"""The panels of the neighbour graph: its edges, and the kernel that weighs them."""

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from ucl._formats.words import counted
from ucl._numerics.neighbours import query_neighbours
from ucl._numerics.sampling import sample_rows
from ucl._parameters import N_NEIGHBORS
from ucl._runtime.environment import cached
from ucl.datasets.record import UNKNOWN, content_key
from ucl.figures import charts, maps
from ucl.panels import galleries
from ucl.panels.canvases import example_canvas, neighbour_weights
from ucl.panels.panel import FOLLOWED, Step, View, panel
from ucl.panels.previews import with_preview
from ucl.panels.values import Caption, Chart, Heading, Row, Stat, Value

_MOST_NEIGHBOURS_SHOWN = 12


@panel(reads=Step.GRAPH | FOLLOWED)
def edges(view: View) -> Value:
    data, graph = view.data, view.stages.graph
    figure = maps.graph_map(example_canvas(view), graph, data.y, data.class_names)
    reading = "Each row is joined to its k nearest, and a thicker line has more weight."
    if graph.weights.size > maps.MOST_EDGES:
        reading += f" A sample of {maps.MOST_EDGES:,} lines is drawn."
    if data.y is not None:
        reading += " A larger k joins more rows of different classes."
    brief = "Each row is joined to its k nearest."
    return [Heading("Who listens to whom"), Chart(with_preview(view, figure, "graph"), brief, label=reading)]


@panel(reads=Step.GRAPH)
def kernel(view: View) -> Value:
    stages = view.stages

    def farthest() -> float:
        widest = query_neighbours(stages.X, stages.X[sample_rows(len(stages.X), 1000, 0)], int(N_NEIGHBORS.high) + 1)
        return float(np.quantile(widest.distances[:, -1], 0.995)) or 1.0

    reach = cached(("farthest neighbour", content_key(view.data), view.chosen_trial.preprocessing), farthest)
    reading = (
        "The curve turns a neighbour's distance into its weight. Where it is flat over the bars, all neighbours count "
        "alike. A small σ leaves only the nearest a say."
    )
    figure = charts.kernel_chart(stages.graph, reach)
    return [
        Heading("The kernel", f"σ = {view.settings.sigma:g}"),
        Chart(figure, "A small σ favours near neighbours.", label=reading),
    ]


@panel(reads=Step.GRAPH)
def graph_facts(view: View) -> Value:
    graph, y = view.stages.graph, view.data.y
    n_rows, k = graph.neighbours.shape
    links = sparse.csr_array(
        (np.ones(n_rows * k), graph.neighbours.ravel(), np.arange(0, n_rows * k + 1, k)), (n_rows, n_rows)
    )
    stats = [Stat("Islands", f"{connected_components(links)[0]:,}", "unjoined parts", name="islands")]
    if y is not None and (is_known := (y[:, None] != UNKNOWN) & (y[graph.neighbours] != UNKNOWN)).any():
        share = np.average((y[:, None] != y[graph.neighbours])[is_known], weights=graph.weights[is_known] + 1e-300)
        stats.append(Stat("Across classes", float(share), "of all the weight", name="across"))
    heard = 1 / (graph.weights**2).sum(axis=1)
    stats.append(Stat("Heard", f"{heard.mean():.1f}", f"of {counted(k, 'neighbour')}", name="heard"))
    return Row(stats, narrowest=110)


@panel(reads=Step.GRAPH | FOLLOWED)
def neighbours(view: View) -> Value:
    data, row = view.data, view.followed
    if view.item is not None:
        return Caption("The row that you are looking at is held out, so it is not in the graph. Classify explains it.")
    if not galleries.can_show(data):
        return None
    weights = neighbour_weights(view, row)
    return [
        Heading("The ringed row's neighbours", "and their weights"),
        galleries.of_rows(data, list(weights)[:_MOST_NEIGHBOURS_SHOWN], lambda other: [f"{weights[other]:.0%}"]),
    ]
