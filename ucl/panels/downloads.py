"""Tables that can be taken away."""

from collections.abc import Sequence

import pandas as pd

from ucl._formats.tables import Columns
from ucl.panels.values import Button, Chart, Table, TableFiles, Value


def table_of(chart: Chart, name: str, buttons: Sequence[Button | None] = ()) -> Value:
    """Show the numbers that a chart draws."""
    assert chart.table is not None
    return table_to_keep(chart.table, name, buttons=buttons)


def table_to_keep(
    content: Columns | pd.DataFrame, name: str, marked: int | None = None, buttons: Sequence[Button | None] = ()
) -> Value:
    return [Table(content, marked=marked, buttons=buttons), TableFiles(content, name)]
