"""What a study can vary: UCL's parameters, the candidates, or an argument of any method's estimator."""

from collections.abc import Collection, Mapping
from typing import TYPE_CHECKING, Any

from ucl._parameters import EPSILON, FALSE_CANDIDATES, LABEL_PARAMETERS, MODEL_PARAMETERS, SLIDERS, TRAIN_SIZE, Axis
from ucl.experiments.setup.known_methods import METHODS
from ucl.experiments.setup.methods import build_model, method_of
from ucl.experiments.setup.settings import Settings

if TYPE_CHECKING:
    from ucl.datasets.record import Dataset

ESTIMATOR_PREFIX = "model__"
"""Marks an estimator's argument whose name is also a setting's, such as p."""
_DATA_SETTINGS = (*LABEL_PARAMETERS, TRAIN_SIZE.name)


def axes_for(settings: Settings, source: "Dataset") -> dict[str, Axis]:
    """Those that have usual values for this method and this data."""
    method = method_of(settings)
    axes = [parameter.axis for parameter in MODEL_PARAMETERS.values()] if method.has_stages else []
    axes += method.axes
    if source.candidates is None:
        axes += [parameter.axis for parameter in LABEL_PARAMETERS.values()]
    if source.train_size:
        axes.append(TRAIN_SIZE.axis)
    return {axis.name: axis for axis in axes}


def describe_axis(name: str, method: str) -> Axis:
    """For a result file, which may vary something that only its maker's estimator has."""
    arguments = {axis.name: axis for axis in METHODS[method].axes} if method in METHODS else {}
    is_setting = name in _DATA_SETTINGS or (method in METHODS and METHODS[method].has_stages)
    parameter = (SLIDERS | {TRAIN_SIZE.name: TRAIN_SIZE}).get(name) if is_setting else None
    return arguments.get(name) or (parameter.axis if parameter else Axis(name, name, ()))


def is_argument(settings: Settings, name: str) -> bool:
    return name not in _DATA_SETTINGS and not (name in MODEL_PARAMETERS and method_of(settings).has_stages)


def with_values(settings: Settings, values: Mapping[str, Any]) -> Settings:
    arguments = {
        name.removeprefix(ESTIMATOR_PREFIX): value for name, value in values.items() if is_argument(settings, name)
    }
    changes = {name: value for name, value in values.items() if not is_argument(settings, name)}
    return settings.with_changes(**changes, arguments=tuple((dict(settings.arguments) | arguments).items()))


def current_value(settings: Settings, name: str, source: "Dataset") -> Any:
    if is_argument(settings, name):
        model, argument = build_model(settings, source), name.removeprefix(ESTIMATOR_PREFIX)
        return model.get_params().get(argument) if hasattr(model, "get_params") else getattr(model, argument, None)
    if name == FALSE_CANDIDATES.name:
        return min(settings.r, len(source.class_names) - 1)
    return (settings.train_size or source.train_size) if name == TRAIN_SIZE.name else getattr(settings, name)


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
    return sorted(value for value in values if name != FALSE_CANDIDATES.name or value < len(source.class_names))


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
    if source.candidates is not None and set(values) & set(LABEL_PARAMETERS):
        raise ValueError(f"{source.name} has its own candidates, so p, r, ε and η can't vary. Sweep another parameter.")
    if max(values.get(FALSE_CANDIDATES.name, ()), default=0) >= len(source.class_names):
        raise ValueError(f"{source.name} has {len(source.class_names)} classes, so r must stay below that.")
    if TRAIN_SIZE.name in values and not source.train_size:
        raise ValueError(f"{source.name} is cross-validated, so its training size can't vary. Give it one first.")
