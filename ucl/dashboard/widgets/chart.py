"""The chart component. Unlike `st.plotly_chart`, it keeps zoom when the figure changes, and can play and drag."""

import json
from collections.abc import Callable

import numpy as np
import streamlit as st

from ucl._formats.tables import Table, to_csv
from ucl.dashboard.server import static_root
from ucl.dashboard.state.records import Group
from ucl.dashboard.state.session import change, select_group, session
from ucl.dashboard.widgets import text
from ucl.dashboard.widgets.chart_events import (
    CellClicked,
    ClassClicked,
    CutMoved,
    PrototypeClicked,
    RowClicked,
    RowsLassoed,
    ValueClicked,
    read_event,
)
from ucl.figures.serialize import to_json
from ucl.figures.style import DARK, Figure

_LOADER = """
export default function (component) {
  const chart = import(location.origin + ROOT + "/web/chart.js");
  chart.then((module) => module.render(component));
  return () => chart.then((module) => module.release(component));
}
"""


def chart(
    figure: Figure,
    name: str,
    reading: str,
    height: int = 340,
    *,
    selects_rows: bool = True,
    is_held_out: bool = False,
    table: Table | None = None,
    on_prototype: Callable[[PrototypeClicked], None] | None = None,
    on_cell: Callable[[CellClicked], None] | None = None,
    on_value: Callable[[ValueClicked], None] | None = None,
) -> None:
    """Draw a figure above the sentence on how to read it. Rows, cuts and classes act the same on every chart.

    `is_held_out` says that its rows are those of the pool. Its CSV button saves `table`, or else its points.
    """
    key = f"chart-{name}"

    def dispatch() -> None:
        message = st.session_state[key].get("event")
        match event := read_event(message) if message else None:
            case RowClicked() if is_held_out:
                select_group(Group("A held-out row", np.array([event.row]), is_held_out))
            case RowClicked() if selects_rows:
                select_group(None)
                change(sample=event.row)
            case RowsLassoed() if selects_rows:
                select_group(Group("The lassoed rows", event.rows, is_held_out) if len(event.rows) else None)
            case CutMoved():
                change(**{event.parameter: event.value})
            case ClassClicked():
                change(focus=event.label)
            case PrototypeClicked() if on_prototype:
                on_prototype(event)
            case CellClicked() if on_cell:
                on_cell(event)
            case ValueClicked() if on_value:
                on_value(event)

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
        "csv": to_csv(table).decode() if table else "",
    }
    component(key=key, data=data, on_event_change=dispatch)
    if reading:
        text.caption(reading)
