"""What the visitor did on a chart, as the browser reports it."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from ucl._numerics.arrays import IntArray
from ucl.figures.events import EventKind


@dataclass(frozen=True)
class RowClicked:
    row: int


@dataclass(frozen=True, eq=False)
class RowsLassoed:
    rows: IntArray


@dataclass(frozen=True)
class ClassClicked:
    label: int


@dataclass(frozen=True)
class PrototypeClicked:
    position: int
    """Among its class's prototypes."""


@dataclass(frozen=True)
class CellClicked:
    column: int
    row: int


@dataclass(frozen=True)
class ValueClicked:
    """A point of a parameter's curve."""

    value: float


ChartEvent = RowClicked | RowsLassoed | ClassClicked | PrototypeClicked | CellClicked | ValueClicked


def read_event(message: Mapping[str, Any]) -> ChartEvent:
    match EventKind(message["kind"]):
        case EventKind.SAMPLE:
            return RowClicked(int(message["id"]))
        case EventKind.LASSO:
            return RowsLassoed(np.unique(np.array(message["ids"], dtype=int)))
        case EventKind.CLASS:
            return ClassClicked(int(message["id"]))
        case EventKind.PROTOTYPE:
            return PrototypeClicked(int(message["id"]))
        case EventKind.CELL:
            return CellClicked(int(message["x"]), int(message["y"]))
        case EventKind.VALUE:
            return ValueClicked(float(message["x"]))
