"""The options of a page's select boxes. The page shows a menu, and its panels read the same one."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from ucl.panels.panel import View


class Menu(NamedTuple):
    label: str
    name: str
    """That of the choice that it sets."""
    titles: Mapping[Any, str]
    """Each option's title, by its value."""
    chosen: Any


def menu(view: View, label: str, name: str, titles: Mapping[Any, str]) -> Menu:
    """The first option stands in for a choice that is not on offer."""
    wanted = view.choices.value_of(name)
    return Menu(label, name, titles, wanted if wanted in titles else next(iter(titles), None))


def without(titles: Mapping[Any, str], *unwanted: Any) -> dict[Any, str]:
    return {value: title for value, title in titles.items() if value not in unwanted}
