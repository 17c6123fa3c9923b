"""The partition strategies side by side: on maps, by their scores, and by the rows on which they disagree."""

import math
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from ucl._numerics.arrays import FloatArray
from ucl.experiments import designs
from ucl.experiments.commands import command, repeated
from ucl.experiments.results import Results
from ucl.experiments.study import Study, Variant, trial_of
from ucl.figures import maps
from ucl.figures.style import short, shortened
from ucl.panels import fairness, findings, picks, studies, why
from ucl.panels.canvases import held_out_canvas, sketch_canvas, training_canvas
from ucl.panels.experiments import result_files
from ucl.panels.menus import Menu, menu
from ucl.panels.outcomes import FLIP_READING, Outcomes, flips_between
from ucl.panels.panel import MAP, SELECTION, Step, View, panel
from ucl.panels.phrases import percent, points
from ucl.panels.pipeline import changes
from ucl.panels.pipeline.prototypes import prototype_chart
from ucl.panels.progress import fitted
from ucl.panels.studies import StudySoFar
from ucl.panels.values import (
    Bullets,
    Button,
    Caption,
    Chart,
    Details,
    Grid,
    Heading,
    Line,
    Notice,
    Sketch,
    SketchCell,
    SketchTable,
    Value,
)
from ucl.stages.strategies import PAPERS_STRATEGY, STRATEGIES, Strategy, is_oracle
from ucl.trials import user_code
from ucl.trials.methods import Method
from ucl.trials.preparation import usual_settings
from ucl.trials.settings import model_with, with_stages

_ABLATION = Step.STUDY | {"ablation_strategies", "ablation_rival"}
_MAP_HEIGHT = "min(100cqw, max(240px, 100vh - 480px))"
_TELLING = usual_settings("fashion").with_changes(r=1, look_alike=True)
"""Over half of its candidates stay in doubt, so it matters what a strategy does with them."""
_CONTROL = Caption("“Plain features” is the same classifier without UCL. A feature is the distance to one prototype.")
_MOST_CLASSES = 12
_FULL_TINT = 0.1
"""The change in accuracy at which a cell is tinted most."""


def offered_strategies(view: View) -> dict[str, Strategy]:
    return {strategy.name: strategy for strategy in user_code.offered_strategies(view.has_truth, view.host.user_code)}


def strategy_titles(view: View) -> dict[str, str]:
    return {name: strategy.title for name, strategy in offered_strategies(view).items()}


def start_of(view: View) -> Variant:
    return studies.variant_on(view, view.chosen_trial.with_stages)


def _chosen_strategies(view: View) -> list[Strategy]:
    wanted = view.choices.ablation_strategies
    return [strategy for name, strategy in offered_strategies(view).items() if name in wanted] or [PAPERS_STRATEGY]


def _side(view: View, strategy: Strategy, **changes: Any) -> View:
    return view.showing(with_stages(view.settings).with_changes(partition=user_code.as_partition(strategy)), **changes)


def _study(view: View) -> Study:
    """Each rule runs at the values that its own sliders have."""
    estimators = {method.name: model_with(view.settings, method) for method in view.host.user_code.methods}
    study = designs.ablation([start_of(view)], _chosen_strategies(view), view.settings.splits, estimators)
    rules = {each.name: _side(view, each).settings.model for each in view.host.user_code.strategies}
    return replace(study, variants=[replace(each, model=rules.get(each.name, each.model)) for each in study.variants])


def _commands(view: View, study: Study) -> list[str]:
    names = [each.name for each in (PAPERS_STRATEGY, *_chosen_strategies(view))]
    own = [*(name for name in names if name not in STRATEGIES), *(each.name for each in view.host.user_code.methods)]
    flags = [*repeated("--strategy", (name for name in dict.fromkeys(names) if name in STRATEGIES))]
    settings = _side(view, PAPERS_STRATEGY).settings
    return command(
        "evaluate",
        start_of(view),
        settings,
        study.splits,
        "--ablation",
        *flags,
        *repeated("-m", [settings.method, *own]),
    )


@panel(reads=_ABLATION | MAP | {"ablation_changes"})
def strategies(view: View) -> Value:
    study = studies.run_study(view, "ablation", "ablation", _study(view))
    accuracies = {
        strategy: _class_accuracies(study.results, strategy.name, len(view.data.class_names))
        for strategy in (PAPERS_STRATEGY, *_chosen_strategies(view))
    }
    # Until the visitor chooses a class, the page opens the one in which the strategies differ most.
    opened = _classes_by_spread(accuracies)[0] if view.choices.focus is None else view.focus
    sides = {each: _side(view, each, focus=opened) for each in accuracies}
    ready, status = fitted(
        view,
        "strategy maps",
        {side: side.chosen_trial for side in sides.values()},
        lambda side: side.strategy_problem or side.stages.prototypes,
    )
    sides = dict(zip(sides, ready, strict=False))
    finding = study.finding
    check = fairness.checked(view, "ablation", study)
    pictures = [status, _maps(view, sides, finding and finding.table) if sides else None]
    if finding is None:
        return [study.status, Notice("The verdict follows when the first fits are in.", "verdict"), pictures]
    explained, commands = why.of_a_row(view, study, rival_menu(view).chosen), _commands(view, study.results.study)
    return [
        findings.verdict(finding, study.status),
        _offer_of_other_data(view, study),
        pictures,
        _scores(view, study, fairness.verdict(check)),
        _CONTROL,
        Details("Class by class", _by_class(view, sides, accuracies, opened)) if sides else None,
        result_files.downloads(view, "ablation", study.results, check, explained, commands=commands),
        fairness.section(check),
    ]


@panel(reads=_ABLATION)
def finding_alone(view: View) -> Value:
    """Show the finding of `strategies` where nothing will answer a click."""
    study = studies.run_study(view, "ablation", "ablation", _study(view))
    return [findings.whole(study.finding), _CONTROL] if study.finding else study.status


def _offer_of_other_data(view: View, study: StudySoFar) -> Value:
    """Offer data on which the strategies differ, if none of the chosen ones clearly does here."""
    assert study.finding is not None
    rivals = [each.name for each in _chosen_strategies(view) if each is not PAPERS_STRATEGY]
    table = study.finding.table
    if not (study.is_final and rivals) or table.loc[table["name"].isin(rivals), "is_clear"].any():
        return None
    if view.settings.data == _TELLING.data:
        return None
    offer = Button("Try look-alike labels", {"settings": _TELLING, "are_settings_taught": True}, "tertiary")
    return Line([Caption("This data can't tell the strategies apart."), offer])


def _scores(view: View, study: StudySoFar, beneath_the_chart: Value = None) -> Value:
    assert study.finding is not None
    table = findings.tables(study.finding, why.buttons(view, study.finding, "ablation_rival"))
    charts = list(map(findings.leading_chart, study.finding.exhibits))
    return findings.captioned(study.finding, charts, beneath_the_chart, table)


def _by_class(
    view: View, sides: Mapping[Strategy, View], accuracies: Mapping[Strategy, FloatArray], opened: int
) -> Value:
    usable = {strategy: side for strategy, side in sides.items() if not side.strategy_problem}
    grid = _class_grid(usable, accuracies, opened)
    measure = "accuracy" if view.has_truth else "covering rate"
    caption = (
        f"Under {PAPERS_STRATEGY.title}, each class's regions and {measure}. Under the others, the rows that change "
        "region, and the class's change in points. These are means over the splits, and are not tested for chance. "
        "Click a cell to open its class."
    )
    if len(grid.headings) < len(view.data.class_names):
        caption += f" These are the {len(grid.headings)} classes in which the strategies differ most."
    return [grid, Caption(caption)]


def _maps(view: View, sides: Mapping[Strategy, View], table: pd.DataFrame | None) -> Value:
    chosen, papers = _chosen_strategies(view), sides[PAPERS_STRATEGY]
    in_words = {} if table is None else {row["name"]: _score_in_words(row) for row in table.to_dict("records")}
    cells = []
    for strategy in filter(sides.__contains__, chosen):
        picture = _map(sides[strategy], strategy, papers if view.choices.ablation_changes else None)
        cells.append([Heading(strategy.title, in_words.get(strategy.name, "")), picture])
    return Grid.of(cells, len(chosen), most_in_a_line=3)


def _map(side: View, strategy: Strategy, papers: View | None) -> Value:
    """With `papers`, draw what differs from that."""
    if side.strategy_problem:
        return Notice(side.strategy_problem, "error")
    canvas = replace(training_canvas(side), is_linked=True, focus=side.focus)
    if side.focus not in (name.label for name in canvas.names):  # or its name is bold on the map
        canvas = replace(canvas, caption=f"“{short(side.focus_name, 14)}”, {canvas.caption}")
    if papers is None:
        chart = prototype_chart(side, canvas, strategy.explanation)
    elif strategy is PAPERS_STRATEGY:
        chart = Chart(maps.partition_map(canvas, side.regions[:, side.focus]), strategy.explanation)
    else:
        chart = Chart(changes.regions_since(side, papers, canvas)[0], strategy.explanation)
    about = f"{strategy.explanation} The map is of “{side.focus_name}”, and the figure above it of all classes."
    return replace(chart, reading="", label=about, name=f"strategy-{strategy.name}", height=_MAP_HEIGHT)


def _score_in_words(row: Mapping[Any, Any]) -> str:
    if math.isnan(row["mean"]):
        return ""
    return percent(row["mean"]) if row["is_reference"] else points(row["change"], row["interval"])


def rival_menu(view: View) -> Menu:
    rivals = {each.name: each.title for each in _study(view).variants if each.name != PAPERS_STRATEGY.name}
    return menu(view, f"{PAPERS_STRATEGY.title} against", "ablation_rival", rivals)


@panel(reads=_ABLATION | SELECTION)
def disagreements(view: View) -> Value:
    study, rivals = studies.run_study(view, "ablation", "ablation", _study(view)), rival_menu(view)
    names = [variant.name for variant in study.results.study.variants]
    flips = flips_between(study.results, names.index(rivals.chosen), names.index(PAPERS_STRATEGY.name))
    if flips is None:
        return Caption("This follows when both have been tested.")
    reading = f"The held-out predictions that {rivals.titles[rivals.chosen]} fixes or breaks. {FLIP_READING}"
    on_pick = picks.of_tested_rows(view.has_draws)
    chart = Chart(flips.map(held_out_canvas(view)), reading, height="min(60cqw, 420px)", on_pick=on_pick)
    return [why.section(view, why.of_a_row(view, study, rivals.chosen)), chart]


@panel(reads=Step.STUDY | {"ablation_rival"})
def switches(view: View, method: Method) -> Value:
    """Show what each of a classifier's ideas adds."""
    whole = view.trial.with_settings(method=method.name, **{switch.name: True for switch in method.switches})
    once = designs.switch_ablation(studies.variant_on(view, whole.with_stages), view.settings.splits)
    study = studies.run_study(view, "ablation", "switches", once)
    ideas = Bullets([f"{switch.title}. {switch.explanation}" for switch in method.switches])
    if study.finding is None:
        return [study.status, ideas]
    explained = why.of_a_row(view, study, view.choices.ablation_rival)
    return [
        findings.verdict(study.finding, study.status),
        _scores(view, study),
        result_files.downloads(view, method.name, study.results, explained),
        ideas,
        why.section(view, explained),
    ]


def _class_accuracies(results: Results, name: str, n_classes: int) -> FloatArray:
    """Return the share of each class's held-out rows that one variant got right, over its splits so far."""
    study, (right, tested) = results.study, np.zeros((2, n_classes))
    for fit in results.fits:
        if study.variants[fit.variant].name == name and not fit.error:
            trial = trial_of(study.variants[fit.variant], study.splits, fit.seed)
            outcomes = Outcomes.of(trial, [trial.fold(fit.fold)])
            right += outcomes.accepted[outcomes.is_right].sum(axis=0)
            tested += outcomes.accepted[outcomes.is_judged].sum(axis=0)
    return np.divide(right, tested, out=np.full(n_classes, np.nan), where=tested > 0)


def _classes_by_spread(accuracies: Mapping[Strategy, FloatArray]) -> list[int]:
    """Return the classes, those in which the strategies differ most first. An oracle counts only as a last resort."""
    usable = [values for strategy, values in accuracies.items() if not is_oracle(strategy)]
    table = np.array(usable if len(usable) > 1 else list(accuracies.values()))
    spread = np.nan_to_num(np.fmax.reduce(table) - np.fmin.reduce(table))
    return np.argsort(-spread, kind="stable").tolist()


def _class_grid(sides: Mapping[Strategy, View], accuracies: Mapping[Strategy, FloatArray], opened: int) -> SketchTable:
    """`sides` has a view of each strategy, the paper's among them."""
    papers, canvas = sides[PAPERS_STRATEGY], sketch_canvas(sides[PAPERS_STRATEGY])
    names = papers.data.class_names
    labels = sorted(list(dict.fromkeys([opened, *_classes_by_spread(accuracies)]))[:_MOST_CLASSES])

    def cell(strategy: Strategy, label: int) -> SketchCell:
        regions, accuracy = sides[strategy].regions[:, label], accuracies[strategy][label]
        change = accuracy - accuracies[PAPERS_STRATEGY][label]
        if strategy is PAPERS_STRATEGY:
            figure, words, press = maps.partition_map(canvas, regions), percent(accuracy), {}
        else:
            figure = maps.region_change_map(canvas, regions, papers.regions[:, label])
            press = {"ablation_rival": strategy.name}
            words = "–" if np.isnan(change) else f"{round(100 * change, 1) + 0:+.1f}".replace("-", "−")
        sketch = Sketch(figure, f"{strategy.title} in “{names[label]}”", name=f"cell-{strategy.name}-{label}")
        return SketchCell(
            sketch, words, float(np.clip(np.nan_to_num(change) / _FULL_TINT, -1, 1)), {"focus": label, **press}
        )

    rows = {strategy.title: [cell(strategy, label) for label in labels] for strategy in sides}
    return SketchTable([shortened(names[label], 16) for label in labels], rows, labels.index(opened))
