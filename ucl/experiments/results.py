"""A study's fits: each as a line of a file, all as one table, and as scores that are lined up on shared splits.

A line has its fit's variant and its study's design too. So any choice of lines can be read back, and none is guessed.
"""

import hashlib
import json
import math
import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field, fields
from functools import cache
from importlib.metadata import PackageNotFoundError, version
from typing import Any

import numpy as np
import pandas as pd

from ucl._formats.words import counted
from ucl._numerics.arrays import FloatArray, IntArray
from ucl._parameters import RIDGE, SOLVER, TAU_HIGH, Axis
from ucl._runtime.lazy import lazy
from ucl.experiments.significance import Difference, Overlap, paired
from ucl.experiments.study import Study, Variant, bases_of, caveats_of
from ucl.paths import PACKAGE_ROOT
from ucl.stages.strategies import RULE_PREFIX
from ucl.trials.methods import SWITCHES, recorded_method
from ucl.trials.metrics import BLOCK_DIGITS, BY_THIRD, METRICS, N_BLOCKS, Metrics
from ucl.trials.settings import OF_STAGES, Settings, split_noun
from ucl.trials.specs import (
    CANDIDATE_SETTINGS,
    DataSpec,
    ModelSpec,
    Splits,
    path_of,
    paths_named,
    recorded_parameters,
    values_of,
)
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
CONDITIONS = [*CANDIDATE_SETTINGS, "train_size", "imbalance"]
TEST_KEY, SETUP = "test_key", "setup"
COLUMNS = [
    "dataset", "method", "seed", "fold", "accuracy", "covering", "disambiguation", "uncertain", "purity", "prototypes",
    "features", "seconds", "splitting", "n_splits", "error", "effective_parameters", "fitted_ridge", *BY_THIRD,
    "chosen", "select_by", *CONDITIONS, "train_share", TEST_KEY, *BY_BLOCK.values(), SETUP,
]  # fmt: skip
"""Those of `Results.table`. `SETUP` holds, as JSON, the fields of a fit's line that have no column of their own."""
READ_COLUMNS = [name for name in COLUMNS if name != "chosen"]
"""Those that are read back from a table. A dict would not survive its being saved as CSV, so `SETUP` has that too."""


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


def _fields_of(fit: Fit) -> Line:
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


@cache
def this_release() -> str:
    """Return the version, and a digest of the source, since two installs from git can differ under one version."""
    source = hashlib.sha256()
    for path in sorted(PACKAGE_ROOT.rglob("*.py"), key=lambda path: path.parts):
        if "_app" not in path.relative_to(PACKAGE_ROOT).parts:  # only a wheel has the pages here
            source.update(path.read_bytes().replace(b"\r\n", b"\n"))
    try:
        number = version("ucl-explorer")
    except PackageNotFoundError:
        number = "uninstalled"
    return f"{number}+{source.hexdigest()[:8]}"


@dataclass(frozen=True, eq=False, repr=False)
class Results:
    """A study with its fits. `run` makes it.

    Attributes
    ----------
    study : Study
        What was run.
    fits : sequence
        Each variant's scores on each split. `table` has them as a DataFrame.
    n_planned : int
        How many fits the whole study has.
    release : str
        The version of UCL Explorer that made the fits.
    identity : str
        What tells the study from the others of its result file.
    conclusion : dict or None
        What an attribution or a ranking by importance has found, which a file keeps in place of the predictions.

    References
    ----------
    docs/experiments.md describes studies.

    Examples
    --------
    >>> from ucl.experiments import DataSpec, ModelSpec, Splits, Study, Variant, run
    >>> run(Study([Variant("UCL", DataSpec("iris"), ModelSpec())], splits=Splits(n_folds=3))).table.shape
    (3, 36)
    """

    study: Study
    fits: Sequence[Fit]
    n_planned: int
    _: KW_ONLY
    release: str
    identity: str = ""
    conclusion: Mapping[str, Any] | None = None

    @lazy
    def table(self) -> pd.DataFrame:
        """A row for each fit, as `compare` returns it, with a column for each of the study's axes."""
        rows = []
        for fit, line in zip(self.fits, lines_of(self), strict=True):
            variant = self.study.variants[fit.variant]
            setup = {name: line[name] for name in line if name not in READ_COLUMNS}
            shown = {"dataset": variant.data.dataset, "method": variant.title, **dict(fit.conditions)}
            shown["select_by"] = variant.model.select_by if variant.model.tuning else ""
            place = {axis.name: value for axis, value in zip(self.study.axes, variant.place, strict=True)}
            rows.append(line | shown | place | {SETUP: json.dumps(setup, ensure_ascii=False)})
        columns = list(dict.fromkeys([*COLUMNS, *(axis.name for axis in self.study.axes)]))
        return pd.DataFrame(rows, columns=columns).astype(dict.fromkeys([*METRICS, "epsilon", "q"], float))

    def __repr__(self) -> str:
        variants = counted(len(self.study.variants), "variant")
        return f"<Results of {variants}: {len(self.fits):,} of {self.n_planned:,} fits>"


def in_order(study: Study, fits: Iterable[Fit]) -> list[Fit]:
    """Sort fits, which finish in any order, by seed, dataset and fold. Without axes, the reference comes first."""
    datasets, bases = [variant.data.dataset for variant in study.variants], bases_of(study)
    seeds = {seed: position for position, seed in enumerate(study.splits.seeds)}

    def order(fit: Fit) -> tuple[int, ...]:
        is_later = bool(study.axes) or bases[fit.variant] != fit.variant
        return seeds.get(fit.seed, 0), datasets.index(datasets[fit.variant]), fit.fold, is_later, fit.variant

    return sorted(fits, key=order)


def lines_of(results: Results, fits: Iterable[Fit] | None = None) -> list[Line]:
    """Return what is needed to read the fits back; by default, all of them."""
    design = design_of(results.study) | {"id": results.identity, "n_fits": results.n_planned}
    record = cache(lambda position: record_of(results.study.variants[position]))
    return [
        _fields_of(fit) | {"release": results.release, "fitted": record(fit.variant), "design": design}
        for fit in (results.fits if fits is None else fits)
    ]


def measure_of(results: Results) -> str:
    """Return the study's measure; by default the accuracy, unless some data that was scored has no true labels."""
    lacks_truth = any(np.isnan(fit.metrics.accuracy) and not np.isnan(fit.metrics.covering) for fit in results.fits)
    return results.study.measure or ("covering" if lacks_truth else "accuracy")


def failures(results: Results) -> list[str]:
    names = [(variant.title, variant.data.dataset) for variant in results.study.variants]
    counts = Counter((names[fit.variant], fit.splitting, fit.error) for fit in results.fits if fit.error)
    return [
        f"{title} failed on {counted(count, split_noun(splitting, 1))} of {dataset}. {error}"
        for ((title, dataset), splitting, error), count in counts.items()
    ]


def warnings_on(results: Results) -> list[str]:
    """Say so if fits are missing, or if another release made them."""
    unfinished = (
        f"The study is unfinished: it has {len(results.fits):,} of its {results.n_planned:,} fits, and only the splits "
        "that all its variants have are used. Run it again to finish it."
    )
    return list(filter(None, [unfinished if len(results.fits) < results.n_planned else "", other_release(results)]))


def other_release(results: Results) -> str:
    older = f"These fits were made by release {results.release}. This is {this_release()}, whose results may differ."
    return "" if results.release == this_release() else older


class Scores:
    """Some variants' scores on the splits that they all have, leaving aside any variant that has none."""

    def __init__(self, fits: Sequence[Fit], measure: str) -> None:
        scored = [fit for fit in fits if not np.isnan(fit.metrics.value_of(measure))]
        self._scores: dict[int, dict[tuple[int, int, int], FloatArray]] = {}
        blocks = _by_block(scored, measure)
        for fit, score in zip(scored, blocks, strict=True):
            self._scores.setdefault(fit.variant, {})[fit.split_seed, fit.fold, fit.seed] = score
        self._n_blocks = blocks.shape[1]
        self.splits = sorted(set.intersection(*map(set, self._scores.values()))) if scored else []
        """Each is its split's seed, its fold and its own seed."""
        sets = np.array([split_seed * fits[0].n_splits + fold for split_seed, fold, _ in self.splits], dtype=int)
        self.overlap = Overlap(fits[0].splitting, fits[0].n_splits, max(fit.train_share for fit in fits), sets)

    def of(self, variant: int | None) -> FloatArray:
        """Return a row for each split and a column for each block. Such arrays can be added and subtracted."""
        if variant not in self._scores:
            return np.full((len(self.splits), self._n_blocks), np.nan)
        return np.array([self._scores[variant][split] for split in self.splits]).reshape(-1, self._n_blocks)

    def difference(self, variant: int, base: int | None) -> Difference:
        return paired(self.of(variant) - self.of(base), self.overlap)


def _by_block(fits: Sequence[Fit], measure: str) -> FloatArray:
    """Return each fit's score in each block of rows; or in one column, unless all fits have blocks that match it."""
    scores = np.array([fit.metrics.value_of(measure) for fit in fits], dtype=float)[:, None]
    texts = [getattr(fit, BY_BLOCK[measure]) for fit in fits] if measure in BY_BLOCK else []
    if not (texts and all(texts)):
        return scores
    blocks = np.array(" ".join(texts).split(), dtype=float).reshape(-1, N_BLOCKS)
    rounding = scores - blocks.mean(axis=1, keepdims=True)
    return blocks + rounding if np.abs(rounding).max() < 10**-BLOCK_DIGITS else scores
