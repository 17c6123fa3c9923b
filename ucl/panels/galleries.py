"""Rows shown as what they are, wherever the data has pictures or texts."""

from collections.abc import Callable, Iterable, Sequence

import numpy as np

from ucl._numerics.arrays import IntArray
from ucl.datasets.record import UNKNOWN, Dataset, candidates_of, row_name
from ucl.figures.pictures import picture_of
from ucl.figures.style import shortened
from ucl.panels import picks
from ucl.panels.values import Card, Gallery

_MOST_ROWS = 24
_LONGEST_TEXT = 110


def can_show(data: Dataset) -> bool:
    return data.images is not None or bool(data.texts)


def words_of(data: Dataset, row: int) -> str:
    return shortened(data.texts[row] if data.texts else row_name(data, row), _LONGEST_TEXT)


def of_rows(
    data: Dataset,
    rows: Iterable[int],
    lines_of: Callable[[int], Sequence[str]],
    is_large: bool = False,
    on_pick: picks.Handler | None = None,
) -> Gallery:
    """With `on_pick`, a click on a row does what it would on a map."""

    def card(row: int) -> Card:
        press = on_pick(picks.RowClicked(int(row))) if on_pick else None
        return Card(picture_of(data, row), words_of(data, row), lines_of(row), press)

    return Gallery(list(map(card, list(rows)[:_MOST_ROWS])), "large" if is_large else "small")


def truth_line(data: Dataset, row: int) -> list[str]:
    return [] if data.y is None or data.y[row] == UNKNOWN else [f"truly {data.class_names[data.y[row]]}"]


def of_predictions(data: Dataset, rows: IntArray, predicted: Sequence[str], on_pick: picks.Handler) -> Gallery:
    said = dict(zip(rows.tolist(), predicted, strict=True))
    return of_rows(data, said, lambda row: [f"said {said[row]}", *truth_line(data, row)], on_pick=on_pick)


def of_examples(data: Dataset, rows: IntArray, count: int) -> Gallery:
    """Show the first of these rows that have several classes on offer, with their candidates or their votes."""
    candidates = candidates_of(data)

    def lines_of(row: int) -> list[str]:
        if data.votes is None:
            return [" or ".join(np.array(data.class_names)[candidates[row]]), *truth_line(data, row)]
        order = [label for label in np.argsort(-data.votes[row], kind="stable")[:4] if candidates[row, label]]
        votes = ", ".join(f"{data.votes[row, label]} for {data.class_names[label]}" for label in order)
        return [votes, *truth_line(data, row)]

    ambiguous = rows[candidates[rows].sum(axis=1) > 1]
    return of_rows(data, (ambiguous if len(ambiguous) else rows)[:count], lines_of, is_large=True)
