"""How often each annotator agrees with the labels, and which classes she confuses."""

import pandas as pd

from ucl._formats.words import counted
from ucl.figures import charts
from ucl.panels.own_data.resolving import problem_reads, refits
from ucl.panels.panel import panel
from ucl.panels.values import Caption, Chart, Row, Table, TableFiles, Value
from ucl.panels.view import View
from ucl.review.annotators import annotator_table

_SHOWN = 200


@panel(reads=problem_reads)
def annotators(view: View) -> Value:
    if (answers := view.source.answers) is None:
        return None
    assessment, _, status = refits(view)
    if assessment is None:
        return status
    table = annotator_table(assessment, answers)
    compared = table[table["compared"] > 0]
    if compared.empty:
        return Caption("No item has two annotators, so nobody can be judged yet. Check some items in Review.")
    reading = "Each dot is an annotator: how often she agrees with the labels as they stand."
    order = f"{counted(len(table), 'annotator')}; those who most clearly disagree come first."
    rest = f" The first {_SHOWN} are shown, and the download has them all." if len(table) > _SHOWN else ""
    how = " “owl for hawk (4 of 11)” would mean that she said owl on 4 of her 11 hawks."
    listing: Value = [TableFiles(table, "annotators"), Table(_worded(table.head(_SHOWN))), Caption(order + rest + how)]
    return [status, Row([Chart(charts.agreements(compared), reading, height=420), listing], [2, 3], narrowest=340)]


def _worded(table: pd.DataFrame) -> pd.DataFrame:
    shown = pd.DataFrame({"Annotator": table["annotator"], "Items": table["items"]})
    shown["Agrees"] = [
        f"{row.agrees:,.10g} of {row.compared:,} ({row.agreement:.0%})" if row.compared else "too little overlap"
        for row in table.itertuples()
    ]
    if table["known"].any():
        shown["Right on given labels and random checks (95% interval)"] = [
            f"{row.right:,.10g} of {row.known:,} ({row.low:.0%} to {row.high:.0%})" if row.known else ""
            for row in table.itertuples()
        ]
    return shown.assign(Confuses=table["confuses"])
