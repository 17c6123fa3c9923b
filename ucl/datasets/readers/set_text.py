"""Splitting a cell into the class names that it lists."""

import ast
import re
import warnings
from collections import Counter
from collections.abc import Collection
from functools import cache

from ucl.datasets.readers.label_text import class_name

_SEPARATORS = ("|", ";", "\n", ",")
# These also occur inside names, so they split only into classes that are known from elsewhere.
_DOUBTFUL = (*_SEPARATORS, "/", " or ", "+", "&", " ")
_COMMON_IN_NAMES = (" ", "-", "_")
_MARK = re.compile(r""" (?:or|and) |[^\w .'"()\[\]{}]|[ _]""")
_QUOTED = re.compile(r"""'((?:[^'\\]|\\.)*)'|"((?:[^"\\]|\\.)*)\"""")
_NUMPY_NUMBER = re.compile(r"np\.(?:int|float)\d+\(([^)]*)\)")


def evident_separator(cells: Collection[str], labels: Collection[str] = ()) -> str | None:
    """The mark, whatever it is, that splits cells into names which also stand alone or in other company."""
    plain = [cell for cell in cells if not is_bracketed(cell)]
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


def is_bracketed(cell: str) -> bool:
    return cell[:1] + cell[-1:] in ("[]", "{}", "()")


def split_sets(cells: Collection[str], labels: Collection[str], separator: str | None = None) -> dict[str, list[str]]:
    """Each distinct cell's class names. `labels` are names that are known to be whole."""
    whole = {label.casefold() for label in labels}
    is_stated = separator is not None
    usual = next((mark for mark in _SEPARATORS if any(mark in cell for cell in cells)), None)
    separator = separator or (usual if usual == "|" else evident_separator(cells, labels) or usual)

    def split(cell: str) -> list[str]:
        if class_name(cell).casefold() in whole:
            return [cell]
        if is_bracketed(cell):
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
