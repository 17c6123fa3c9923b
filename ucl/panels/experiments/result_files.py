"""A study that leaves its page: as a report or a result file, and that file opened again."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from ucl._formats.tables import Column
from ucl._formats.words import enumerated
from ucl._parameters import MODEL_PARAMETERS
from ucl.datasets.catalog import title_of_dataset
from ucl.experiments.analyses import asking, finding_of, measures_in, references_in
from ucl.experiments.finding import candidate_settings, other_data_settings, question_of
from ucl.experiments.fit_table import with_overviews
from ucl.experiments.result_file import format_results, parse_results
from ucl.experiments.results import Results, failures, measure_of, settings_fitted
from ucl.experiments.running import results_of, tasks_of
from ucl.experiments.study import Variant, bases_of
from ucl.panels import findings, standalone
from ucl.panels.choices import FILE_PREFIX, Changes, ResultFile
from ucl.panels.markup import render
from ucl.panels.menus import Menu, menu
from ucl.panels.panel import View, panel
from ucl.panels.studies import StudySoFar
from ucl.panels.values import Button, Caption, Code, Download, Heading, Line, Notice, Table, Value
from ucl.trials.metrics import METRICS
from ucl.trials.settings import describe_model, describe_setting, settings_of

AS_SAVED: Changes = {"file_study": 0, "file_reference": "", "file_measure": ""}
_NO_FILE = {"result_id": "", "result_file": None}
_NO_ROWS = Caption("They hold scores, settings and the classes' names, and none of the data's rows.")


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


def report_html(studies: Sequence[Results]) -> bytes:
    shown, prepared, panels = list(map(finding_of, studies)), standalone.Prepared(), {}
    for number, finding in enumerate(shown, start=1):
        name = f"study-{number}"
        value = [Heading(finding.question, anchor=name) if number > 1 else None, findings.whole(finding)]
        panels[name] = render(value, name, file_prefix=f"{name}-" if number > 1 else "")
        panels[f"{name}-setup"] = render([_settings(finding.results), _how_to_repeat(finding.results.study.origin)])
    prepared.add_state(panels, part=0, values={}, offered=[])
    releases = enumerated(dict.fromkeys(results.release for results in studies))
    body = standalone.fixed([Caption(f"Fitted by UCL Explorer {releases}. This file holds none of the data's rows.")])
    body += "".join(standalone.place(name, rendered) for name, rendered in panels.items())
    return standalone.single_file(shown[0].question, standalone.title(shown[0].question) + body, prepared).encode()


def _settings(results: Results) -> Value:
    """List the values that acted. Along a study's axes, they are those of its reference."""
    study, bases = results.study, bases_of(results.study)
    rows: dict[str, str] = {}
    for position, variant in enumerate(study.variants):
        if not study.axes or bases[position] == position or variant.title not in rows:
            data = [*candidate_settings(results, position), *other_data_settings(variant.data)]
            rows.setdefault(title_of_dataset(variant.data.dataset), "; ".join(data) or "its own candidates")
            rows[variant.title] = "; ".join(_model_settings(variant)) or "its defaults"
    return [Heading("Settings"), Table([Column("Of", list(rows)), Column("Values", list(rows.values()))])]


def _model_settings(variant: Variant) -> list[str]:
    sliders = [name for name in MODEL_PARAMETERS if name in settings_of(variant.model.method)]
    values = [
        describe_setting(name, settings_fitted(variant)[name])
        for name in sliders
        if name not in dict(variant.model.tuning)
    ]
    return list(dict.fromkeys([*values, *describe_model(variant.model)]))


def _how_to_repeat(origin: Sequence[str]) -> Value:
    shown: list[Value] = []
    for text in origin:
        if text.startswith("/"):
            shown += [Caption("On a dashboard, at this address:"), Code(text, "text")]
        elif text.startswith("ucl "):
            shown += [Caption("In a terminal, beside any files that it names:"), Code(text, "shell")]
        else:
            shown += [Caption("In Python, from ucl.experiments:"), Code(text)]
    return [Heading("To repeat it"), shown] if shown else None
