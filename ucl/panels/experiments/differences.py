"""Paired differences, as the experiment pages draw them."""

from collections.abc import Callable, Sequence

import pandas as pd

from ucl._formats.tables import Columns
from ucl._parameters import TAU_HIGH, TAU_LOW, Axis
from ucl.experiments.results.summaries import largest_change
from ucl.experiments.results.wording import describe_values
from ucl.experiments.trials.metrics import METRICS
from ucl.export.reports import sweep_table
from ucl.figures import changes
from ucl.panels import picks, why
from ucl.panels.choices import Changes
from ucl.panels.values import Button, Chart

HOLLOW = "Bars are 95% intervals, widened for the number of comparisons, and a hollow dot is no clear difference."
BRACKETED = (
    "Each cell has its 95% interval, widened for the number of cells. A grey one, in brackets, is no clear difference."
)
OnPick = Callable[[picks.Pick], Changes]


def dots(table: pd.DataFrame, metric: str, reference_title: str, report: Columns | None) -> Chart | None:
    """Show every variant but the reference, best first."""
    others = table[~table["is_reference"]].sort_values("change", ascending=False, kind="stable")
    if others.empty:
        return None
    figure = changes.change_dots(others, others["title"].tolist(), metric, f"Change from {reference_title}")
    reading = f"Right of the line is better. {HOLLOW}"
    return Chart(figure, reading, name="differences", height=70 + 25 * max(len(others), 4), table=report)


def _reference_title(table: pd.DataFrame, axes: Sequence[Axis]) -> str:
    references = table.loc[table["is_reference"], "variant"].unique()
    return f"Change from {describe_values(axes, references[0]) if len(references) == 1 else 'each reference'}"


def curves(table: pd.DataFrame, axis: Axis, metric: str, on_pick: OnPick | None = None) -> Chart:
    title = _reference_title(table, [axis])
    report, figure = sweep_table(table, [axis], metric, title), changes.change_curves(table, axis, metric, title)
    reading = f"{METRICS[metric].title}, against the reference on the same rows. {HOLLOW}"
    if on_pick:
        reading += " Click a dot to use its value."
    return Chart(figure, reading, name="curves", height=330, table=report, on_pick=on_pick or picks.ignore)


def cells(table: pd.DataFrame, axes: Sequence[Axis], metric: str, on_pick: OnPick | None = None) -> Chart:
    title, reference = _reference_title(table, axes), table.loc[table["is_reference"], "variant"].iloc[0]
    report, figure = (
        sweep_table(table, axes, metric, title),
        changes.change_cells(table, axes, metric, title, reference),
    )
    reading = f"{METRICS[metric].title}, against the framed cell on the same rows. {BRACKETED}"
    if {TAU_LOW.name, TAU_HIGH.name} & {axis.name for axis in axes}:
        reading += " Cells with τl above τh stay blank."
    if on_pick:
        reading += " Click a cell to move the sliders there."
    return Chart(figure, reading, name="grid", height=430, table=report, on_pick=on_pick or picks.ignore)


def why_buttons(table: pd.DataFrame, keys: Sequence[str], choice: str) -> list[Button | None]:
    """Return a button for each change in the table, which sets `choice` to that row's key."""
    rows = zip(keys, table["is_reference"] | table["change"].isna(), strict=True)
    return [None if is_left_out else why.button({choice: key}, key) for key, is_left_out in rows]


def row_to_explain(table: pd.DataFrame, keys: Sequence[str], wanted: str) -> pd.Series | None:
    """Return the row whose key is wanted, or else that of the largest change."""
    asked_for = table[(pd.Series(keys, table.index) == wanted) & ~table["is_reference"]].dropna(subset="change")
    return asked_for.iloc[0] if len(asked_for) else largest_change(table)
