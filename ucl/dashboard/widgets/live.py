"""The parts of a page that follow a slider while it is being dragged."""

import time
from collections.abc import Callable
from typing import Any

from ucl.dashboard.state.drawing import Part, drawing
from ucl.dashboard.state.page_context import PageContext, current
from ucl.dashboard.widgets import component


def follow(name: str, draw: Callable[[PageContext], None], can_wait: bool = False) -> None:
    """Draw now, and again at every move. `draw` may use `chart` and then `text`, but no widget and no layout."""
    part = Part(name, draw, can_wait)
    drawing().parts.append(part)
    for data in draw_part(part, current()):
        if data["kind"] == "text":
            component.mount(f"text-{name}", data)


def needs_no_rerun() -> None:
    """Declare that on this page, only what it `follow`s depends on the model's sliders."""
    drawing().is_all_parts = True


def draw_part(part: Part, context: PageContext) -> list[dict[str, Any]]:
    """What the browser needs for each of its charts, and for its text."""
    drawing().open_part, started = part, time.time()
    try:
        part.draw(context)
    finally:
        drawing().open_part = None
    words = {"kind": "text", "name": part.name, "html": "".join(part.html), "drawnAt": started} | component.origin()
    part.shows = drawing().snapshot
    charts, part.charts, part.html = part.charts, [], []
    return [*charts, words]
