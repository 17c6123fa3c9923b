"""One drawing of a page: by Streamlit as a whole, or during a move by the live channel, part by part."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from ucl.dashboard.background.ticker import Ticker
from ucl.dashboard.state.address import View
from ucl.dashboard.state.records import Group
from ucl.experiments.setup.settings import Settings

if TYPE_CHECKING:
    from ucl.dashboard.state.page_context import PageContext


@dataclass(frozen=True)
class Snapshot:
    """The visitor's state at one moment. All that is drawn says which snapshot it is of."""

    page: str
    settings: Settings
    view: View
    group: Group | None
    move: int
    """The number of the browser's last move that it includes."""
    revision: float = field(default=0, compare=False)
    """Greater for every later snapshot, even of a later server."""


@dataclass(eq=False)
class Part:
    """A chart, some text, or both, which can be drawn again without the page around it."""

    name: str
    draw: Callable[["PageContext"], None]
    can_wait: bool
    """Whether it is left as it is during a drag, and while the server is crowded."""
    ticker: Ticker = field(default_factory=Ticker)
    charts: list[dict[str, Any]] = field(default_factory=list)
    html: list[str] = field(default_factory=list)
    shows: Snapshot | None = None


@dataclass(eq=False)
class Drawing:
    snapshot: Snapshot
    is_page: bool = True
    """Whether Streamlit is drawing it. If not, there is no place for widgets."""
    ticker: Ticker = field(default_factory=Ticker)
    parts: list[Part] = field(default_factory=list)
    open_part: Part | None = None
    is_live: bool = False
    """Whether its fits are quick enough for its parts to follow a drag."""
    is_all_parts: bool = False
    """Whether nothing but its parts depends on the model's sliders, so that a move needs no new page."""
    has_previews: bool = False
    """Whether the browser could redraw some of its charts by itself."""


class NeedsPage(Exception):
    """A part has something to show that only the whole page can."""


_current: ContextVar[Drawing] = ContextVar("drawing")


@contextmanager
def drawing_on(new: Drawing) -> Iterator[Drawing]:
    token = _current.set(new)
    try:
        yield new
    finally:
        _current.reset(token)


def drawing() -> Drawing:
    return _current.get()


def ticker() -> Ticker:
    """That of whatever is being drawn."""
    return (drawing().open_part or drawing()).ticker
