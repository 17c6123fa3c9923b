"""What a data owner takes away: resolved labels, her own table, her annotators' records, predictions, and a script."""

from functools import partial

import pandas as pd

from ucl._formats.tables import to_csv
from ucl._formats.words import counted
from ucl._runtime.environment import Work, cached, offload
from ucl._runtime.jobs import Job
from ucl.datasets.catalog import CATALOG
from ucl.datasets.readers.formats import name_before_packing
from ucl.datasets.record import Dataset, content_key
from ucl.datasets.writers.dispatch import OwnFile, name_when_added, stem_and_suffix, with_added
from ucl.figures import charts
from ucl.panels import progress
from ucl.panels.choices import OwnData
from ucl.panels.own_data import resolving
from ucl.panels.own_data.resolving import problem_reads, refits
from ucl.panels.own_data.script import python_script
from ucl.panels.panel import Step, View, panel
from ucl.panels.pipeline import scores
from ucl.panels.values import Caption, Chart, Code, Download, Line, Row, Table, TableFiles, Value
from ucl.review import resolution, tables
from ucl.review.annotators import annotator_table
from ucl.review.assessment import assess, what_confidence_means
from ucl.trials.settings import UPLOAD

_SHOWN_ROWS = 200
_BYTES_A_SECOND, _MEMORY_A_BYTE = 3e6, 12
_SHOWN = 200


def _upload_in_use(view: View) -> OwnData | None:
    return view.choices.upload if view.settings.dataset == UPLOAD else None


def _first_rows(table: pd.DataFrame, name: str) -> Value:
    rest = f"The first {_SHOWN_ROWS} of {len(table):,} rows; the downloads have them all."
    shown = Table(table.head(_SHOWN_ROWS).drop(columns="confidence_is").rename(columns=_heading))
    return [TableFiles(table, name), shown, Caption(rest) if len(table) > _SHOWN_ROWS else None]


def _heading(column: str) -> str:
    return column.replace("runner_up", "runner-up").replace("_", " ").capitalize()


@panel(reads=resolving.problem_reads)
def labels(view: View) -> Value:
    assessment, _, status = resolving.refits(view)
    if assessment is None:
        return status
    if assessment.checks != resolving.checks_in(view):
        return status or Caption("Refitting with your latest checks…")
    return [
        Caption(f"The least certain come first. {what_confidence_means(assessment)}"),
        _first_rows(tables.resolved_table(assessment, shows_given=view.settings.truth), "resolved-labels"),
    ]


@panel(reads=resolving.problem_reads)
def own_table(view: View) -> Value:
    source = view.source
    own = _upload_in_use(view) if source.reading and source.reading.takes_columns else None

    def make() -> bytes:
        assessment = assess(resolving.problem_in(view), resolving.checks_in(view))
        if own is None or source.reading is None:
            return to_csv(tables.resolved_table(assessment, view.settings.truth).sort_values("row"))
        file = OwnFile(own.name, own.content(), source.reading, source.class_names)
        cost = (len(file.content) / _BYTES_A_SECOND, _MEMORY_A_BYTE * len(file.content))
        return offload(Work(with_added, file, (tables.added_cells(assessment),), *cost, reads_a_file=True))

    if own is None or source.reading is None:
        return Line(
            [Download("Download the labels", f"{stem_and_suffix(source.name)[0]}-resolved.csv", make, "secondary")]
        )
    name = cached(("name when added", own.name, own.digest), lambda: name_when_added(own.name, own.content()))
    about = Caption("With the labels added. Upload it to resume.")
    return Line([Download("Download your table", name, make, "secondary"), about])


@panel(reads=resolving.problem_reads)
def predictions(view: View, rows: Dataset) -> Value:
    problem = resolving.problem_in(view).after(resolving.checks_in(view))
    signature, seconds = (problem.trial.key, content_key(rows)), resolution.seconds_to_predict(problem)
    if request := progress.request_if_costly(view, "predict", signature, seconds, resolving.describe_fit(problem)):
        return request
    predicting = progress.once(partial(resolution.predict, problem, rows.X))
    so_far = progress.follow(view, Job("predict", signature, predicting, 1))
    if not so_far.is_complete:
        return resolving.fit_status(view, so_far, problem, seconds)
    table = tables.predicted_table(rows, so_far.results[0].probabilities)
    return [Caption("The confidence is the model's own. Use it to rank the rows."), _first_rows(table, "predictions")]


@panel(reads=Step.CLASSIFIER)
def script(view: View) -> Value:
    trial, upload, source = view.blind_trial, _upload_in_use(view), view.source
    file_name = name_before_packing(upload.name, upload.content()) if upload else source.name
    code = python_script(trial, source.reading.options.as_arguments() if source.reading else {}, file_name)
    where = "" if view.settings.dataset in CATALOG else f" Run it in the folder that holds {file_name}."
    caveat = ", but a link can't carry your file" if upload else ""
    downloads = [Download("Download the script", "ucl_run.py", code.encode, "secondary")]
    if upload and file_name == upload.name:  # a notebook's data, say, has never been a file of hers
        downloads.append(Download("Download its data", file_name, upload.content, "tertiary"))
    beside = [
        scores.mean_stat(view, scores.cross_validate(view, trial)),
        Caption(f"The script prints this mean.{where}"),
        Line(downloads),
        Caption(f"The page's address restores these settings{caveat}."),
    ]
    return Row([Code(code), beside], [3, 1], narrowest=220)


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
