"""The one record from which the cache keys, the URL and the exported script all follow."""

from dataclasses import dataclass, field, replace
from enum import StrEnum
from typing import Any, Protocol

from ucl._formats.names import as_plain
from ucl._parameters import (
    ADAPT_KERNEL,
    ALPHA,
    AMBIGUOUS_SHARE,
    BALANCE,
    BETA,
    BLEND,
    CLUSTERING,
    COOCCURRENCE,
    EPSILON,
    EQUAL_PROTOTYPES,
    FALSE_CANDIDATES,
    LEAVE_OUT,
    LOOK_ALIKE,
    N_FOLDS,
    N_NEIGHBORS,
    NOISE,
    OVERLAP,
    PREPROCESSING,
    RHO,
    RIDGE,
    SEED,
    SIGMA,
    SOLVER,
    TAU_HIGH,
    TAU_LOW,
    TRAIN_SIZE,
)
from ucl.stages.strategies import PAPERS_STRATEGY, STRATEGIES, Strategy, cuts_of

UPLOAD = "upload"
STUDY_SETTINGS = ("equal_prototypes", "arguments", "tuning")
CANDIDATE_SETTINGS = ("p", "r", "epsilon", "look_alike", "noise", "candidate_maker")
"""Those by which candidates are made from labels."""
USER_PARTS = ("candidate_maker", "disambiguator", "clustering")
"""The settings that may hold a `UserPart`."""
_USUAL_EPSILON = 0.5


class NamedMethod(Protocol):
    """All that the settings need of a user's `Method`, which is itself built from settings."""

    @property
    def name(self) -> str: ...


@dataclass(frozen=True)
class UserPart:
    """A user's function or object in the place of propagation, the clustering, or the making of candidates."""

    setting: str
    """The one of `USER_PARTS` that can hold it."""
    name: str
    title: str
    value: Any = field(compare=False)
    fingerprint: str
    """Differs between any two that might give different results."""


class CandidateKind(StrEnum):
    """How false candidates are chosen."""

    EVEN = "even"
    LOOK_ALIKE = "look-alike"
    PARTNER = "partner"


CANDIDATE_KINDS = {
    CandidateKind.EVEN: "At random",
    CandidateKind.LOOK_ALIKE: LOOK_ALIKE.title,
    CandidateKind.PARTNER: "Fixed partner",
}


@dataclass(frozen=True)
class Settings:
    """Its defaults are those of the commands, of result files and lessons, and of version 1 links."""

    dataset: str = "glass"
    overlap: float = OVERLAP.default
    p: float = AMBIGUOUS_SHARE.default
    r: int = FALSE_CANDIDATES.default
    epsilon: float | None = EPSILON.default
    look_alike: bool = LOOK_ALIKE.default
    noise: float = NOISE.default
    candidate_maker: str | UserPart = ""
    """If given, it makes the candidates in place of the five settings above."""
    subsample: bool = True
    """Whether data too large to be live is cut down."""
    truth: bool = True
    """Whether true labels are shown. If not, they are used only to make the candidates."""
    preprocessing: str = PREPROCESSING.default
    seed: int = SEED.default
    n_folds: int = N_FOLDS.default
    train_size: int = TRAIN_SIZE.default

    method: str | NamedMethod = "ucl"
    """A built-in one by its name, or a user's as an object. So too the partition."""
    n_neighbors: int = N_NEIGHBORS.default
    sigma: float = SIGMA.default
    beta: float = BETA.default
    tau_high: float = TAU_HIGH.default
    tau_low: float = TAU_LOW.default
    alpha: float = ALPHA.default
    rho: float = RHO.default
    ridge: float | str = RIDGE.default
    disambiguator: str | UserPart = ""
    """If given, it takes the place of propagation."""
    partition: str | Strategy = PAPERS_STRATEGY.name
    rule_arguments: tuple[tuple[str, Any], ...] = ()
    """Values for users' rules' own parameters, each under a name such as mine:rule.margin, in sorted order."""
    clustering: str | UserPart = CLUSTERING.default
    classifier: str = "sure"
    solver: str = SOLVER.default
    blend: bool = BLEND.default
    cooccurrence: bool = COOCCURRENCE.default
    leave_out: bool = LEAVE_OUT.default
    balance: bool = BALANCE.default
    adapt_kernel: bool = ADAPT_KERNEL.default

    # Only studies set these.
    equal_prototypes: bool = EQUAL_PROTOTYPES.default
    arguments: tuple[tuple[str, Any], ...] = ()
    """Further arguments of the method's estimator, as names and values."""
    tuning: tuple[tuple[str, tuple[Any, ...]], ...] = ()
    """Arguments to choose within each fold, as names and the values to try."""

    @property
    def candidate_kind(self) -> CandidateKind:
        if self.epsilon is not None:
            return CandidateKind.PARTNER
        return CandidateKind.LOOK_ALIKE if self.look_alike else CandidateKind.EVEN

    def with_candidate_kind(self, kind: CandidateKind) -> "Settings":
        if kind is CandidateKind.PARTNER:
            return self.with_changes(
                candidate_maker="", epsilon=_USUAL_EPSILON if self.epsilon is None else self.epsilon
            )
        return self.with_changes(candidate_maker="", epsilon=None, look_alike=kind is CandidateKind.LOOK_ALIKE)

    @property
    def has_papers_cuts(self) -> bool:
        """Whether the regions are those between τl and τh, which the pages can draw and let the visitor drag."""
        return self.partition == PAPERS_STRATEGY.name

    @property
    def has_two_cuts(self) -> bool:
        """Whether the strategy uses both τl and τh, so that they must stay in order."""
        strategy = STRATEGIES.get(self.partition) if isinstance(self.partition, str) else self.partition
        return strategy is None or len(cuts_of(strategy)) == 2

    def by_name(self) -> "Settings":
        """As a file or a table holds them: with names in place of a user's objects."""
        objects = {name: getattr(self, name) for name in ("method", "partition", *USER_PARTS)}
        names: dict[str, Any] = {name: value.name for name, value in objects.items() if not isinstance(value, str)}
        values = {name: as_plain(getattr(self, name)) for name in ("arguments", "rule_arguments", "tuning")}
        return replace(self, **names, **values)

    def with_rule_argument(self, name: str, value: Any) -> "Settings":
        """With None, the parameter returns to its default."""
        kept = dict((*self.rule_arguments, (name, value)))
        return replace(
            self, rule_arguments=tuple((each, kept[each]) for each in sorted(kept) if kept[each] is not None)
        )

    def with_changes(self, **changes: Any) -> "Settings":
        """A copy with changes. A threshold that passes the other takes it along, and ε excludes r and look-alikes."""
        new = replace(self, **changes)
        if new.tau_low > new.tau_high and new.has_two_cuts:
            meeting = new.tau_high if "tau_high" in changes else new.tau_low
            new = replace(new, tau_low=meeting, tau_high=meeting)
        if new.epsilon is not None and (new.r != 1 or new.look_alike):
            new = replace(new, r=1, look_alike=False) if "epsilon" in changes else replace(new, epsilon=None)
        return new
