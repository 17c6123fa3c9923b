"""Coarse labels, each of which stands for several classes."""

import csv
import re
from collections.abc import Iterable, Mapping, Sequence

from ucl.datasets.errors import DatasetError
from ucl.datasets.readers.label_text import class_name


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
