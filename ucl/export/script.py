"""A short script, on the public interface alone, that reproduces the cross-validated figure on screen."""

from collections.abc import Mapping
from typing import Any

from sklearn.base import BaseEstimator
from sklearn.model_selection import KFold

from ucl._parameters import MODEL_PARAMETERS
from ucl.datasets.catalog import CATALOG
from ucl.experiments.setup.methods import build_model
from ucl.experiments.setup.preparation import make_splitter, partial_label_arguments, preprocessing_steps
from ucl.experiments.trials.trial import Trial


def _call(name: str, *values: Any, **arguments: Any) -> str:
    """Source for a call. Users' text only ever enters a script through `repr`."""
    parts = [*map(repr, values), *(f"{key}={_source(value)}" for key, value in arguments.items())]
    return f"{name}({', '.join(parts)})"


def _source(value: Any) -> str:
    if not isinstance(value, BaseEstimator):
        return repr(value)
    defaults = type(value)().get_params()
    shown = {
        k: v for k, v in value.get_params(deep=False).items() if k in MODEL_PARAMETERS or repr(v) != repr(defaults[k])
    }
    return _call(type(value).__name__, **shown)


def _imports(objects: list[Any]) -> list[str]:
    names: dict[str, set[str]] = {"sklearn.pipeline": {"make_pipeline"}}
    for value in objects:
        package, module = type(value).__module__.split(".")[:2]
        names.setdefault("ucl" if package == "ucl" else f"{package}.{module}", set()).add(type(value).__name__)
    return [f"from {module} import {', '.join(sorted(used))}" for module, used in sorted(names.items())]


def python_script(trial: Trial, read_options: Mapping[str, Any]) -> str:
    settings, source, data = trial.settings, trial.source, trial.data
    model, splitter = build_model(settings, data), make_splitter(data, settings.n_folds, settings.seed)
    steps = [*preprocessing_steps(trial.preprocessing, data), model]
    if settings.dataset not in CATALOG:
        loader, load = "read_dataset", _call("read_dataset", source.name, **read_options)
    else:
        shape = (
            {"overlap": settings.overlap, "random_state": settings.seed} if CATALOG[settings.dataset].generate else {}
        )
        loader, load = "load_dataset", _call("load_dataset", settings.dataset, **shape)
    candidates = "data.candidates"
    if source.candidates is None:
        loader += ", make_partial"
        candidates = _call("make_partial", **partial_label_arguments(source, settings)).replace("(", "(data.y, ", 1)
    lines = [
        "import numpy as np",
        *_imports([*steps, splitter, *filter(None, [model.classifier])]),
        f"from ucl.datasets import {loader}",
        "",
        f"data = {load}",
        f"candidates = {candidates}",
        "model = make_pipeline(",
        *(f"    {_source(step)}," for step in steps),
        ")",
        "rows = np.arange(len(data.X))",
    ]
    if len(data.X) < len(source.X):
        lines[-1] = (
            f"rows = np.sort(np.random.default_rng({settings.seed}).choice(len(data.X), {len(data.X)}, replace=False))"
        )
    is_shuffled = isinstance(splitter, KFold)
    folds = (
        _call("KFold", splitter.get_n_splits(), shuffle=True, random_state=settings.seed)
        if is_shuffled
        else "PredefinedSplit(data.folds[rows])"
    )
    lines += [
        "",
        "scores = []",
        f"for train, test in {folds}.split(rows):",
        "    train, test = rows[train], rows[test]",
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
