"""Plotly figures of a fitted model and of the experiments' tables, drawn by the code that draws the dashboard's."""

from ucl.plot.of_models import classification, confidences, graph, partitions, prototypes
from ucl.plot.of_tables import ablate, compare, explain, importance, sweep
from ucl.plot.saving import save

__all__ = [
    "ablate",
    "classification",
    "compare",
    "confidences",
    "explain",
    "graph",
    "importance",
    "partitions",
    "prototypes",
    "save",
    "sweep",
]
