"""What a visitor can pick on a chart, and what that usually changes."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from ucl._numerics.arrays import IntArray
from ucl.figures.events import EventKind
from ucl.panels.choices import NO_SELECTION, Changes, Group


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


Pick = RowClicked | RowsLassoed | ClassClicked | PrototypeClicked | CellClicked | ValueClicked
Handler = Callable[[Pick], Changes]


def read_pick(event: Mapping[str, Any]) -> Pick:
    """Read what assets/web/picking.js sends."""
    match EventKind(event["kind"]):
        case EventKind.SAMPLE:
            return RowClicked(int(event["id"]))
        case EventKind.LASSO:
            return RowsLassoed(np.unique(np.array(event["ids"], dtype=int)))
        case EventKind.CLASS:
            return ClassClicked(int(event["id"]))
        case EventKind.PROTOTYPE:
            return PrototypeClicked(int(event["id"]))
        case EventKind.CELL:
            return CellClicked(int(event["x"]), int(event["y"]))
        case EventKind.VALUE:
            return ValueClicked(float(event["x"]))


def select_group(group: Group) -> Changes:
    """The followed row stays, and with it the class that the maps are of."""
    return {"item": None, "group": group if len(group.rows) else None}


def select(pick: Pick) -> Changes:
    """Follow a clicked row, light up lassoed ones, or put a clicked class in focus."""
    match pick:
        case RowClicked(row):
            return {**NO_SELECTION, "sample": row}
        case RowsLassoed(rows):
            return select_group(Group("The lassoed rows", rows))
        case ClassClicked(label):
            return {"focus": label}
    return {}


def select_held_out(pick: Pick) -> Changes:
    """Light up rows of the trial's pool, which can't be followed through stages that never saw them."""
    match pick:
        case RowClicked(row):
            return {"group": None, "item": row}
        case RowsLassoed(rows):
            return select_group(Group("The lassoed rows", rows, is_held_out=True))
    return {}


def of_tested_rows(has_draws: bool) -> Handler:
    """Return the handler of picks among the tested rows. With folds, those are the rows that the stages saw too."""
    return select_held_out if has_draws else select


def ignore(pick: Pick) -> Changes:
    return {}
