"""What the person who started the dashboard named on its command line. Nothing that a visitor sends can change it."""

from ucl.experiments.setup.user_code import NO_USER_CODE, UserCode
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
