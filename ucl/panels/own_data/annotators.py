"""How reliable each annotator is, and which classes she confuses."""

import pandas as pd

from ucl._formats.words import counted
from ucl.experiments.resolving.annotators import annotator_table
from ucl.figures import charts
from ucl.panels.own_data.resolving import problem_reads, refits
from ucl.panels.panel import panel
from ucl.panels.values import Caption, Chart, Row, Table, TableFiles, Value
from ucl.panels.view import View

_SHOWN = 200


@panel(reads=problem_reads)
def annotators(view: View) -> Value:
    if (answers := view.source.answers) is None:
        return None
    assessment, _, status = refits(view)
    if assessment is None:
        return status
    table = annotator_table(assessment, answers)
    judged = table.dropna()
    if judged.empty:
        return Caption("No item has two annotators, so nobody can be judged yet. Check some items in Review.")
    reading = (
        "Each dot is an annotator: how often she agrees with the labels as they stand. Its 95% interval allows for how "
        "few items she had, but not for mistakes that most annotators share. Your checks correct those."
    )
    order = f"{counted(len(table), 'annotator')}, the most clearly unreliable first."
    rest = f" The first {_SHOWN} are shown, and the download has them all." if len(table) > _SHOWN else ""
    how = " “owl for hawk (4 of 11)” would mean that she said owl on 4 of her 11 hawks."
    listing: Value = [TableFiles(table, "annotators"), Table(_worded(table.head(_SHOWN))), Caption(order + rest + how)]
    return [status, Row([Chart(charts.reliabilities(judged), reading, height=420), listing], [1, 1], narrowest=340)]


def _worded(table: pd.DataFrame) -> pd.DataFrame:
    reliability = [
        "too little overlap" if pd.isna(row.reliability) else f"{row.reliability:.0%} ({row.low:.0%} to {row.high:.0%})"
        for row in table.itertuples()
    ]
    shown = {"Annotator": table["annotator"], "Items": table["items"], "Right (95% interval)": reliability}
    return pd.DataFrame(shown | {"Confuses": table["confuses"]})
