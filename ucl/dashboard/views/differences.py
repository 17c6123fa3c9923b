"""Paired differences as the experiment pages show them: a chart, the same numbers to download, and a verdict."""

import pandas as pd

from ucl._formats.tables import Columns
from ucl.dashboard.widgets.chart import chart
from ucl.figures import changes

HOLLOW = "Bars are 95% intervals, and a hollow dot is no clear difference."
BRACKETED = (
    "Each cell has its 95% interval. A grey one, in brackets, is no clear difference; about one in twenty may look "
    "clear by chance."
)


def show_dots(table: pd.DataFrame, metric: str, reference_title: str, report: Columns) -> None:
    """Every variant but the reference, best first."""
    others = table[~table["is_reference"]].sort_values("change", ascending=False, kind="stable")
    if len(others):
        figure = changes.change_dots(others, others["title"].tolist(), metric, f"Change from {reference_title}")
        chart(
            figure, "differences", f"Right of the line is better. {HOLLOW}", 70 + 25 * max(len(others), 4), table=report
        )
