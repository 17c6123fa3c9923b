"""Widgets bound to the visitor's state. The state is the only owner of a value; a widget shows it and reports moves."""

from collections.abc import Callable, Mapping
from typing import Any

import streamlit as st

from ucl.dashboard.state import change, session
from ucl.experiments.parameters import OVERLAP, PARAMETERS


def bind(key: str, value: Any, report: Callable[[Any], None]) -> dict[str, Any]:
    """The arguments that make a widget show `value` and call `report` with its new one."""
    # Writing an equal value would snatch a slider from a hand that is already dragging it again.
    if key not in st.session_state or st.session_state[key] != value:
        st.session_state[key] = value
    return {"key": key, "on_change": lambda: report(st.session_state[key])}


def field(name: str, place: str = "sidebar") -> dict[str, Any]:
    """Bind a widget to a field of the settings or of the view."""
    own = session()
    value = getattr(own.view if hasattr(own.view, name) else own.settings, name)
    return bind(f"{place}-{name}", value, lambda new: change(**{name: new}))


def remembered(key: str, default: Any, options: Any = None) -> dict[str, Any]:
    """Bind a widget that belongs to one page, so that it keeps its value while the visitor is elsewhere."""
    memory = session().memory
    value = memory.get(key, default)
    if options is not None:
        value = (
            [own for own in value if own in options]
            if isinstance(value, list)
            else value
            if value in options
            else default
        )
    return bind(key, value, lambda new: memory.update({key: new}))


def slider(name: str, place: str = "sidebar", disabled: bool = False, high: float | None = None) -> None:
    parameter = PARAMETERS.get(name, OVERLAP)
    value = getattr(session().settings, name)
    shared: dict[str, Any] = {"help": parameter.help, "disabled": disabled}
    if parameter.stops:
        st.select_slider(
            parameter.label,
            sorted({*parameter.stops, value}),
            format_func="{:g}".format,
            **shared,
            **field(name, place),
        )
        return
    top = parameter.high if high is None else high
    if value is None:  # ε, before it has been chosen
        value = parameter.low
    binding = bind(f"{place}-{name}", min(value, top), lambda new: change(**{name: round(new, 4)}))
    st.slider(parameter.label, parameter.low, top, step=parameter.step, **shared, **binding)


def choice(label: str, name: str, titles: Mapping[str, str], place: str = "sidebar", **options: Any) -> None:
    st.segmented_control(
        label, list(titles), format_func=titles.__getitem__, required=True, **options, **field(name, place)
    )


def select(label: str, key: str, titles: Mapping[Any, str], default: Any = None, **options: Any) -> Any:
    """A page's own drop-down list."""
    binding = remembered(key, next(iter(titles)) if default is None else default, titles)
    return st.selectbox(label, list(titles), format_func=titles.__getitem__, **options, **binding)
