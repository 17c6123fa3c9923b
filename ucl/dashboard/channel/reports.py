"""What the browser is told: which of its actions have arrived, which panels are outdated, and which are new."""

from collections.abc import Mapping, Set
from typing import Any
from urllib.parse import urlencode

from ucl.dashboard.channel.actions import slider_values
from ucl.dashboard.state import address
from ucl.dashboard.state.arrangement import Drawn, reasons_to_redraw
from ucl.dashboard.state.session import Session

_WAITING = "a slow fit"


class Reporter:
    """Remembers what one connection has been sent, and leaves that out of the next report."""

    def __init__(self, visitor: Session) -> None:
        self._visitor = visitor
        self._sent: dict[str, Drawn] = {}
        self._last_state: dict[str, Any] = {}

    def report(self, waiting: Set[str]) -> dict[str, Any] | None:
        """Return None if there is nothing new. `waiting` names the panels that wait for a slow fit."""
        visitor, arrangement = self._visitor, self._visitor.arrangement
        if arrangement is None:
            return None
        # The number is read before the choices, so that it never confirms an action that they do not include.
        confirmed, choices = visitor.confirmed, visitor.choices
        values = choices.all_values()
        drawn = {name: visitor.drawn.get(name) for name in arrangement.placements}
        state = {
            "confirmed": confirmed,
            "refusals": visitor.refusals,
            "values": slider_values(choices),
            "page": visitor.page,
            "query": "" if visitor.is_dragging else urlencode(address.to_query(choices, visitor.page or "")),
            "outdatedArrangement": arrangement.number if arrangement.is_outdated else 0,
            "outdated": {
                name: [_WAITING] if name in waiting else reasons_to_redraw(drawn[name], placement, values)
                for name, placement in arrangement.placements.items()
            },
        }
        new = {name: now for name, now in drawn.items() if now is not None and now is not self._sent.get(name)}
        panels = {name: _content(now, self._sent.get(name)) for name, now in new.items()}
        self._sent = {name: sent for name, sent in self._sent.items() if name in drawn} | new
        is_news, self._last_state = bool(panels) or state != self._last_state, state
        return state | {"panels": panels} if is_news else None


def _content(now: Drawn, before: Drawn | None) -> dict[str, Any]:
    """None stands for a part that is as it was."""
    html, widgets = now.rendered.html, before.rendered.widgets if before else {}
    has_same_reads = before is not None and before.inputs.keys() == now.inputs.keys()
    return {
        "html": None if before and before.rendered.html == html else html,
        "widgets": {name: _changed(sections, widgets.get(name, {})) for name, sections in now.rendered.widgets.items()},
        "reads": None if has_same_reads else list(now.inputs),
        "caption": now.rendered.caption,
        "upload": now.rendered.upload,
        "isUnfinished": now.needs.is_unfinished,
    }


def _changed(sections: Mapping[str, str], before: Mapping[str, str]) -> dict[str, str | None]:
    return {name: None if before.get(name) == text else text for name, text in sections.items()}
