"""What each experiment runs. A study is a list of runs, and a run is cross-validated one fold at a time."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from enum import StrEnum
from itertools import product
from typing import TYPE_CHECKING, Any

from ucl._formats.names import as_plain
from ucl._parameters import AUTO
from ucl.experiments.setup.axes import (
    are_cuts_crossed,
    current_value,
    one_experiment,
    used_axes,
    usual_values,
    with_values,
)
from ucl.experiments.setup.describing import describe_setting
from ucl.experiments.setup.known_methods import METHODS, PAPERS_METHOD, Method
from ucl.experiments.setup.methods import (
    method_of,
    name_of,
    plain_counterpart,
    title_of,
    usual_tuning,
    with_stages,
)
from ucl.experiments.setup.settings import Settings, UserPart
from ucl.experiments.setup.user_code import NO_USER_CODE, UserCode, as_setting
from ucl.stages.strategies import PAPERS_STRATEGY, STRATEGIES, Strategy, blind_strategies

if TYPE_CHECKING:
    from ucl.datasets.record import Dataset

PLAIN_FEATURES = "plain"
"""The variant of an ablation that is its control: the classifier without UCL."""
GRID_SEPARATOR = ","
_MOST_NAMED = 4


class Study(StrEnum):
    COMPARE = "compare"
    CO_OCCURRENCE = "co-occurrence"
    ABLATION = "ablation"
    SWEEP = "sweep"
    GRID = "grid"
    EXPLANATION = "explanation"
    IMPORTANCE = "importance"


COMPARISONS = (Study.COMPARE, Study.CO_OCCURRENCE)
PARAMETER_SWEEPS = (Study.SWEEP, Study.GRID)
SWEEPS = (*PARAMETER_SWEEPS, Study.CO_OCCURRENCE)
CONCLUSIONS = (Study.EXPLANATION, Study.IMPORTANCE)
"""A result file holds what these found, in place of their fits."""


@dataclass(frozen=True)
class Run:
    study: Study
    variant: str
    """What sets it apart in its study: the name of a method or a strategy, or those of the parameters that vary."""
    title: str
    """The variant as tables show it."""
    settings: Settings
    timed: bool = False
    reference: tuple[Any, ...] = ()
    """What its study measures changes from, if that was chosen: a variant, or the value of each swept parameter."""


def variant_in_study(study: str, settings: Settings) -> str:
    """The variant of a built-in method's or strategy's run; "" in a study that varies something else."""
    if settings.method not in METHODS:
        return ""
    if study == Study.ABLATION:
        return str(settings.partition) if method_of(settings).has_stages else PLAIN_FEATURES
    return name_of(settings) if study in COMPARISONS else ""


def sweep(settings: Settings, values: Mapping[str, Iterable[Any]], source: "Dataset") -> list[Run]:
    """Every combination of the values, but for those that `left_out` tells of."""
    settings = one_experiment(settings, *values)
    study, variant = Study.SWEEP if len(values) == 1 else Study.GRID, GRID_SEPARATOR.join(values)
    usable = (each for each in _combinations(values) if not are_cuts_crossed(settings, each, source))
    start = tuple(as_plain(current_value(settings, name, source)) for name in values)
    return [Run(study, variant, variant, with_values(settings, each), reference=start) for each in usable]


def left_out(settings: Settings, values: Mapping[str, Iterable[Any]], source: "Dataset") -> str:
    """Return a sentence on the combinations that a sweep can't run, if there are any."""
    crossed = [each for each in _combinations(values) if are_cuts_crossed(settings, each, source)]
    named = [", ".join(describe_setting(name, as_plain(value)) for name, value in each.items()) for each in crossed]
    which = "; ".join(named) if len(named) <= _MOST_NAMED else f"{len(named)} combinations"
    return f"Left out, since τl can't be above τh: {which}." if crossed else ""


def _combinations(values: Mapping[str, Iterable[Any]]) -> list[dict[str, Any]]:
    return [dict(zip(values, combination, strict=True)) for combination in product(*values.values())]


def ranking(settings: Settings, source: "Dataset") -> list[Run]:
    """A sweep of each of the method's parameters that is in use."""
    names = used_axes(settings)
    return [run for name in names for run in sweep(settings, {name: usual_values(settings, name, source)}, source)]


def with_own_ridge(run: Run) -> Run:
    return replace(run, settings=run.settings.with_changes(ridge=AUTO))


def ablation_strategies(has_truth: bool, user_code: UserCode = NO_USER_CODE) -> list[Strategy]:
    return [*(STRATEGIES if has_truth else blind_strategies()).values(), *user_code.strategies]


def with_strategy(settings: Settings, strategy: Strategy) -> Settings:
    return settings.with_changes(partition=as_setting(strategy))


def strategy_run(settings: Settings, strategy: Strategy) -> Run:
    return Run(Study.ABLATION, strategy.name, strategy.title, with_strategy(with_stages(settings), strategy))


def ablation(settings: Settings, strategies: Iterable[Strategy], estimators: Iterable[Method] = ()) -> list[Run]:
    """The strategies; then the control, which is the classifier on the plain features; and any estimators beside it."""
    runs = [strategy_run(settings, strategy) for strategy in strategies]
    plain = with_stages(settings).with_changes(partition=PAPERS_STRATEGY.name)
    runs.append(Run(Study.ABLATION, PLAIN_FEATURES, "Plain features", plain_counterpart(plain)))
    runs += _without_each_switch(runs[-1])
    for method in estimators:
        runs.append(Run(Study.ABLATION, method.name, method.title, plain.with_changes(method=method)))
    return runs


def switch_ablation(settings: Settings, method: Method) -> list[Run]:
    """A classifier whole, with each of its switches off, and on UCL's features."""
    switches = {switch.name: True for switch in method.switches}
    whole = settings.with_changes(method=method.name, classifier=method.name, **switches)
    first = Run(Study.ABLATION, method.name, method.title, whole)
    on_ucl = Run(Study.ABLATION, name_of(with_stages(whole)), f"{method.title} on UCL's features", with_stages(whole))
    return [first, *_without_each_switch(first), on_ucl]


def _without_each_switch(whole: Run) -> list[Run]:
    method = method_of(whole.settings)
    return [
        Run(
            whole.study,
            f"no-{switch.name.replace('_', '-')}",
            f"{whole.title}, {describe_setting(switch.name, False)}",
            whole.settings.with_changes(**{switch.name: False}),
        )
        for switch in method.switches
        if getattr(whole.settings, switch.name)
    ]


def comparison(
    settings: Settings,
    methods: Iterable[str | Method | Strategy | UserPart],
    papers_setup: bool = False,
    study: Study = Study.COMPARE,
    tune: bool = False,
) -> list[Run]:
    """A strategy or a stage is compared as UCL with it. In the paper's set-up only UCL's pipelines get unit rows.

    With `tune`, a method that has no values to try gets its usual ones.
    """
    runs = []
    for method in methods:
        if isinstance(method, Strategy):
            chosen = with_strategy(settings.with_changes(method=PAPERS_METHOD.name), method)
        elif isinstance(method, UserPart):
            chosen = settings.with_changes(method=PAPERS_METHOD.name, **{method.setting: method})
        else:
            chosen = settings.with_changes(method=method)
        if papers_setup:
            chosen = chosen.with_changes(preprocessing="unit" if method_of(chosen).has_stages else "standardize")
        if tune and not chosen.tuning:
            chosen = chosen.with_changes(tuning=usual_tuning(method_of(chosen)))
        runs.append(Run(study, name_of(chosen), title_of(chosen), chosen, timed=study is Study.COMPARE))
    return runs
