"""An explanation's and a ranking's charts and tables, for the live pages and for result files alike."""

from collections.abc import Sequence

import pandas as pd

from ucl._formats.tables import Column, Unit
from ucl.experiments.conclusions import Conclusion
from ucl.experiments.why.explanation import Explanation, class_columns, setting_columns
from ucl.export.reports import INTERVAL
from ucl.figures.reasons import parts_of_a_change, variance_shares
from ucl.panels import picks
from ucl.panels.downloads import table_of, table_to_keep
from ucl.panels.values import Chart, Notice, Value

_MOST_CLASSES = 12


def question(conclusion: Conclusion, subject: str, dataset: str) -> str:
    if isinstance(conclusion.found, Explanation):
        return f"Why do {subject} differ on {dataset}?"
    return f"Which settings of {subject} matter on {dataset}?"


def saved(conclusion: Conclusion, name: str) -> Value:
    """`name` keeps its charts and files apart from those of the file's other conclusions."""
    found, titles, verdict = conclusion.found, conclusion.titles, Notice(conclusion.sentence, "verdict")
    if isinstance(found, Explanation):
        chart = class_chart(found, titles, name)
        return [verdict, setting_table(found, titles, name), chart, table_of(chart, f"{name}-classes")]
    chart = shares_chart(found, titles, "Over these ranges", f"{name}-shares")
    return [verdict, chart, table_of(chart, f"{name}-shares")]


def setting_table(found: Explanation, titles: Sequence[str], name: str) -> Value:
    """One setting has the whole change, and needs no table."""
    return table_to_keep(setting_columns(found, *titles), f"{name}-settings") if len(found.settings) > 1 else None


def class_chart(found: Explanation, titles: Sequence[str], name: str) -> Chart:
    table = found.classes.sort_values("change", key=abs, ascending=False, kind="stable")[:_MOST_CLASSES]
    which = (
        f"The {len(table)} largest of the classes' parts" if len(table) < len(found.classes) else "Each class's part"
    )
    return Chart(
        parts_of_a_change(table.assign(title=table["class"]), found.metric, "Part of the change"),
        f"{which} of the change. All parts add up to it, and a hollow dot is not clear.",
        name=f"{name}-classes",
        height=70 + 22 * max(len(table), 4),
        table=class_columns(found, *titles),
        on_pick=picks.ignore,
    )


def shares_chart(table: pd.DataFrame, titles: Sequence[str], opening: str, name: str = "shares") -> Chart:
    report = [
        Column("Parameter", titles),
        Column("From", _as_given(table["low"]), Unit.SETTING),
        Column("To", _as_given(table["high"]), Unit.SETTING),
        Column("Scale", table["scale"]),
        Column("Share alone", table["alone"], Unit.SHARE, table["alone_interval"], INTERVAL),
        Column("With others", table["with_others"], Unit.SHARE, table["with_others_interval"], INTERVAL),
    ]
    reading = f"{opening}, with 95% intervals. Other ranges would give other shares."
    height = 90 + 30 * max(len(table), 3)
    return Chart(variance_shares(table, titles), reading, name=name, height=height, table=report, on_pick=picks.ignore)


def _as_given(ends: pd.Series) -> list[float]:
    """A table's column has made floats of whole numbers, such as k's."""
    return [int(end) if end == int(end) else end for end in ends]
