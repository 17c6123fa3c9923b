"""Numbers and lists, as the pages word them."""

from collections.abc import Sequence

import pandas as pd

from ucl._formats.tables import Column, Unit, cells_of


def percent(share: float) -> str:
    return "–" if pd.isna(share) else f"{share:.1%}"


def points(change: float, interval: float) -> str:
    """Word a difference of two shares, with its interval."""
    column = Column("", [change], Unit.POINTS, [interval])
    return f"{cells_of(column, percent=True)[0]} points"


def first_few(items: Sequence[str], most: int) -> str:
    shown = ", ".join(items[:most])
    return f"{shown}, …" if len(items) > most else shown
