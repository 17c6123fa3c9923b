"""What the person who started the dashboard named on its command line. Nothing that a visitor sends can change it."""

from typing import Any

from ucl._parameters import Parameter
from ucl.experiments.setup.rule_parameters import sliders_of
from ucl.experiments.setup.user_code import NO_USER_CODE, UserCode
from ucl.panels.choices import USUAL_METHODS, USUAL_STRATEGIES, Choices
from ucl.stages.strategies import STRATEGIES, Strategy

_user_code = NO_USER_CODE
_rule_sliders: dict[str, Parameter[Any]] = {}


def user_code() -> UserCode:
    return _user_code


def offer(code: UserCode) -> None:
    """Call this before the server starts."""
    global _user_code, _rule_sliders
    _user_code, _rule_sliders = code, sliders_of(code.strategies)


def rule_sliders() -> dict[str, Parameter[Any]]:
    """Return a slider for each of the user's rules' own parameters, by its key in `Settings.rule_arguments`."""
    return _rule_sliders


def offered_strategies() -> dict[str, Strategy]:
    return {**STRATEGIES, **{strategy.name: strategy for strategy in _user_code.strategies}}


def starting_choices() -> Choices:
    """Return a new visitor's choices. Ablation and Compare start with the user's own rules and methods switched on."""
    strategies = (*USUAL_STRATEGIES, *(strategy.name for strategy in _user_code.strategies))
    return Choices(ablation_strategies=strategies, compare_methods=(*USUAL_METHODS, *_user_code.rivals))
