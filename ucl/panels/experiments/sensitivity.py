"""Sweeps from the current settings: a curve with a strip of small maps, a heat map, and a ranking."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

from ucl._formats.words import counted, enumerated
from ucl._parameters import AUTO, BETA, FALSE_CANDIDATES, N_NEIGHBORS, SIGMA, TAU_HIGH, TAU_LOW, Axis
from ucl._runtime.jobs import Job
from ucl.datasets.catalog import CATALOG
from ucl.experiments import ranking, sweeping
from ucl.experiments.commands import command, repeated
from ucl.experiments.finding import Finding
from ucl.experiments.running import Task, fits_of, results_of, seconds_for, tasks_of
from ucl.experiments.study import Study, Variant, describe_place
from ucl.figures import maps
from ucl.figures.canvas import Canvas
from ucl.figures.style import Figure
from ucl.panels import findings, picks, progress, sources, studies, why
from ucl.panels.canvases import held_out_canvas, training_canvas
from ucl.panels.choices import Changes
from ucl.panels.experiments import result_files
from ucl.panels.menus import Menu, menu
from ucl.panels.outcomes import Outcomes, flips_between
from ucl.panels.panel import MAP, Step, View, panel
from ucl.panels.phrases import percent
from ucl.panels.pipeline import changes
from ucl.panels.progress import fitted
from ucl.panels.studies import StudySoFar
from ucl.panels.values import SQUARE, Button, Caption, Chart, Grid, Heading, Line, Notice, Row, Value
from ucl.stages.strategies import RULE_PREFIX, as_strategy
from ucl.trials.axes import maker_parameters, model_axes, used_axes
from ucl.trials.methods import METHODS
from ucl.trials.metrics import BY_THIRD, METRICS
from ucl.trials.preparation import with_dataset
from ucl.trials.settings import Settings, method_of, rule_key, settings_of, title_of

_MEASURES_OF_ANY_METHOD = ("accuracy", "covering", "disambiguation", *BY_THIRD)
_MEASURES_OF_STAGES = ("uncertain", "purity", "prototypes")
_SWEEP = Step.STUDY | {"sensitivity_method", "sensitivity_metric"}
_EXPLAINED = _SWEEP | {"sensitivity_why"}
_RANKING = "ranking"
_RANKED_AT = (32, 64, 96, 128, 192)
"""The numbers of combinations after which the ranking is made again."""
_NARROWEST = 120
_CHANGING_REGIONS = {parameter.name for parameter in (N_NEIGHBORS, SIGMA, BETA, TAU_HIGH, TAU_LOW)}
MapAndFact = tuple[Figure, str]


def method_menu(view: View) -> Menu:
    """Offer the sidebar's method, and the baselines that have parameters of their own."""
    others = {name: method.title for name, method in METHODS.items() if method.axes and name != view.settings.method}
    return menu(view, "Method", "sensitivity_method", {"": title_of(view.settings)} | others)


def _with_method(view: View, settings: Settings) -> Settings:
    return settings.with_changes(method=method_menu(view).chosen or settings.method)


def _start(view: View, settings: Settings) -> Variant:
    side = view.showing(settings)
    return studies.variant_on(side, side.chosen_trial)


def _unused(settings: Settings) -> dict[str, Axis]:
    return {name: axis for name, axis in model_axes(settings.model).items() if name not in used_axes(settings.model)}


def _axis_labels(view: View) -> dict[str, str]:
    settings = _with_method(view, view.settings)
    axes, unused = sweeping.axes_for(_start(view, settings), settings.splits), _unused(settings)
    return {name: f"{axis.label} (unused)" if name in unused else axis.label for name, axis in axes.items()}


def parameter_menu(view: View) -> Menu:
    return menu(view, "Parameter", "sensitivity_parameter", _axis_labels(view))


def across_menu(view: View) -> Menu:
    return menu(view, "Across", "sensitivity_x", _axis_labels(view))


def up_menu(view: View) -> Menu:
    across = across_menu(view).chosen
    others = {name: label for name, label in _axis_labels(view).items() if sweeping.can_go_with(name, across)}
    return menu(view, "Up", "sensitivity_y", others)


def metric_menu(view: View) -> Menu:
    has_stages = method_of(_with_method(view, view.settings)).has_stages
    names = _MEASURES_OF_ANY_METHOD + (_MEASURES_OF_STAGES if has_stages else ())
    titles = {name: METRICS[name].title for name in names if view.has_truth or not METRICS[name].needs_truth}
    return menu(view, "Measure", "sensitivity_metric", titles)


def other_datasets(view: View) -> dict[str, str]:
    at_hand = filter(sources.is_at_hand, sources.DATASETS)
    return {name: CATALOG[name].title for name in at_hand if name != view.settings.dataset}


def _moved(settings: Settings, swept: Settings, values: Mapping[str, Any]) -> Settings:
    """Move the sliders to these values of the `swept` method. A baseline's own arguments have no sliders."""
    has_sliders = {*vars(settings.data), *settings_of(method_of(swept))} - maker_parameters(settings).keys()
    settings = settings.with_changes(epsilon=None, q=None) if FALSE_CANDIDATES.name in values else settings
    for name, value in values.items():
        if name.startswith(RULE_PREFIX):
            key = rule_key(as_strategy(settings.partition), name.removeprefix(RULE_PREFIX))
            settings = settings.with_rule_argument(key, value)
    return settings.with_changes(**{name: value for name, value in values.items() if name in has_sliders})


def _sweep(view: View, names: Sequence[str], datasets: Sequence[str] = ()) -> tuple[StudySoFar, list[str]]:
    """Run the sweep from the visitor's settings, also on these datasets if it suits them. Return its commands too."""
    own = _with_method(view, view.trial.settings)
    starts, caveats = {}, []
    for settings in (own, *(with_dataset(own, name) for name in datasets)):
        start = _start(view, settings)
        if set(names) <= sweeping.axes_for(start, own.splits).keys():
            starts[settings] = sweeping.one_experiment(start, names)
        else:
            caveats.append(f"{CATALOG[settings.dataset].title} is left out, because this can't be varied there.")
    if starts[own] != _start(view, own):
        caveats.append("r, ε and q are different ways to make candidates, so these fits use only the one that varies.")
    study = sweeping.sweep(list(starts.values()), dict.fromkeys(names), own.splits, metric_menu(view).chosen)
    followed = studies.run_study(view, "sensitivity", study.name, replace(study, caveats=[*study.caveats, *caveats]))
    flags = [*repeated("--vary", names), "-m", own.method, "--measure", study.measure]
    splits = followed.results.study.splits
    return followed, [
        each for settings, start in starts.items() for each in command("sweep", start, settings, splits, *flags)
    ]


def _unusable(view: View, names: Sequence[str]) -> Value:
    settings = _with_method(view, view.trial.settings)
    unused = [axis.short_label for name, axis in _unused(settings).items() if name in names]
    return unused and Notice(
        f"{title_of(settings)} does not use {enumerated(unused)}. Choose another parameter.", "verdict"
    )


def _shown(view: View, study: StudySoFar, commands: Sequence[str], beside: Value = None) -> Value:
    """Show a sweep's finding. A click on its chart moves the sliders there."""
    if (finding := study.finding) is None:
        return [study.status, Notice("The verdict follows when the first fits are in.", "verdict")]
    axes, swept = study.results.study.axes, _with_method(view, view.settings)

    def move(pick: picks.Pick) -> Changes:
        if isinstance(pick, picks.CellClicked):
            place = [axes[0].values[pick.column], axes[1].values[pick.row]]
        else:
            assert isinstance(pick, picks.ValueClicked)
            tried = axes[0].values  # with "auto" among them they are spaced evenly, and a click gives a position
            place = [tried[round(pick.value)] if AUTO in tried else min(tried, key=lambda v: abs(v - pick.value))]
        return {"settings": _moved(view.settings, swept, {axis.name: at for axis, at in zip(axes, place, strict=True)})}

    can_move = any(_moved(view.settings, swept, {a.name: value}) != view.settings for a in axes for value in a.values)
    invitation = "Click to move the sliders there." if can_move else ""
    charts = [findings.leading_chart(each, move, invitation) for each in finding.exhibits]
    explained = why.of_a_row(view, study, view.choices.sensitivity_why)
    table = findings.tables(finding, why.buttons(view, finding, "sensitivity_why"))
    pictures = Row([charts, beside], [4, 5]) if beside else charts
    return [
        findings.captioned(finding, findings.verdict(finding, study.status), pictures, table),
        result_files.downloads(view, study.results.study.name, study.results, explained, commands=commands),
        why.section(view, explained),
    ]


@panel(reads=_EXPLAINED | MAP | {"sensitivity_parameter", "sensitivity_datasets"})
def curve(view: View) -> Value:
    name, swept = parameter_menu(view).chosen, _with_method(view, view.trial.settings)
    if refusal := _unusable(view, [name]):
        return refusal
    study, commands = _sweep(
        view, [name], [each for each in view.choices.sensitivity_datasets if each in other_datasets(view)]
    )
    strip = _strip(view, study, lambda value: _moved(swept, swept, {name: value}))
    return _shown(view, study, commands, strip)


@panel(reads=_SWEEP | {"sensitivity_parameter"})
def curve_alone(view: View) -> Value:
    """Show the finding of `curve` where nothing will answer a click."""
    study = _sweep(view, [parameter_menu(view).chosen])[0]
    return findings.whole(study.finding) if study.finding else study.status


@panel(reads=_EXPLAINED | {"sensitivity_x", "sensitivity_y"})
def grid(view: View) -> Value:
    names = [across_menu(view).chosen, up_menu(view).chosen]
    if None in names:
        return Notice("This method has only one parameter to vary on this data. See it under “One parameter”.")
    return _unusable(view, names) or _shown(view, *_sweep(view, names))


@panel(reads=_SWEEP)
def shares(view: View) -> Value:
    """Vary all the method's parameters together, and rank them again as the fits arrive."""
    settings = _with_method(view, view.trial.settings)
    start = _start(view, settings)
    if len(ranges := ranking.usual_ranges(start)) < 2:
        return Notice("This method has only one parameter to vary. See it under “One parameter”.")
    study = ranking.spread(start, ranges, _RANKED_AT[-1], settings.splits, metric_menu(view).chosen)
    signature = studies.signature_of(study), study.measure
    if request := progress.request_if_costly(view, _RANKING, signature, seconds_for(study)):
        return request
    if (job := view.host.jobs.find(_RANKING, signature)) is None:
        job = Job(_RANKING, signature, _rankings(study, tasks := tasks_of(study)), len(tasks))
    so_far = progress.follow(view, job)
    status, finding = progress.status(view, so_far), next(filter(None, reversed(so_far.results)), None)
    if finding is None:
        return [status, Notice(f"A first ranking follows after {_RANKED_AT[0]} combinations.", "verdict")]
    shown = [
        findings.verdict(finding, status),
        replace(findings.leading_chart(finding.exhibits[0]), reading=finding.exhibits[0].reading),
        _to_heat_map(finding),
        findings.tables(finding),
    ]
    return [findings.captioned(finding, *shown), result_files.downloads(view, "importance", finding.results)]


def _rankings(study: Study, tasks: Sequence[Task]) -> Iterator[Finding | None]:
    """Yield once for each fit: a new ranking if one is due, and otherwise None."""
    fits = []
    for _, fit in fits_of(tasks):
        if fit.error:
            raise ValueError(fit.error)
        fits.append(fit)
        yield ranking.ranking(results_of(study, tasks, fits)) if fit.variant in _RANKED_AT else None


def _to_heat_map(finding: Finding) -> Value:
    row = finding.table.iloc[int(finding.table["interaction"].argmax())]
    labels = {axis.name: axis.short_label for axis in finding.results.study.axes}
    changes = {"sensitivity_view": "grid", "sensitivity_x": row["parameter"], "sensitivity_y": row["interacts_with"]}
    label = f"{labels[row['parameter']]} and {labels[row['interacts_with']]} interact most: see their heat map"
    return Line([Button(label, changes)]) if row["can_rank"] else None


def _strip(view: View, study: StudySoFar, settings_at: Callable[[Any], Settings]) -> Value:
    """Show the regions for a parameter that acts through them, and the held-out predictions for any other."""
    variants, (varied,) = study.results.study.variants, study.results.study.axes
    positions = {each.place[0]: at for at, each in enumerate(variants) if each.group == variants[0].group}
    current = next(value for value, at in positions.items() if variants[at].name == variants[at].base)
    sides = {value: view.showing(settings_at(value), focus=view.focus) for value in positions}
    changes_regions = varied.name in _CHANGING_REGIONS or varied.name.startswith(RULE_PREFIX)
    if changes_regions and variants[0].model.method.has_stages:
        return _of_regions(view, varied, sides, current)
    return _of_predictions(view, study, sides, positions, current)


def _of_regions(view: View, varied: Axis, sides: Mapping[Any, View], current: Any) -> Value:
    ready, status = fitted(
        view, "strip", {side: side.chosen_trial for side in sides.values()}, lambda side: side.regions
    )
    now, canvas = sides[current], _small(training_canvas(view))

    def picture(side: View) -> MapAndFact:
        if side is now:
            return maps.partition_map(canvas, now.regions[:, view.focus]), ""
        figure, n_changed = changes.regions_since(side, now, canvas)
        return figure, counted(n_changed, "row")

    caption = f"Rows that would turn ▲ positive, ◆ uncertain or ● negative for “{view.focus_name}”."
    return [
        status,
        _grid(varied, dict(zip(sides, map(picture, ready), strict=False)), current, picks.select),
        Caption(caption),
    ]


def _of_predictions(
    view: View, study: StudySoFar, sides: Mapping[Any, View], positions: Mapping[Any, int], current: Any
) -> Value:
    """Where a value tests other rows than the present one, as another overlap does, its own mistakes are shown."""
    pictures: dict[Any, MapAndFact] = {}
    for value, position in positions.items():
        canvas = _small(held_out_canvas(sides[value]))
        if value != current and (flips := flips_between(study.results, position, positions[current])):
            pictures[value] = flips.map(canvas), f"● {percent(flips.fixed)} ✕ {percent(flips.broken)}"
        elif folds := study.predictions(position):
            is_wrong = Outcomes.of(sides[value].chosen_trial, folds).is_wrong
            pictures[value] = (
                maps.outcome_map(canvas, {}, {"wrong": is_wrong}, "the rest"),
                counted(is_wrong.sum(), "mistake"),
            )
    grid = _grid(study.results.study.axes[0], pictures, current, picks.of_tested_rows(view.has_draws))
    return [grid, Caption("Rows that would be ● fixed or ✕ broken.")] if pictures else None


def _grid(varied: Axis, pictures: Mapping[Any, MapAndFact], current: Any, on_pick: picks.Handler) -> Grid:
    cells: list[Value] = []
    for position, (value, (figure, fact)) in enumerate(pictures.items()):
        title = describe_place([varied], [value]) if varied.symbol else varied.describe(value)
        chart = Chart(figure, fact, name=f"strip-{position}", height=SQUARE, on_pick=on_pick)
        cells.append([Heading(title, "now" if value == current else ""), chart])
    return Grid(cells, most_in_a_line=4, narrowest=_NARROWEST)


def _small(canvas: Canvas) -> Canvas:
    return replace(canvas, is_small=True, is_linked=True)
