"""Numbers and lists, as the pages word them."""

from collections.abc import Sequence

import pandas as pd

from ucl._formats.tables import Column, Unit, cells_of
from ucl.experiments.results.significance import Difference


def percent(share: float) -> str:
    return "–" if pd.isna(share) else f"{share:.1%}"


def points(difference: Difference) -> str:
    """Word a difference of two shares, with its interval."""
    column = Column("", [difference.mean], Unit.POINTS, [difference.half_width])
    return f"{cells_of(column, percent=True)[0]} points"


def first_few(items: Sequence[str], most: int) -> str:
    shown = ", ".join(items[:most])
    return f"{shown}, …" if len(items) > most else shown
