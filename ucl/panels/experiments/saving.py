"""The buttons that take a page's studies away, as a report or as a result file."""

from collections.abc import Sequence
from dataclasses import replace

from ucl.experiments.result_file import format_results, parse_results
from ucl.experiments.results import Results, failures
from ucl.experiments.running import results_of, tasks_of
from ucl.panels.experiments.report import report_html
from ucl.panels.studies import StudySoFar
from ucl.panels.values import Caption, Download, Line, Value
from ucl.panels.view import View

_NO_ROWS = Caption("They hold scores, settings and the classes' names, and none of the data's rows.")


def downloads(
    view: View, name: str, main: Results, *following: StudySoFar | None, commands: Sequence[str] = ()
) -> Value:
    """The files hold `main`, which `commands` repeat, and each finished study that follows from it."""

    def saved(results: Results, *origin: str) -> Results:
        study = replace(results.study, origin=[view.host.link_to(view.choices), *origin])
        whole = results_of(study, tasks_of(study), results.fits)
        return replace(whole, conclusion=results.conclusion)

    def result_file() -> bytes:
        finished = [each.results for each in following if each and each.is_final and not failures(each.results)]
        return format_results([saved(main, *commands), *map(saved, finished)])

    files = [
        Download("Report", "report.html", lambda: report_html(parse_results(result_file(), name)), "secondary"),
        Download("Result file", f"{name}.jsonl", result_file, "secondary"),
    ]
    return Line([*files, _NO_ROWS]) if main.fits else None
