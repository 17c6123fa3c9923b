"""What each experiment runs. A study is a list of runs, and a run is cross-validated one cell (fold) at a time."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from itertools import product

from ucl._parameters import (
    LABEL_PARAMETERS,
    MODEL_PARAMETERS,
    PARAMETERS,
    SEED,
)
from ucl.datasets.record import Dataset
from ucl.experiments.setup.methods import METHODS, plain_counterpart, title_of
from ucl.experiments.setup.settings import Settings
from ucl.stages.strategies import STRATEGIES, blind_strategies

STRATEGY_TITLES = {name: strategy.title for name, strategy in STRATEGIES.items()}
PLAIN = "Plain features"
GRID_SEPARATOR = ","


@dataclass(frozen=True)
class Run:
    study: str
    variant: str
    """What sets it apart in its study: a method, a strategy, or the names of the parameters that vary."""
    settings: Settings
    timed: bool = False


def sweep_values(parameter: str, settings: Settings, data: Dataset) -> list[float]:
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
    study, runs = "sweep" if len(values) == 1 else "grid", []
    for combination in product(*values.values()):
        changes = dict(zip(values, combination, strict=True))
        if changes.get("tau_low", settings.tau_low) <= changes.get("tau_high", settings.tau_high):
            runs.append(Run(study, GRID_SEPARATOR.join(values), settings.with_changes(**changes)))
    return runs


def ranking(settings: Settings, data: Dataset) -> list[Run]:
    """Every parameter's sweep, and as many seeds, whose spread is the noise to beat."""
    runs = [run for name in MODEL_PARAMETERS for run in sweep(settings, name, sweep_values(name, settings, data))]
    return runs + sweep(settings, SEED.name, range(settings.seed, settings.seed + 7))


def ablation(settings: Settings, has_truth: bool) -> list[Run]:
    strategies = STRATEGIES if has_truth else blind_strategies()
    runs = [Run("ablation", PLAIN, plain_counterpart(settings))]
    return runs + [Run("ablation", STRATEGY_TITLES[name], settings.with_changes(partition=name)) for name in strategies]


def comparison(settings: Settings, methods: Iterable[str], papers_setup: bool, study: str = "compare") -> list[Run]:
    """In the paper's set-up only UCL's pipelines get unit rows."""
    runs = []
    for name in methods:
        preprocessing = ("unit" if METHODS[name].is_ucl else "standardize") if papers_setup else settings.preprocessing
        own = settings.with_changes(method=name, preprocessing=preprocessing)
        runs.append(Run(study, title_of(own), own, timed=study == "compare"))
    return runs
