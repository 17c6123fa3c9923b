"""What a study can vary: the candidates, a method's parameters, and the parameters of a user's functions."""

import inspect
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from dataclasses import replace
from functools import partial
from numbers import Integral, Real
from typing import Any, get_type_hints

import numpy as np

from ucl._parameters import (
    BETA,
    CLUSTERING,
    COOCCURRENCE,
    N_NEIGHBORS,
    RIDGE,
    SIGMA,
    STAGE_PARAMETERS,
    TAU_HIGH,
    TAU_LOW,
    Axis,
    Parameter,
)  # fmt: skip
from ucl.stages.strategies import RULE_PREFIX, Strategy, as_strategy, cuts_of, own_parameters
from ucl.trials.settings import rule_key
from ucl.trials.specs import PARTITION, DataSpec, ModelSpec, path_of, paths_named, values_of, with_parameters
from ucl.trials.user_code import UserPart

_N_SWEPT_VALUES, _N_STEPS = 6, 100


def model_axes(model: ModelSpec) -> dict[str, Axis]:
    """Return the model's parameters that have usual values."""
    method = model.method.like or model.method
    axes = [parameter.axis for parameter in STAGE_PARAMETERS.values()] if method.has_stages else []
    axes += [*method.axes, *([RIDGE.axis] if method.has_ridge else [])]
    if method.has_stages:
        sliders = sliders_of([as_strategy(value_in(model, PARTITION))]).values()
        axes += [replace(slider.axis, name=RULE_PREFIX + slider.symbol) for slider in sliders]
    return {axis.name: axis for axis in axes}


def maker_parameters(spec: DataSpec) -> dict[str, inspect.Parameter]:
    """Return the parameters of a user's maker of candidates that no fit sets by itself."""
    if not isinstance(spec.candidate_maker, UserPart):
        return {}
    later = list(inspect.signature(spec.candidate_maker.value).parameters.values())[2:]
    named = [each for each in later if each.kind not in (each.VAR_POSITIONAL, each.VAR_KEYWORD)]
    return {
        each.name: each for each in named if each.name not in ("seed", "n_classes") or each.default is not each.empty
    }


def with_maker_arguments(spec: DataSpec, arguments: Mapping[str, Any]) -> DataSpec:
    maker = spec.candidate_maker
    if not (arguments and isinstance(maker, UserPart)):
        return spec
    value, fingerprint = partial(maker.value, **arguments), f"{maker.fingerprint} {arguments!r}"
    return replace(spec, candidate_maker=replace(maker, value=value, fingerprint=fingerprint))


def maker_axes(data: DataSpec) -> dict[str, Axis]:
    """Return the parameters of a user's maker of candidates. One whose default is a number has usual values."""
    maker, axes = data.candidate_maker, {}
    for name, parameter in maker_parameters(data).items():
        assert isinstance(maker, UserPart)
        usual = _slider(maker.value, parameter).sweep if _is_number(parameter.default) else ()
        axes[name] = Axis(name, name, usual)
    return axes


def value_in(model: ModelSpec, name: str) -> Any:
    return values_of(model).get(path_of(model, name))


def unused_parameters(model: ModelSpec) -> set[str]:
    """Return the names of UCL's sliders, and of the ridge's, that can have no effect on this model."""
    method = model.method.like or model.method
    unused = set() if method.has_ridge else {RIDGE.name}
    if not method.has_stages:
        return unused | set(STAGE_PARAMETERS)
    strategy, of_propagation = as_strategy(value_in(model, PARTITION)), {N_NEIGHBORS.name, BETA.name}
    unused |= {TAU_LOW.name, TAU_HIGH.name} - set(cuts_of(strategy)) | set(strategy.ignores)
    if value_in(model, COOCCURRENCE.name):  # that reads the confidences whatever the strategy
        unused -= of_propagation
    if value_in(model, "disambiguator"):
        unused |= of_propagation
    is_spectral = value_in(model, CLUSTERING.name) == CLUSTERING.default
    return unused | {SIGMA.name} if unused >= of_propagation and not is_spectral else unused


def used_axes(model: ModelSpec) -> dict[str, Axis]:
    """Return those of `model_axes` that can have an effect."""
    unused = unused_parameters(model) if (model.method.like or model.method).has_stages else ()
    return {name: axis for name, axis in model_axes(model).items() if name not in unused}


def are_cuts_crossed(model: ModelSpec) -> bool:
    """Return whether τl is above τh, under a strategy that uses both."""
    paths = [paths_named(model, name) for name in (TAU_LOW.name, TAU_HIGH.name, PARTITION)]
    for low, high, partition in zip(*([values_of(model)[path] for path in each] for each in paths), strict=False):
        if low > high and len(cuts_of(as_strategy(getattr(partition, "value", partition)))) == 2:
            return True
    return False


def with_cuts_in_order(model: ModelSpec) -> ModelSpec:
    """Lower τl to τh if it is above it, as the sliders do."""
    if not are_cuts_crossed(model):
        return model
    pairs = zip(paths_named(model, TAU_LOW.name), paths_named(model, TAU_HIGH.name), strict=True)
    return with_parameters(model, {low: min(values_of(model)[low], values_of(model)[high]) for low, high in pairs})


def sliders_of(strategies: Iterable[Strategy]) -> dict[str, Parameter[Any]]:
    """Return a slider for each parameter whose default is a number, by its key."""
    sliders = [
        replace(
            _slider(strategy.rule, parameter),
            name=rule_key(strategy, parameter.name),
            title=f"of {strategy.title}",
            explanation=f"A parameter of the rule {strategy.title}. Changes its partitions and everything after.",
        )
        for strategy in strategies
        for parameter in own_parameters(strategy).values()
        if _is_number(parameter.default)
    ]
    return {slider.name: slider for slider in sliders}


def _is_number(value: Any) -> bool:
    return isinstance(value, Real) and not isinstance(value, bool) and bool(np.isfinite(float(value)))


def _slider(function: Callable[..., Any], parameter: inspect.Parameter) -> Parameter[Any]:
    annotation = _annotation(function, parameter)
    is_whole = isinstance(parameter.default, Integral) and getattr(annotation, "__origin__", annotation) is not float
    default = int(parameter.default) if is_whole else float(parameter.default)
    stated = [bound for bound in getattr(annotation, "__metadata__", ()) if isinstance(bound, int | float)]
    bounds = [*(stated if len(stated) == 2 else _usual_range(default)), default]
    low, high = min(bounds), max(bounds)
    swept = np.linspace(low, high, _N_SWEPT_VALUES).tolist()
    return Parameter(
        name=parameter.name,
        symbol=parameter.name,
        title="",
        explanation="",
        default=default,
        low=low,
        high=high,
        step=1 if is_whole else float(f"{(high - low) / _N_STEPS or 1:.1g}"),
        sweep=tuple(dict.fromkeys(round(value) if is_whole else float(f"{value:.6g}") for value in swept)),
    )


def _annotation(function: Callable[..., Any], parameter: inspect.Parameter) -> Any:
    """A module that imports `annotations` from `__future__` has them as text."""
    whole = function.func if isinstance(function, partial) else function
    with suppress(NameError, TypeError):
        return get_type_hints(whole, include_extras=True).get(parameter.name)
    return parameter.annotation


def _usual_range(default: float) -> tuple[float, float]:
    if isinstance(default, int):
        return min(4 * default, 1), max(4 * default, 4)
    return (0.0, 1.0) if 0 <= default <= 1 else (0.0, 4 * default)
