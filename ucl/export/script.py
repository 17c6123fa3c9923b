"""A short script, on the public interface alone, that reproduces the cross-validated figure on screen."""

from collections.abc import Mapping
from typing import Any

from sklearn.base import BaseEstimator

from ucl._parameters import STAGE_PARAMETERS
from ucl.datasets.catalog import CATALOG
from ucl.stages.strategies import RULE_PREFIX
from ucl.trials.costs import INNER_FOLDS
from ucl.trials.live import LiveTrial
from ucl.trials.preparation import extra_arguments, make_splitter, partial_label_arguments, preprocessing_steps
from ucl.trials.settings import Settings, method_of, rule_arguments
from ucl.trials.specs import Splitting, build, tuning_of
from ucl.trials.user_code import NAME_SEPARATOR, NOTEBOOK, UserPart

_IMPORTS_OF_A_SEARCH = ["from sklearn.model_selection import GridSearchCV, KFold", "from ucl import covering_scorer"]


class _Code(str):
    """Source that a call takes as it is."""

    def __repr__(self) -> str:
        return str(self)


def _imported(name: str) -> str:
    module, attribute = name.split(NAME_SEPARATOR)
    return attribute if module == NOTEBOOK else f"import_module({module!r}).{attribute}"


def _users_stages(settings: Settings) -> dict[str, _Code]:
    """Return source for each of UCL's arguments that is the user's own."""
    if not method_of(settings).has_stages:
        return {}
    parts = [part for part in (settings.disambiguator, settings.clustering) if isinstance(part, UserPart)]
    stages = {part.setting: _Code(_imported(part.name)) for part in parts}
    for part in parts:  # the module may offer a class, of which the settings hold an instance
        if part.name.endswith(f"{NAME_SEPARATOR}{type(part.value).__name__}"):
            stages[part.setting] = _Code(f"{stages[part.setting]}()")
    return (
        stages
        if isinstance(settings.partition, str)
        else stages | {"partition": _Code(_imported(settings.partition.name))}
    )


def _model_source(model: Any, trial: LiveTrial) -> str:
    """The model, with its rule's own parameters; and within a search, if it can't choose its ridge by itself."""
    source, of_rule = _source(model), rule_arguments(trial.settings) if hasattr(model, "partition") else {}
    if of_rule:
        source += "." + _call("set_params", **{RULE_PREFIX + name: value for name, value in of_rule.items()})
    if grid := tuning_of(trial.model_spec):
        folds = _Code(_call("KFold", INNER_FOLDS, shuffle=True, random_state=trial.settings.seed))
        return _call("GridSearchCV", _Code(source), grid, scoring=_Code("covering_scorer"), cv=folds)
    return source


def _call(name: str, *values: Any, **arguments: Any) -> str:
    """Source for a call. Users' text only ever enters a script through `repr`."""
    parts = [*map(repr, values), *(f"{key}={_source(value)}" for key, value in arguments.items())]
    return f"{name}({', '.join(parts)})"


def _source(value: Any) -> str:
    if not isinstance(value, BaseEstimator):
        return repr(value)
    defaults = type(value)().get_params()
    shown = {
        k: v for k, v in value.get_params(deep=False).items() if k in STAGE_PARAMETERS or repr(v) != repr(defaults[k])
    }
    return _call(type(value).__name__, **shown)


def _imports(objects: list[Any]) -> list[str]:
    names: dict[str, set[str]] = {"sklearn.pipeline": {"make_pipeline"}}
    for value in objects:
        package, module = type(value).__module__.split(".")[:2]
        names.setdefault("ucl" if package == "ucl" else f"{package}.{module}", set()).add(type(value).__name__)
    return [f"from {module} import {', '.join(sorted(used))}" for module, used in sorted(names.items())]


def python_script(trial: LiveTrial, read_options: Mapping[str, Any], file_name: str = "") -> str:
    settings, source, data = trial.settings, trial.source, trial.pool
    model, splitter = (
        build(trial.model_spec, data.X.shape[1], settings.seed),
        make_splitter(data, settings.n_folds, settings.seed, settings.train_size),
    )
    stages, maker = _users_stages(settings), settings.candidate_maker
    model.set_params(**stages)
    steps = [*preprocessing_steps(trial.preprocessing, data), model]
    if settings.dataset not in CATALOG:
        loader, load = "read_dataset", _call("read_dataset", file_name or source.name, **read_options)
    else:
        shape = (
            {"overlap": settings.overlap, "random_state": settings.seed} if CATALOG[settings.dataset].generate else {}
        )
        if shape and source.train_size:
            shape["n_samples"] = len(source.X)
        loader, load = "load_dataset", _call("load_dataset", settings.dataset, **shape)
    if has_tail := settings.imbalance > 1 and source.y is not None:
        loader += ", make_long_tail"
    candidates, scaling = "data.candidates", []
    if source.candidates is None and isinstance(maker, UserPart):
        extras = extra_arguments(maker, source, settings.seed)
        candidates = f"np.asarray({_call(_imported(maker.name), _Code('data.X'), _Code('data.y'), **extras)})"
    elif source.candidates is None:
        loader += ", make_partial"
        arguments = partial_label_arguments(source, settings, settings.seed)
        if settings.look_alike:
            scaling = preprocessing_steps("auto", source)
            scaled = f"make_pipeline({', '.join(map(_source, scaling))}).fit_transform(data.X)" if scaling else "data.X"
            arguments["look_alike"] = _Code(scaled)
        candidates = _call("make_partial", _Code("data.y"), **arguments)
    lines = [
        "import numpy as np",
        *_imports([*steps, *scaling, splitter, *filter(None, [getattr(model, "classifier", None)])]),
        f"from ucl.datasets import {loader}",
        *(["from importlib import import_module"] if stages or maker else []),
        *(_IMPORTS_OF_A_SEARCH if tuning_of(trial.model_spec) else []),
        "",
        f"data = {load}",
        f"candidates = {candidates}",
        "model = make_pipeline(",
        *(f"    {_source(step)}," for step in steps[:-1]),
        f"    {_model_source(model, trial)},",
        ")",
        "rows = np.arange(len(data.X))",
    ]
    if len(data.X) < len(source.X):
        lines[-1] = (
            f"rows = np.sort(np.random.default_rng({settings.seed}).choice(len(data.X), {len(data.X)}, replace=False))"
        )
    folds = {
        Splitting.GIVEN_FOLDS: "PredefinedSplit(data.folds[rows])",
        Splitting.FOLDS: _call("KFold", len(trial.folds), shuffle=True, random_state=settings.seed),
        Splitting.DRAWS: _call(
            "ShuffleSplit", len(trial.folds), train_size=len(trial.whole_folds[0][0]), random_state=settings.seed
        ),
    }[trial.splitting]
    among = {"among": _Code("np.searchsorted(rows, train)"), "random_state": trial.split_seed}
    tail = _call("make_long_tail", _Code("data.y[rows]"), settings.imbalance, **among)
    lines += [
        "",
        "scores = []",
        f"for train, test in {folds}.split(rows):",
        "    train, test = rows[train], rows[test]",
        *([f"    train = rows[{tail}]"] if has_tail else []),
        "    model.fit(data.X[train], candidates[train])",
    ]
    if data.y is None:
        lines.append("    scores.append(model.score(data.X[test], candidates[test]))")
    else:
        lines += [
            "    known = test[data.y[test] >= 0]",
            "    if len(known):",
            "        scores.append(model.score(data.X[known], data.y[known]))",
        ]
    title = "Covering rate" if data.y is None else "Held-out accuracy"
    return "\n".join([*lines, f'print(f"{title}: {{np.mean(scores):.1%}}")', ""])
