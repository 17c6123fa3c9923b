"""What a study can vary: UCL's parameters, the candidates, or an argument of any method's estimator."""

from collections.abc import Collection, Mapping
from typing import TYPE_CHECKING, Any

from ucl._parameters import (
    AUTO,
    EPSILON,
    FALSE_CANDIDATES,
    LABEL_PARAMETERS,
    RIDGE,
    SLIDERS,
    STAGE_PARAMETERS,
    TAU_HIGH,
    TAU_LOW,
    TRAIN_SIZE,
    Axis,
)
from ucl.experiments.setup.known_methods import METHODS
from ucl.experiments.setup.methods import build_model, method_of, unused_parameters
from ucl.experiments.setup.rule_parameters import axes_of, key_of, strategy_to_fit
from ucl.experiments.setup.settings import Settings
from ucl.experiments.setup.user_code import UserMethod, as_setting, named_strategy
from ucl.stages.strategies import RULE_PREFIX, as_strategy, cuts_of, own_parameters, with_rule_arguments

if TYPE_CHECKING:
    from ucl.datasets.record import Dataset

ESTIMATOR_PREFIX = "model__"
"""Marks an estimator's argument whose name is also a setting's, such as p."""
PARTITION = "partition"
_DATA_SETTINGS = (*LABEL_PARAMETERS, TRAIN_SIZE.name)


def model_axes(settings: Settings) -> dict[str, Axis]:
    """Return the method's parameters that have usual values."""
    method = method_of(settings)
    axes = [parameter.axis for parameter in STAGE_PARAMETERS.values()] if method.has_stages else []
    axes += [*method.axes, *([RIDGE.axis] if method.has_ridge else [])]
    axes += axes_of(as_strategy(settings.partition)) if method.has_stages else []
    return {axis.name: axis for axis in axes}


def used_axes(settings: Settings) -> dict[str, Axis]:
    """Return those of `model_axes` that can have an effect under the settings."""
    unused = {name for name in unused_parameters(settings) if not is_argument(settings, name)}
    return {name: axis for name, axis in model_axes(settings).items() if name not in unused}


def axes_for(settings: Settings, source: "Dataset") -> dict[str, Axis]:
    """Those that have usual values for this method and this data."""
    axes = [parameter.axis for parameter in LABEL_PARAMETERS.values()] if has_usual_candidates(settings, source) else []
    if source.train_size:
        axes.append(TRAIN_SIZE.axis)
    return model_axes(settings) | {axis.name: axis for axis in axes}


def has_usual_candidates(settings: Settings, source: "Dataset") -> bool:
    """Return whether p, r, ε and η make the candidates."""
    return source.candidates is None and not settings.candidate_maker


def describe_axis(name: str, method: str) -> Axis:
    """For a result file, which may vary something that only its maker's estimator has."""
    arguments = {axis.name: axis for axis in METHODS[method].axes} if method in METHODS else {}
    is_setting = name in _DATA_SETTINGS or (method in METHODS and METHODS[method].has_stages)
    parameter = (SLIDERS | {TRAIN_SIZE.name: TRAIN_SIZE}).get(name) if is_setting else None
    is_logarithmic = name in SLIDERS and SLIDERS[name].axis.is_logarithmic
    unknown = Axis(name, name.removeprefix(RULE_PREFIX), (), is_logarithmic=is_logarithmic)
    return arguments.get(name) or (parameter.axis if parameter else unknown)


def in_full(settings: Settings, name: str) -> str:
    """A parameter of the settings' rule may go by its own name, where no setting has that."""
    is_of_rule = method_of(settings).has_stages and name in own_parameters(as_strategy(settings.partition))
    return RULE_PREFIX + name if is_of_rule and is_argument(settings, name) else name


def is_argument(settings: Settings, name: str) -> bool:
    """Return whether only the method's estimator has this parameter, and the settings don't."""
    method = method_of(settings)
    is_of_stages = name in STAGE_PARAMETERS or name == PARTITION or name.startswith(RULE_PREFIX)
    is_of_method = (is_of_stages and method.has_stages) or (name == RIDGE.name and method.has_ridge)
    return not (name in _DATA_SETTINGS or is_of_method)


def with_values(settings: Settings, values: Mapping[str, Any]) -> Settings:
    arguments = {
        name.removeprefix(ESTIMATOR_PREFIX): value for name, value in values.items() if is_argument(settings, name)
    }
    changes = {name: value for name, value in values.items() if not is_argument(settings, name)}
    of_rule = {
        name.removeprefix(RULE_PREFIX): changes.pop(name) for name in list(changes) if name.startswith(RULE_PREFIX)
    }
    if PARTITION in changes:
        changes[PARTITION] = as_setting(named_strategy(changes[PARTITION]))
    settings = settings.with_changes(**changes, arguments=tuple((dict(settings.arguments) | arguments).items()))
    strategy = as_strategy(settings.partition)
    with_rule_arguments(strategy, of_rule)  # for its refusal of an unknown name
    for name, value in of_rule.items():
        settings = settings.with_rule_argument(key_of(strategy, name), value)
    return settings


def current_value(settings: Settings, name: str, source: "Dataset") -> Any:
    if is_argument(settings, name):
        from ucl.models.foreign import arguments_of, full_name  # here, so that the command line starts at once

        model = build_model(settings, source)
        return arguments_of(model).get(full_name(model, name.removeprefix(ESTIMATOR_PREFIX)))
    if name.startswith(RULE_PREFIX):
        parameter = own_parameters(as_strategy(strategy_to_fit(settings))).get(name.removeprefix(RULE_PREFIX))
        return parameter and parameter.default
    if name == FALSE_CANDIDATES.name:
        return min(settings.r, len(source.class_names) - 1)
    return (settings.train_size or source.train_size) if name == TRAIN_SIZE.name else getattr(settings.by_name(), name)


def default_value(name: str, method: str) -> Any:
    """For a result file. It is None for a user's estimator, whose defaults the file does not hold."""
    if method not in METHODS:
        return getattr(Settings, name) if name in _DATA_SETTINGS else None
    from ucl.datasets.catalog import load_dataset  # here, so that the command line starts at once

    return current_value(Settings(method=method), name, load_dataset(Settings.dataset))


def usual_values(settings: Settings, name: str, source: "Dataset") -> list[Any]:
    """The axis's usual values that suit this data, and its current one; none if it does not apply."""
    axis = axes_for(settings, source).get(name)
    if axis is None:
        return []
    values = {*axis.values, current_value(settings, name, source)} - {None}
    numbers = sorted(
        each for each in values - {AUTO} if name != FALSE_CANDIDATES.name or each < len(source.class_names)
    )
    return [*numbers, *values & {AUTO}]


def are_cuts_crossed(settings: Settings, values: Mapping[str, Any], source: "Dataset") -> bool:
    """Return whether these values would put τl above τh, for a strategy that uses both."""
    method = method_of(settings)
    if isinstance(method, UserMethod):
        from ucl.models.foreign import arguments_of  # here, so that the command line starts at once

        arguments = arguments_of(build_model(with_values(settings, values), source))
        now = {name.rpartition("__")[2]: value for name, value in arguments.items() if RULE_PREFIX not in name}
    else:
        now = vars(settings) | dict(values) if method.has_stages else {}
    has_both = {TAU_LOW.name, TAU_HIGH.name, PARTITION} <= now.keys() and len(cuts_of(as_strategy(now[PARTITION]))) == 2
    return has_both and now[TAU_LOW.name] > now[TAU_HIGH.name]


def one_experiment(settings: Settings, *names: str) -> Settings:
    """Settings under which these can vary without changing anything else: ε excludes r and look-alikes."""
    if {FALSE_CANDIDATES.name, EPSILON.name} <= set(names):
        raise ValueError("r and ε are two different ways to make candidates, so they can't vary together.")
    if FALSE_CANDIDATES.name in names:
        return settings.with_changes(epsilon=None)
    return settings.with_changes(r=1, look_alike=False) if EPSILON.name in names else settings


def check_sweep(settings: Settings, values: Mapping[str, Collection[Any]], source: "Dataset") -> None:
    """Refuse a sweep along which something else would change too, or nothing would."""
    if one_experiment(settings, *values) != settings:
        raise ValueError(
            "ε makes one false candidate by its own rule, so it can't go with r or look-alikes. Leave one out."
        )
    if not has_usual_candidates(settings, source) and set(values) & set(LABEL_PARAMETERS):
        raise ValueError(f"{source.name} has its own candidates, so p, r, ε and η can't vary. Sweep another parameter.")
    if max(values.get(FALSE_CANDIDATES.name, ()), default=0) >= len(source.class_names):
        raise ValueError(f"{source.name} has {len(source.class_names)} classes, so r must stay below that.")
    if TRAIN_SIZE.name in values and not source.train_size:
        raise ValueError(f"{source.name} is cross-validated, so its training size can't vary. Give it one first.")
