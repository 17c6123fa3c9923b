"""Cells that hold JSON, or Python's spelling of it."""

import ast
import json
import warnings
from contextlib import suppress
from typing import Any

_LONGEST_PYTHON = 100_000


def literal(cell: str) -> Any:
    """Raise a ValueError if the cell is neither."""
    with suppress(ValueError, RecursionError):
        return json.loads(cell)
    try:
        with warnings.catch_warnings(action="ignore"):
            return ast.literal_eval(cell[:_LONGEST_PYTHON])
    except (SyntaxError, TypeError, RecursionError, MemoryError) as error:
        raise ValueError("it is not valid JSON") from error
