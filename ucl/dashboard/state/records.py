"""What a visitor's session holds beside the settings. Streamlit forgets the widgets that it does not draw."""

import time
from collections.abc import Hashable, Mapping
from dataclasses import dataclass, field
from typing import Any

import pandas as pd

from ucl._numerics.arrays import IntArray
from ucl._parameters import ALPHA, BETA, FALSE_CANDIDATES, LIFT_RATIO, TAU_HIGH, TAU_LOW, TRAIN_SIZE
from ucl.dashboard.state.started_with import user_code
from ucl.datasets.readers.reading import Check
from ucl.experiments.resolving.assessment import Assessment
from ucl.experiments.setup.known_methods import FAMILIES, METHODS, PAPERS_METHOD
from ucl.experiments.setup.settings import Settings
from ucl.stages.strategies import PAPERS_STRATEGY


@dataclass(frozen=True, eq=False)
class Group:
    """Rows picked by a lasso, a prototype or a confusion cell."""

    title: str
    rows: IntArray
    is_held_out: bool = False
    """Whether they are rows of the pool, which the model on the maps was not trained on."""
    is_of_one_fit: bool = False
    """Whether it means nothing under other settings, as a prototype's members don't."""


@dataclass(slots=True)
class OfferedFile:
    """A file that is being read, or was refused. It is kept so that it can be read again with corrections."""

    name: str
    content: bytes
    options: dict[str, Any] = field(default_factory=dict)
    roles: Mapping[str, str] = field(default_factory=dict)
    error: str = ""
    reading: int = field(default_factory=time.monotonic_ns)
    """Different for each reading, so that each gets a fresh form of corrections."""


@dataclass(slots=True)
class ReviewProgress:
    """One tab's place in the review of one dataset. The checks themselves are in the workspace."""

    key: str = ""
    skipped: set[int] = field(default_factory=set)
    search: str = ""
    label: int = -1
    """The one class to show, or −1 for all."""
    only_flagged: bool = False
    lassoed: IntArray | None = None
    fit_key: Hashable = None
    latest: Assessment | None = None
    before: Assessment | None = None
    """That which `latest` replaced."""
    refitting: dict[int, Check] | None = None
    """The checks that the running refit knows."""


@dataclass(frozen=True, eq=False)
class OpenedResults:
    name: str
    fits: pd.DataFrame


@dataclass(frozen=True)
class LastMove:
    """The settings whose score a page last showed, and those that it showed before them."""

    splits: Hashable
    """Scores are compared only while the test rows stay the same."""
    after: Settings
    before: Settings | None = None


@dataclass(slots=True)
class LessonProgress:
    settings_before: Settings | None = None
    """What to return to on leaving the lessons."""
    guesses: dict[str, int] = field(default_factory=dict)


def _usual_strategies() -> list[str]:
    usual = [PAPERS_STRATEGY.name, "pn", "u-dropped", "candidates", "none", "oracle"]
    return usual + [strategy.name for strategy in user_code().strategies]


def _one_of_each_family() -> list[str]:
    return [name for name in METHODS if name in {family.example for family in FAMILIES}]


@dataclass(slots=True)
class Selectors:
    """Choices that belong to one page. An empty one stands for the first option.

    Those that start with an experiment page's address travel in its links, under these names.
    """

    sensitivity_view: str = "curve"
    sensitivity_method: str = ""
    sensitivity_metric: str = ""
    sensitivity_parameter: str = ALPHA.name
    sensitivity_x: str = TAU_HIGH.name
    sensitivity_y: str = TAU_LOW.name
    sensitivity_datasets: list[str] = field(default_factory=list)
    ablation_view: str = "maps"
    ablation_strategies: list[str] = field(default_factory=_usual_strategies)
    ablation_equal: bool = False
    ablation_leader: str = PAPERS_STRATEGY.name
    ablation_rival: str = "pn"
    ablation_x: str = FALSE_CANDIDATES.name
    ablation_y: str = TRAIN_SIZE.name
    compare_methods: list[str] = field(default_factory=_one_of_each_family)
    compare_reference: str = PAPERS_METHOD.name
    compare_papers_setup: bool = False
    compare_tuned: bool = False
    compare_costly: list[str] = field(default_factory=list)
    beta_when_on: float = BETA.default
    """What the Ablation page's propagation switch returns to."""
    sidebar_panel: str = "model"
    playground_left: str = PAPERS_METHOD.name
    playground_right: str = "proden"
    results_method: str = ""
    results_makes_candidates: bool | None = None
    """None until the visitor has said."""
    lift_dataset: str | None = None
    lift_label: int | None = None
    lift_ratio: float = LIFT_RATIO.default
    file_parts: dict[str, Hashable] = field(default_factory=dict)
    """The part of an opened result file that each selector shows."""
