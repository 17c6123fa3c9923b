"""What makes a function a panel: it says which choices it reads."""

from collections.abc import Callable, Set
from dataclasses import dataclass
from enum import Enum
from typing import Any

from ucl.panels.choices import CHOICE_NAMES, REPEATS, Choices
from ucl.panels.values import Value
from ucl.panels.view import Needs, View
from ucl.trials.methods import SWITCHES
from ucl.trials.specs import CANDIDATE_SETTINGS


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
