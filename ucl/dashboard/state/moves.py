"""The sliders' moves. The browser numbers them, and repeats each until it has seen the result."""

from collections.abc import Mapping
from typing import Any

from ucl._parameters import LIFT_RATIO, SLIDERS, TRAIN_SIZE, Parameter
from ucl.dashboard.state.session import change, session

_PARAMETERS: dict[str, Parameter[Any]] = SLIDERS | {TRAIN_SIZE.name: TRAIN_SIZE, LIFT_RATIO.name: LIFT_RATIO}


def apply_moves(message: Mapping[str, Any]) -> None:
    """`message` has the newest move's number, and for each slider that has moved its own number and value.

    Moves come by two routes, so they may arrive twice or late. Those are ignored.
    """
    visitor = session()
    with visitor.lock:
        if int(message["number"]) <= visitor.move:
            return
        moves = message["moves"].items()
        values = {name: _checked(_PARAMETERS[name], value) for name, (number, value) in moves if number > visitor.move}
        visitor.selectors.lift_ratio = values.pop(LIFT_RATIO.name, visitor.selectors.lift_ratio)
        change(**values)
        visitor.move, visitor.jobs.is_dragging = int(message["number"]), bool(message["isDragging"])


def _checked(parameter: Parameter[Any], value: float) -> float:
    if not parameter.low <= value <= parameter.high:
        raise ValueError(f"{parameter.name} must be from {parameter.low} to {parameter.high}; got {value}.")
    return parameter.number_type(value)
