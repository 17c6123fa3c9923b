"""An opened result file, which the experiment pages show in place of a live study."""

from collections.abc import Callable, Sequence
from functools import partial

import pandas as pd

from ucl.experiments.results import summaries
from ucl.experiments.results.conditions import Condition, ablation_conditions, comparison_conditions
from ucl.experiments.results.pairing import unfinished_warning
from ucl.experiments.results.provenance import provenance
from ucl.experiments.results.records import recorded_reference, reference_variant
from ucl.experiments.results.wording import describe_design
from ucl.experiments.setup.designs import COMPARISONS, CONCLUSIONS, Study
from ucl.panels.choices import FILE_PREFIX, Changes, Choices, ResultFile
from ucl.panels.experiments import compare, findings
from ucl.panels.experiments.report import report_html
from ucl.panels.menus import Menu, menu
from ucl.panels.panel import panel
from ucl.panels.values import Button, Caption, Captioned, Download, Heading, Line, Notice, Value
from ucl.panels.view import View

ABLATIONS = (Study.ABLATION,)
_ALL_TOGETHER = -1
_NO_FILE = {"result_id": "", "result_file": None}


def result_id(name: str, digest: str) -> str:
    return f"{digest[:FILE_PREFIX]}-{name}"


def name_in(result_id: str) -> str:
    return result_id.partition("-")[2]


def opening(file: ResultFile, result_id: str) -> Changes:
    """Return the changes that show a file as it was saved: its first study, against its own reference."""
    compared = file.fits[file.fits["study"].isin(COMPARISONS)]
    reference = {"compare_reference": reference_variant(compared)} if recorded_reference(compared) else {}
    menus = dict.fromkeys(("file_sweep", "file_sweep_part", "file_ablation", "file_comparison"), 0)
    return {"result_id": result_id, **menus, **reference}


def fits_of(choices: Choices, kinds: Sequence[Study]) -> pd.DataFrame:
    """Return the open file's fits that belong to these kinds of study."""
    if choices.result_file is None:
        return pd.DataFrame()
    fits = choices.result_file.fits
    return fits[fits["study"].isin(kinds)]


def is_shown(file: ResultFile, kinds: Sequence[Study]) -> bool:
    """Return whether the page of these studies shows the file. Any of them shows one that has only conclusions."""
    studies = set(file.fits["study"])
    return bool(studies & set(kinds)) or (bool(studies) and studies <= set(CONCLUSIONS))


@panel(reads={"result_file"})
def saved_conclusions(view: View) -> Value:
    fits = fits_of(view.choices, CONCLUSIONS)
    return [[Heading(question), shown] for question, _, shown in findings.concluded(fits)] if len(fits) else None


def from_file(view: View, fits: pd.DataFrame, value: Value) -> Value:
    """Follow the value with how its intervals come about, and caption its files."""
    assert view.choices.result_file is not None
    names = f"{view.choices.result_file.name}: {', '.join(summaries.titles_of(fits, 'dataset').values())}"
    return [Captioned(provenance(fits, names, not unfinished_warning(fits)), [value]), Caption(describe_design(fits))]


@panel(reads={"result_file", "result_id", "compare_reference"})
def banner(view: View, kinds: Sequence[Study]) -> Value:
    file, fits = view.choices.result_file, fits_of(view.choices, kinds)
    if file is None:
        sentence = (
            f"This address is of the result file {name_in(view.choices.result_id)}, which the server does not have. "
            "Open it again below."
        )
        missing = Line([Notice(sentence, "warning"), Button("Run a live study instead", _NO_FILE)])
        return missing if view.choices.result_id else None
    close = Button("Close the file", _NO_FILE)
    if not is_shown(file, kinds):
        return Line([Notice(f"{file.name} has no results for this page, so it runs live."), close])
    report = Download(
        "Report", "report.html", partial(report_html, file.fits, view.choices.compare_reference), "secondary"
    )
    warnings = filter(None, [unfinished_warning(fits), summaries.release_warning(fits)] if len(fits) else [])
    return [
        Line([Notice(f"Showing {file.name}; the sidebar does not affect it."), report, close]),
        [Notice(warning, "warning") for warning in warnings],
        [Notice(failure, "error") for failure in summaries.failures(fits)],
    ]


def condition_titles(conditions: Sequence[Condition]) -> dict[int, str]:
    return {position: condition.title for position, condition in enumerate(conditions)}


def _condition_menu(view: View, name: str, conditions: Sequence[Condition], reference: str) -> Menu:
    titles = condition_titles(conditions)
    if len(conditions) > 1 and any(reference in set(condition.fits["variant"]) for condition in conditions):
        titles[_ALL_TOGETHER] = "All of them, in one table"
    return menu(view, "Results for", name, titles)


def _findings(
    view: View, conditions: Sequence[Condition], chosen: int, reference: str, of_one: Callable[..., Value]
) -> Value:
    if chosen == _ALL_TOGETHER:
        fits = pd.concat(condition.fits for condition in conditions)
        return from_file(view, fits, findings.over_conditions(conditions, reference, not unfinished_warning(fits)))
    fits = conditions[chosen].fits
    return from_file(view, fits, of_one(fits, reference_variant(fits, reference), not unfinished_warning(fits)))


def ablation_menu(view: View) -> Menu:
    fits = fits_of(view.choices, ABLATIONS)
    return _condition_menu(view, "file_ablation", ablation_conditions(fits), reference_variant(fits))


@panel(reads={"result_file", "file_ablation"})
def saved_ablation(view: View) -> Value:
    fits, chosen = fits_of(view.choices, ABLATIONS), ablation_menu(view).chosen
    return _findings(view, ablation_conditions(fits), chosen, reference_variant(fits), findings.ablation)


def comparison_menus(view: View) -> list[Menu]:
    fits = fits_of(view.choices, COMPARISONS)
    reference = compare.menu_of_references(view, summaries.titles_of(fits, "variant"))
    return [reference, _condition_menu(view, "file_comparison", comparison_conditions(fits), reference.chosen)]


@panel(reads={"result_file", "file_comparison", "compare_reference"})
def saved_comparison(view: View) -> Value:
    conditions = comparison_conditions(fits_of(view.choices, COMPARISONS))
    reference, chosen = (each.chosen for each in comparison_menus(view))
    return _findings(view, conditions, chosen, reference, findings.comparison)
