"""The commands that repeat a table's fits, worked out from the settings that the fits record."""

import shlex
from collections import defaultdict
from collections.abc import Iterator
from typing import Any

import pandas as pd

from ucl._parameters import SLIDERS, TRAIN_SIZE
from ucl.experiments.results.pairing import varied_values
from ucl.experiments.results.records import SETTING_NAMES, recorded_reference
from ucl.experiments.results.summaries import in_order
from ucl.experiments.results.sweeps import settings_that_hold, varied_names
from ucl.experiments.setup.axes import is_argument
from ucl.experiments.setup.describing import describe_setting
from ucl.experiments.setup.designs import PARAMETER_SWEEPS, Study
from ucl.experiments.setup.known_methods import METHODS
from ucl.experiments.setup.preparation import usual_r
from ucl.experiments.setup.settings import Settings
from ucl.experiments.setup.user_code import NAME_SEPARATOR, NOTEBOOK
from ucl.stages.strategies import PAPERS_STRATEGY, STRATEGIES, blind_strategies

Words = tuple[str, ...]

_WITH_A_VALUE = (*SLIDERS, "preprocessing", "classifier", "solver", "partition", "clustering", "disambiguator")
_FLAGS = {name: f"--{name.replace('_', '-')}" for name in (*_WITH_A_VALUE, TRAIN_SIZE.name)}
_FLAGS |= {"n_folds": "--folds", "candidate_maker": "--make-candidates"}
_SWITCHES = {"look_alike": "--look-alike", "equal_prototypes": "--equal-prototypes"}
_EVERY_STRATEGY = [set(STRATEGIES), set(blind_strategies())]


class NoCommand(ValueError):
    """Its message names the setting that no flag gives."""


def commands_for(fits: pd.DataFrame) -> list[str]:
    """Return a command for each group of fits that share their flags. They all add to one result file."""
    datasets: dict[Words, list[str]] = defaultdict(list)
    for (dataset, study), part in fits.groupby(["dataset", "study"], sort=False):
        if study in PARAMETER_SWEEPS:
            commands = [words for _, sweep in part.groupby("variant", sort=False) for words in _sweeps(sweep)]
        else:
            commands = list(_ablations(part) if study == Study.ABLATION else _comparisons(part))
        for words in commands:
            datasets[words].append(f"./{dataset}" if str(dataset).startswith("-") else str(dataset))
    return [shlex.join(["ucl", words[0], *names, *words[1:]]) for words, names in datasets.items()]


def _comparisons(fits: pd.DataFrame) -> Iterator[Words]:
    for flags, part in _by_flags(fits, "method"):
        yield ("evaluate", *_repeated("-m", part["method"]), *flags)


def _ablations(fits: pd.DataFrame) -> Iterator[Words]:
    is_strategy = fits["variant"] == fits["partition"]
    if not is_strategy.any():
        raise NoCommand("a classifier without each of its ideas")
    estimators = fits.loc[~fits["method"].isin(list(METHODS)), "method"]
    for flags, part in _by_flags(fits[is_strategy], "partition"):
        tried = part["partition"].unique().tolist()
        built_in = [name for name in tried if name in STRATEGIES]
        chosen = [] if set(built_in) in _EVERY_STRATEGY else built_in or [PAPERS_STRATEGY.name]
        own = [*(name for name in tried if name not in STRATEGIES), *estimators]
        yield ("evaluate", "--ablation", *_repeated("--strategy", chosen), *_repeated("-m", own), *flags)


def _sweeps(fits: pd.DataFrame) -> Iterator[Words]:
    names = varied_names(fits)
    for _, of_method in fits.groupby("method", sort=False):
        method = of_method["method"].iloc[0]
        is_known = method in METHODS
        settings = [
            name for name in names if name in _FLAGS and is_known and not is_argument(Settings(method=method), name)
        ]
        for flags, part in _by_flags(of_method, *names, *settings_that_hold(names)):
            varied = [f"{name}={','.join(map(_text, in_order(varied_values(part, name))))}" for name in names]
            start = dict(zip(names, recorded_reference(part), strict=False))
            at_start = {name: start[name] for name in settings if name in start}
            yield ("sweep", *_repeated("--vary", varied), *flags, *_flags_of(at_start, part["dataset"].iloc[0]))


def _by_flags(fits: pd.DataFrame, *varied: str) -> Iterator[tuple[Words, pd.DataFrame]]:
    """Group one dataset's fits by their other settings, and return each group's flags for those."""
    shared = [name for name in SETTING_NAMES if name not in ("dataset", "seed", *varied)]
    for _, part in fits.groupby(shared, dropna=False, sort=False):
        seeds = sorted(part["seed"].unique())
        flags = _flags_of(part[shared].iloc[:1].to_dict("records")[0], part["dataset"].iloc[0])
        yield (*flags, *_repeated("--seed", [] if seeds == [Settings.seed] else seeds)), part


def _flags_of(values: dict[Any, Any], dataset: str) -> Words:
    values = {name: value for name, value in values.items() if value == value}  # an unset ε is NaN
    usual = vars(Settings(subsample=False, r=1 if "epsilon" in values else usual_r(dataset)))
    words: list[str] = []
    for name, value in values.items():
        if value is None or value == usual[name]:
            continue
        if name in _SWITCHES:
            words.append(_SWITCHES[name])
        elif name == "tuning":
            words += _repeated("--tune-over", [f"{each}={','.join(map(_text, tried))}" for each, tried in value])
        elif name == "method" or name in _FLAGS:
            words += _repeated(_FLAGS.get(name, "-m"), [value])
        else:
            raise NoCommand(describe_setting(name, value))
    return tuple(words)


def _repeated(flag: str, values: Any) -> list[str]:
    texts = list(dict.fromkeys(map(_text, values)))
    if any(text.startswith((NAME_SEPARATOR, NOTEBOOK + NAME_SEPARATOR)) for text in texts):
        raise NoCommand("code from a notebook")
    return [word for text in texts for word in (flag, text)]


def _text(value: Any) -> str:
    return str(value).lower() if isinstance(value, bool) else str(value)
