"""An opened result file, whose findings the experiment pages show in place of a live study's."""

from functools import partial

from ucl.experiments.analyses import asking, finding_of, measures_in, references_in
from ucl.experiments.finding import question_of
from ucl.experiments.fit_table import with_overviews
from ucl.experiments.results import Results, measure_of
from ucl.panels import findings
from ucl.panels.choices import FILE_PREFIX, Changes, ResultFile
from ucl.panels.experiments.report import report_html
from ucl.panels.menus import Menu, menu
from ucl.panels.panel import panel
from ucl.panels.values import Button, Download, Heading, Line, Notice, Value
from ucl.panels.view import View
from ucl.trials.metrics import METRICS

AS_SAVED: Changes = {"file_study": 0, "file_reference": "", "file_measure": ""}
_NO_FILE = {"result_id": "", "result_file": None}


def result_id(name: str, digest: str) -> str:
    return f"{digest[:FILE_PREFIX]}-{name}"


def name_in(result_id: str) -> str:
    return result_id.partition("-")[2]


def opened(name: str, studies: list[Results]) -> ResultFile:
    return ResultFile(name, with_overviews(studies))


def menus(view: View) -> list[Menu]:
    """Return those of the study, its reference and its measure. The first options are what was saved."""
    assert view.choices.result_file is not None
    studies = view.choices.result_file.studies
    which = menu(view, "Study", "file_study", {at: f"{at + 1}. {question_of(each)}" for at, each in enumerate(studies)})
    results = studies[which.chosen]
    references, measures = references_in(results), {name: METRICS[name].title for name in measures_in(results)}
    return [
        which,
        menu(view, "Measure changes from", "file_reference", _saved_first(references, results.study.reference)),
        menu(view, "Measure", "file_measure", _saved_first(measures, measure_of(results))),
    ]


def _saved_first(titles: dict[str, str], saved: str) -> dict[str, str]:
    return dict(sorted(titles.items(), key=lambda item: item[0] != saved))


@panel(reads={"result_file", "result_id", *AS_SAVED})
def saved_finding(view: View) -> Value:
    if (file := view.choices.result_file) is None:
        sentence = (
            f"This address is of the result file {name_in(view.choices.result_id)}, which the server does not have. "
            "Open it again below."
        )
        return Line([Notice(sentence, "warning"), Button("Run a live study instead", _NO_FILE)])
    which, reference, measure = (each.chosen for each in menus(view))
    results = asking(file.studies[which], reference or "", measure or "")
    finding, shown = finding_of(results), [results if at == which else each for at, each in enumerate(file.studies)]
    report = Download("Report", "report.html", partial(report_html, shown), "secondary")
    banner = Line(
        [Notice(f"Showing {file.name}; the sidebar does not affect it."), report, Button("Close the file", _NO_FILE)]
    )
    return [banner, Heading(finding.question), findings.whole(finding)]
