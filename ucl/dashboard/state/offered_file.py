"""A file on its way to becoming a dataset."""

import time
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from ucl.datasets.readers.questions import Question


@dataclass(slots=True, eq=False)
class OfferedFile:
    """A file that is being read, or was refused. It is kept so that it can be read again with corrections."""

    name: str
    content: bytes
    options: dict[str, Any] = field(default_factory=dict)
    roles: Mapping[str, str] = field(default_factory=dict)
    error: str = ""
    question: Question | None = None
    """The reader's, if that is why the file was refused."""
    is_at_fault: bool = True
    """False if the error is the server's, such as a full disk, so that the same file can be tried again."""
    is_corrected: bool = False
    """Whether the visitor chose `options` herself. If not, they may be taken from an earlier upload."""
    attempt: int = field(default_factory=time.monotonic_ns)
    """Different for each attempt to read it, so that each gets a fresh form of corrections."""
