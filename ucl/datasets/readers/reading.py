"""How a file was read: what it takes to read new rows in the same way, and to give the file back."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from ucl._numerics.arrays import IntArray
from ucl.datasets.readers.options import ReadOptions, Role
from ucl.datasets.readers.table_features import Encoding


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
    separator: str = ""
    decimal_mark: str = ""
    """Empty if the file has only whole numbers."""
    has_all_candidates: bool = True
    """Whether the file itself gave every row candidates."""
    item_of_row: IntArray | None = None
    """Where the file's rows are votes: each one's row in the dataset."""
    takes_columns: bool = True
    """Whether the file can be given back with the results added. A folder and a survey have no row for an item."""
    picture_paths: tuple[str, ...] = ()
    """Where the file names its items' pictures: the path or address of each."""
    class_numbers: tuple[float, ...] = ()
    """For a file of arrays: the number by which its labels name each class."""
    checks: Mapping[int, Check] = field(default_factory=dict)
    """Those of an earlier review, by the dataset's row."""
    cleared: Mapping[int, int] = field(default_factory=dict)
    """The label of each row whose checked mark its owner has removed."""

    def __repr__(self) -> str:
        return f"Reading({self.options}, {self.has_all_candidates}, {self.checks})"
