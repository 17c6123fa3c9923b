"""The own parameters of a user's partition rule, as sliders and as things to sweep."""

import inspect
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace
from functools import partial
from numbers import Integral, Real
from typing import Any, get_type_hints

import numpy as np

from ucl._parameters import Axis, Parameter
from ucl.experiments.setup.settings import Settings
from ucl.stages.strategies import RULE_PREFIX, Strategy, as_strategy, own_parameters, with_rule_arguments

_N_SWEPT_VALUES, _N_STEPS = 6, 100


def key_of(strategy: Strategy, parameter: str) -> str:
    """Return the parameter's name in `Settings.rule_arguments`, in links and on its slider."""
    return f"{strategy.name}.{parameter}"


def rule_arguments(settings: Settings) -> dict[str, Any]:
    """Return the values that the settings give to the chosen rule's own parameters."""
    prefix = key_of(as_strategy(settings.partition), "")
    return {key.removeprefix(prefix): value for key, value in settings.rule_arguments if key.startswith(prefix)}


def strategy_to_fit(settings: Settings) -> str | Strategy:
    partition = settings.partition
    return partition if isinstance(partition, str) else with_rule_arguments(partition, rule_arguments(settings))


def sliders_of(strategies: Iterable[Strategy]) -> dict[str, Parameter[Any]]:
    """Return a slider for each parameter whose default is a number, by its key."""
    sliders = [
        _slider(strategy, parameter)
        for strategy in strategies
        for parameter in own_parameters(strategy).values()
        if isinstance(parameter.default, Real) and not isinstance(parameter.default, bool)
        if np.isfinite(float(parameter.default))
    ]
    return {slider.name: slider for slider in sliders}


def axes_of(strategy: Strategy) -> list[Axis]:
    return [replace(slider.axis, name=RULE_PREFIX + slider.symbol) for slider in sliders_of([strategy]).values()]


def _slider(strategy: Strategy, parameter: inspect.Parameter) -> Parameter[Any]:
    annotation = _annotation(strategy, parameter)
    is_whole = isinstance(parameter.default, Integral) and getattr(annotation, "__origin__", annotation) is not float
    default = int(parameter.default) if is_whole else float(parameter.default)
    stated = [bound for bound in getattr(annotation, "__metadata__", ()) if isinstance(bound, int | float)]
    bounds = [*(stated if len(stated) == 2 else _usual_range(default)), default]
    low, high = min(bounds), max(bounds)
    swept = np.linspace(low, high, _N_SWEPT_VALUES).tolist()
    return Parameter(
        name=key_of(strategy, parameter.name),
        symbol=parameter.name,
        title=f"of {strategy.title}",
        explanation=f"A parameter of the rule {strategy.title}. Changes its partitions and everything after.",
        default=default,
        low=low,
        high=high,
        step=1 if is_whole else float(f"{(high - low) / _N_STEPS or 1:.1g}"),
        sweep=tuple(dict.fromkeys(round(value) if is_whole else float(f"{value:.6g}") for value in swept)),
    )


def _annotation(strategy: Strategy, parameter: inspect.Parameter) -> Any:
    """A module that imports `annotations` from `__future__` has them as text."""
    rule = strategy.rule.func if isinstance(strategy.rule, partial) else strategy.rule
    with suppress(NameError, TypeError):
        return get_type_hints(rule, include_extras=True).get(parameter.name)
    return parameter.annotation


def _usual_range(default: float) -> tuple[float, float]:
    if isinstance(default, int):
        return min(4 * default, 1), max(4 * default, 4)
    return (0.0, 1.0) if 0 <= default <= 1 else (0.0, 4 * default)
