"""Widgets bound to the visitor's state. The state alone owns a value; a widget shows it and reports moves."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import Any, NamedTuple

import streamlit as st

from ucl._parameters import (
    PREPROCESSING,
    Choice,
    Setting,
)
from ucl.dashboard.state.session import change, session
from ucl.dashboard.widgets import text


class Binding(NamedTuple):
    key: str
    value: Any
    report: Callable[[Any], None]


def field(name: str, place: str) -> Binding:
    """To a field of the settings or of the view."""
    visitor = session()
    value = getattr(visitor.view if hasattr(visitor.view, name) else visitor.settings, name)
    return Binding(f"{place}-{name}", value, lambda new: change(**{name: new}))


def selector(name: str) -> Binding:
    """To a field of the visitor's `Selectors`."""
    selectors = session().selectors
    return Binding(name.replace("_", "-"), getattr(selectors, name), partial(setattr, selectors, name))


def entry(values: dict[str, Any], name: str, place: str) -> Binding:
    """To one entry of a dict in the visitor's state."""
    return Binding(f"{place}-{name}", values.get(name), partial(values.__setitem__, name))


def _connect(binding: Binding, value: Any) -> dict[str, Any]:
    """The widget's `key` and `on_change`.

    Callers pass `value` as the widget's default too, because a widget that the browser mounts late shows its default.
    """
    key = binding.key
    # Write only a value that differs: any write resets the widget, even if the visitor has changed it again.
    if st.session_state.get(key, value) != value:
        st.session_state[key] = value
    return {"key": key, "on_change": lambda: binding.report(st.session_state[key])}


def toggle(label: str, binding: Binding, **options: Any) -> bool:
    return st.toggle(label, binding.value, **_connect(binding, binding.value), **options)


def number(label: str, low: int, high: int, binding: Binding, **options: Any) -> None:
    st.number_input(label, low, high, binding.value, **_connect(binding, binding.value), **options)


def words(label: str, binding: Binding, **options: Any) -> None:
    st.text_input(label, binding.value, **_connect(binding, binding.value), **options)


def select(label: str, titles: Mapping[Any, str], binding: Binding, **options: Any) -> Any:
    """Shows the first option where the bound value is not among them."""
    values = list(titles)
    value = binding.value if binding.value in titles else next(iter(values), None)
    index = values.index(value) if values else None
    # The browser remembers the chosen title, so a different list of titles needs a widget with a new key.
    binding = binding._replace(key=f"{binding.key}-{hash(tuple(titles.items())):x}")
    return st.selectbox(label, values, index, titles.__getitem__, **_connect(binding, value), **options)


def radio(label: str, titles: Sequence[str], binding: Binding, **options: Any) -> int | None:
    """Its value is the position of the chosen title."""
    value = binding.value if binding.value in range(len(titles)) else None
    return st.radio(label, range(len(titles)), value, titles.__getitem__, **_connect(binding, value), **options)


def segments(label: str, titles: Mapping[Any, str], binding: Binding, **options: Any) -> Any:
    value = binding.value if binding.value in titles else next(iter(titles))
    options |= {"default": value, "format_func": titles.__getitem__, "required": True}
    return st.segmented_control(label, list(titles), **_connect(binding, value), **options)


def several(label: str, titles: Mapping[str, str], binding: Binding, **options: Any) -> list[str]:
    chosen = [value for value in binding.value if value in titles]
    return st.multiselect(label, list(titles), chosen, titles.__getitem__, **_connect(binding, chosen), **options)


def pills(label: str, titles: Mapping[str, str], binding: Binding, **options: Any) -> list[str]:
    """Like `several`, with every option in view."""
    chosen = [value for value in binding.value if value in titles]
    options |= {"default": chosen, "format_func": lambda value: text.as_markdown(titles[value])}
    binding = binding._replace(key=f"{binding.key}-{len(titles)}")
    return st.pills(label, list(titles), selection_mode="multi", **_connect(binding, chosen), **options)


def choice(setting: Choice, place: str, **options: Any) -> None:
    segments(setting.title, setting.options, field(setting.name, place), **options)


def switch(setting: Setting[bool], place: str) -> None:
    toggle(setting.title, field(setting.name, place), help=setting.explanation)


def preprocessing(place: str) -> None:
    select(PREPROCESSING.title, PREPROCESSING.options, field(PREPROCESSING.name, place), help=PREPROCESSING.explanation)
