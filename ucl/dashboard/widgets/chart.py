"""The chart component. Unlike `st.plotly_chart`, it keeps zoom when the figure changes, and can play and drag."""

import json
from collections.abc import Callable
from typing import Any

import numpy as np
import streamlit as st

from ucl.dashboard.server import static_root
from ucl.dashboard.state.session import Group, change, select_group, session
from ucl.dashboard.widgets import text
from ucl.figures.serialize import to_json
from ucl.figures.style import DARK, Figure

Event = dict[str, Any]
Handler = Callable[[Event], None]

_LOADER = """
export default function (component) {
  const chart = import(location.origin + ROOT + "/web/chart.js");
  chart.then((module) => module.render(component));
  return () => chart.then((module) => module.release(component));
}
"""


def _follow_sample(event: Event) -> None:
    select_group(None)
    change(sample=int(event["id"]))


def _follow_lasso(event: Event) -> None:
    select_group(Group("The lassoed rows", np.unique(np.array(event["ids"], dtype=int))) if event["ids"] else None)


def _move_cut(event: Event) -> None:
    change(**{("tau_low", "tau_high")[event["cut"]]: min(max(round(float(event["value"]), 2), 0.0), 1.0)})


_COMMON: dict[str, Handler] = {
    "sample": _follow_sample,
    "lasso": _follow_lasso,
    "cut": _move_cut,
    "class": lambda event: change(focus=int(event["id"])),
}


def chart(figure: Figure, name: str, reading: str, height: int = 340, **handlers: Handler) -> None:
    """Draw a figure above the sentence on how to read it. `handlers` answer the events that its traces name."""
    key = f"chart-{name}"

    def dispatch() -> None:
        event = st.session_state[key].get("event")
        if event and (handler := (_COMMON | handlers).get(event["kind"])):
            handler(event)

    script = _LOADER.replace("ROOT", json.dumps(static_root()))
    component = st.components.v2.component("ucl_chart", js=script, isolate_styles=False)
    scale = 1.3 if session().view.large else 1
    data = {
        "name": name,
        "figure": to_json(figure),
        "dark": DARK,
        "height": height,
        "scale": scale,
        "label": reading or name,
    }
    component(key=key, data=data, on_event_change=dispatch)
    if reading:
        text.caption(reading)
