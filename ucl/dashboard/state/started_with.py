"""What the person who started the dashboard named on its command line. Nothing that a visitor sends can change it."""

from ucl.experiments.setup.user_code import NO_USER_CODE, UserCode
from ucl.panels.choices import USUAL_STRATEGIES, Choices
from ucl.stages.strategies import STRATEGIES, Strategy

_user_code = NO_USER_CODE


def user_code() -> UserCode:
    return _user_code


def offer(code: UserCode) -> None:
    """Call this before the server starts."""
    global _user_code
    _user_code = code


def offered_strategies() -> dict[str, Strategy]:
    return {**STRATEGIES, **{strategy.name: strategy for strategy in _user_code.strategies}}


def starting_choices() -> Choices:
    """Return a new visitor's choices. Ablation starts with the user's own rules among its strategies."""
    return Choices(ablation_strategies=(*USUAL_STRATEGIES, *(strategy.name for strategy in _user_code.strategies)))
