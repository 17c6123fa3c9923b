"""Estimators and partition rules that users wrote, as methods and strategies.

They travel inside `Settings` as objects. A name in a link, a lesson or a result file is never imported.
"""

import uuid
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING, Any

from ucl._formats.names import name_of_value
from ucl.experiments.setup.known_methods import PAPERS_METHOD, Method
from ucl.experiments.setup.settings import CANDIDATE_SETTINGS, Settings, UserPart
from ucl.stages.strategies import STRATEGIES, Rule, Strategy, as_strategy, is_oracle

if TYPE_CHECKING:
    from ucl.datasets.record import Dataset

NAME_SEPARATOR = ":"
"""As in module:Class. No built-in name has it."""
NOTEBOOK = "notebook"
"""Stands for the module of the code that `ucl.explore` is given."""


@dataclass(frozen=True, eq=False, kw_only=True)
class UserMethod(Method):
    fingerprint: str
    """Differs between any two estimators that might give different results."""


@dataclass(frozen=True)
class UserStrategy(Strategy):
    fingerprint: str


@dataclass(frozen=True)
class UserCode:
    methods: tuple[UserMethod, ...] = ()
    strategies: tuple[UserStrategy, ...] = ()
    parts: tuple[UserPart, ...] = ()

    def parts_for(self, setting: str) -> dict[str, UserPart]:
        return {part.name: part for part in self.parts if part.setting == setting}

    @property
    def rivals(self) -> dict[str, UserMethod | UserStrategy | UserPart]:
        """All that can be compared with other methods, by name. A rule or a stage is compared as UCL with it."""
        stages = [part for part in self.parts if part.setting not in CANDIDATE_SETTINGS]
        everything: list[UserMethod | UserStrategy | UserPart] = [*self.methods, *self.strategies, *stages]
        return {each.name: each for each in everything}


NO_USER_CODE = UserCode()


def user_method(estimator: Any, name: str, title: str, fingerprint: str) -> UserMethod:
    """Its cost is unknown, and is guessed to be UCL's."""
    return UserMethod(name, title, partial(_copy_to_fit, estimator), PAPERS_METHOD.seconds, fingerprint=fingerprint)


def named_strategy(value: str | Strategy | Rule) -> Strategy:
    """Return a built-in strategy as it is, and a notebook's rule under a name that no built-in one has."""
    strategy = as_strategy(value)
    if isinstance(strategy, UserStrategy) or strategy in STRATEGIES.values():
        return strategy
    if is_oracle(strategy):
        raise ValueError(f"{strategy.name} asks for true labels, which a rule is never given. Remove that parameter.")
    return user_strategy(strategy, f"{NAME_SEPARATOR}{strategy.name}", strategy.title, new_fingerprint())


def as_setting(strategy: Strategy) -> str | Strategy:
    """Settings hold a built-in strategy by its name."""
    return strategy if isinstance(strategy, UserStrategy) else strategy.name


def user_strategy(strategy: Strategy, name: str, title: str, fingerprint: str) -> UserStrategy:
    return UserStrategy(name, title, strategy.explanation, strategy.rule, fingerprint, ignores=strategy.ignores)


def user_part(setting: str, value: Any) -> UserPart:
    """Return a notebook's function or object as the value of a setting."""
    return UserPart(setting, name_of_value(value), name_of_value(value), value, new_fingerprint())


def new_fingerprint() -> str:
    """A notebook may redefine a function or a class under the same name, so no two of its calls share one."""
    return uuid.uuid4().hex


def _copy_to_fit(estimator: Any, settings: Settings, data: "Dataset") -> Any:
    from ucl.models.foreign import seeded_copy  # here, so that the command line starts without scikit-learn

    return seeded_copy(estimator, settings.seed)
