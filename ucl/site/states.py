"""The states of a page that are computed beforehand, and the controls that choose among them."""

import math
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import product
from typing import Any

from ucl._parameters import SLIDERS, Parameter
from ucl.panels.choices import Choices
from ucl.panels.markup import Rendered
from ucl.panels.presenting import describe_slider

MOST_COMBINATIONS = 100
"""Past this many, a page's controls move one at a time."""
Control = dict[str, Any]
"""What assets/web/states.js builds a control from. Its `options` are the values on offer."""
Placed = Mapping[str, tuple[Any, ...]]
"""Each panel, followed by its arguments, by the name of its place."""


@dataclass(frozen=True, kw_only=True)
class Page:
    name: str
    title: str
    body: Callable[[Mapping[str, Rendered]], str]
    """Returns its HTML, given the panels of its first state."""
    panels: Callable[[Choices], Placed]
    starts: Sequence[Choices]
    """One for each of its parts, such as a lesson before and after Reveal."""
    part: str = ""
    """The choice that tells the parts apart."""
    controls: Sequence[Control] = ()
    offered: Callable[[Choices], Sequence[str]] | None = None
    """Returns the names of the controls that act in a state; by default, all do."""
    script: str = "explorer.js"
    about: Mapping[str, Any] = field(default_factory=dict)
    """Whatever else that script needs."""

    def offered_in(self, state: Choices) -> Sequence[str]:
        return self.offered(state) if self.offered else [control["name"] for control in self.controls]


def usual_stops(parameter: Parameter[Any]) -> Iterable[float]:
    return parameter.sweep


def slider(name: str, told: Sequence[Any], below: float = math.inf) -> Control:
    """It stops at its usual values, and at those that the page tells of, of which the first is its start."""
    usual = [value for value in usual_stops(SLIDERS[name]) if value < below]
    stops = sorted({*usual, *(value for value in told if isinstance(value, int | float))})
    described = describe_slider(replace(SLIDERS[name], stops=tuple(stops)), told[0])
    return {"name": name, "kind": "slider", "options": stops, "slider": described | {"unset": stops[0]}}


def menu(name: str, label: str, titles: Mapping[Any, str], kind: str = "menu") -> Control:
    return {"name": name, "kind": kind, "options": list(titles), "label": label, "titles": list(titles.values())}


def states_of(page: Page) -> list[Choices]:
    """Each part's start comes before its other states."""
    return [state for start in page.starts for state in _around(page, start)]


def _around(page: Page, start: Choices) -> Iterable[Choices]:
    # A start may have a value that its slider has no stop for, such as an unset ε.
    options = {
        each["name"]: list(dict.fromkeys([start.value_of(each["name"]), *each["options"]])) for each in page.controls
    }
    states: dict[tuple[Any, ...], Choices] = {}
    for changes in ({}, *_combinations(options)):
        offered = page.offered_in(start.with_changes(**changes))
        moved = {name: value for name, value in changes.items() if name in offered and value != start.value_of(name)}
        state = start.with_changes(**moved)
        if all(state.value_of(name) in values for name, values in options.items()):  # one cut may push the other off
            states.setdefault(tuple(map(state.value_of, options)), state)
    return states.values()


def _combinations(options: dict[str, list[Any]]) -> Iterator[dict[str, Any]]:
    if math.prod(map(len, options.values())) <= MOST_COMBINATIONS:
        return (dict(zip(options, values, strict=True)) for values in product(*options.values()))
    return ({name: value} for name, values in options.items() for value in values)
