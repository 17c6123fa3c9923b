"""Sliders whose values the browser owns, so that a late answer can't move one back."""

from collections.abc import Sequence
from typing import Any

from ucl._parameters import MODEL_PARAMETERS, Parameter
from ucl.dashboard.state.drawing import drawing
from ucl.dashboard.state.moves import apply_moves
from ucl.dashboard.state.session import session
from ucl.dashboard.widgets import component


def _describe(parameter: Parameter[Any], high: float | None = None) -> dict[str, Any]:
    shape = {"low": parameter.low, "high": high or parameter.high, "step": parameter.step, "stops": parameter.stops}
    words = {"label": parameter.label, "symbol": parameter.symbol, "explanation": parameter.explanation}
    return {"name": parameter.name, "isLive": parameter.name in MODEL_PARAMETERS} | shape | words


def model_values() -> dict[str, float]:
    return {name: getattr(drawing().snapshot.settings, name) for name in MODEL_PARAMETERS}


def _mount(key: str, kind: str, sliders: list[dict[str, Any]], values: dict[str, float], **more: Any) -> None:
    data = {"kind": kind, "name": key, "sliders": sliders, "values": values, "token": session().token}
    component.mount(key, data | component.origin() | more, apply_moves)


def slider(parameter: Parameter[Any], place: str, high: float | None = None, value: float | None = None) -> None:
    """`high` shortens its range, where the data can't use all of it. `value` is shown in place of the setting."""
    value = getattr(drawing().snapshot.settings, parameter.name) if value is None else value
    shown = parameter.low if value is None else min(value, high or value)  # ε starts unset
    _mount(f"{place}-{parameter.name}", "sliders", [_describe(parameter, high)], {parameter.name: shown})


def model_sliders(names: Sequence[str]) -> None:
    _mount("sidebar-sliders", "sliders", [_describe(MODEL_PARAMETERS[name]) for name in names], model_values())


def dock(offered: Sequence[str]) -> None:
    """Every page has this. It keeps the live channel open, and on a phone shows one slider beneath the pictures."""
    current = drawing()
    page = {
        "isAllParts": current.is_all_parts,
        "hasParts": current.is_live and bool(current.parts),
        "offered": list(offered),
    }
    _mount("dock", "dock", list(map(_describe, MODEL_PARAMETERS.values())), model_values(), **page)
