"""The strip of UCL's five steps above the Pipeline pages: a thumbnail of each, and what it does to the followed row."""

from collections.abc import Callable, Set
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ucl._formats.words import counted
from ucl.datasets.record import row_name
from ucl.figures import classification, graph_figures, maps
from ucl.figures.canvas import Canvas
from ucl.figures.style import REGION_MARKS, Figure, shortened
from ucl.panels.canvases import pool_canvas, sketch_canvas
from ucl.panels.choices import Choices
from ucl.panels.panel import FOLLOWED, Step, panel
from ucl.panels.pipeline.classifying import Case, classified_row
from ucl.panels.values import Caption, Heading, Sketch, Value
from ucl.panels.view import View
from ucl.stages.regions import Region

MapAndFact = tuple[Figure, str]


def _graph(view: View, canvas: Canvas) -> MapAndFact:
    graph = view.stages.graph
    who = "each row" if canvas.sample is None else shortened(row_name(view.data, canvas.sample), 14)
    figure = graph_figures.graph_map(canvas, graph, None, (), most_edges=1500)
    return figure, f"{who}: {counted(graph.neighbours.shape[1], 'link')}"


def _propagation(view: View, canvas: Canvas) -> MapAndFact:
    confidence = view.stages.confidence[:, view.focus]
    figure = maps.confidence_map(canvas, confidence, view.candidates[:, view.focus])
    if canvas.sample is None:
        return figure, counted(view.stages.propagation.n_rounds, "round")
    return figure, f"{confidence[canvas.sample]:.0%} sure of “{shortened(view.focus_name, 14)}”"


def _partitions(view: View, canvas: Canvas) -> MapAndFact:
    regions = view.regions[:, view.focus]
    figure = maps.partition_map(canvas, regions)
    if canvas.sample is None:
        return figure, counted((regions == Region.POSITIVE).sum(), "positive row")
    return figure, f"so it is {REGION_MARKS[Region(regions[canvas.sample])].title}"


def _prototypes(view: View, canvas: Canvas) -> MapAndFact:
    prototypes = view.stages.prototypes.by_class[view.focus]
    figure = maps.prototype_map(canvas, view.regions[:, view.focus], prototypes, view.settings.alpha)
    return figure, f"{len(prototypes):,} for “{shortened(view.focus_name, 14)}”"


def _classify(view: View, canvas: Canvas) -> MapAndFact:
    row, pool = classified_row(view), view.trial.pool
    place = pool_canvas(view).points[row]
    rays = Case(view.trial.with_stages, np.arange(len(canvas.points)), canvas, pool.X[row], place).rays(view.focus)
    figure = classification.ray_map(replace(canvas, sample=None), place, rays, "")
    return figure, shortened(row_name(pool, row), 20)


class StepCard(NamedTuple):
    title: str
    reads: Set[str]
    draw: Callable[[View, Canvas], MapAndFact]


# The last two read as a study does, so that they wait for a drag to end, and take no time from the page's own picture.
CARDS = {
    "graph": StepCard("Graph", Step.GRAPH, _graph),
    "propagation": StepCard("Propagation", Step.PROPAGATION, _propagation),
    "partitions": StepCard("Partitions", Step.PARTITION, _partitions),
    "prototypes": StepCard("Prototypes", Step.STUDY, _prototypes),
    "classify": StepCard("Classify", Step.STUDY, _classify),
}
"""By the addresses of their pages."""


def _step_reads(choices: Choices, address: str) -> Set[str]:
    return CARDS[address].reads | FOLLOWED


@panel(reads=_step_reads)
def step(view: View, address: str) -> Value:
    card = CARDS[address]
    # A held-out row has no part in the steps of training, so beside one they tell of all the training rows.
    figure, fact = card.draw(view, replace(sketch_canvas(view), sample=view.followed if view.item is None else None))
    return [Sketch(figure, f"A thumbnail of {card.title}"), Heading(card.title), Caption(fact)]
