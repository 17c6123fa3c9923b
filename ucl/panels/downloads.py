"""Tables that can be taken away."""

from collections.abc import Sequence

import pandas as pd

from ucl._formats.tables import Columns
from ucl.panels.values import Button, Table, TableFiles, Value


def table_to_keep(
    content: Columns | pd.DataFrame, name: str, marked: int | None = None, buttons: Sequence[Button | None] = ()
) -> Value:
    return [Table(content, marked=marked, buttons=buttons), TableFiles(content, name)]
