"""The checks in a file that was given back, whose owner may since have changed its labels and its marks."""

from collections.abc import Mapping, Sequence
from enum import StrEnum
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from ucl._formats.words import counted
from ucl._numerics.arrays import IntArray
from ucl.datasets.errors import DatasetError
from ucl.datasets.readers.headings import ADDED_COLUMNS, ADDED_FLAG, ADDED_KIND, ADDED_LABEL, ADDED_RUNNER_UP
from ucl.datasets.readers.label_arrays import as_numbers, per_row
from ucl.datasets.readers.label_text import class_name
from ucl.datasets.readers.numbers import NO
from ucl.datasets.readers.options import ReadOptions, Role, listed, quoted, single
from ucl.datasets.readers.reading import Check
from ucl.datasets.readers.table import FileTable

CHECKED, CHECKED_AT_RANDOM, FLAGGED = "yes", "random", "yes"


class ConfidenceKind(StrEnum):
    """What an exported confidence is. In a file of arrays it is the kind's place here, from 0."""

    SCORE = "ranking score"
    PROBABILITY = "calibrated probability"
    CERTAIN = "given or checked"


class Marks(NamedTuple):
    checks: dict[int, Check]
    cleared: dict[int, int]
    """The label of each item that went out as certain and has come back without a mark."""


class _Row(NamedTuple):
    line: int
    label: str
    runner_up: str
    mark: str
    was_certain: bool


def marks_in_table(
    table: FileTable, roles: Mapping[str, Role], options: ReadOptions, class_names: Sequence[str], items: IntArray
) -> Marks:
    """`items` has each row's item. Where rows are votes, a change to one of an item's rows counts for the item."""
    found = Marks({}, {})
    if (column := single(roles, Role.CHECKED)) is None:
        return found
    if ADDED_LABEL not in table.columns:
        raise DatasetError(
            f"{column!r} marks rows as checked, but {ADDED_LABEL!r} is gone. Restore it, or ignore the marks."
        )
    number_of, corrected_lines = {name: label for label, name in enumerate(class_names)}, []
    for item, rows in _rows_of_touched_items(table, column, class_names, items).items():
        labels, marks = {row.label for row in rows} - {""}, [row.mark for row in rows if row.mark]
        if len(labels) > 1:
            if (deciding := _corrected_row(rows)) is None and options.n_stored_items is None:
                raise DatasetError(
                    f"Rows {', '.join(str(row.line) for row in rows[:9])} are one item, but its {ADDED_LABEL!r} is "
                    f"{' and '.join(map(quoted, sorted(labels)))}. Put the right class in all of them."
                )
            deciding, is_checked = deciding or rows[-1], True
            corrected_lines.append(deciding.line)
        else:
            deciding = next((row for row in rows if row.label), rows[0])
            # An export marks all of a checked item's rows, so a missing mark has been removed.
            is_marked = len(marks) == len(rows) if deciding.was_certain else bool(marks)
            is_checked = is_marked or (bool(deciding.label) and deciding.label == deciding.runner_up)
        if deciding.label in number_of and is_checked:
            found.checks[item] = Check(number_of[deciding.label], CHECKED_AT_RANDOM in marks)
        elif deciding.label in number_of:
            found.cleared[item] = number_of[deciding.label]
        elif is_checked and options.n_stored_items is None:
            problem = f"Row {deciding.line} is checked as {quoted(deciding.label)}, which is not a class."
            raise DatasetError(f"{problem} Correct it.")
    if corrected_lines:
        table.notes.append(
            f"For {counted(len(corrected_lines), 'item')}, {ADDED_LABEL!r} was changed in only some rows. That counts "
            f"as a check, with the class in row {', '.join(map(str, corrected_lines[:9]))}."
        )
    return found


def _rows_of_touched_items(
    table: FileTable, mark_column: str, class_names: Sequence[str], items: IntArray
) -> dict[int, list[_Row]]:
    """Return the rows of each item that has a mark, went out as certain, or shows a change to its label."""
    empty = pd.Series("", index=range(len(items)))
    cells = {name: table.columns.get(name, empty) for name in ADDED_COLUMNS}
    marks = table.columns[mark_column].str.lower()
    rows = pd.DataFrame(
        {
            "line": table.lines,
            "label": _as_classes(cells[ADDED_LABEL], class_names),
            "runner_up": _as_classes(cells[ADDED_RUNNER_UP], class_names),
            "mark": marks.where(~marks.isin((*NO, "?")), ""),
            "was_certain": cells[ADDED_KIND] == ConfidenceKind.CERTAIN.value,
        }
    ).set_axis(items)
    # A vote that was added after the export has none of these cells, and says nothing of its item's check.
    rows = rows[np.any([column != "" for column in (marks, *cells.values())], axis=0)]
    has_two_labels = rows["label"].groupby(level=0).transform("nunique") > 1
    is_touched = (rows["mark"] != "") | rows["was_certain"] | (rows["label"] == rows["runner_up"]) | has_two_labels
    by_item: dict[int, list[_Row]] = {}
    for item, *row in rows[rows.index.isin(rows.index[is_touched])].itertuples(name=None):
        by_item.setdefault(item, []).append(_Row(*row))
    return by_item


def _as_classes(cells: pd.Series, class_names: Sequence[str]) -> np.ndarray:
    """Spell each cell as its class is spelled, whatever its case, and without the apostrophe that an export adds."""
    spellings = {name.casefold(): name for name in class_names} | {name: name for name in class_names}

    def spelled(name: str) -> str:
        return next(
            (spellings[way] for way in (name, name.removeprefix("'"), name.casefold()) if way in spellings), name
        )

    codes, distinct = pd.factorize(cells)
    return np.array([spelled(class_name(cell)) for cell in distinct], dtype=object)[codes]


def _corrected_row(rows: list[_Row]) -> _Row | None:
    """Of an item's rows with different labels, return one that the owner changed, if anything shows which."""
    labels = [row.label for row in rows]
    for changed in (
        [row for row in rows if row.mark and not row.was_certain],
        [row for row in rows if row.label == row.runner_up],
        [row for row in rows if labels.count(row.label) == 1],
    ):
        if len({row.label for row in changed}) == 1 and changed[0].label:
            return changed[0]
    return None


def marks_in_arrays(
    variables: Mapping[str, Any], roles: Mapping[str, Role], n_rows: int, numbers: tuple[float, ...]
) -> Marks:
    """An export marks a row with 1 if it is checked and 2 if at random. `numbers` are the classes' in the file."""
    name = single(roles, Role.CHECKED)
    if name is None or ADDED_LABEL not in variables:
        return Marks({}, {})
    if ADDED_FLAG not in variables:  # the releases that exported no flags counted all classes from 1
        numbers = tuple(range(1, len(numbers) + 1))
    marks, labels, kinds = (
        as_numbers(part, per_row(part, variables.get(part, np.zeros(n_rows)), n_rows))
        for part in (name, ADDED_LABEL, ADDED_KIND)
    )
    if marks.ndim != 1 or labels.ndim != 1 or not np.isin(labels, numbers).all():
        allowed = listed([f"{number:g}" for number in numbers])
        raise DatasetError(f"{ADDED_LABEL!r} must give each row one of {allowed}. Correct it, or ignore {name!r}.")
    is_cleared = (marks == 0) & (kinds == list(ConfidenceKind).index(ConfidenceKind.CERTAIN))
    return Marks(
        {int(row): Check(numbers.index(labels[row]), bool(marks[row] == 2)) for row in np.flatnonzero(marks)},
        {int(row): numbers.index(labels[row]) for row in np.flatnonzero(is_cleared)},
    )
