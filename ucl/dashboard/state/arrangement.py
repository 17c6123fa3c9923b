"""What one run of a page's script laid out: its panels, and all that it read to decide on them."""

import time
from collections.abc import Callable, Mapping, Set
from dataclasses import dataclass, field
from itertools import count
from typing import Any, NamedTuple

from ucl.panels.choices import Choices
from ucl.panels.markup import Rendered
from ucl.panels.panel import Needs, Panel, View

_NOT_DRAWN = "everything"
_numbers = count(1)


class Placement(NamedTuple):
    name: str
    panel: Panel
    arguments: tuple[Any, ...]

    def reads(self, choices: Choices) -> Set[str]:
        return self.panel.names_read(choices, *self.arguments)


@dataclass(eq=False)
class Arrangement:
    view: View
    placements: dict[str, Placement] = field(default_factory=dict)
    readings: list[tuple[Callable[[View], Any], Any]] = field(default_factory=list)
    """Each function of the view that the script called, with its result."""
    waits_for_fit: bool = False
    """Whether panels of UCL's steps must wait while the visitor's settings are being fitted slowly."""
    number: int = field(default_factory=lambda: next(_numbers))
    is_outdated: bool = False

    def check(self, view: View) -> None:
        """Mark the arrangement as outdated if its script would now read anything else."""
        if self.is_outdated or (view.choices == self.view.choices and not self.view.needs.has_news()):
            return
        self.view = view
        try:
            self.is_outdated = any(read(view) != seen for read, seen in self.readings)
        except ValueError:  # the data can't be used any more, which the next run will say
            self.is_outdated = True


@dataclass(eq=False)
class Drawn:
    """A placed panel as it was last computed."""

    placement: Placement
    inputs: dict[str, Any]
    """The value that each choice it reads had then."""
    rendered: Rendered
    needs: Needs
    made_at: float = field(default_factory=time.monotonic)
    was_pressed: bool = False
    """Whether one of its buttons has been pressed since."""


def reasons_to_redraw(drawn: Drawn | None, placement: Placement, values: Mapping[str, Any]) -> list[str]:
    """Return the names of the choices whose `values` have outdated a panel. This alone decides what fades."""
    if drawn is None or drawn.placement != placement:
        return [_NOT_DRAWN]
    return [name for name, value in drawn.inputs.items() if values[name] is not value and values[name] != value]
