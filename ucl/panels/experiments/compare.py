"""Methods of every family, on the same rows."""

import pandas as pd

from ucl._parameters import PREPROCESSING
from ucl.experiments.results import summaries
from ucl.experiments.results.pairing import score_column
from ucl.experiments.results.published import CITATION
from ucl.experiments.results.wording import ranking_verdict
from ucl.experiments.setup.costs import COSTLY_SECONDS, describe_seconds
from ucl.experiments.setup.designs import Run, comparison
from ucl.experiments.setup.known_methods import METHODS, Family, Method
from ucl.experiments.setup.methods import CLASSIFIER
from ucl.experiments.setup.settings import Settings
from ucl.experiments.studies.cross_validation import seconds_for
from ucl.experiments.studies.tasks import Plan
from ucl.experiments.trials.metrics import METRICS
from ucl.export.reports import comparison_table
from ucl.figures.experiments import method_scores
from ucl.panels import studies
from ucl.panels.choices import Changes, Choices
from ucl.panels.downloads import table_to_keep
from ucl.panels.experiments import differences
from ucl.panels.menus import Menu, menu
from ucl.panels.panel import SELECTION, Step, panel
from ucl.panels.pipeline import decisions
from ucl.panels.values import Caption, Chart, Heading, Notice, Row, Table, Value
from ucl.panels.view import View

PAPERS_SETUP = "As in the paper, only UCL gets rows of unit length, and the others are standardized. That favours UCL."
_COMPARISON = {"compare_methods", "compare_reference", "compare_papers_setup", "compare_tuned", "compare_costly"}


def members(family: Family) -> list[Method]:
    return [method for method in METHODS.values() if method.family is family]


def describe_family(family: Family) -> Value:
    rows = [(method.title, method.explanation, method.reference) for method in members(family)]
    table = Table(pd.DataFrame(rows, columns=["Method", "What it does", "Reference"]))
    return [Heading(family.title, family.explanation), table]


def _method_name(variant: str) -> str:
    return variant.partition("+")[0]


def wanted_methods(choices: Choices) -> tuple[str, ...]:
    """A link may name a method only as its reference, or as a costly one to run."""
    named = {*choices.compare_methods, *map(_method_name, (choices.compare_reference, *choices.compare_costly))}
    return tuple(name for name in METHODS if name in named)


def choosing_within(choices: Choices, family: Family, chosen: tuple[str, ...]) -> Changes:
    """Return the changes by which `chosen` become the family's only wanted methods."""
    wanted = set(wanted_methods(choices)) - {method.name for method in members(family)} | set(chosen)
    is_reference_dropped = _method_name(choices.compare_reference) in METHODS.keys() - wanted
    return {
        "compare_methods": tuple(name for name in METHODS if name in wanted),
        "compare_costly": tuple(variant for variant in choices.compare_costly if _method_name(variant) in wanted),
        "compare_reference": "" if is_reference_dropped else choices.compare_reference,
    }


def _all_runs(view: View, settings: Settings) -> list[Run]:
    choices, user_code, wanted = view.choices, view.host.user_code, wanted_methods(view.choices)
    settings = settings.with_changes(classifier=CLASSIFIER.default)
    is_papers_setup, is_tuned = choices.compare_papers_setup, choices.compare_tuned
    runs = [
        *comparison(settings, [*wanted[:1], *user_code.strategies], is_papers_setup, tune=is_tuned),
        *comparison(settings, user_code.methods, is_papers_setup),  # a user's estimator has no usual values to try
        *comparison(settings, wanted[1:], is_papers_setup, tune=is_tuned),
    ]
    return list({run.variant: run for run in runs}.values())


def _costly(view: View, runs: list[Run]) -> dict[str, str]:
    costs = [(run, seconds_for(Plan([run], view.source))) for run in runs]
    return {run.variant: f"{run.title} ({describe_seconds(cost)})" for run, cost in costs if cost > COSTLY_SECONDS}


def costly_titles(view: View) -> dict[str, str]:
    """Return the runs that start only on request, each with its estimated time."""
    return _costly(view, _all_runs(view, view.settings))


def _runs(view: View, settings: Settings) -> list[Run]:
    runs = _all_runs(view, settings)
    unwanted = _costly(view, runs).keys() - set(view.choices.compare_costly)
    return [run for run in runs if run.variant not in unwanted]


def menu_of_references(view: View, titles: dict[str, str]) -> Menu:
    return menu(view, "Measure changes from", "compare_reference", titles)


def reference_menu(view: View) -> Menu:
    return menu_of_references(view, {run.variant: run.title for run in _runs(view, view.settings)})


@panel(reads=(Step.STUDY | SELECTION | _COMPARISON) - {"method", "classifier"})
def methods(view: View) -> Value:
    runs = _runs(view, view.trial.settings)
    if not runs:
        return Notice("Choose a method above.")
    study = studies.run_study(view, "compare", [Plan(runs, view.source)], is_approved=True)
    reference = menu_of_references(view, {run.variant: run.title for run in runs}).chosen
    steps = PREPROCESSING.options[view.trial.preprocessing].lower()
    same_setup = f"Every method gets the same rows and the same preprocessing ({steps})."
    failed = set(study.fits.loc[study.fits["error"] != "", "variant"])
    papers = view.showing(view.settings.with_changes(method=Settings.method, classifier=Settings.classifier))
    return [
        study.status,
        scores(study.fits, reference, study.is_final) if reference in set(study.fits["variant"]) else None,
        Caption(PAPERS_SETUP if view.choices.compare_papers_setup else same_setup),
        decisions.side_by_side(papers, {run.title: run.settings for run in runs if run.variant not in failed}),
    ]


def scores(fits: pd.DataFrame, reference: str, is_final: bool) -> Value:
    table, metric = summaries.against(fits, reference), score_column(fits)
    title = summaries.titles_of(fits, "variant")[reference]
    report = comparison_table(table, metric, title)
    figure, height = method_scores(table, METRICS[metric].title), 70 + 25 * max(len(table) - 1, 4)
    reading = "The scores themselves: mean ± standard deviation."
    source = f"Published: {CITATION}, with its own preprocessing, tuning and draw of candidates."
    return [
        studies.verdict(ranking_verdict(table, title), is_final) if len(table) > 1 else None,
        Row(
            [
                differences.dots(table, metric, title, report),
                Chart(figure, reading, name="methods", height=height, table=report),
            ]
        ),
        table_to_keep(report, "comparison"),
        Caption("The paper's t-test takes the scores for independent samples, and does not pair them. It is at 0.05."),
        Caption(source) if table["published"].notna().any() else None,
        [Notice(caveat, "warning") for caveat in summaries.caveats(fits)],
    ]
