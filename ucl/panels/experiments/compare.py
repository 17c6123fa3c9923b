"""Methods of every family, on the same rows."""

from collections.abc import Collection
from dataclasses import replace

import pandas as pd

from ucl._parameters import SELECT_BY, Axis
from ucl.experiments import designs, sweeping
from ucl.experiments.commands import command, repeated
from ucl.experiments.running import seconds_for
from ucl.experiments.study import Study
from ucl.panels import fairness, findings, studies, why
from ucl.panels.choices import Changes, Choices
from ucl.panels.experiments import result_files
from ucl.panels.menus import Menu, menu, without
from ucl.panels.panel import SELECTION, Step, View, panel
from ucl.panels.pipeline import decisions
from ucl.panels.values import Heading, Notice, Table, Value
from ucl.trials.costs import COSTLY_SECONDS, describe_seconds
from ucl.trials.live import LiveTrial
from ucl.trials.methods import METHODS, Family, Method
from ucl.trials.settings import Settings, model_for
from ucl.trials.specs import ModelSpec
from ucl.trials.tuning import tuned
from ucl.trials.user_code import NAME_SEPARATOR

_COMPARISON = {"compare_methods", "compare_reference", "compare_papers_setup", "compare_tuned", "compare_costly"}
_COMPARISON |= {"compare_select_by", "compare_across"}


def members(family: Family) -> list[Method]:
    return [method for method in METHODS.values() if method.family is family]


def describe_family(family: Family) -> Value:
    rows = [(method.title, method.explanation, method.reference) for method in members(family)]
    table = Table(pd.DataFrame(rows, columns=["Method", "What it does", "Reference"]))
    return [Heading(family.title, family.explanation), table]


def wanted_methods(choices: Choices) -> tuple[str, ...]:
    """A link may name a method only as its reference, or as a costly one to run. Users' own come last."""
    named = dict.fromkeys([*choices.compare_methods, choices.compare_reference, *choices.compare_costly])
    return (*(name for name in METHODS if name in named), *(name for name in named if NAME_SEPARATOR in name))


def choosing_among(choices: Choices, offered: Collection[str], chosen: tuple[str, ...]) -> Changes:
    """Return the changes by which `chosen` become the only wanted methods among those offered."""
    wanted = [*(name for name in wanted_methods(choices) if name not in offered), *chosen]
    return {
        "compare_methods": (*(name for name in METHODS if name in wanted), *(n for n in wanted if n not in METHODS)),
        "compare_costly": tuple(name for name in choices.compare_costly if name in wanted),
        "compare_reference": choices.compare_reference if choices.compare_reference in wanted else "",
    }


def _of_the_paper(trial: LiveTrial) -> LiveTrial:
    """The page has its own choice of methods, so the sidebar's is set aside."""
    return trial.with_settings(method=Settings.method, classifier=Settings.classifier)


def select_by_menu(view: View) -> Menu:
    options = SELECT_BY.options if view.has_truth else without(SELECT_BY.options, "oracle")
    return menu(view, SELECT_BY.title, "compare_select_by", options)


def _conditions(view: View) -> dict[str, Axis]:
    return sweeping.condition_axes(studies.variant_on(view, view.chosen_trial), view.settings.splits)


def across_menu(view: View) -> Menu:
    labels = {name: axis.label for name, axis in _conditions(view).items()}
    return menu(view, "Across", "compare_across", {"": "These settings only"} | labels)


def _comparison(view: View, trial: LiveTrial, names: Collection[str]) -> Study | None:
    """Build one variant for each of these methods, under its name in the menu. A user's estimator is never tuned."""
    offered, trial, models = {**METHODS, **view.host.user_code.rivals}, _of_the_paper(trial), dict[ModelSpec, str]()
    for name in filter(offered.__contains__, names):
        model = model_for(trial.settings, offered[name])
        if view.choices.compare_tuned and not model.method.fingerprint:
            model = replace(tuned(model), select_by=select_by_menu(view).chosen)
        models.setdefault(model, name)
    by_name, starts = {name: model for model, name in models.items()}, [studies.variant_on(view, trial)]
    if not models:
        return None
    study = designs.comparison(starts, by_name, trial.splits, "", view.choices.compare_papers_setup)
    across = across_menu(view).chosen
    return sweeping.across_conditions(study, [_conditions(view)[across]]) if across else study


def costly_titles(view: View) -> dict[str, str]:
    """Return the methods that start only on request, each with its estimated time."""
    alone = filter(None, (_comparison(view, view.chosen_trial, [name]) for name in wanted_methods(view.choices)))
    costs = [(study.variants[0], seconds_for(study)) for study in alone]
    return {each.name: f"{each.title} ({describe_seconds(cost)})" for each, cost in costs if cost > COSTLY_SECONDS}


def _study(view: View, trial: LiveTrial) -> Study | None:
    unwanted = costly_titles(view).keys() - set(view.choices.compare_costly)
    return _comparison(view, trial, [name for name in wanted_methods(view.choices) if name not in unwanted])


def _references(view: View, study: Study | None) -> Menu:
    titles = {each.name: each.title for each in (study.variants if study else ())}
    return menu(view, "Measure changes from", "compare_reference", titles)


def reference_menu(view: View) -> Menu:
    return _references(view, _study(view, view.chosen_trial))


def _commands(view: View, study: Study) -> list[str]:
    choices, trial = view.choices, _of_the_paper(view.trial)
    if study.axes or (choices.compare_tuned and not all(each.model.tuning for each in study.variants)):
        return []
    flags = [*repeated("-m", (each.name for each in study.variants)), "--reference", study.reference]
    switches = {"--papers-setup": choices.compare_papers_setup, "--tune": choices.compare_tuned}
    flags += [flag for flag, is_on in switches.items() if is_on]
    flags += ["--select-by", select_by_menu(view).chosen] if choices.compare_tuned else []
    return command("evaluate", studies.variant_on(view, trial), trial.settings, study.splits, *flags)


@panel(reads=(Step.STUDY | SELECTION | _COMPARISON | {"compare_why"}) - {"method", "classifier"})
def methods(view: View) -> Value:
    if (once := _study(view, view.trial)) is None:
        return Notice("Choose some under “Methods”.")
    once = replace(once, reference=_references(view, once).chosen)
    study = studies.run_study(view, "compare", "compare", once, is_approved=True)
    failed = {fit.variant for fit in study.results.fits if fit.error}
    models = {each.title: each.model for position, each in enumerate(once.variants) if position not in failed}
    regions = decisions.side_by_side(view.showing(_of_the_paper(view.trial).settings), models)
    if (finding := study.finding) is None:
        return [study.status, regions]
    check, explained = fairness.checked(view, "compare", study), why.of_a_row(view, study, view.choices.compare_why)
    charts = list(map(findings.leading_chart, finding.exhibits))
    table = findings.tables(finding, why.buttons(view, finding, "compare_why"))
    return [
        findings.captioned(finding, findings.verdict(finding, study.status), charts, fairness.verdict(check), table),
        result_files.downloads(
            view, "comparison", study.results, check, explained, commands=_commands(view, study.results.study)
        ),
        fairness.section(check),
        why.section(view, explained),
        regions,
    ]
