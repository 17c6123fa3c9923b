"""Sliders, whose values the browser owns, so that a late answer can't move one back."""

from collections.abc import Iterable
from typing import Any

from ucl._parameters import MODEL_PARAMETERS, Parameter
from ucl.dashboard.state.session import session
from ucl.dashboard.state.started_with import rule_sliders
from ucl.dashboard.widgets import component
from ucl.panels.presenting import describe_slider


def describe(parameter: Parameter[Any], high: float | None = None, unset: float | None = None) -> dict[str, Any]:
    """The channel brings the values. The first one serves only until it has connected."""
    return describe_slider(parameter, _value_of(parameter), high, unset) | {
        "hasCurve": parameter.name in MODEL_PARAMETERS
    }


def _value_of(parameter: Parameter[Any]) -> Any:
    choices = session().choices
    if parameter.name in rule_sliders():
        return dict(choices.settings.rule_arguments).get(parameter.name, parameter.default)
    return choices.value_of(parameter.name)


def of_the_model() -> dict[str, Parameter[Any]]:
    return MODEL_PARAMETERS | rule_sliders()


def slider(parameter: Parameter[Any], place: str, high: float | None = None, unset: float | None = None) -> None:
    component.mount(f"{place}-{parameter.name}", {"kind": "sliders", "sliders": [describe(parameter, high, unset)]})


def model_sliders(names: Iterable[str]) -> None:
    sliders = [describe(of_the_model()[name]) for name in names]
    component.mount("sidebar-sliders", {"kind": "sliders", "sliders": sliders})
