"""One description of a table, from which its text, its CSV and its LaTeX all follow, so that they agree."""

import math
import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from enum import Enum, auto
from itertools import repeat
from typing import Any

import pandas as pd

from ucl._formats.latex import tabular

_FORMULA = re.compile(r"\s*[=+\-@]|[\t\r]")
_NUMBER = re.compile(r"[-+]?([0-9]+([.,][0-9]+)?|[.,][0-9]+)([eE][-+]?[0-9]+)?%?|[-+]+")
"""What starts as a formula does, but is none: a number, or signs alone."""


class Unit(Enum):
    PLAIN = auto()
    SHARE = auto()
    """A fraction, which pages show as a percentage."""
    POINTS = auto()
    """A difference of two shares."""
    AMOUNT = auto()
    AMOUNT_CHANGE = auto()
    P_VALUE = auto()
    SETTING = auto()
    """A value that someone chose, which is shown as it is."""


@dataclass(frozen=True, eq=False)
class Column:
    title: str
    values: Collection[Any]
    unit: Unit = Unit.PLAIN
    spread: Collection[float] | None = None
    spread_title: str = ""
    """What the ± is, such as "standard deviation"."""
    digits: int = 3
    """Of a fraction that is shown as one."""
    is_shown: bool = True
    """False for one that only a CSV has room for."""


Columns = Sequence[Column]


def as_columns(table: Columns | pd.DataFrame) -> Columns:
    return [Column(str(title), values) for title, values in table.items()] if isinstance(table, pd.DataFrame) else table


def shown_columns(table: Columns | pd.DataFrame) -> Columns:
    return [column for column in as_columns(table) if column.is_shown]


def as_text(table: Columns | pd.DataFrame, percent: bool = False) -> tuple[list[str], list[tuple[str, ...]]]:
    """The headings and the rows, with each spread beside its value."""
    columns = shown_columns(table)
    rows = zip(*(cells_of(column, percent) for column in columns), strict=True)
    return [_heading(column, percent) for column in columns], list(rows)


def to_terminal(table: Columns) -> str:
    headings, rows = as_text(table)
    return pd.DataFrame(rows, columns=headings).to_string(index=False).replace("−", "-")


def to_csv(table: Columns | pd.DataFrame, about: str = "") -> bytes:
    """Shares stay fractions, and a spread gets a column of its own. Without a byte-order mark Excel garbles accents.

    `about` stands in a last column of every row, so that it stays with rows that are sorted or joined to others.
    """
    columns = []
    for column in as_columns(table):
        columns.append(pd.Series(map(_csv_value, column.values), name=_csv_value(column.title), dtype=object))
        if column.spread is not None:
            title = _csv_value(f"{column.title}, ± {column.spread_title}")
            columns.append(pd.Series(map(_csv_value, column.spread), name=title, dtype=object))
    if about:
        columns.append(pd.Series(_csv_value(about), columns[0].index, name="About"))
    return pd.concat(columns, axis=1).to_csv(index=False, lineterminator="\r\n").encode("utf-8-sig")


def to_latex(table: Columns | pd.DataFrame, percent: bool = False, about: str = "") -> bytes:
    """A tabular that needs the booktabs package, and fits one column of a paper. `about` is a note beneath it."""
    are_texts = [any(isinstance(value, str) for value in column.values) for column in shown_columns(table)]
    return tabular(*as_text(table, percent), are_texts, about).encode()


def _heading(column: Column, percent: bool) -> str:
    title = f"{column.title}, points" if percent and column.unit is Unit.POINTS else column.title
    return title if column.spread is None else f"{title} ± {column.spread_title}"


def cells_of(column: Column, percent: bool) -> list[str]:
    is_percent = percent and column.unit in (Unit.SHARE, Unit.POINTS)
    scale = 100 if is_percent else 1
    usual_digits = 1 if is_percent or column.unit in (Unit.AMOUNT, Unit.AMOUNT_CHANGE) else column.digits

    def cell(value: Any, spread: float) -> str:
        if pd.isna(value):
            return ""
        if column.unit is Unit.SETTING or (column.unit is Unit.PLAIN and not isinstance(value, float)):
            return str(value)
        if column.unit is Unit.P_VALUE and value < 0.001:
            return "< 0.001"
        digits = usual_digits + int(0 < scale * spread < 0.5 * 10**-usual_digits)  # or it would read ± 0.0
        rounded = round(scale * value, digits)
        is_signed = column.unit in (Unit.POINTS, Unit.AMOUNT_CHANGE)
        sign = "−" if rounded < 0 else "+" if rounded > 0 and is_signed else ""
        text = f"{sign}{abs(rounded):,.{digits}f}{'%' if is_percent and column.unit is Unit.SHARE else ''}"
        return text if pd.isna(spread) else f"{text} ± {scale * spread:,.{digits}f}"

    return list(map(cell, column.values, repeat(math.nan) if column.spread is None else column.spread))


def _csv_value(cell: Any) -> Any:
    if isinstance(cell, float):
        return float(f"{cell:.6g}") + 0.0 if abs(cell) < 1 else cell  # adding 0.0 turns −0.0 into 0.0
    return not_a_formula(cell) if isinstance(cell, str) else cell


def not_a_formula(text: str) -> str:
    """A leading apostrophe keeps spreadsheets from running a text as a formula."""
    return f"'{text}" if _FORMULA.match(text) and not _NUMBER.fullmatch(text) else text
