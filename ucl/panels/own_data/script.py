"""A short script, on the public interface alone, that runs the study behind the figure on screen."""

from collections.abc import Mapping
from typing import Any

from ucl._parameters import STAGE_PARAMETERS
from ucl.datasets.catalog import CATALOG
from ucl.trials.live import LiveTrial
from ucl.trials.metrics import METRICS
from ucl.trials.specs import DataSpec, ModelSpec, values_of
from ucl.trials.user_code import NAME_SEPARATOR, NOTEBOOK, UserPart, UserStrategy


def python_script(trial: LiveTrial, read_options: Mapping[str, Any], file_name: str = "") -> str:
    model, is_built_in = trial.model_spec, trial.settings.dataset in CATALOG
    sliders = {name: values_of(model)[name] for name in STAGE_PARAMETERS if model.method.has_stages}
    of_data = _unusual(trial.data_spec, DataSpec, *vars(DataSpec()))
    of_model = _unusual(model, ModelSpec, "preprocessing", "equal_prototypes")
    source = "None" if is_built_in else _call("read_dataset", file_name or trial.source.name, **read_options)
    body = [
        f"data = {_call('DataSpec', **of_data)}",
        f"model = {_call('ModelSpec.of', model.method.name, **sliders | dict(model.parameters))}",
        *([f"model = replace(model, {_arguments(**of_model)})"] if of_model else []),
        f"variant = Variant({model.title!r}, data, model{'' if is_built_in else f', source={source}'})",
        f"splits = {_call('Splits', n_folds=trial.splits.n_folds, seeds=trial.splits.seeds)}",
        f"scores = run(Study([variant], splits=splits)).table[{trial.score_name!r}]",
        f'print(f"{METRICS[trial.score_name].title}: {{scores.mean():.1%}}")',
    ]
    homes = {"replace": "dataclasses", "import_module": "importlib", "read_dataset": "ucl.datasets"}
    imports = [f"from {home} import {name}" for name, home in homes.items() if f"{name}(" in "".join(body)]
    return "\n".join(
        [*imports, "from ucl.experiments import DataSpec, ModelSpec, Splits, Study, Variant, run", "", *body, ""]
    )


def _unusual(spec: object, kind: type, *names: str) -> dict[str, Any]:
    return {name: getattr(spec, name) for name in names if getattr(spec, name) != getattr(kind, name)}


def _call(function: str, /, *values: Any, **arguments: Any) -> str:
    return f"{function}({_arguments(*values, **arguments)})"


def _arguments(*values: Any, **arguments: Any) -> str:
    return ", ".join([*map(_source, values), *(f"{name}={_source(value)}" for name, value in arguments.items())])


def _source(value: Any) -> str:
    """A user's text enters a script only through `repr`. Her rules and stages are imported by their names."""
    if not isinstance(value, UserPart | UserStrategy):
        return repr(value)
    module, attribute = value.name.split(NAME_SEPARATOR)
    imported = attribute if module == NOTEBOOK else f"import_module({module!r}).{attribute}"
    # The module may offer a class, of which the settings hold an instance.
    is_instance = isinstance(value, UserPart) and type(value.value).__name__ == attribute
    return f"{imported}()" if is_instance else imported
