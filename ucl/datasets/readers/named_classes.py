"""Which classes the cells of a column of sets or votes name, how often, and in whose name."""

import re
from collections import Counter
from collections.abc import Collection
from typing import NamedTuple

from ucl.datasets.readers import limits
from ucl.datasets.readers.headings import is_of_votes
from ucl.datasets.readers.label_text import class_name, natural_order
from ucl.datasets.readers.nested_answers import NESTED, SHARES, Ballot, are_shared, is_nested, read_nested
from ucl.datasets.readers.set_text import evident_separator, is_bracketed, split_sets

_FLAG_VALUES = {"0": 0, "-1": 0, "false": 0, "1": 1, "true": 1}
_MOST_WORDS = 25 * limits.MAX_CLASSES
_PAIR = r"([^:=|;,]+)[:=] ?([^:=|;,]+)"


class NamedClasses(NamedTuple):
    ballots: dict[str, list[Ballot]]
    """For each distinct cell."""
    problems: dict[str, str]
    """For each cell that can't be read, why not."""
    places: tuple[str, ...] = ()
    """Where the cells are lists with a place for each class, those classes."""

    def counts(self, cell: str) -> Counter[str]:
        return sum((ballot.names for ballot in self.ballots[cell]), Counter())

    @property
    def has_sets(self) -> bool:
        return any(len(self.counts(cell)) > 1 for cell in self.ballots)

    @property
    def has_repeats(self) -> bool:
        return any(count > 1 for cell in self.ballots for count in self.counts(cell).values())

    @property
    def has_annotators(self) -> bool:
        return any(ballot.annotator for ballots in self.ballots.values() for ballot in ballots)


def is_packed(cells: Collection[str]) -> bool:
    """Whether cells under a label's heading are more than plain class names."""
    if _has_too_many_words(cells):
        return True  # so that `read_classes` refuses them
    is_list = (is_bracketed(cell) and (cell[0] != "(" or "," in cell) for cell in cells)
    is_mapping = (re.fullmatch(f"{_PAIR}([|;,]{_PAIR})+", cell) for cell in cells)
    return any(is_list) or any(is_mapping) or evident_separator(cells) is not None


def _has_too_many_words(cells: Collection[str]) -> bool:
    """Telling the classes apart takes minutes where there are millions, and counting their words does not."""
    text = " ".join(cells)
    return len(text) > _MOST_WORDS and len(set(re.findall(r"\w+", text))) > _MOST_WORDS


def plain_classes(cells: Collection[str]) -> NamedClasses:
    return NamedClasses({cell: [Ballot(Counter(filter(None, [class_name(cell)])))] for cell in cells}, {})


def read_classes(
    heading: str, cells: Collection[str], labels: Collection[str] = (), separator: str | None = None
) -> NamedClasses:
    """`labels` are names that are known to be whole."""
    if _has_too_many_words(plain := [cell for cell in cells if not is_nested(cell)]):
        problem = f"is among too many names: the limit is {limits.MAX_CLASSES:,} classes. Use a part of the data"
        return NamedClasses({cell: [] for cell in cells}, {max(plain, key=len): problem})
    nested, problems = read_nested([cell for cell in cells if is_nested(cell)])
    inside = {name for ballots in nested.values() for ballot in ballots for name in ballot.names}
    lists = split_sets([cell for cell in cells if cell not in nested], {*labels, *inside}, separator)
    problems |= _problems_of_lists(lists)
    if not nested and (by_place := _by_place(heading, lists, labels)):
        return by_place
    return NamedClasses(nested | {cell: [Ballot(Counter(names))] for cell, names in lists.items()}, problems)


def _problems_of_lists(lists: dict[str, list[str]]) -> dict[str, str]:
    """Find lists of shares, such as [0.2, 0.8], and mappings that are spelled out, such as "owl: 2|hawk: 1"."""
    problems: dict[str, str] = {}
    for cell, items in lists.items():
        if len(items) > 1 and all(re.fullmatch(r"0?\.\d+|\d(\.\d+)?e-\d+|[01]", item) for item in items):
            problems |= {cell: SHARES} if any(float(item) % 1 for item in items) else {}
        elif len(items) > 1 and all(re.fullmatch(r"\D+([:=] ?[\d.]+%?|\([\d.]+%?\))", item) for item in items):
            problems[cell] = NESTED
    pairs = {(match[1], match[2]) for items in lists.values() for item in items if (match := re.fullmatch(_PAIR, item))}
    if len(pairs) > 3 and are_shared(pairs):
        problems |= {cell: NESTED for cell, items in lists.items() if len(items) > 1}
    return problems


def _by_place(heading: str, lists: dict[str, list[str]], labels: Collection[str]) -> NamedClasses | None:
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
    ballots = {
        cell: [Ballot(+Counter({name: count_of[item.lower()] for name, item in zip(places, items, strict=False)}))]
        for cell, items in lists.items()
    }
    return NamedClasses(ballots, {}, places)


def _is_mostly_zero(lists: list[list[str]]) -> bool:
    """Counts leave some class without a vote in nearly every row, yet never all."""
    return all(set(items) != {"0"} for items in lists) and sum("0" in items for items in lists) > 0.8 * len(lists)
