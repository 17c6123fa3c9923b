"""What the person who started the dashboard gave it. Nothing that a visitor sends can change that."""

from typing import Any

from ucl._parameters import Parameter
from ucl.panels.choices import USUAL_METHODS, USUAL_STRATEGIES, Choices
from ucl.stages.strategies import STRATEGIES, Strategy
from ucl.trials.axes import sliders_of
from ucl.trials.preparation import usual_settings
from ucl.trials.settings import UPLOAD
from ucl.trials.user_code import NO_USER_CODE, UserCode

_user_code = NO_USER_CODE
_rule_sliders: dict[str, Parameter[Any]] = {}
_has_data = False


def user_code() -> UserCode:
    return _user_code


def offer(code: UserCode, has_data: bool = False) -> None:
    """Call this before the server starts."""
    global _user_code, _rule_sliders, _has_data
    _user_code, _rule_sliders, _has_data = code, sliders_of(code.strategies), has_data


def has_data() -> bool:
    """Return whether the server was started on a notebook's data, which every visitor has as an upload."""
    return _has_data


def rule_sliders() -> dict[str, Parameter[Any]]:
    """Return a slider for each of the user's rules' own parameters, by its key in `Settings.rule_arguments`."""
    return _rule_sliders


def offered_strategies() -> dict[str, Strategy]:
    return {**STRATEGIES, **{strategy.name: strategy for strategy in _user_code.strategies}}


def starting_choices() -> Choices:
    """Return a new visitor's choices. Ablation and Compare start with the user's own rules and methods switched on."""
    strategies = (*USUAL_STRATEGIES, *(strategy.name for strategy in _user_code.strategies))
    choices = Choices(ablation_strategies=strategies, compare_methods=(*USUAL_METHODS, *_user_code.rivals))
    return choices.with_changes(settings=usual_settings(UPLOAD)) if _has_data else choices
