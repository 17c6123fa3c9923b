"""Class names in text: telling spellings of one class from different classes."""

import re
from collections import Counter
from collections.abc import Collection, Iterable, Sequence

from ucl.datasets.readers.table import tidy


def class_name(text: str) -> str:
    """Spreadsheets and pandas turn the class 1 into 1.0."""
    return re.sub(r"^(-?\d+)\.0+$", r"\1", tidy(text))


def marks_unknown(names: Collection[str]) -> bool:
    """Whether −1 is scikit-learn's mark for an unknown label. Beside 1 alone, or on a scale, it is a class."""
    others = set(names) - {"-1", ""}
    is_on_a_scale = others == {"0", "1"} or any(re.fullmatch(r"-[0-9.]+", name) for name in others)
    return "-1" in names and len(others) > 1 and not is_on_a_scale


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
