"""The result file: JSON Lines, a header and then one finished fit a line, so that a kill loses at most one."""

import json
import math
import re
from collections.abc import Hashable, Iterable
from pathlib import Path
from typing import Any

import pandas as pd

from ucl._formats.names import as_plain
from ucl.experiments.results.records import (
    BY_BLOCK,
    SETTING_NAMES,
    UNKNOWN_TRAIN_SHARE,
    FitRecord,
    Measurement,
    to_table,
)
from ucl.experiments.results.release import FIRST_RELEASE
from ucl.experiments.setup.designs import COMPARISONS, variant_in_study
from ucl.experiments.setup.known_methods import METHODS
from ucl.experiments.setup.methods import name_of, title_of
from ucl.experiments.setup.preparation import Splitting
from ucl.experiments.setup.settings import USER_PARTS, Settings
from ucl.experiments.setup.user_code import NAME_SEPARATOR
from ucl.experiments.trials.blocks import N_BLOCKS
from ucl.experiments.trials.metrics import METRICS, Metrics
from ucl.stages.strategies import STRATEGIES

Line = dict[str, Any]

_HEADER = {"format": "ucl-results", "version": 1}
_MAPPINGS = ("arguments", "rule_arguments", "tuning")
_BLOCKS = re.compile(rf"(\d+\.\d+( \d+\.\d+){{{N_BLOCKS - 1}}})?")
_DEFAULTS: Line = vars(Settings()) | {name: {} for name in _MAPPINGS}
_DEFAULTS |= {"release": FIRST_RELEASE, "variant_key": "", "splitting": Splitting.FOLDS.value, "n_splits": 0}
_DEFAULTS |= {"train_share": UNKNOWN_TRAIN_SHARE, **dict.fromkeys(BY_BLOCK.values(), "")}
_DEFAULTS |= {"key": "", "reference": [], "origin": "", "conditions": {}, "conclusion": "", "n_repeats": 0}
_TYPES: dict[str, type | tuple[type, ...]] = {
    **{name: str if isinstance(value, str) else (int, float) for name, value in _DEFAULTS.items()},
    **dict.fromkeys(("study", "variant", "error"), str),
    **dict.fromkeys((*METRICS, "epsilon"), (int, float, type(None))),
    **dict.fromkeys((*_MAPPINGS, "conditions"), dict),
    "reference": list,
    "key": (str, int),
    "ridge": (int, float, str),
    **dict.fromkeys(("fold", "n_splits", "n_repeats"), int),
}


class ResultFileError(ValueError):
    pass


def parse_results(content: bytes, name: str) -> list[FitRecord]:
    """The records of a file. A last line without its newline was cut by a kill, and is left out."""
    lines = content.split(b"\n")[:-1]
    header = _parse_line(lines[0]) if lines else None
    if header is None or header.get("format") != _HEADER["format"]:
        raise ResultFileError(f"{name} is not a result file of UCL Explorer. Choose another file.")
    if header.get("version") != _HEADER["version"]:
        raise ResultFileError(f"{name} has format version {header.get('version')}. Upgrade UCL Explorer to open it.")
    records = {}
    for number, text in enumerate(lines[1:], start=2):
        record = from_line({"key": number} | (_parse_line(text) or {}))
        if record is None:
            raise ResultFileError(f"Line {number} of {name} is damaged. Delete that line; its fit will be run again.")
        records[place_of(record)] = record
    return list(records.values())


def _is_whole(line: Line) -> bool:
    if not all(isinstance(line.get(field), types) for field, types in _TYPES.items()):
        return False
    return 0 < line["train_share"] < 1 and all(_BLOCKS.fullmatch(line[name]) for name in BY_BLOCK.values())


def read_fits(path: Path) -> pd.DataFrame:
    return parse_fits(path.read_bytes(), path.name)


def parse_fits(content: bytes, name: str) -> pd.DataFrame:
    return to_table(in_usual_order(parse_results(content, name)))


def in_usual_order(records: Iterable[FitRecord]) -> list[FitRecord]:
    """Lines come in the order in which fits happened to finish. Here methods and strategies are in their usual one."""
    usual = {variant: place for place, variant in enumerate([*METHODS, *STRATEGIES])}
    return sorted(records, key=lambda fit: (usual.get(fit.variant.partition("+")[0], len(usual)), fit.variant))


def format_results(records: Iterable[FitRecord]) -> bytes:
    return b"".join(map(_format_line, [_HEADER, *map(to_line, records)]))


def place_of(record: FitRecord) -> Hashable:
    """A later record in the same place replaces an earlier one, as the retry of a failed fit does.

    So does the fit of a user's code after an edit, although the edit changed its key.
    """
    is_users = any(NAME_SEPARATOR in getattr(record.settings, name) for name in ("method", "partition", *USER_PARTS))
    return (record.study, record.variant, record.settings, record.fold, "" if is_users else record.key)


class ResultFile:
    """Opens a file to resume it, or starts one."""

    def __init__(self, path: Path) -> None:
        self._path = path
        content, header = path.read_bytes() if path.exists() else b"", _format_line(_HEADER)
        is_new = content != header and header.startswith(content)
        self.records = [] if is_new else parse_results(content, path.name)
        path.parent.mkdir(parents=True, exist_ok=True)
        with path.open("ab") as file:
            file.truncate(content.rfind(b"\n") + 1)
            file.write(header if is_new else b"")

    def append(self, record: FitRecord) -> None:
        with self._path.open("ab") as file:
            file.write(_format_line(to_line(record)))


def to_line(record: FitRecord) -> Line:
    """In the file, `variant` is the title."""
    measured = record.measured
    return {
        "study": record.study,
        "variant": record.title,
        **vars(record.settings),
        **{name: dict(getattr(record.settings, name)) for name in _MAPPINGS},
        "fold": record.fold,
        "splitting": record.splitting,
        "n_splits": record.n_splits,
        "train_share": record.train_share,
        **vars(measured.metrics),
        **{name: getattr(measured, name) for name in BY_BLOCK.values()},
        "error": measured.error,
        "key": record.key,
        "variant_key": record.variant,
        "release": measured.release,
        **without_defaults({"reference": list(record.reference), "origin": record.origin}),
        **without_defaults({"conditions": dict(record.conditions), "conclusion": record.conclusion}),
        **without_defaults({"n_repeats": record.n_repeats}),
    }


def without_defaults(line: Line) -> Line:
    return {name: value for name, value in line.items() if name not in _DEFAULTS or value != _DEFAULTS[name]}


def from_line(given: Line) -> FitRecord | None:
    """Return None for a line that is damaged."""
    if not _is_whole(line := _DEFAULTS | given):
        return None
    settings = Settings(**{name: _hashable(line[name]) for name in SETTING_NAMES})
    metrics = Metrics(**{name: line[name] for name in METRICS if line.get(name) is not None})
    # The first release wrote no `variant_key`.
    variant = line["variant_key"] or variant_in_study(line["study"], settings) or line["variant"]
    title = line["variant"]
    if (
        line["study"] in COMPARISONS
        and not line["origin"]
        and {variant, settings.method} <= METHODS.keys()
        and settings.partition in STRATEGIES
    ):
        variant, title = name_of(settings), title_of(settings)  # earlier releases called UCL with any strategy "UCL"
    measured = Measurement(metrics, line["error"], line["release"], *(line[name] for name in BY_BLOCK.values()))
    return FitRecord(
        line["study"],
        variant,
        title,
        settings,
        line["fold"],
        measured,
        line["splitting"],
        line["n_splits"],
        str(line["key"]),
        line["train_share"],
        _hashable(line["reference"]),
        line["origin"],
        _hashable(line["conditions"]),
        line["conclusion"],
        line["n_repeats"],
    )


def _hashable(value: Any) -> Any:
    if isinstance(value, dict):
        return tuple((name, _hashable(item)) for name, item in value.items())
    return tuple(map(_hashable, value)) if isinstance(value, list) else value


def _parse_line(text: bytes) -> Line | None:
    try:
        value = json.loads(text)
    except (ValueError, RecursionError):
        return None
    return value if isinstance(value, dict) else None


def _format_line(line: Line) -> bytes:
    plain = {name: None if isinstance(value, float) and math.isnan(value) else value for name, value in line.items()}
    return json.dumps(plain, default=as_plain).encode() + b"\n"
