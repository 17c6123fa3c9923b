"""What tables and files call a user's function or object."""

import inspect
from functools import partial
from typing import Any


def name_of_value(value: Any) -> str:
    """Return a name that shows the arguments which set the value apart, and never an address in memory."""
    if isinstance(value, partial):
        given = [*map(_argument, value.args), *(f"{name}={_argument(each)}" for name, each in value.keywords.items())]
        return f"{name_of_value(value.func)}({', '.join(given)})" if given else name_of_value(value.func)
    if inspect.isroutine(value) or inspect.isclass(value):
        return value.__name__
    if isinstance(title := getattr(value, "title", None), str):
        return title
    return type(value).__name__ if type(value).__repr__ is object.__repr__ else " ".join(repr(value).split())


def _argument(value: Any) -> str:
    return "…" if getattr(value, "ndim", 0) else name_of_value(value)


def as_plain(value: Any) -> Any:
    """Return a number, a text or None as it is, and anything else by its name."""
    if getattr(value, "ndim", None) == 0:
        return value.item()
    if isinstance(value, list | tuple):
        return tuple(map(as_plain, value))
    return value if isinstance(value, str | int | float | None) else name_of_value(value)
