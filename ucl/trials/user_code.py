"""Users' partition rules and stages, as values that a model or a dataset can hold.

They travel as objects. A name in a link, a lesson or a result file is never imported.
"""

import uuid
from dataclasses import dataclass, field
from typing import Any

from ucl._formats.names import as_plain, name_of_value
from ucl.stages.strategies import STRATEGIES, Rule, Strategy, as_strategy, blind_strategies, is_oracle
from ucl.trials.methods import Method

NAME_SEPARATOR = ":"
"""As in module:Class. No built-in name has it."""
NOTEBOOK = "notebook"
"""Stands for the module of the code that `ucl.explore` is given."""
OF_ONE_CALL = "of one call "
"""Starts the fingerprint of code that has no file, so that no later run can tell whether it is the same."""
USER_PARTS = ("candidate_maker", "disambiguator", "clustering")
"""The settings that the pages and the commands let a `UserPart` fill."""


@dataclass(frozen=True)
class UserPart:
    """A user's function or object as the value of a setting, such as the clustering."""

    setting: str
    name: str
    title: str
    value: Any = field(compare=False)
    fingerprint: str
    """Differs between any two that might give different results."""


@dataclass(frozen=True)
class UserStrategy(Strategy):
    fingerprint: str


@dataclass(frozen=True)
class UserCode:
    """What the person who started the dashboard or a command has given it."""

    methods: tuple[Method, ...] = ()
    strategies: tuple[UserStrategy, ...] = ()
    parts: tuple[UserPart, ...] = ()

    def parts_for(self, setting: str) -> dict[str, UserPart]:
        return {part.name: part for part in self.parts if part.setting == setting}

    @property
    def rivals(self) -> dict[str, Method | UserStrategy | UserPart]:
        """All that can be compared with other methods, by name. A rule or a stage is compared as UCL with it."""
        stages = [part for part in self.parts if part.setting != "candidate_maker"]
        everything: list[Method | UserStrategy | UserPart] = [*self.methods, *self.strategies, *stages]
        return {each.name: each for each in everything}


NO_USER_CODE = UserCode()


def offered_strategies(has_truth: bool, user_code: UserCode) -> list[Strategy]:
    return [*(STRATEGIES if has_truth else blind_strategies()).values(), *user_code.strategies]


def as_partition(value: str | Strategy | Rule) -> str | Strategy:
    """Return a built-in strategy's name, or a notebook's rule under a name that no built-in one has."""
    strategy = as_strategy(value)
    if isinstance(strategy, UserStrategy):
        return strategy
    if strategy in STRATEGIES.values():
        return strategy.name
    return user_strategy(strategy, f"{NAME_SEPARATOR}{strategy.name}", strategy.title, new_fingerprint())


def user_strategy(strategy: Strategy, name: str, title: str, fingerprint: str) -> UserStrategy:
    if is_oracle(strategy):
        raise ValueError(f"{title} asks for true labels, which a rule is never given. Remove that parameter.")
    return UserStrategy(name, title, strategy.explanation, strategy.rule, fingerprint, ignores=strategy.ignores)


def user_part(setting: str, value: Any) -> UserPart:
    """Return a notebook's function or object as the value of a setting."""
    return UserPart(setting, name_of_value(value), name_of_value(value), value, new_fingerprint())


def new_fingerprint() -> str:
    """A notebook may redefine a function or a class under the same name, so no two of its calls share one."""
    return OF_ONE_CALL + uuid.uuid4().hex


def plain(value: Any) -> Any:
    """Return a value as a file holds it: a user's object by its name, and no array, which may hold her rows."""
    if isinstance(value, UserPart | Strategy):
        return value.name
    return "…" if getattr(value, "ndim", 0) else as_plain(value)
