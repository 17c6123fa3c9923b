"""Class names in text: telling spellings of one class from different classes, and coarse labels from fine ones."""

import csv
import re
import unicodedata
from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence
from difflib import get_close_matches
from functools import lru_cache

import pandas as pd

from ucl.datasets.errors import DatasetError
from ucl.datasets.readers.table import MISSING, tidy

AMBIGUOUS_GAPS = ("na", "none", "null", "missing")
"""These are also the names of some classes."""
GAPS = tuple(word for word in MISSING if word not in AMBIGUOUS_GAPS)
SKIPS = ("skip", "skipped", "abstain", "no answer", "not applicable", "don't know", "can't tell", "not sure", "unsure")
_RARE_SHARE, _LEAST_LIKENESS = 0.2, 0.75
_NEGATIONS = ("not", "non", "no", "un", "in", "im", "ir", "il", "dis", "anti", "ab", "never", "without", "less")
_MOST_COMPARED, _MOST_REPORTED = 100, 5
_NARROW = {wide: wide - 0xFEE0 for wide in range(0xFF01, 0xFF5F)}


@lru_cache(100_000)
def class_name(text: str) -> str:
    """Spreadsheets and pandas turn the class 1 into 1.0, and numpy.savetxt turns it into 1.000e+00."""
    name = tidy(text)
    if re.fullmatch(r"-?[0-9]\.[0-9]+[eE]\+0[0-9]", name) and float(name).is_integer():
        return str(int(float(name)))
    return re.sub(r"^(-?\d+)\.0+$", r"\1", name)


def names_in(cells: pd.Series) -> set[str]:
    """Return what the cells would be called as classes, in lower case and without the gaps."""
    return {class_name(cell).casefold() for cell in cells.unique()} - {*MISSING, *SKIPS, "-1"}


def marks_unknown(names: Collection[str]) -> bool:
    """Whether −1 is scikit-learn's mark for an unknown label. Beside 1 alone, or on a scale, it is a class."""
    others = set(names) - {"-1", ""}
    is_on_a_scale = others == {"0", "1"} or any(re.fullmatch(r"-[0-9.]+", name) for name in others)
    return "-1" in names and len(others) > 1 and not is_on_a_scale


def merge_spellings(uses: Counter[str], groups: Iterable[Sequence[str]]) -> dict[str, str]:
    """Map each spelling to its class, the commonest of the spellings that differ only in case or width.

    The two cases of a single letter stay apart, and so do spellings that share a group (a candidate set).
    """

    def key(name: str) -> str:
        narrow = name.translate(_NARROW)
        return narrow if len(narrow) == 1 else narrow.casefold()

    distinct = {name for group in groups for name, count in Counter(map(key, set(group))).items() if count > 1}
    chosen: dict[str, str] = {}
    return {
        name: name if key(name) in distinct else chosen.setdefault(key(name), name) for name, _ in uses.most_common()
    }


def near_copies(uses: Mapping[str, int]) -> list[tuple[str, str]]:
    """Return each rare class that is spelled nearly like a common one, with that one."""
    found = []
    for name, count in sorted(uses.items(), key=lambda use: use[1])[:_MOST_COMPARED]:
        common = [other for other in uses if count <= _RARE_SHARE * uses[other] and not _contrast(name, other)]
        bare = {_bare(other): other for other in common if other != name}
        found += [(name, bare[like]) for like in get_close_matches(_bare(name), bare, 1, _LEAST_LIKENESS) if like]
    return found[:_MOST_REPORTED]


def _contrast(first: str, second: str) -> bool:
    """Return whether two names differ by a number, or by a negation such as "not" or "un"."""
    shorter, longer = sorted((_bare(first), _bare(second)), key=len)
    is_negated = shorter != longer and any(longer.replace(word, "", 1) == shorter for word in _NEGATIONS)
    return is_negated or re.findall(r"\d+", first) != re.findall(r"\d+", second)


def _bare(name: str) -> str:
    """Without case, accents, spaces and punctuation."""
    return re.sub(r"[\W_]", "", unicodedata.normalize("NFKD", name).casefold())


def natural_order(names: Iterable[str]) -> tuple[str, ...]:
    """Sorted, with 2 before 10."""
    return tuple(sorted(set(names), key=lambda name: (re.sub(r"\d+", lambda m: m[0].zfill(12), name.casefold()), name)))


def parse_groups(text: str) -> dict[str, list[str]]:
    """A line is a coarse label and then its classes, as in "raptor: owl, hawk" or in a table. Lines add up."""
    groups: dict[str, list[str]] = {}
    for number, line in enumerate(text.splitlines(), start=1):
        cells = next(csv.reader([re.sub("[:;\t]", ",", line)], skipinitialspace=True), [])
        names = [name for cell in cells for part in re.split("[|,]", cell) if (name := class_name(part))]
        if len(names) == 1:
            raise DatasetError(f"Line {number} of the coarse labels has no classes. Write it like 'raptor: owl, hawk'.")
        if names:
            groups.setdefault(names[0], []).extend(names[1:])
    return groups


def groups_text(groups: Mapping[str, Sequence[str]]) -> str:
    return "\n".join(f"{name}: {', '.join(classes)}" for name, classes in groups.items())


def finest_classes(groups: Mapping[str, Iterable[str]]) -> dict[str, list[str]]:
    """By each coarse label in lower case. One may name others."""
    if not isinstance(groups, Mapping) or any(isinstance(classes, str) or not classes for classes in groups.values()):
        raise DatasetError("groups must give each coarse label a list of classes, as in {'raptor': ['owl', 'hawk']}.")
    members = {
        class_name(str(name)).casefold(): [class_name(str(c)) for c in classes] for name, classes in groups.items()
    }

    def expand(name: str, above: frozenset[str]) -> list[str]:
        key = name.casefold()
        if key not in members or key in above:
            return [name]
        return list(dict.fromkeys(finest for member in members[key] for finest in expand(member, above | {key})))

    return {name: expand(name, frozenset()) for name in members}
