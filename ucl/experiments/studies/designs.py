"""What each experiment runs. A study is a list of runs, and a run is cross-validated one fold at a time."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from enum import StrEnum
from itertools import product
from typing import TYPE_CHECKING

from ucl._parameters import LABEL_PARAMETERS, MODEL_PARAMETERS, PARAMETERS, SEED
from ucl.experiments.setup.methods import (
    METHODS,
    PAPERS_METHOD,
    Method,
    method_of,
    name_of,
    plain_counterpart,
    title_of,
)
from ucl.experiments.setup.settings import Settings
from ucl.experiments.setup.user_code import NO_USER_CODE, UserCode, UserStrategy
from ucl.stages.strategies import STRATEGIES, Strategy, blind_strategies

if TYPE_CHECKING:
    from ucl.datasets.record import Dataset

PLAIN_FEATURES = "plain"
"""The variant of an ablation that is its control: the classifier without UCL."""
GRID_SEPARATOR = ","


class Study(StrEnum):
    COMPARE = "compare"
    CO_OCCURRENCE = "co-occurrence"
    ABLATION = "ablation"
    SWEEP = "sweep"
    GRID = "grid"


@dataclass(frozen=True)
class Run:
    study: Study
    variant: str
    """What sets it apart in its study: the name of a method or a strategy, or those of the parameters that vary."""
    title: str
    """The variant as tables show it."""
    settings: Settings
    timed: bool = False


def variant_in_study(study: str, settings: Settings) -> str:
    """The variant of a built-in method's or strategy's run; "" in a study that varies something else."""
    if settings.method not in METHODS:
        return ""
    if study == Study.ABLATION:
        return str(settings.partition) if method_of(settings).partitions else PLAIN_FEATURES
    return name_of(settings) if study in (Study.COMPARE, Study.CO_OCCURRENCE) else ""


def sweep_values(parameter: str, settings: Settings, data: "Dataset") -> list[float]:
    """The parameter's usual stops that make sense for this data, and its current value."""
    if parameter in LABEL_PARAMETERS and data.candidates is not None:
        return []
    values = {*PARAMETERS[parameter].sweep, getattr(settings, parameter)} - {None}
    return sorted(value for value in values if parameter != "r" or value < len(data.class_names))


def sweep(settings: Settings, parameter: str, values: Iterable[float]) -> list[Run]:
    return grid(settings, {parameter: values})


def grid(settings: Settings, values: Mapping[str, Iterable[float]]) -> list[Run]:
    """Every combination of the values, but for those with τl above τh."""
    if set(values) == {"r", "epsilon"}:
        raise ValueError("r and ε are two different ways to make candidates, so they can't vary together.")
    study, variant, runs = Study.SWEEP if len(values) == 1 else Study.GRID, GRID_SEPARATOR.join(values), []
    for combination in product(*values.values()):
        changes = dict(zip(values, combination, strict=True))
        if changes.get("tau_low", settings.tau_low) <= changes.get("tau_high", settings.tau_high):
            runs.append(Run(study, variant, variant, settings.with_changes(**changes)))
    return runs


def ranking(settings: Settings, data: "Dataset") -> list[Run]:
    """Every parameter's sweep, and as many seeds, whose spread is the noise to beat."""
    runs = [run for name in MODEL_PARAMETERS for run in sweep(settings, name, sweep_values(name, settings, data))]
    return runs + sweep(settings, SEED.name, range(settings.seed, settings.seed + 7))


def ablation_strategies(has_truth: bool, user_code: UserCode = NO_USER_CODE) -> list[Strategy]:
    return [*(STRATEGIES if has_truth else blind_strategies()).values(), *user_code.strategies]


def with_strategy(settings: Settings, strategy: Strategy) -> Settings:
    return settings.with_changes(partition=strategy if isinstance(strategy, UserStrategy) else strategy.name)


def ablation(settings: Settings, has_truth: bool, user_code: UserCode = NO_USER_CODE) -> list[Run]:
    """A user's rules join the strategies, and a user's estimators stand beside the control."""
    runs = [Run(Study.ABLATION, PLAIN_FEATURES, "Plain features", plain_counterpart(settings))]
    for strategy in ablation_strategies(has_truth, user_code):
        runs.append(Run(Study.ABLATION, strategy.name, strategy.title, with_strategy(settings, strategy)))
    for method in user_code.methods:
        runs.append(Run(Study.ABLATION, method.name, method.title, settings.with_changes(method=method)))
    return runs


def comparison(
    settings: Settings,
    methods: Iterable[str | Method | Strategy],
    papers_setup: bool = False,
    study: Study = Study.COMPARE,
) -> list[Run]:
    """A strategy is compared as UCL with it. In the paper's set-up only UCL's pipelines get unit rows."""
    runs = []
    for method in methods:
        if isinstance(method, Strategy):
            chosen = with_strategy(settings.with_changes(method=PAPERS_METHOD.name), method)
        else:
            chosen = settings.with_changes(method=method)
        if papers_setup:
            chosen = chosen.with_changes(preprocessing="unit" if method_of(chosen).partitions else "standardize")
        runs.append(Run(study, name_of(chosen), title_of(chosen), chosen, timed=study is Study.COMPARE))
    return runs
