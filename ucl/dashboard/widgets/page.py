"""How a page's script lays out panels, and how it learns what the visitor has chosen."""

from collections.abc import Callable
from typing import Any, TypeVar

import streamlit as st

from ucl.dashboard.state.arrangement import Arrangement, Placement
from ucl.dashboard.state.session import session
from ucl.dashboard.widgets import component
from ucl.panels.choices import Changes
from ucl.panels.markup import render
from ucl.panels.panel import Panel, View
from ucl.panels.values import Value

T = TypeVar("T")
_KEY = "arrangement"


def begin() -> Arrangement:
    st.session_state[_KEY] = Arrangement(session().view())
    return st.session_state[_KEY]


def show(panel: Panel, *arguments: Any, name: str = "", height: int | str = 0) -> None:
    """Give a panel its place. The channel fills that, and keeps it current. `height` is its chart's, as in `Chart`."""
    name = name or panel.name
    st.session_state[_KEY].placements[name] = Placement(name, panel, arguments)
    component.mount(f"panel-{name}", {"kind": "panel", "name": name, "height": height})


def filling(reserved: int, at_least: int = 260, share: float = 1) -> str:
    """Return the height of a chart that takes a `share` of the window's, less the pixels `reserved` for the rest."""
    return f"max({at_least}px, {100 * share:g}vh - {reserved}px)"


def read(function: Callable[[View], T]) -> T:
    """Return a function of the view, and have the script run again once that changes.

    This is a script's only way to the choices, so that no layout can go stale. The function must not fit anything.
    """
    arrangement = st.session_state[_KEY]
    value = function(arrangement.view)
    arrangement.readings.append((function, value))
    return value


def choice(name: str) -> Any:
    return read(lambda view: view.choices.value_of(name))


def write(value: Value) -> None:
    """Write fixed words, such as a heading. Anything that is computed, or has a chart or a button, is a panel."""
    if html := render(value).html:
        st.html(f'<div class="ucl-stack">{html}</div>')


def command(function: Callable[..., Changes], *arguments: Any) -> Callable[..., None]:
    """Return a callback that makes the changes which `function` returns for the choices as they then are."""
    return lambda *later: session().change(**function(session().choices, *arguments, *later))


def changing(**changes: Any) -> Callable[[], None]:
    return lambda: session().change(**changes)
