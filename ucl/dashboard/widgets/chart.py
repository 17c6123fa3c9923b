"""The chart component. Unlike `st.plotly_chart`, it keeps zoom when the figure changes, and can play and drag."""

import time
from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

import numpy as np

from ucl._formats.tables import Columns, to_csv
from ucl._numerics.arrays import IntArray
from ucl.dashboard.state.drawing import drawing
from ucl.dashboard.state.records import Group
from ucl.dashboard.state.session import change, select_group, session
from ucl.dashboard.widgets import component, text
from ucl.dashboard.widgets.chart_events import (
    CellClicked,
    ChartEvent,
    ClassClicked,
    PrototypeClicked,
    RowClicked,
    RowsLassoed,
    ValueClicked,
    read_event,
)
from ucl.figures.serialize import to_sections
from ucl.figures.style import DARK, Figure


def chart(
    figure: Figure,
    name: str,
    reading: str,
    height: int = 340,
    *,
    label: str = "",
    selects_rows: bool = True,
    is_held_out: bool = False,
    table: Columns | None = None,
    on_rows: Callable[[IntArray], None] | None = None,
    on_prototype: Callable[[PrototypeClicked], None] | None = None,
    on_cell: Callable[[CellClicked], None] | None = None,
    on_value: Callable[[ValueClicked], None] | None = None,
) -> None:
    """Draw a figure above the sentence on how to read it. Rows and classes act the same on every chart.

    `label` names one without a sentence for screen readers. `is_held_out` says that its rows are those of the pool. Its
    CSV button saves `table`, or else its points.
    """

    def handle(event: ChartEvent) -> None:
        match event:
            case RowClicked() if on_rows:
                on_rows(np.array([event.row]))
            case RowsLassoed() if on_rows:
                on_rows(event.rows)
            case RowClicked() if is_held_out:
                select_group(Group("A held-out row", np.array([event.row]), is_held_out))
            case RowClicked() if selects_rows:
                select_group(None)
                change(sample=event.row)
            case RowsLassoed() if selects_rows:
                select_group(Group("The lassoed rows", event.rows, is_held_out) if len(event.rows) else None)
            case ClassClicked():
                change(focus=event.label)
            case PrototypeClicked() if on_prototype:
                on_prototype(event)
            case CellClicked() if on_cell:
                on_cell(event)
            case ValueClicked() if on_value:
                on_value(event)

    current = drawing()
    data = component.origin() | {
        "kind": "chart",
        "name": name,
        "drawnAt": time.time() if current.open_part else 0,
        "sections": to_sections(figure),
        "preview": figure["layout"].get("meta", {}).get("preview", {}).get("kind", ""),
        "dark": DARK,
        "height": height,
        "scale": 1.3 if current.snapshot.view.large else 1,
        "label": reading or label or name,
        "csv": to_csv(table).decode() if table else "",
    }
    current.has_previews |= bool(data["preview"])
    session().chart_handlers[name] = handle
    if current.open_part:
        current.open_part.charts.append(data)
    if current.is_page:
        component.mount(f"chart-{name}", data, partial(_dispatch, name))
    if reading:
        text.caption(reading)


def _dispatch(name: str, message: Mapping[str, Any]) -> None:
    """The chart may have been redrawn since Streamlit last drew it, so its newest handler is looked up."""
    session().chart_handlers[name](read_event(message))
