"""Tables that can be taken away."""

from functools import partial

import pandas as pd

from ucl._formats.tables import Columns, to_csv, to_latex
from ucl.panels.values import Download, Line, Table, Value


def table_downloads(content: Columns | pd.DataFrame, name: str) -> Line:
    return Line(
        [
            Download("CSV", f"{name}.csv", partial(to_csv, content)),
            Download("LaTeX", f"{name}.tex", partial(to_latex, content, percent=True)),
        ]
    )


def table_to_keep(content: Columns | pd.DataFrame, name: str, marked: int | None = None) -> Value:
    return [Table(content, marked=marked), table_downloads(content, name)]
