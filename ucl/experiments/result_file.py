"""The result file: JSON Lines, a header and then one finished fit a line, so that a kill loses at most one."""

import json
from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from ucl._formats.files import write_atomically
from ucl.experiments import version_1
from ucl.experiments.analyses import finding_of
from ucl.experiments.results import (
    SWEEPS,
    Fit,
    Line,
    Results,
    in_order,
    lines_of,
    read_fit,
    read_study,
    read_variant,
    settings_fitted,
)
from ucl.experiments.study import Analysis, Variant, bases_of
from ucl.trials.metrics import METRICS

_HEADER = {"format": "ucl-results", "version": 2}
DAMAGE = (KeyError, TypeError, ValueError, IndexError, AttributeError, RecursionError)
"""What reading a line may raise if its fields are not those that were written."""


class ResultFileError(ValueError):
    pass


def read_results(content: bytes, name: str) -> list[Results]:
    """Return the studies of a file that is to be shown, and so must have some."""
    if not (studies := parse_results(content, name)):
        raise ResultFileError(f"{name} has no fits yet. Run its command again.")
    return studies


def parse_results(content: bytes, name: str) -> list[Results]:
    """Return a file's studies, oldest first. A last line without its newline was cut by a kill, and is left out."""
    version, texts = _version_of(content, name), content.split(b"\n")[1:-1]
    lines: list[Any] = []
    for number, text in enumerate(texts, start=2):
        try:
            line = json.loads(text)
            lines.append(version_1.read_line(line) if version == 1 else _checked(line))
        except DAMAGE as error:
            remedy = "Delete that line; its fit will be run again."
            raise ResultFileError(f"Line {number} of {name} is damaged. {remedy}") from error
    try:
        studies = version_1.studies_in(lines) if version == 1 else studies_in(lines)
        for results in studies:
            if results.conclusion:
                finding_of(results)  # so that a damaged one is refused here, and not by whatever shows it
    except DAMAGE as error:
        raise ResultFileError(f"A study in {name} is damaged. Run or save it again.") from error
    return studies


def _version_of(content: bytes, name: str) -> int:
    try:
        header = json.loads(content[: content.index(b"\n")])
        version = header["version"] if header["format"] == _HEADER["format"] else None
    except DAMAGE:
        version = None
    if version is None:
        raise ResultFileError(f"{name} is not a result file of UCL Explorer. Choose another file.")
    if version not in (1, _HEADER["version"]):
        raise ResultFileError(f"{name} has format version {version}. Upgrade UCL Explorer to open it.")
    return int(version)


def _checked(line: Line) -> Line:
    read_study(line["design"], [read_variant(line["fitted"])])
    read_fit(line)
    return line


def studies_in(lines: Iterable[Line]) -> list[Results]:
    studies: dict[str, list[Line]] = {}
    for line in lines:
        studies.setdefault(line["design"]["id"], []).append(line)
    return list(map(_results_in, studies.values()))


def _results_in(lines: Sequence[Line]) -> Results:
    """A later line of the same fit replaces an earlier one, as the retry of a failed fit does."""
    last = lines[-1]
    lines = last.get("fits", lines)
    records = dict(sorted({line["position"]: line["fitted"] for line in lines}.items()))
    positions = {position: new for new, position in enumerate(records)}
    fits = {(fit.variant, fit.seed, fit.fold): fit for fit in map(read_fit, lines)}
    study = read_study(last["design"], list(map(read_variant, records.values())))
    return Results(
        study,
        in_order(study, (replace(fit, variant=positions[fit.variant]) for fit in fits.values())),
        int(last["design"]["n_fits"]),
        release=str(last["release"]),
        identity=last["design"]["id"],
        conclusion=json.loads(last["conclusion"]) if "conclusion" in last else None,
    )


def format_results(studies: Iterable[Results]) -> bytes:
    return b"".join(map(_format_line, [_HEADER, *(line for results in studies for line in _file_lines(results))]))


def _file_lines(results: Results) -> list[Line]:
    """An attribution or a ranking is one line, which has its conclusion and holds its fits' lines."""
    if results.study.analysis == Analysis.DIFFERENCES:
        return _in_full(results, results.fits)
    conclusion = {**(finding_of(results).results.conclusion or {}), "rows": []}
    (first,) = _in_full(results, results.fits[:1])
    return [first | dict.fromkeys(METRICS) | {"conclusion": _as_json(conclusion), "fits": lines_of(results)}]


def _in_full(results: Results, fits: Sequence[Fit]) -> list[Line]:
    """Add the fields that say plainly what each fit is, for programs that read the file by themselves."""
    study, bases = results.study, bases_of(results.study)
    varied = ",".join(axis.name for axis in study.axes) if study.name in SWEEPS else ""

    def plain_fields(variant: Variant, fit: Fit) -> Line:
        base = study.variants[bases[fit.variant] or 0]
        return {
            "study": study.name,
            "variant": varied or variant.title,
            "variant_key": varied or variant.name,
            **settings_fitted(variant, fit.chosen),
            "n_folds": study.splits.n_folds,
            "n_repeats": len(study.splits.seeds),
            "reference": base.place if varied else [base.name],
            "origin": next(iter(study.origin), ""),
        }

    lines = zip(fits, lines_of(results, fits), strict=True)
    return [plain_fields(study.variants[fit.variant], fit) | line for fit, line in lines]


def _format_line(line: Line) -> bytes:
    return _as_json(line).encode() + b"\n"


def _as_json(value: Any) -> str:
    """JSON has no NaN, so that is written as null."""
    return json.dumps(json.loads(json.dumps(value), parse_constant=lambda word: None if word == "NaN" else float(word)))


class ResultFile:
    """Opens a file to resume it, or starts one. A file of an earlier version is first written anew in this one."""

    def __init__(self, path: Path) -> None:
        content = path.read_bytes() if path.exists() else b""
        is_new = _format_line(_HEADER).startswith(content)
        studies = [] if is_new else parse_results(content, path.name)
        self._path = path
        self.known = {fit.key: fit for results in studies for fit in results.fits if fit.key and not fit.error}
        """The fits that need not be run again, by their keys."""
        self._written = {
            (each.identity, fit.key, fit.variant) for each in studies for fit in each.fits if not fit.error
        }
        path.parent.mkdir(parents=True, exist_ok=True)
        if is_new or _version_of(content, path.name) != _HEADER["version"]:
            write_atomically(path, format_results(studies))
        else:
            with path.open("ab") as file:
                file.truncate(content.rfind(b"\n") + 1)

    def append(self, results: Results, fit: Fit) -> None:
        """Write a fit of this study, unless the file has that line already."""
        if (results.identity, fit.key, fit.variant) not in self._written:
            with self._path.open("ab") as file:
                file.write(_format_line(_in_full(results, [fit])[0]))
