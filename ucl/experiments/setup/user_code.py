"""Estimators and partition rules that users wrote, as methods and strategies.

They travel inside `Settings` as objects. A name in a link, a lesson or a result file is never imported.
"""

from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING, Any

from ucl.experiments.setup.known_methods import PAPERS_METHOD, Method
from ucl.experiments.setup.settings import Settings
from ucl.stages.strategies import Strategy

if TYPE_CHECKING:
    from ucl.datasets.record import Dataset

NAME_SEPARATOR = ":"
"""As in module:Class. No built-in name has it."""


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


NO_USER_CODE = UserCode()


def user_method(estimator: Any, name: str, title: str, fingerprint: str) -> UserMethod:
    """Its cost is unknown, and is guessed to be UCL's."""
    return UserMethod(name, title, partial(_copy_to_fit, estimator), PAPERS_METHOD.seconds, fingerprint=fingerprint)


def _copy_to_fit(estimator: Any, settings: Settings, data: "Dataset") -> Any:
    from ucl.models.foreign import seeded_copy  # here, so that the command line starts without scikit-learn

    return seeded_copy(estimator, settings.seed)
