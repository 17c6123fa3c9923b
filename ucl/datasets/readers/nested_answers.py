"""Answers that a cell holds as JSON. A few shapes are known, and any other is a problem to report."""

import ast
import json
import re
import warnings
from collections import Counter
from collections.abc import Collection
from contextlib import suppress
from typing import Any, NamedTuple

from ucl.datasets.readers import limits
from ucl.datasets.readers.headings import (
    TOTALS,
    hint_of,
    is_bookkeeping,
    is_of_an_annotator,
    may_be_a_verdict,
    role_of_heading,
    squeezed,
)
from ucl.datasets.readers.label_text import class_name
from ucl.datasets.readers.options import Role
from ucl.datasets.readers.status import fault_of

SHARES = "holds shares, and shares are not counts. Give how many people chose each class"
NESTED = (
    "is nested in a way that is not known. Write a class, a list of classes, a mapping from classes to counts, "
    "or a mapping from annotators to classes"
)
_LONGEST_PYTHON = 100_000


class Ballot(NamedTuple):
    """One person's answer, or the answers of people who are not named."""

    names: Counter[str]
    annotator: str = ""
    fault: str = ""
    """Why it does not count, if it does not."""


class _Unreadable(Exception):
    pass


def is_nested(cell: str) -> bool:
    """Whether a cell is JSON, or Python's spelling of it, that holds more than a flat list of names."""
    return bool(re.match(r"""[\[(]?\s*\{\s*(["'].*?["']|\d+)\s*:|[\[(]\s*[\[(]|\[.*\b(null|None)\s*[,\]]""", cell))


def read_nested(cells: list[str]) -> tuple[dict[str, list[Ballot]], dict[str, str]]:
    ballots: dict[str, list[Ballot]] = {cell: [] for cell in cells}
    values, problems = {}, {}
    for cell in cells:
        try:
            values[cell] = literal(cell)
            ballots[cell] = _ballots_in(values[cell])
        except (_Unreadable, ValueError, RecursionError) as error:
            problems[cell] = str(error) if isinstance(error, _Unreadable) else NESTED
    mappings = {cell: value for cell, value in values.items() if isinstance(value, dict)}
    keyed = {
        (each.annotator, name)
        for cell, keys in mappings.items()
        for each in ballots[cell]
        for name in each.names
        if each.annotator in keys
    }
    inner = [
        part
        for value in values.values()
        if isinstance(value, list | tuple)
        for part in value
        if isinstance(part, list | tuple)
    ]
    are_tuples = len({len(part) for part in inner}) == 1 and len(inner[0]) > 1  # such as [start, end, class]
    if not problems and (
        are_tuples or not are_shared(keyed) or (not keyed and _are_class_numbers(list(mappings.values())))
    ):
        problems = dict.fromkeys(cells, NESTED)
    return ballots, problems


def are_shared(keyed: Collection[tuple[str, str]]) -> bool:
    """Whether keys draw on the same values, as annotators do. Fields such as "kind" and "colour" have their own."""
    n_keys = Counter(value for _, value in keyed)
    return sum(n_keys[value] > 1 for _, value in keyed) >= len(keyed) / 2


def _are_class_numbers(mappings: list[dict[Any, Any]]) -> bool:
    """Counts leave some class at 0 now and then. The numbered answers of people who agree are all alike instead."""
    rows = [list(mapping.values()) for mapping in mappings]
    if len({frozenset(mapping) for mapping in mappings}) != 1 or not all(
        type(n) is int and n for row in rows for n in row
    ):
        return False
    return sum(len(row) > 2 and len(set(row)) == 1 for row in rows) > 1


def _ballots_in(value: Any) -> list[Ballot]:
    if not isinstance(value, dict):
        parts = value if isinstance(value, list | tuple | set) else [value]
        if all(isinstance(part, dict) for part in parts):
            return [ballot for part in parts for ballot in _ballots_in(part)]
        if all(isinstance(part, list | tuple) for part in parts):
            return [Ballot(_names_in(part)) for part in parts]
        return [Ballot(_names_in(parts))]
    fields = {str(key): field for key, field in value.items()}
    is_numeric = all(field is None or isinstance(field, int | float) for field in fields.values())
    answer_keys = [key for key in fields if role_of_heading(key) == Role.LABEL and not may_be_a_verdict(key)]
    answer_keys = answer_keys or [key for key in fields if not is_numeric and _is_answer_key(key)]
    if len(answer_keys) == 1:
        return _ballots_of_a_record(fields.pop(answer_keys[0]), fields)
    if is_numeric and not all(is_of_an_annotator(key) or re.fullmatch(r"[aruw]_?\d+", key) for key in fields):
        return [Ballot(_counts_in(fields))]
    if any(role_of_heading(key) or hint_of(key) or may_be_a_verdict(key) or is_bookkeeping(key) for key in fields):
        raise _Unreadable(NESTED)
    return [ballot._replace(annotator=_name(key)) for key, field in fields.items() for ballot in _ballots_in(field)]


def _is_answer_key(key: str) -> bool:
    return (key == "value" or hint_of(key) == Role.LABEL) and not may_be_a_verdict(key)


def _ballots_of_a_record(answer: Any, others: dict[str, Any]) -> list[Ballot]:
    """Beside its answer a record may say who gave it and whether it counts, and may keep ids and times."""
    known: dict[str, Any] = {}
    for key, field in others.items():
        if isinstance(field, dict | list):
            raise _Unreadable(NESTED)
        if Role.ANNOTATOR in (role_of_heading(key), hint_of(key)):
            known["annotator"] = "" if field is None else _name(field)
        elif fault := fault_of(key, str(field)):
            known["fault"] = fault
        elif not (role_of_heading(key) == Role.NAME or hint_of(key) == Role.REMARK or is_bookkeeping(key)):
            raise _Unreadable(NESTED)
        elif re.search("score|count|votes|weight", squeezed(key)) and "annotator" not in known:
            raise _Unreadable(NESTED)  # this may be a tally, or a model's guess
    return [ballot._replace(**known) for ballot in _ballots_in(answer) or [Ballot(Counter())]]


def _names_in(parts: Collection[Any]) -> Counter[str]:
    if any(isinstance(part, dict | list | tuple | set) for part in parts):
        raise _Unreadable(NESTED)
    return Counter(name for part in parts if part is not None and (name := _name(part)))


def _counts_in(fields: dict[str, Any]) -> Counter[str]:
    counts = {_name(name): count for name, count in fields.items() if count}
    if any(count % 1 for count in counts.values()):
        raise _Unreadable(SHARES)
    if any(re.fullmatch(rf"(.*[ _])?id|{TOTALS}", name.lower()) for name in counts):
        raise _Unreadable(NESTED)
    return +Counter({name: int(min(count, limits.MAX_VOTES)) for name, count in counts.items()})


def _name(value: Any) -> str:
    return class_name(str(value).encode(errors="replace").decode())


def literal(cell: str) -> Any:
    """Raise a ValueError if the cell is neither."""
    with suppress(ValueError, RecursionError):
        return json.loads(cell)
    try:
        with warnings.catch_warnings(action="ignore"):
            return ast.literal_eval(cell[:_LONGEST_PYTHON])
    except (SyntaxError, TypeError, RecursionError, MemoryError) as error:
        raise ValueError("it is not valid JSON") from error
