"""One finished fit, and its line, which is how a result file and a notebook's table hold it.

A line has its fit's variant and its study's design too. So any choice of lines can be read back, and none is guessed.
"""

import math
import re
from collections.abc import Mapping
from dataclasses import dataclass, field, fields
from typing import Any

from ucl._numerics.arrays import IntArray
from ucl._parameters import RIDGE, SOLVER, TAU_HIGH, Axis
from ucl.experiments.study import Study, Variant, caveats_of
from ucl.stages.strategies import RULE_PREFIX
from ucl.trials.methods import SWITCHES, recorded_method
from ucl.trials.metrics import METRICS, N_BLOCKS, Metrics
from ucl.trials.settings import OF_STAGES, Settings
from ucl.trials.specs import DataSpec, ModelSpec, Splits, path_of, paths_named, recorded_parameters, values_of
from ucl.trials.user_code import plain

Line = dict[str, Any]

BY_BLOCK = {"accuracy": "accuracy_by_block", "covering": "covering_by_block"}
"""The fields that hold a draw's scores in each block of rows."""
SWEEPS = ("sweep", "grid")
"""The names of the studies whose lines give the varied parameters as their `variant`."""
_BLOCKS = re.compile(rf"(\d+\.\d+( \d+\.\d+){{{N_BLOCKS - 1}}})?")
_NUMBER, _NUMBER_OR_NONE = (int, float), (int, float, type(None))
_FIT_TYPES: dict[str, Any] = {
    **dict.fromkeys(("seed", "fold", "n_splits", "split_seed"), int),
    **dict.fromkeys(("splitting", "key", "error", *BY_BLOCK.values()), str),
    **dict.fromkeys(("conditions", "chosen"), dict),
    "train_share": _NUMBER,
}
_DATA_TYPES: dict[str, Any] = {
    name: str if isinstance(value, str) else _NUMBER for name, value in vars(DataSpec()).items()
}
_DATA_TYPES |= dict.fromkeys(("epsilon", "q"), _NUMBER_OR_NONE)
_VARIANT_TYPES: dict[str, Any] = {
    **dict.fromkeys(("name", "title", "group", "base"), str),
    "place": list,
    "only_split": (list, type(None)),
    "at_first": _NUMBER_OR_NONE,
}
_MODEL_TYPES = {"method": str, "title": str, "parameters": dict, "preprocessing": str, "tuning": dict, "equal": bool}
_MODEL_TYPES |= {"select_by": str, "tunes_in_turn": bool}
_STUDY_TYPES = dict.fromkeys(("name", "question", "reference", "measure", "analysis"), str)
_AXIS_TYPES = {"name": str, "label": str, "values": list, "symbol": str, "is_logarithmic": bool}


@dataclass(frozen=True)
class Fit:
    """One variant on one fold or draw under one seed. Before it is run, it has no scores."""

    variant: int
    """The position of its variant in its study."""
    seed: int
    fold: int
    splitting: str
    n_splits: int
    split_seed: int
    """Two fits with the same one, and the same fold, have the same training rows."""
    train_share: float
    conditions: tuple[tuple[str, Any], ...]
    """The settings on candidates and rows that acted on it, and a `test_key` that identifies its test rows."""
    key: str
    """A digest of the release, the rows and the model. It is empty for code that a later run could not recognise."""
    metrics: Metrics = field(default_factory=Metrics)
    error: str = ""
    chosen: tuple[tuple[str, Any], ...] = ()
    """What tuning picked."""
    accuracy_by_block: str = ""
    covering_by_block: str = ""
    predicted: IntArray | None = field(default=None, compare=False, repr=False)
    """The class of each test row. No file holds them."""


def design_of(study: Study) -> Line:
    """Return all of the study but its variants."""
    axes = [{name: getattr(axis, name) for name in _AXIS_TYPES} | {"titles": dict(axis.titles)} for axis in study.axes]
    lists = {"axes": axes, "details": study.details, "caveats": caveats_of(study), "origin": study.origin}
    return {name: getattr(study, name) for name in _STUDY_TYPES} | vars(study.splits) | lists


def record_of(variant: Variant) -> Line:
    model = variant.model
    tuning = {name: list(map(plain, tried)) for name, tried in model.tuning}
    parts = (model.method.name, model.method.title, recorded_parameters(model), model.preprocessing, tuning)
    others = (model.equal_prototypes, model.select_by, model.tunes_in_turn)
    return {name: getattr(variant, name) for name in _VARIANT_TYPES} | {
        "data": {name: plain(getattr(variant.data, name)) for name in _DATA_TYPES},
        "model": dict(zip(_MODEL_TYPES, (*parts, *others), strict=True)),
    }


def fields_of(fit: Fit) -> Line:
    measured = {name: None if math.isnan(value) else value for name, value in vars(fit.metrics).items()}
    own = {name: dict(getattr(fit, name)) if kind is dict else getattr(fit, name) for name, kind in _FIT_TYPES.items()}
    return own | measured | {"position": fit.variant}


def settings_fitted(variant: Variant, chosen: tuple[tuple[str, Any], ...] = ()) -> Line:
    """Return the variant under the names of the pages' settings, for programs that read a result file by themselves.

    A setting that the method lacks has its default. Nothing is read back from these.
    """
    model = variant.model
    picked = {path_of(model, name): value for name, value in chosen}
    values = {path: plain(value) for path, value in values_of(model).items()} | picked
    names = [*(OF_STAGES if paths_named(model, TAU_HIGH.name) else ()), SOLVER.name, RIDGE.name, *SWITCHES]
    paths = {path: name for name in names for path in paths_named(model, name)[::-1] if values[path] is not None}
    others = {path: values[path] for path in (*recorded_parameters(model), *picked) if path not in paths}
    of_rule = {
        path.removeprefix(RULE_PREFIX): others.pop(path) for path in list(others) if path.startswith(RULE_PREFIX)
    }
    record = record_of(variant)
    return (vars(Settings()) | record["data"] | {name: values[path] for path, name in paths.items()}) | {
        "method": model.method.name,
        "classifier": model.method.classifier or Settings.classifier,
        "preprocessing": model.preprocessing,
        "equal_prototypes": model.equal_prototypes,
        "arguments": others,
        "rule_arguments": {f"{values.get('partition')}.{name}": value for name, value in of_rule.items()},
        "tuning": record["model"]["tuning"],
        "select_by": model.select_by if model.tuning else "",
    }


def typed(record: Mapping[str, Any], types: Mapping[str, Any]) -> Line:
    """Return these fields in a form that can be hashed. Raise KeyError or TypeError for a damaged one."""
    if wrong := [name for name, kind in types.items() if not isinstance(record[name], kind)]:
        raise TypeError(wrong[0])
    return {name: hashable(record[name]) for name in types}


def hashable(value: Any) -> Any:
    if isinstance(value, dict):
        return tuple((name, hashable(item)) for name, item in value.items())
    return tuple(map(hashable, value)) if isinstance(value, list) else value


def read_fit(line: Line) -> Fit:
    own = typed(line, _FIT_TYPES)
    if not (0 < own["train_share"] < 1 and all(_BLOCKS.fullmatch(own[name]) for name in BY_BLOCK.values())):
        raise ValueError("train_share or a block")
    measured = typed({name: line.get(name) for name in METRICS}, dict.fromkeys(METRICS, _NUMBER_OR_NONE))
    metrics = Metrics(**{name: value for name, value in measured.items() if value is not None})
    return Fit(int(line["position"]), metrics=metrics, **own)


def read_data(record: Line) -> DataSpec:
    return DataSpec(**typed(record, _DATA_TYPES))


def read_variant(record: Line) -> Variant:
    method, title, *others = typed(record["model"], _MODEL_TYPES).values()
    model = ModelSpec(recorded_method(method, title), *others)
    return Variant(data=read_data(record["data"]), model=model, **typed(record, _VARIANT_TYPES))


def read_study(design: Line, variants: list[Variant]) -> Study:
    """If the reference is not among these variants, as in a filtered table, the first takes its place."""
    own = typed(design, _STUDY_TYPES)
    own["reference"] = own["reference"] if any(each.name == own["reference"] for each in variants) else ""
    axes = [Axis(**typed(axis, _AXIS_TYPES), titles=dict(axis["titles"])) for axis in design["axes"]]
    splits = Splits(*(hashable(design[part.name]) for part in fields(Splits)))
    lists: Line = {name: list(map(str, design[name])) for name in ("details", "caveats", "origin")}
    return Study(variants, splits=splits, axes=axes, **own, **lists)
