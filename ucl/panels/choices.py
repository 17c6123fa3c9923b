"""All that a visitor has chosen, as one frozen record. A panel's value follows from this alone."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, fields, replace
from typing import Any, Protocol, TypeVar

from ucl._numerics.arrays import IntArray
from ucl._parameters import ALPHA, BETA, FALSE_CANDIDATES, LIFT_RATIO, TAU_HIGH, TAU_LOW, TRAIN_SIZE
from ucl.datasets.record import UNKNOWN, Dataset
from ucl.experiments.results import Results
from ucl.stages.strategies import PAPERS_STRATEGY
from ucl.trials.methods import FAMILIES, METHODS, PAPERS_METHOD
from ucl.trials.preparation import can_be_drawn, usual_settings
from ucl.trials.settings import UPLOAD, Settings

Changes = Mapping[str, Any]
"""New values for fields of `Choices` or of its `Settings`, by name."""
Review = Mapping[int, tuple[str, bool]]
"""The checked rows in the order of checking, each with its class's name and whether it was picked at random."""

DRAWING = "drawing"
"""The name of the dataset that `Choices.drawing` holds."""
FILE_PREFIX = 8
"""An upload's id starts with this many characters of its file's digest."""
SETTING_NAMES = frozenset(part.name for part in fields(Settings))
USUAL_STRATEGIES = (PAPERS_STRATEGY.name, "pn", "none")
"""The paper's three."""
_EXAMPLES = {PAPERS_METHOD.classifier, *(family.example for family in FAMILIES)}
USUAL_METHODS = tuple(name for name in METHODS if name in _EXAMPLES)
"""One of each family, and UCL's nearest rival, which is its own classifier."""
REPEATS = frozenset(f"{page}_repeats" for page in ("sensitivity", "ablation", "compare", "results"))
NO_SELECTION: Changes = {"sample": None, "item": None, "group": None}
NO_REVIEW_FILTERS: Changes = {
    "review_search": "",
    "review_label": UNKNOWN,
    "review_only_flagged": False,
    "review_rows": None,
}
OTHER_ROWS: Changes = {
    **NO_SELECTION,
    **NO_REVIEW_FILTERS,
    "focus": None,
    "review_skipped": frozenset(),
    "review_reopened": None,
    "review_page": 0,
}
"""Forgets all that refers to a row or a class by its number."""


@dataclass(frozen=True, eq=False)
class Group:
    """Rows picked by a lasso, a prototype or a confusion cell."""

    title: str
    rows: IntArray
    is_held_out: bool = False
    """Whether they are rows of the trial's pool, which the model on the maps was not trained on."""
    is_of_one_fit: bool = False
    """Whether the group means nothing under other settings, as a prototype's members don't."""


@dataclass(frozen=True, eq=False)
class ResultFile:
    name: str
    studies: Sequence[Results]


class OwnData(Protocol):
    """A file that the visitor has uploaded."""

    id: str
    number: int
    name: str
    digest: str
    options: dict[str, Any]
    stored_key: str

    def content(self) -> bytes: ...

    def read(self) -> Dataset: ...


SomeOwnData = TypeVar("SomeOwnData", bound=OwnData)


def find_upload(uploads: Sequence[SomeOwnData], wanted_id: str) -> SomeOwnData | None:
    """Return the upload with this id, or else the same file as it has been corrected since.

    An empty id finds the first.
    """
    of_same_file = [upload for upload in uploads if upload.id.startswith(wanted_id[:FILE_PREFIX])]
    return min(of_same_file, key=lambda upload: upload.id != wanted_id, default=None)


class PinnedRun(Protocol):
    @property
    def title(self) -> str: ...

    @property
    def settings(self) -> Settings: ...

    @property
    def upload(self) -> OwnData | None: ...

    @property
    def drawing(self) -> str: ...


@dataclass(frozen=True)
class Choices:
    settings: Settings = field(default_factory=lambda: usual_settings("fashion"))
    settings_before: Settings | None = None
    """Those at which the sliders last rested."""
    baseline: Settings | None = None
    """Those of the pinned run from which changes are measured, in place of `settings_before`."""
    changes: bool = False
    """Whether maps show what differs from the baseline."""
    are_settings_taught: bool = False
    """Whether the settings are a lesson's or a scenario's, which must not follow the visitor to other data."""
    notices: tuple[str, ...] = ()
    """Shown until the settings next change."""

    focus: int | None = None
    sample: int | None = None
    item: int | None = None
    """A held-out row that is being looked at, as a row of the trial's pool."""
    group: Group | None = None
    drawing: str = ""
    upload_id: str = ""
    """Which of the visitor's files this tab shows. It is empty until the tab has shown one."""
    intro: bool = True
    is_returning: bool = False
    """Whether the page offers to go on with the work of an earlier visit."""
    large: bool = False

    story_step: int = 0
    story_guess: int | None = None
    lesson: str = ""
    revealed: bool = False
    guess: int | None = None
    settings_before_lessons: Settings | None = None

    # Each field of this group starts with a page's address, and travels in that page's links under its own name.
    # An empty one stands for its menu's first option.
    sensitivity_view: str = "curve"
    sensitivity_method: str = ""
    sensitivity_metric: str = ""
    sensitivity_parameter: str = ALPHA.name
    sensitivity_x: str = TAU_HIGH.name
    sensitivity_y: str = TAU_LOW.name
    sensitivity_datasets: tuple[str, ...] = ()
    sensitivity_repeats: int = 0
    """How often the page's studies are repeated under further seeds; 0 for as often as is cheap."""
    sensitivity_why: str = ""
    """The row of the table whose change is explained; by default, that of the largest."""
    ablation_view: str = "maps"
    ablation_strategies: tuple[str, ...] = USUAL_STRATEGIES
    ablation_repeats: int = 0
    ablation_changes: bool = False
    ablation_leader: str = PAPERS_STRATEGY.name
    ablation_rival: str = "pn"
    ablation_x: str = FALSE_CANDIDATES.name
    ablation_y: str = TRAIN_SIZE.name
    compare_methods: tuple[str, ...] = USUAL_METHODS
    compare_reference: str = PAPERS_METHOD.name
    compare_papers_setup: bool = False
    compare_tuned: bool = False
    compare_select_by: str = ""
    compare_across: str = ""
    compare_repeats: int = 0
    compare_why: str = ""
    compare_costly: tuple[str, ...] = ()
    lift_dataset: str = ""
    lift_label: int = 0
    lift_ratio: float = LIFT_RATIO.default
    playground_preset: str = "islands"
    """The ready-made drawing that stands until the visitor has one of her own."""
    playground_left: str = PAPERS_METHOD.name
    playground_right: str = "proden"
    playground_point: str = ""
    """The place on the board that is being classified, as "x,y"."""
    results_method: str = ""
    results_repeats: int = 0
    results_makes_candidates: bool | None = None
    """None until the visitor has said."""

    beta_when_on: float = BETA.default
    """What the Ablation page's propagation switch returns to."""
    result_id: str = ""
    """The name and digest of the result file that the experiment pages show."""
    file_study: int = 0
    file_reference: str = ""
    file_measure: str = ""

    review_search: str = ""
    review_label: int = UNKNOWN
    review_only_flagged: bool = False
    review_rows: frozenset[int] | None = None
    """The rows that the visitor has picked out for review, if she has."""
    review_skipped: frozenset[int] = frozenset()
    review_reopened: tuple[int, bool] | None = None
    """The row that the visitor has just reopened in her list of checks, and whether it had been picked at random."""
    review_page: int = 0

    # The visitor's workspace holds these for all her tabs.
    uploads: tuple[OwnData, ...] = ()
    """Those with one true label a row, the last used first."""
    upload: OwnData | None = None
    """The one that `upload_id` names."""
    multi_label_upload: OwnData | None = None
    result_file: ResultFile | None = None
    """The one that `result_id` names, unless the server no longer has it."""
    pins: tuple[PinnedRun, ...] = ()
    reviews: Mapping[str, Review] = field(default_factory=dict)

    def value_of(self, name: str) -> Any:
        return getattr(self.settings if name in SETTING_NAMES else self, name)

    def all_values(self) -> Mapping[str, Any]:
        """Return `value_of` every name at once."""
        return vars(self) | vars(self.settings)

    def with_changes(self, **changes: Any) -> "Choices":
        """Return a copy with changes to its fields or to its settings', less any selection that they make void."""
        of_settings = {name: changes.pop(name) for name in SETTING_NAMES & set(changes)}
        old, new = self.settings, changes.pop("settings", self.settings).with_changes(**of_settings)
        voided: dict[str, Any] = {"notices": ()} if new != old else {}
        is_redrawn = new.dataset == DRAWING and changes.get("drawing", self.drawing) != self.drawing
        is_other_file = new.dataset == UPLOAD and changes.get("upload_id", self.upload_id) != self.upload_id
        if is_redrawn or is_other_file or (new.dataset, new.subsample) != (old.dataset, old.subsample):
            voided |= OTHER_ROWS
        elif can_be_drawn(new.dataset) and _drawn_by(new) != _drawn_by(old):
            voided |= NO_SELECTION
        elif new != old and self.group is not None and self.group.is_of_one_fit:
            voided["group"] = None
        return replace(self, settings=new, **voided | changes)


def _drawn_by(settings: Settings) -> tuple[float, ...]:
    """Return the settings that decide which rows are drawn for the maps."""
    return settings.train_size, settings.seed, settings.imbalance


CHOICE_NAMES = SETTING_NAMES | {part.name for part in fields(Choices)}
