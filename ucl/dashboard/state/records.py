"""What a visitor's session holds beside the settings. Streamlit forgets the widgets that it does not draw."""

from collections.abc import Hashable, Mapping
from dataclasses import dataclass, field
from typing import Any

import pandas as pd

from ucl._numerics.arrays import IntArray
from ucl._parameters import BETA, LIFT_RATIO, TAU_HIGH, TAU_LOW
from ucl.datasets.record import Dataset
from ucl.experiments.setup.settings import Settings


@dataclass(frozen=True, eq=False)
class Group:
    """Rows picked by a lasso, a prototype or a confusion cell."""

    title: str
    rows: IntArray


@dataclass(frozen=True)
class Upload:
    data: Dataset
    options: dict[str, Any]
    """The arguments that `read_dataset` was given."""


@dataclass(slots=True)
class OfferedFile:
    """The last file offered. It is kept even if it was refused, so that it can be read again with corrections."""

    name: str
    content: bytes
    options: dict[str, Any] = field(default_factory=dict)
    roles: Mapping[str, str] = field(default_factory=dict)
    report: list[str] = field(default_factory=list)
    error: str = ""
    reading: int = 0
    """Counts the visitor's readings of any file, so that each gets a fresh form of corrections."""


@dataclass(frozen=True)
class Pin:
    settings: Settings
    source: Dataset
    title: str
    upload: Upload | None


@dataclass(frozen=True, eq=False)
class OpenedResults:
    name: str
    fits: pd.DataFrame


@dataclass(frozen=True)
class ShownScore:
    """A figure that a page showed, and what it was before the last move."""

    scope: Hashable
    """Figures are compared only within one scope: the same data and the same metric."""
    settings: Settings
    value: float
    before: float


@dataclass(slots=True)
class LessonProgress:
    settings_before: Settings | None = None
    """What to return to on leaving the lessons."""
    guesses: dict[str, int] = field(default_factory=dict)
    revealed: set[str] = field(default_factory=set)


@dataclass(slots=True)
class Selectors:
    """Choices that belong to one page. None stands for the first option."""

    sensitivity_view: str | None = None
    sensitivity_metric: str | None = None
    sensitivity_parameter: str = BETA.name
    sensitivity_x: str = TAU_HIGH.name
    sensitivity_y: str = TAU_LOW.name
    sensitivity_datasets: list[str] = field(default_factory=list)
    ablation_rival: str = "pn"
    beta_when_on: float = BETA.default
    """What the Ablation page's propagation switch returns to."""
    compare_papers_setup: bool = False
    compare_costly: list[str] = field(default_factory=list)
    lift_dataset: str | None = None
    lift_label: int | None = None
    lift_ratio: float = LIFT_RATIO.default
    file_parts: dict[str, Hashable] = field(default_factory=dict)
    """The part of an opened result file that each selector shows."""
