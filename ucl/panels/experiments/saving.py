"""The buttons that take a page's study away, as a report or as a result file."""

from dataclasses import replace

from ucl.datasets.record import Dataset
from ucl.experiments.results.records import FitRecord
from ucl.experiments.results.result_file import format_results, parse_fits
from ucl.experiments.setup.preparation import Splitting, is_too_large_to_be_live
from ucl.experiments.studies.cross_validation import Fit
from ucl.panels.experiments.report import report_html
from ucl.panels.studies import StudySoFar
from ucl.panels.values import Caption, Download, Line, Value
from ucl.panels.view import View

_NO_ROWS = Caption("They hold scores, settings and the classes' names, and none of the data's rows.")


def downloads(view: View, study: StudySoFar, name: str, reference: str = "") -> Value:
    """`reference` is the variant that the page measures changes from. A sweep's fits have theirs already."""
    conclusions = view.needs.conclusions  # the rest of the panel may still add to them

    def result_file() -> bytes:
        link = view.host.link_to(view.choices)
        fits = [
            _as_saved(_in_its_study(fit, study.repeats, reference), fit.planned.task.source, link) for fit in study.done
        ]
        return format_results([*fits, *(_as_saved(each, view.source, link) for each in conclusions)])

    def report() -> bytes:
        return report_html(parse_fits(result_file(), name))

    files = [
        Download("Report", "report.html", report, "secondary"),
        Download("Result file", f"{name}.jsonl", result_file, "secondary"),
    ]
    return Line([*files, _NO_ROWS]) if study.done else None


def _in_its_study(fit: Fit, repeats: int, reference: str) -> FitRecord:
    task = fit.planned.task
    return replace(
        fit.record,
        key=task.key,
        reference=(reference,) if reference else task.run.reference,
        n_repeats=1 if task.splitting is Splitting.GIVEN_FOLDS else repeats,
    )


def _as_saved(record: FitRecord, source: Dataset, link: str) -> FitRecord:
    """Return the record as a command would have written it, so that the command can resume from the file."""
    is_subsample = record.settings.subsample and is_too_large_to_be_live(source)
    return replace(
        record, settings=record.settings.with_changes(dataset=source.name, subsample=is_subsample), origin=link
    )
