"""A notebook's call as text, which its fits keep so that a report can say how to repeat them."""

import re
from collections.abc import Mapping
from os import PathLike
from pathlib import Path
from typing import Any

import pandas as pd

from ucl._formats.names import name_of_value
from ucl.datasets.record import Dataset

_FUNCTION = re.compile(r"<function (?:\S+\.)?(\S+) at 0x\w+>")


def describe_call(function: str, *values: Any, **arguments: Any) -> str:
    parts = [*map(_source, values), *(f"{name}={_source(value)}" for name, value in arguments.items())]
    return f"{function}({', '.join(parts)})"


def describe_model(model: Any) -> str:
    return model if isinstance(model, str) else _source(model)


def _source(value: Any) -> str:
    """The user's data stands as a name, so that none of its rows enters a result file."""
    if isinstance(value, Dataset | pd.DataFrame):
        return "data"
    if isinstance(value, Mapping):
        return "{" + ", ".join(f"{_source(key)}: {_source(each)}" for key, each in value.items()) + "}"
    if isinstance(value, list | tuple | range) or getattr(value, "ndim", None) == 1:
        return f"[{', '.join(map(_source, value))}]"
    if isinstance(value, PathLike):
        return repr(Path(value).name)
    if getattr(value, "ndim", None) == 0:
        return repr(value.item())
    return repr(value) if isinstance(value, str) else _FUNCTION.sub(r"\1", name_of_value(value))
