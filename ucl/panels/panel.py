"""What a panel is: a function of a `View` of the visitor's choices, which says which of them it reads."""

from collections.abc import Callable, Hashable, Set
from dataclasses import dataclass, field, replace
from enum import Enum
from typing import Any, TypeVar

import numpy as np

from ucl._numerics.arrays import BoolArray, FloatArray, IntArray
from ucl._numerics.distances import distances
from ucl._numerics.sampling import sample_rows
from ucl._runtime.environment import cached
from ucl._runtime.jobs import JobBoard
from ucl._runtime.lazy import lazy
from ucl._runtime.local_modules import describe_error
from ucl.datasets.record import Dataset, content_key
from ucl.embedding.layout_store import Layouts
from ucl.panels.choices import CHOICE_NAMES, NO_SELECTION, REPEATS, Choices, Group
from ucl.panels.sources import source_of
from ucl.panels.values import Value
from ucl.stages.graph import neighbour_graph
from ucl.stages.propagation import propagate
from ucl.stages.strategies import PAPERS_STRATEGY, as_strategy, is_oracle
from ucl.trials.live import LiveTrial, StageResults
from ucl.trials.methods import SWITCHES
from ucl.trials.settings import Settings
from ucl.trials.specs import CANDIDATE_SETTINGS, Splitting
from ucl.trials.user_code import NO_USER_CODE, UserCode, UserStrategy

T = TypeVar("T")
_MOST_ROWS = 1200


@dataclass(frozen=True)
class Host:
    """What the program that shows panels provides for them."""

    layouts: Layouts
    jobs: JobBoard = field(default_factory=JobBoard)
    user_code: UserCode = NO_USER_CODE
    visitor: Hashable = "visitor"
    """The owner of the layouts of uploaded data."""
    link_to: Callable[[Choices], str] = lambda _: "/"
    """Returns the address, from the server's root, at which the present page shows these choices."""
    is_hurried: Callable[[], bool] = lambda: False
    """Returns whether a slider is being dragged, or visitors' moves are queueing for a worker."""
    is_live: bool = True
    """False where panels are computed beforehand, and nothing will answer a click on them."""


@dataclass
class Needs:
    """What one value depends on beside the choices. It fills up while the value is computed."""

    watched: list[tuple[Callable[[], Any], Any]] = field(default_factory=list)
    files: dict[str, Callable[[], bytes]] = field(default_factory=dict)
    """How to make each file that the browser may fetch for the value's charts, by name."""
    is_unfinished: bool = False
    """Whether the value shows work that is still running."""
    is_previewed: bool = False
    """Whether the browser can redraw the value's chart by itself while the confidences or the cuts move."""

    def has_news(self) -> bool:
        return any(read() != seen for read, seen in self.watched)


@dataclass(eq=False)
class View:
    choices: Choices
    host: Host
    needs: Needs = field(default_factory=Needs)
    follows_sliders: bool = True
    """False for a view of other settings than the visitor's own."""

    def watch(self, read: Callable[[], T]) -> T:
        """Return `read()`, and have the panel computed again once that changes."""
        seen = read()
        self.needs.watched.append((read, seen))
        return seen

    def showing(self, settings: Settings, **changes: Any) -> "View":
        """Return the view of other settings. Its selection stays only if its rows are the same."""
        has_same_rows = all(getattr(settings, name) == getattr(self.settings, name) for name in _OF_ROWS)
        kept = changes if has_same_rows else {**NO_SELECTION, **changes}
        follows_sliders = self.follows_sliders and settings == self.settings
        return View(replace(self.choices, settings=settings, **kept), self.host, self.needs, follows_sliders)

    @property
    def settings(self) -> Settings:
        return self.choices.settings

    @lazy
    def source(self) -> Dataset:
        return source_of(self.choices)

    @lazy
    def chosen_trial(self) -> LiveTrial:
        """The trial of exactly the chosen settings. Unlike `trial`, it is made without running a user's rule."""
        return LiveTrial(self.source, self.settings)

    @lazy
    def strategy_problem(self) -> str:
        """Why the chosen partition strategy gives no regions on this data; empty if it does."""
        trial = self.chosen_trial
        if is_oracle(as_strategy(self.settings.partition)) and trial.pool.y is None:
            return "The oracle needs true labels."
        if isinstance(self.settings.partition, UserStrategy):
            try:
                _ = trial.stages.regions
            except Exception as error:  # a user's code may raise anything
                return f"This rule failed. {describe_error(error)}"
        return ""

    @lazy
    def trial(self) -> LiveTrial:
        """The chosen trial, or that with the paper's strategy if the chosen strategy has a problem."""
        chosen = self.chosen_trial
        return chosen.with_settings(partition=PAPERS_STRATEGY.name) if self.strategy_problem else chosen

    @property
    def blind_trial(self) -> LiveTrial:
        """`trial` without any oracle, for results that a visitor takes away, which no true label may shape."""
        if is_oracle(as_strategy(self.trial.settings.partition)):
            return self.trial.with_settings(partition=PAPERS_STRATEGY.name)
        return self.trial

    @property
    def data(self) -> Dataset:
        """The rows that the maps show."""
        return self.chosen_trial.data

    @property
    def candidates(self) -> BoolArray:
        return self.chosen_trial.candidates

    @property
    def stages(self) -> StageResults:
        return self.trial.stages

    @property
    def regions(self) -> IntArray:
        return self.stages.regions

    @property
    def has_truth(self) -> bool:
        return self.chosen_trial.pool.y is not None

    @property
    def has_draws(self) -> bool:
        """Whether training sets are drawn from a large pool, rather than cross-validated."""
        return self.chosen_trial.splitting is Splitting.DRAWS

    @lazy
    def focus(self) -> int:
        """The class in focus: the chosen one, or that of the followed row, or else the one with most candidates."""
        chosen = self.choices.focus
        if chosen is not None and chosen < len(self.data.class_names):
            return chosen
        if self.sample is not None:
            return _likely_class(self.chosen_trial, self.sample)
        return int(self.candidates.sum(axis=0).argmax())

    @property
    def focus_name(self) -> str:
        return self.data.class_names[self.focus]

    @property
    def sample(self) -> int | None:
        """The row that is being followed, if the data has it."""
        row = self.choices.sample
        return row if row is not None and row < len(self.data.X) else None

    @property
    def followed(self) -> int:
        """The row that the pages tell of: the visitor's, or else an example of the class in focus."""
        return _telling_row(self.chosen_trial, self.focus) if self.sample is None else self.sample

    @property
    def item(self) -> int | None:
        """The held-out row that is being looked at, if the pool has it."""
        row = self.choices.item
        return row if row is not None and row < len(self.chosen_trial.pool.X) else None

    @property
    def group(self) -> Group | None:
        """The selected rows, if the data has them all."""
        group = self.choices.group
        if group is None:
            return None
        return group if group.rows.max() < len((self.chosen_trial.pool if group.is_held_out else self.data).X) else None


_OF_ROWS = ("dataset", "train_size", "seed", "subsample", "imbalance")


def _usual_confidence(trial: LiveTrial, rows: IntArray) -> FloatArray:
    """Propagate at the usual settings, to choose the row and the class that the pages tell of.

    That choice then stays the same while sliders move, and uses no true label.
    """
    return propagate(neighbour_graph(trial.stages.X[rows]), trial.candidates[rows])


def _likely_class(trial: LiveTrial, row: int) -> int:
    def choose() -> int:
        gaps = distances(trial.stages.X[[row]], trial.stages.X)[0]
        rows = np.union1d(np.argsort(gaps, kind="stable")[:_MOST_ROWS], [row])
        return int(_usual_confidence(trial, rows)[np.searchsorted(rows, row)].argmax())

    return cached(("likely class", content_key(trial.data), trial.preprocessing, row), choose)


def _telling_row(trial: LiveTrial, label: int) -> int:
    """Return the row whose confidence in this class rises most in propagation."""

    def choose() -> int:
        rows = np.union1d(sample_rows(len(trial.X), _MOST_ROWS, 0), [trial.candidates[:, label].argmax()])
        candidates = trial.candidates[rows]
        rise = _usual_confidence(trial, rows)[:, label] - 1 / candidates.sum(axis=1)
        return int(rows[np.where(candidates[:, label], rise, -np.inf).argmax()])

    return cached(("telling row", content_key(trial.data), trial.preprocessing, label), choose)


class Step(frozenset[str], Enum):
    """How far into the method a panel looks. Each step is the set of choices that it and those before it depend on."""

    DATA = frozenset(
        {"dataset", "upload", "drawing", "overlap", "subsample", "truth", "preprocessing", "seed", "train_size"}
    ).union(CANDIDATE_SETTINGS, {"imbalance"})
    GRAPH = DATA | {"n_neighbors", "sigma", "solver"}
    PROPAGATION = GRAPH | {"beta", "disambiguator"}
    PARTITION = PROPAGATION | {"tau_high", "tau_low", "partition", "rule_arguments"}
    PROTOTYPES = PARTITION | {"rho", "clustering", "equal_prototypes"}
    FEATURES = PROTOTYPES | {"alpha"}
    CLASSIFIER = FEATURES | {"method", "classifier", "ridge", "n_folds", *SWITCHES}
    STUDY = CLASSIFIER | REPEATS
    """Many fits. Such a panel waits until the slider has been let go."""


FOCUS = frozenset({"focus", "sample"})
"""Until the visitor chooses a class, the one in focus is that of the row that she follows."""
SELECTION = frozenset({"sample", "item", "group"})
MAP = FOCUS | SELECTION
"""What a map of one class reads beside its step."""
FOLLOWED = MAP | {"intro"}
"""What a map reads that marks the example row while the visitor follows none of her own."""


@dataclass(frozen=True, eq=False)
class Panel:
    name: str
    compute: Callable[..., Value]
    reads: Set[str] | Callable[..., Set[str]]

    def __call__(self, view: View, *arguments: Any) -> Value:
        return self.compute(view, *arguments)

    def value_noting_needs(self, view: View, *arguments: Any) -> Value:
        """Compute the value, and leave in `view.needs` what it alone depends on beside the choices."""
        view.needs = Needs()
        return self.compute(view, *arguments)

    def names_read(self, choices: Choices, *arguments: Any) -> Set[str]:
        return self.reads(choices, *arguments) if callable(self.reads) else self.reads


def panel(reads: Set[str] | Callable[..., Set[str]], name: str = "") -> Callable[[Callable[..., Value]], Panel]:
    """Make a panel of a function from a `View`, and any arguments that its page adds, to a `Value`.

    `reads` holds the names of all the choices that the value depends on. Where those depend on the choices in turn, it
    is a function of the choices and the arguments. Fading, recomputing and the sidebar's controls follow from it.
    """
    if not callable(reads) and not reads <= CHOICE_NAMES:
        raise ValueError(f"A panel can read only fields of Choices and Settings; got {sorted(reads - CHOICE_NAMES)}.")
    return lambda compute: Panel(name or compute.__name__.replace("_", "-"), compute, reads)
