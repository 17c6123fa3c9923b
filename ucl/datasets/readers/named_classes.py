"""Which classes the cells of a column of sets or votes name, how often, and in whose name."""

import ast
import re
import warnings
from collections import Counter
from collections.abc import Collection
from functools import cache
from typing import NamedTuple

from ucl.datasets.readers import limits
from ucl.datasets.readers.headings import is_of_votes
from ucl.datasets.readers.label_text import class_name, natural_order
from ucl.datasets.readers.nested_answers import NESTED, SHARES, Ballot, are_shared, is_nested, read_nested

_FLAG_VALUES = {"0": 0, "-1": 0, "false": 0, "1": 1, "true": 1}
_MOST_WORDS = 25 * limits.MAX_CLASSES
_PAIR = r"([^:=|;,]+)[:=] ?([^:=|;,]+)"
_SEPARATORS = ("|", ";", "\n", ",")
# These also occur inside names, so they split only into classes that are known from elsewhere.
_DOUBTFUL = (*_SEPARATORS, "/", " or ", "+", "&", " ")
_COMMON_IN_NAMES = (" ", "-", "_")
_MARK = re.compile(r""" (?:or|and) |[^\w .'"()\[\]{}]|[ _]""")
_QUOTED = re.compile(r"""'((?:[^'\\]|\\.)*)'|"((?:[^"\\]|\\.)*)\"""")
_NUMPY_NUMBER = re.compile(r"np\.(?:int|float)\d+\(([^)]*)\)")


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
    is_list = (_is_bracketed(cell) and (cell[0] != "(" or "," in cell) for cell in cells)
    is_mapping = (re.fullmatch(f"{_PAIR}([|;,]{_PAIR})+", cell) for cell in cells)
    return any(is_list) or any(is_mapping) or _evident_separator(cells) is not None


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


def _evident_separator(cells: Collection[str], labels: Collection[str] = ()) -> str | None:
    """The mark, whatever it is, that splits cells into names which also stand alone or in other company."""
    plain = [cell for cell in cells if not _is_bracketed(cell)]
    whole = {label.casefold() for label in labels}
    known = whole | {class_name(cell).casefold() for cell in plain}
    marks = Counter(mark for cell in plain for mark in dict.fromkeys(_MARK.findall(cell)))
    for mark in sorted(marks, key=lambda mark: (mark in _COMMON_IN_NAMES, -marks[mark], -len(mark)))[:12]:
        split = ([class_name(part).casefold() for part in cell.split(mark) if part.strip()] for cell in plain)
        sets = [
            parts for parts, cell in zip(split, plain, strict=True) if len(parts) > 1 and cell.casefold() not in whole
        ]
        n_known = sum(set(parts) <= known for parts in sets)
        if mark in _COMMON_IN_NAMES:
            if n_known == len(sets) > 1:
                return mark
        elif sets and (n_known >= len(sets) / 2 or _keep_changing_company(sets)):
            return mark
    return None


def _keep_changing_company(sets: list[list[str]]) -> bool:
    """In "male/young" and "female/old", each part keeps its place, and those are single classes."""
    uses = Counter(part for parts in sets for part in set(parts))
    changes_place = {parts[0] for parts in sets} & {part for parts in sets for part in parts[1:]}
    return bool(changes_place) and sum(count for count in uses.values() if count > 1) >= 0.8 * uses.total()


def could_be_sets(names: Collection[str]) -> list[str]:
    """The class names that a reader should take a second look at."""
    known = {name.casefold() for name in names}

    def joins_others(name: str) -> bool:
        parts = [part for part in _MARK.split(name.casefold()) if part]
        return len(parts) > 1 and set(parts) <= known

    return [name for name in names if re.search(r"\w\s*[|;#,]\s*\w|^[\[{]", name) or joins_others(name)]


def _is_bracketed(cell: str) -> bool:
    return cell[:1] + cell[-1:] in ("[]", "{}", "()")


def split_sets(cells: Collection[str], labels: Collection[str], separator: str | None = None) -> dict[str, list[str]]:
    """Each distinct cell's class names. `labels` are names that are known to be whole."""
    whole = {label.casefold() for label in labels}
    is_stated = separator is not None
    usual = next((mark for mark in _SEPARATORS if any(mark in cell for cell in cells)), None)
    separator = separator or (usual if usual == "|" else _evident_separator(cells, labels) or usual)

    def split(cell: str) -> list[str]:
        if class_name(cell).casefold() in whole:
            return [cell]
        if _is_bracketed(cell):
            cell = _NUMPY_NUMBER.sub(r"\1", cell[1:-1].strip())
            if _QUOTED.match(cell.removeprefix("np.str_(")):
                return [_unescaped(match) for match in _QUOTED.finditer(cell)]
            if re.fullmatch(r"[-0-9.,;\s]*", cell):
                return re.split(r"[,;\s]+", cell)
        return cell.split(separator) if separator else [cell]

    sets = {cell: [name for name in map(class_name, split(cell)) if name] for cell in cells}
    known = whole | {name.casefold() for names in sets.values() for name in names}

    @cache
    def refine(name: str) -> list[str]:
        for mark in () if is_stated or name.casefold() in whole else _DOUBTFUL:
            parts = [class_name(part) for part in name.split(mark)]
            # Where a real separator is in use, "red fox" stays whole beside "red" and "fox".
            may_split = separator is None or mark in _SEPARATORS
            if may_split and len(parts) > 1 and all(part.casefold() in known or part.isdigit() for part in parts):
                return parts
        return [name]

    return {cell: [part for name in names for part in refine(name)] for cell, names in sets.items()}


def _unescaped(match: re.Match[str]) -> str:
    try:
        with warnings.catch_warnings(action="ignore"):
            return str(ast.literal_eval(match[0])).encode("utf-16", "surrogatepass").decode("utf-16")
    except (ValueError, SyntaxError):
        return match[0][1:-1]
