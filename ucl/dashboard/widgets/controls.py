"""Streamlit's widgets, bound to the visitor's choices. The choices alone own a value; a widget shows it."""

import re
from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

import streamlit as st

from ucl._parameters import PREPROCESSING, Choice, Setting
from ucl.dashboard.state.session import session
from ucl.dashboard.widgets import page
from ucl.panels.menus import Menu

_SHOWN = "shown by widgets"


class Binding(NamedTuple):
    key: str
    value: Any
    report: Callable[[Any], None]


def bind(name: str, place: str = "page") -> Binding:
    """Bind to one of the visitor's choices or settings."""
    return Binding(f"{place}-{name}", page.choice(name), lambda new: session().change(**{name: new}))


def _connect(binding: Binding, value: Any, options: object = None) -> dict[str, Any]:
    """Return a widget's `key` and `on_change`. Callers give it `value` as its default.

    The browser sends every widget's last value with each request, and Streamlit takes one that the server has since
    replaced for a new change. So a widget whose value or options the server changes is replaced, under a new key.
    """
    shown: dict[str, tuple[int, Any, object]] = st.session_state.setdefault(_SHOWN, {})
    generation, *last = shown.get(binding.key, (0, value, options))
    if last != [value, options]:
        generation += 1
    shown[binding.key], key = (generation, value, options), f"{binding.key}-{generation}"

    def report() -> None:
        if key not in st.session_state:
            return  # a script that ran since the click has replaced the widget, and Streamlit has dropped its value
        new = st.session_state[key]
        shown[binding.key] = (generation, set(new) if isinstance(new, list) else new, options)
        binding.report(tuple(new) if isinstance(new, list) else new)

    return {"key": key, "on_change": report}


def as_markdown(words: str) -> str:
    """Escape a text for the widgets that read their options as Markdown."""
    return re.sub(r"([!-/:-@\[-`{-~])", r"\\\1", words)


def toggle(label: str, binding: Binding, **options: Any) -> None:
    st.toggle(label, binding.value, **_connect(binding, binding.value), **options)


def number(label: str, low: int, high: int, binding: Binding, **options: Any) -> None:
    st.number_input(label, low, high, binding.value, **_connect(binding, binding.value, high), **options)


def words(label: str, binding: Binding, **options: Any) -> None:
    st.text_input(label, binding.value, **_connect(binding, binding.value), **options)


def select(label: str, titles: Mapping[Any, str], binding: Binding, **options: Any) -> None:
    """The first option stands in for a value that is not on offer."""
    values = list(titles)
    value = binding.value if binding.value in titles else next(iter(values), None)
    index = values.index(value) if values else None
    st.selectbox(label, values, index, titles.__getitem__, **_connect(binding, value, dict(titles)), **options)


def menu(offered: Menu, **options: Any) -> Any:
    select(offered.label, offered.titles, bind(offered.name)._replace(value=offered.chosen), **options)
    return offered.chosen


def menus(offered: Sequence[Menu], n_columns: int = 4) -> None:
    for column, each in zip(st.columns(n_columns), offered, strict=False):
        with column:
            menu(each)


def radio(label: str, titles: Sequence[str], binding: Binding, **options: Any) -> None:
    """Its value is the position of the chosen title."""
    value = binding.value if binding.value in range(len(titles)) else None
    st.radio(label, range(len(titles)), value, titles.__getitem__, **_connect(binding, value, titles), **options)


def segments(label: str, titles: Mapping[Any, str], binding: Binding, **options: Any) -> Any:
    value = binding.value if binding.value in titles else next(iter(titles))
    options |= {"default": value, "format_func": titles.__getitem__, "required": True}
    st.segmented_control(label, list(titles), **_connect(binding, value), **options)
    return value


def several(label: str, titles: Mapping[str, str], binding: Binding, **options: Any) -> None:
    chosen = [value for value in binding.value if value in titles]
    st.multiselect(label, list(titles), chosen, titles.__getitem__, **_connect(binding, set(chosen), titles), **options)


def pills(label: str, titles: Mapping[str, str], binding: Binding, **options: Any) -> None:
    """Like `several`, with every option in view."""
    chosen = [value for value in titles if value in binding.value]
    options |= {"default": chosen, "format_func": lambda value: as_markdown(titles[value])}
    st.pills(label, list(titles), selection_mode="multi", **_connect(binding, set(chosen), titles), **options)


def choice(setting: Choice, place: str, **options: Any) -> None:
    segments(setting.title, setting.options, bind(setting.name, place), **options)


def switch(setting: Setting[bool], place: str) -> None:
    toggle(setting.title, bind(setting.name, place), help=setting.explanation)


def preprocessing(place: str) -> None:
    select(PREPROCESSING.title, PREPROCESSING.options, bind(PREPROCESSING.name, place), help=PREPROCESSING.explanation)
