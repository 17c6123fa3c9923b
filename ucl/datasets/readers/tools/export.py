"""What an adapter makes of a tool's file, and what the adapters share."""

import json
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import pandas as pd

from ucl.datasets.readers.headings import hint_of
from ucl.datasets.readers.nested_answers import literal
from ucl.datasets.readers.options import Role
from ucl.datasets.readers.prose import is_prose
from ucl.datasets.readers.table import TEXT, FileTable
from ucl.datasets.readers.typed_tables import cell_text, flattened

_MOST_CLASSES_OF_RARE_ANSWERS = 30


@dataclass(frozen=True)
class Export:
    """Its rows stay the file's rows. A column that is not named here is the tool's bookkeeping."""

    questions: Mapping[str, Sequence[str]]
    """For each question whose answers are classes, a cell for each row."""
    content: Sequence[str]
    """The columns that describe the items. Their roles are inferred as in any table."""
    roles: Mapping[str, Role]
    truths: Mapping[str, Sequence[str]] = field(default_factory=dict)
    """For a question that has answers which are marked as the truth, a cell for each row."""
    answer_role: Role = Role.VOTE
    unpacked: str = ""
    """The column of nested answers that the questions replace."""


def values_in(table: FileTable, column: str) -> list[Any]:
    """Return what a column of JSON holds, with None for an empty cell."""
    return [literal(cell) if cell else None for cell in table.columns[column].tolist()]


def columns_under(table: FileTable, name: str) -> list[str]:
    """Return the columns of an object's fields. A JSON file has them already, and here other formats get them."""
    if name in table.columns and (table.columns[name] != "").any():
        add_columns(table, flattened([{name: value or {}} for value in values_in(table, name)]))
    return [column for column in table.columns if column.startswith(f"{name}.")]


def add_columns(table: FileTable, columns: Iterable[tuple[str, list[Any]]]) -> None:
    table.columns |= {name: as_column(cell_text(value).strip() for value in values) for name, values in columns}


def as_column(cells: Iterable[str]) -> pd.Series:
    return pd.Series(list(cells), dtype=TEXT)


def choices(names: Sequence[Any]) -> str:
    """Return a cell that names these classes, whatever marks their names hold."""
    return json.dumps({"choices": list(names)}) if names else ""


def ballot(annotator: Any, names: Sequence[Any], status: str = "") -> dict[str, Any]:
    """Return one person's answer, as an entry of a cell that lists an item's votes."""
    return {"annotator": annotator, "choices": list(names), "status": status}


def as_names(value: Any) -> list[Any] | None:
    """Return the classes that an answer names; None if it is a box, a span or anything else that is nested."""
    names = [] if value is None else value if isinstance(value, list) else [value]
    return None if any(isinstance(name, dict | list) for name in names) else names


def is_free_text(question: str, answers: Sequence[Any]) -> bool:
    """For tools that don't record a question's kind."""
    cells = as_column(str(answer) for answer in answers if answer != "")
    n_distinct = cells.nunique()
    seldom_repeat = n_distinct > len(cells) / 2 and (n_distinct > _MOST_CLASSES_OF_RARE_ANSWERS or is_prose(cells))
    return cells.empty or hint_of(question) == Role.REMARK or seldom_repeat
