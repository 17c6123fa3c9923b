"""Methods of every family, on the same rows."""

from collections.abc import Collection
from dataclasses import replace

import pandas as pd

from ucl._parameters import PREPROCESSING
from ucl.experiments.results import summaries
from ucl.experiments.setup.costs import COSTLY_SECONDS, describe_seconds
from ucl.experiments.setup.designs import Run, comparison, with_own_ridge
from ucl.experiments.setup.known_methods import METHODS, Family, Method
from ucl.experiments.setup.methods import CLASSIFIER
from ucl.experiments.setup.settings import Settings
from ucl.experiments.setup.user_code import NAME_SEPARATOR
from ucl.experiments.studies.cross_validation import seconds_for
from ucl.experiments.studies.tasks import Plan
from ucl.panels import why
from ucl.panels.choices import Changes, Choices
from ucl.panels.experiments import differences, findings, own_ridge, saving
from ucl.panels.menus import Menu, menu
from ucl.panels.panel import SELECTION, Step, panel
from ucl.panels.pipeline import decisions
from ucl.panels.studies import StudySoFar
from ucl.panels.values import Caption, Heading, Notice, Table, Value
from ucl.panels.view import View

PAPERS_SETUP = "As in the paper, only UCL gets rows of unit length, and the others are standardized. That favours UCL."
_COMPARISON = {"compare_methods", "compare_reference", "compare_papers_setup", "compare_tuned", "compare_costly"}
_COMPARISON |= {"compare_own_ridge", "compare_why"}


def members(family: Family) -> list[Method]:
    return [method for method in METHODS.values() if method.family is family]


def describe_family(family: Family) -> Value:
    rows = [(method.title, method.explanation, method.reference) for method in members(family)]
    table = Table(pd.DataFrame(rows, columns=["Method", "What it does", "Reference"]))
    return [Heading(family.title, family.explanation), table]


def _option_of(variant: str) -> str:
    """Return the pill that a run's name stands for. Earlier links name runs in full, as in ucl+mine:rule+tuned."""
    method, *others = variant.split("+")
    return next((name for name in others if NAME_SEPARATOR in name), method)


def wanted_methods(choices: Choices) -> tuple[str, ...]:
    """A link may name a method only as its reference, or as a costly one to run. Users' own come last."""
    named = dict.fromkeys(
        [*choices.compare_methods, *map(_option_of, (choices.compare_reference, *choices.compare_costly))]
    )
    return (*(name for name in METHODS if name in named), *(name for name in named if NAME_SEPARATOR in name))


def choosing_among(choices: Choices, offered: Collection[str], chosen: tuple[str, ...]) -> Changes:
    """Return the changes by which `chosen` become the only wanted methods among those offered."""
    wanted = [*(name for name in wanted_methods(choices) if name not in offered), *chosen]
    return {
        "compare_methods": (*(name for name in METHODS if name in wanted), *(n for n in wanted if n not in METHODS)),
        "compare_costly": tuple(variant for variant in choices.compare_costly if _option_of(variant) in wanted),
        "compare_reference": choices.compare_reference if _option_of(choices.compare_reference) in wanted else "",
    }


def _all_runs(view: View, settings: Settings) -> list[Run]:
    """Each run's variant is its pill, so that the reference stays when a switch changes what the runs are called."""
    choices, offered = view.choices, {**dict(zip(METHODS, METHODS, strict=True)), **view.host.user_code.rivals}
    settings = settings.with_changes(classifier=CLASSIFIER.default)
    runs: dict[str, Run] = {}
    for name in filter(offered.__contains__, wanted_methods(choices)):
        is_tuned = choices.compare_tuned and not isinstance(offered[name], Method)  # hers has no usual values to try
        (run,) = comparison(settings, [offered[name]], choices.compare_papers_setup, tune=is_tuned)
        runs.setdefault(run.variant, replace(run, variant=name))
    return list(runs.values())


def _costly(view: View, runs: list[Run]) -> dict[str, str]:
    costs = [(run, seconds_for(Plan([run], view.source))) for run in runs]
    return {run.variant: f"{run.title} ({describe_seconds(cost)})" for run, cost in costs if cost > COSTLY_SECONDS}


def costly_titles(view: View) -> dict[str, str]:
    """Return the runs that start only on request, each with its estimated time."""
    return _costly(view, _all_runs(view, view.settings))


def _runs(view: View, settings: Settings) -> list[Run]:
    runs = _all_runs(view, settings)
    unwanted = _costly(view, runs).keys() - set(map(_option_of, view.choices.compare_costly))
    return [run for run in runs if run.variant not in unwanted]


def menu_of_references(view: View, titles: dict[str, str]) -> Menu:
    offered = menu(view, "Measure changes from", "compare_reference", titles)
    wanted = view.choices.compare_reference
    alike = (name for name in titles if wanted not in titles and _option_of(name) == _option_of(wanted))
    return offered._replace(chosen=next(alike, offered.chosen))


def reference_menu(view: View) -> Menu:
    return menu_of_references(view, {run.variant: run.title for run in _runs(view, view.settings)})


@panel(reads=(Step.STUDY | SELECTION | _COMPARISON) - {"method", "classifier"})
def methods(view: View) -> Value:
    runs = _runs(view, view.trial.settings)
    if not runs:
        return Notice("Choose a method above.")
    study, at_one_ridge = own_ridge.run(view, "compare", runs, is_approved=True)
    reference = menu_of_references(view, {run.variant: run.title for run in runs}).chosen
    steps = PREPROCESSING.options[view.trial.preprocessing].lower()
    same_setup = f"Every method gets the same rows and the same preprocessing ({steps})."
    failed = set(study.fits.loc[study.fits["error"] != "", "variant"])
    papers = view.showing(view.settings.with_changes(method=Settings.method, classifier=Settings.classifier))
    shown = {
        run.title: with_own_ridge(run).settings if at_one_ridge else run.settings
        for run in runs
        if run.variant not in failed
    }
    results: Value = None
    if reference in set(study.fits["variant"]):
        notice = own_ridge.notice(view, study, at_one_ridge, reference)
        scores = findings.comparison(study.fits, reference, study.is_final, notice, "compare_why")
        results = [study.captioned(view, scores), saving.downloads(view, study, "comparison", reference)]
    return [
        study.status,
        results,
        Caption(PAPERS_SETUP if view.choices.compare_papers_setup else same_setup),
        _why(view, study, reference) if study.is_final and results else None,
        decisions.side_by_side(papers, shown),
    ]


def _why(view: View, study: StudySoFar, reference: str) -> Value:
    table = summaries.against(study.fits, reference)
    row = differences.row_to_explain(table, table["variant"].tolist(), view.choices.compare_why)
    runs = [fit.planned.task.run for fit in study.done if not fit.planned.repeat]
    sides = {run.variant: why.Side(run.title, run.settings) for run in runs}
    return (
        None
        if row is None
        else why.section(view, sides[row["variant"]], sides[reference], study.repeats, are_timed=True)
    )
