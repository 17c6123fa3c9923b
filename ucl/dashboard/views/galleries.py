"""Rows shown as what they are, wherever the data has pictures or texts."""

from collections.abc import Callable, Iterable, Sequence

import numpy as np

from ucl._formats.words import counted
from ucl._numerics.arrays import IntArray
from ucl.dashboard.state.page_context import PageContext
from ucl.dashboard.widgets import text
from ucl.dashboard.widgets.text import Card
from ucl.datasets.record import UNKNOWN, Dataset, candidates_of, row_name
from ucl.figures.pictures import picture_of
from ucl.figures.style import REGION_MARKS, shortened

_MOST_ROWS, _MOST_PROTOTYPES = 24, 16
_LONGEST_TEXT = 110


def can_show(data: Dataset) -> bool:
    return data.images is not None or bool(data.texts)


def _words(data: Dataset, row: int) -> str:
    return shortened(data.texts[row] if data.texts else row_name(data, row), _LONGEST_TEXT)


def show_rows(
    data: Dataset, rows: Iterable[int], lines_of: Callable[[int], Sequence[str]], is_large: bool = False
) -> None:
    shown = list(rows)[:_MOST_ROWS]
    text.gallery([Card(picture_of(data, row), _words(data, row), lines_of(row)) for row in shown], is_large)


def truth_line(data: Dataset, row: int) -> list[str]:
    return [] if data.y is None or data.y[row] == UNKNOWN else [f"truly {data.class_names[data.y[row]]}"]


def show_neighbours(context: PageContext, row: int) -> None:
    data, stages = context.data, context.trial.stages
    weights = dict(zip(stages.graph.neighbours[row].tolist(), stages.graph.weights[row].tolist(), strict=True))

    def lines_of(other: int) -> list[str]:
        belief = data.class_names[stages.confidence[other].argmax()]
        return [f"believes {belief}", f"{weights[other]:.0%} of the say", *truth_line(data, other)]

    text.heading("Its neighbours", "whose confidences it listens to")
    show_rows(data, weights, lines_of)


def show_prototypes(context: PageContext) -> None:
    """A row of pictures for each region, the largest clusters first."""
    data, of_class = context.data, context.trial.stages.prototypes.by_class[context.focus]
    is_mean = data.images is not None and data.images.ndim == 3  # the mean of colour photos is a blur

    def card(position: int) -> Card:
        members = of_class.members[position]
        nearest = members[np.linalg.norm(context.trial.X[members] - of_class.centres[position], axis=1).argmin()]
        return Card(
            picture_of(data, members if is_mean else nearest), _words(data, nearest), [counted(len(members), "row")]
        )

    for region, mark in reversed(REGION_MARKS.items()):
        positions = sorted(
            np.flatnonzero(of_class.regions == region).tolist(), key=lambda at: -len(of_class.members[at])
        )
        if positions:
            part = f"the largest {_MOST_PROTOTYPES}" if len(positions) > _MOST_PROTOTYPES else ""
            text.heading(f"{counted(len(positions), f'{mark.title} prototype')} of “{context.focus_name}”", part)
            text.gallery(list(map(card, positions[:_MOST_PROTOTYPES])))
    text.caption(
        "Each is the mean of its members' pictures." if is_mean else "Each is shown by its most central member."
    )


def show_predictions(data: Dataset, rows: IntArray, predicted: Sequence[str]) -> None:
    said = dict(zip(rows.tolist(), predicted, strict=True))
    show_rows(data, said, lambda row: [f"said {said[row]}", *truth_line(data, row)])


def show_examples(context: PageContext, count: int) -> None:
    """The first rows that have several classes on offer: their candidates, with any votes."""
    data = context.data
    candidates = candidates_of(data)

    def lines_of(row: int) -> list[str]:
        if data.votes is None:
            return [" or ".join(np.array(data.class_names)[candidates[row]]), *truth_line(data, row)]
        order = [label for label in np.argsort(-data.votes[row], kind="stable")[:4] if candidates[row, label]]
        return [
            ", ".join(f"{data.votes[row, label]} for {data.class_names[label]}" for label in order),
            *truth_line(data, row),
        ]

    ambiguous = np.flatnonzero(candidates.sum(axis=1) > 1)
    show_rows(data, (ambiguous if len(ambiguous) else np.arange(len(data.X)))[:count], lines_of, is_large=True)
