"""A slider, as assets/web/sliders.js builds it."""

from typing import Any

from ucl._parameters import Parameter


def describe_slider(
    parameter: Parameter[Any], first: Any, high: float | None = None, unset: float | None = None
) -> dict[str, Any]:
    """`high` shortens the range, where the data can't use all of it. `unset` is shown while the setting is unset."""
    shape = {"low": parameter.low, "high": high or parameter.high, "step": parameter.step, "stops": parameter.stops}
    words = {"label": parameter.label, "symbol": parameter.symbol, "explanation": parameter.explanation}
    values = {"first": first, "unset": unset or parameter.default or parameter.low}
    return {"name": parameter.name} | shape | words | values
