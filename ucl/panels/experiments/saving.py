"""The buttons that take a page's study away, as a report or as a result file."""

from dataclasses import replace

from ucl.experiments.results.records import FitRecord
from ucl.experiments.results.result_file import format_results, parse_fits
from ucl.experiments.setup.preparation import is_too_large_to_be_live
from ucl.experiments.studies.cross_validation import Fit
from ucl.panels.experiments.report import report_html
from ucl.panels.studies import StudySoFar
from ucl.panels.values import Caption, Download, Line, Value
from ucl.panels.view import View

_NO_ROWS = Caption("They hold the scores and the settings, and none of the data's rows.")


def downloads(view: View, study: StudySoFar, name: str, reference: str = "") -> Value:
    """`reference` is the variant that the page measures changes from. A sweep's fits have theirs already."""

    def result_file() -> bytes:
        link = view.host.link_to(view.choices)
        return format_results(_as_saved(fit, reference, link) for fit in study.done)

    def report() -> bytes:
        return report_html(parse_fits(result_file(), name))

    files = [
        Download("Report", "report.html", report, "secondary"),
        Download("Result file", f"{name}.jsonl", result_file, "secondary"),
    ]
    return Line([*files, _NO_ROWS]) if study.done else None


def _as_saved(fit: Fit, reference: str, link: str) -> FitRecord:
    """Return the record as a command would have written it, so that the command can resume from the file."""
    task, record = fit.planned.task, fit.record
    is_subsample = record.settings.subsample and is_too_large_to_be_live(task.source)
    return replace(
        record,
        settings=record.settings.with_changes(dataset=task.source.name, subsample=is_subsample),
        key=task.key,
        reference=(reference,) if reference else record.reference,
        origin=link,
    )
