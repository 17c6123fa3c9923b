"""The result file: JSON Lines, a header and then one finished cell a line, so that a kill loses at most one."""

import json
import math
from collections.abc import Iterable
from dataclasses import asdict
from pathlib import Path

from ucl.experiments.setup.settings import Settings
from ucl.experiments.studies.tasks import Record
from ucl.experiments.trials.metrics import METRICS

HEADER = {"format": "ucl-results", "version": 1}
_DEFAULTS = asdict(Settings())
_TYPES: dict[str, type | tuple[type, ...]] = {
    **{name: str if isinstance(value, str) else (int, float) for name, value in _DEFAULTS.items()},
    **dict.fromkeys(("study", "variant", "error"), str),
    **dict.fromkeys((*METRICS, "epsilon"), (int, float, type(None))),
    "fold": int,
}


class ResultFileError(ValueError):
    pass


def parse_results(content: bytes, name: str) -> list[Record]:
    """The records of a file. A last line without its newline was cut by a kill, and is left out."""
    lines = content.split(b"\n")[:-1]
    header = _parse_line(lines[0]) if lines else None
    if header is None or header.get("format") != HEADER["format"]:
        raise ResultFileError(f"{name} is not a result file of ucl evaluate, sweep or reproduce. Choose another file.")
    if header.get("version") != HEADER["version"]:
        raise ResultFileError(f"{name} has format version {header.get('version')}. Upgrade UCL Explorer to open it.")
    records = {}
    for number, line in enumerate(lines[1:], start=2):
        record = _DEFAULTS | (_parse_line(line) or {})
        if not all(isinstance(record.get(field), types) for field, types in _TYPES.items()):
            raise ResultFileError(f"Line {number} of {name} is damaged. Delete that line; its cell will be run again.")
        # A later line is a retry of a failed cell.
        records[(str(record.get("key", number)), record["study"], record["variant"], *map(record.get, _DEFAULTS))] = (
            record
        )
    return list(records.values())


def format_results(records: Iterable[Record]) -> bytes:
    return b"".join(map(_format_line, [HEADER, *records]))


class ResultFile:
    """Opens a file to resume it, or starts one."""

    def __init__(self, path: Path) -> None:
        self._path = path
        content = path.read_bytes() if path.exists() else b""
        is_new = content != format_results([]) and format_results([]).startswith(content)
        self.records = [] if is_new else parse_results(content, path.name)
        path.parent.mkdir(parents=True, exist_ok=True)
        with path.open("ab") as file:
            file.truncate(content.rfind(b"\n") + 1)
            file.write(format_results([]) if is_new else b"")

    def append(self, record: Record) -> None:
        with self._path.open("ab") as file:
            file.write(_format_line(record))


def _parse_line(line: bytes) -> Record | None:
    try:
        value = json.loads(line)
    except (ValueError, RecursionError):
        return None
    return value if isinstance(value, dict) else None


def _format_line(record: Record) -> bytes:
    plain = {name: None if isinstance(value, float) and math.isnan(value) else value for name, value in record.items()}
    return json.dumps(plain).encode() + b"\n"
