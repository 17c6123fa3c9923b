"""How a file was read: what it takes to read new rows in the same way, and to give the file back."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from ucl._numerics.arrays import IntArray
from ucl.datasets.errors import DatasetError
from ucl.datasets.readers.label_text import class_name
from ucl.datasets.readers.numbers import NO
from ucl.datasets.readers.options import ReadOptions, Role, quoted
from ucl.datasets.readers.table_features import Encoding

CHECKED, CHECKED_AT_RANDOM, FLAGGED = "yes", "random", "yes"


class Check(NamedTuple):
    """A label that a person has settled."""

    label: int
    is_random: bool
    """Whether the row was picked by chance, so that it says how good the others are."""


@dataclass(frozen=True, repr=False)
class Reading:
    options: ReadOptions
    encoding: Encoding | None = None
    """None for a file of arrays."""
    columns: Mapping[str, Role] = field(default_factory=dict)
    tool: str = ""
    later_question: str = ""
    """The question that was chosen from a tool's export, unless it is the first. Each has checks of its own."""
    has_header: bool = True
    has_decimal_commas: bool = False
    has_all_candidates: bool = True
    """Whether the file itself gave every row candidates."""
    item_of_row: IntArray | None = None
    """Where the file's rows are votes: each one's row in the dataset."""
    class_numbers: tuple[float, ...] = ()
    """For a file of arrays: the number by which its labels name each class."""
    checks: Mapping[int, Check] = field(default_factory=dict)
    """Those of an earlier review, by the dataset's row."""

    def __repr__(self) -> str:
        return f"Reading({self.options}, {self.has_all_candidates}, {self.checks})"


def read_checks(marks: Mapping[int, tuple[str, str]], class_names: Sequence[str], lines: IntArray) -> dict[int, Check]:
    """`marks` gives rows' checked marks and labels, as an export wrote them and its owner may have changed them."""
    position = {name.casefold(): index for index, name in enumerate(class_names)}
    position |= {name: index for index, name in enumerate(class_names)}
    checks = {}
    for row, (mark, label) in marks.items():
        if mark.lower() in (*NO, "?"):
            continue
        name = class_name(label)
        spelling = next((s for s in (name, name.removeprefix("'"), name.casefold()) if s in position), None)
        if spelling is None:
            raise DatasetError(f"Row {lines[row]} is checked as {quoted(label)}, which is not a class. Correct it.")
        checks[row] = Check(position[spelling], mark.lower() == CHECKED_AT_RANDOM)
    return checks
