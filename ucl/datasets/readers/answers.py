"""What a column of sets or votes says: for each distinct cell, how often it names each class."""

import ast
import json
import re
import warnings
from collections import Counter
from collections.abc import Collection
from contextlib import suppress
from typing import Any, NamedTuple

from ucl.datasets.readers import limits
from ucl.datasets.readers.headings import is_of_votes
from ucl.datasets.readers.label_text import class_name, natural_order
from ucl.datasets.readers.set_text import evident_separator, is_bracketed, split_sets

# Where annotation tools keep the answer, among ids and times.
_ANSWER_KEYS = ("choices", "labels", "label", "accept", "answer", "answers", "tags", "taxonomy", "value", "result")
_FLAG_VALUES = {"0": 0, "-1": 0, "false": 0, "1": 1, "true": 1}
_LONGEST_LITERAL = 100_000


class Answers(NamedTuple):
    by_cell: dict[str, Counter[str]]
    places: tuple[str, ...] = ()
    """Where the cells are lists with a place for each class, those classes."""

    @property
    def has_sets(self) -> bool:
        return any(len(names) > 1 for names in self.by_cell.values())

    @property
    def has_repeats(self) -> bool:
        return any(count > 1 for names in self.by_cell.values() for count in names.values())


def is_packed(cells: Collection[str]) -> bool:
    """Whether cells under a label's heading are more than plain class names."""
    is_list = (is_bracketed(cell) and (cell[0] != "(" or "," in cell) for cell in cells)
    return any(is_list) or evident_separator(cells) is not None


def read_answers(
    heading: str, cells: Collection[str], labels: Collection[str] = (), separator: str | None = None
) -> Answers:
    """`labels` are names that are known to be whole."""
    objects = {cell: names for cell in cells if (names := _from_object(cell)) is not None}
    inside = {name for names in objects.values() for name in names}
    lists = split_sets([cell for cell in cells if cell not in objects], {*labels, *inside}, separator)
    if not objects and (by_place := _by_place(heading, lists, labels)):
        return by_place
    return Answers({cell: objects[cell] if cell in objects else Counter(lists[cell]) for cell in cells})


def _from_object(cell: str) -> Counter[str] | None:
    """For JSON, or Python's spelling of it, that holds a mapping or nested lists."""
    if not is_bracketed(cell) or not re.search(r"""\{\s*(["'].*["']|\d+)\s*:|^\[\s*\[|null|None""", cell):
        return None
    with suppress(ValueError, RecursionError):
        return _names_in(json.loads(cell))
    with (
        suppress(ValueError, SyntaxError, TypeError, RecursionError, MemoryError),
        warnings.catch_warnings(action="ignore"),
    ):
        return _names_in(ast.literal_eval(cell[:_LONGEST_LITERAL]))
    return None


def _names_in(value: Any) -> Counter[str]:
    if isinstance(value, list | tuple | set):
        return sum(map(_names_in, value), Counter())
    if not isinstance(value, dict):
        return Counter(filter(None, ["" if value is None else _name(value)]))
    if key := next((key for key in _ANSWER_KEYS if key in value), None):
        return _names_in(value[key])
    if all(count is None or isinstance(count, int | float) for count in value.values()):
        return Counter({_name(name): _as_count(count) for name, count in value.items() if count and count > 0})
    return _names_in(list(value.values()))  # each annotator's answer, by name


def _name(value: Any) -> str:
    return class_name(str(value).encode(errors="replace").decode())


def _as_count(value: float) -> int:
    return max(round(min(value, limits.MAX_VOTES)), 1)


def _by_place(heading: str, lists: dict[str, list[str]], labels: Collection[str]) -> Answers | None:
    """Lists such as [1, 0, 1] or [2, 0, 1], if they give each class's flag or count and not class numbers."""
    filled = [[item.lower() for item in items] for items in lists.values() if items]
    if len({len(items) for items in filled}) != 1 or len(filled[0]) < 2:
        return None
    values = {item for items in filled for item in items}
    has_repeats = any(len(set(items)) < len(items) for items in filled)
    if values <= set(_FLAG_VALUES) and not is_of_votes(heading) and len(filled) > 1:
        count_of = _FLAG_VALUES
    elif all(re.fullmatch("[0-9]{1,6}", value) for value in values) and has_repeats:
        # Where everyone voted on every item, the counts add up to the same. Class numbers would not.
        if (
            "count" not in heading.lower()
            and len({sum(map(int, items)) for items in filled}) > 1
            and not _is_mostly_zero(filled)
        ):
            return None
        count_of = {value: int(value) for value in values}
    else:
        return None
    names = natural_order(filter(None, labels))
    places = names if len(names) == len(filled[0]) else tuple(map(str, range(len(filled[0]))))
    by_cell = {
        cell: +Counter({name: count_of[item.lower()] for name, item in zip(places, items, strict=False)})
        for cell, items in lists.items()
    }
    return Answers(by_cell, places)


def _is_mostly_zero(lists: list[list[str]]) -> bool:
    """Counts leave some class without a vote in nearly every row, yet never all."""
    return all(set(items) != {"0"} for items in lists) and sum("0" in items for items in lists) > 0.8 * len(lists)
