"""Class names in text: splitting candidate sets, and telling spellings of one class from different classes."""

import ast
import re
import warnings
from collections import Counter
from collections.abc import Collection, Iterable, Sequence

from ucl.datasets.readers.table import tidy

_SEPARATORS = ("|", ";", "\n", ",")
# These also occur inside names, so they split only into classes that are known from elsewhere.
_DOUBTFUL = (*_SEPARATORS, "/", " or ", "+", "&", " ")
_QUOTED = re.compile(r"""'((?:[^'\\]|\\.)*)'|"((?:[^"\\]|\\.)*)\"""")


def class_name(text: str) -> str:
    """Spreadsheets and pandas turn the class 1 into 1.0."""
    return re.sub(r"^(-?\d+)\.0+$", r"\1", tidy(text))


def is_bracketed(cell: str) -> bool:
    return cell[:1] + cell[-1:] in ("[]", "{}", "()")


def split_sets(cells: Collection[str], labels: Collection[str]) -> dict[str, list[str]]:
    """Each distinct cell's class names. `labels` are names that are known to be whole."""
    whole = {label.casefold() for label in labels}
    separator = next((mark for mark in _SEPARATORS if any(mark in cell for cell in cells)), None)

    def split(cell: str) -> list[str]:
        if class_name(cell).casefold() in whole:
            return [cell]
        if is_bracketed(cell):
            cell = cell[1:-1].strip()
            if _QUOTED.match(cell.removeprefix("np.str_(")):
                return [_unescaped(match) for match in _QUOTED.finditer(cell)]
        return cell.split(separator) if separator else [cell]

    sets = {cell: [name for name in map(class_name, split(cell)) if name] for cell in cells}
    known = whole | {name.casefold() for names in sets.values() for name in names}

    def refine(name: str) -> list[str]:
        for mark in () if name.casefold() in whole else _DOUBTFUL:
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


def merge_spellings(groups: Iterable[Sequence[str]]) -> dict[str, str]:
    """Map each spelling to its class, the commonest of the spellings that differ only in case.

    Single letters stay apart, and so do spellings that share a group (a candidate set).
    """
    counts: Counter[str] = Counter()
    distinct: set[str] = set()
    for group in groups:
        counts.update(group)
        distinct.update(key for key, count in Counter(name.casefold() for name in set(group)).items() if count > 1)
    chosen: dict[str, str] = {}
    return {
        name: name if len(name) == 1 or name.casefold() in distinct else chosen.setdefault(name.casefold(), name)
        for name, _ in counts.most_common()
    }


def natural_order(names: Iterable[str]) -> tuple[str, ...]:
    """Sorted, with 2 before 10."""
    return tuple(sorted(set(names), key=lambda name: (re.sub(r"\d+", lambda m: m[0].zfill(12), name.casefold()), name)))
