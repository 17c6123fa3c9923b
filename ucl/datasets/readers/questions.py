"""What the reader asks where a file can be read in more than one way."""

import shlex
from collections.abc import Mapping
from typing import Any, NamedTuple

from ucl.datasets.errors import DatasetError
from ucl.datasets.readers.options import Role

Arguments = dict[str, Any]
"""Of `read_dataset`."""


class Doubt(NamedTuple):
    proposed: Role
    could: str
    """What follows "The column could" in the question."""


class Question(DatasetError):
    """A refusal that any of its `replies` settles. They go by their titles, and the first is the likeliest."""

    def __init__(self, message: str, reason: str = "", replies: Mapping[str, Arguments] | None = None) -> None:
        super().__init__(message)
        self.reason, self.replies = reason, dict(replies or {})
        self.first_rows: dict[str, list[str]] = {}

    @classmethod
    def between(cls, reason: str, replies: Mapping[str, Arguments]) -> "Question":
        ways = [f"{title}: pass {_as_python(reply)}, or {_as_flags(reply)}" for title, reply in replies.items()]
        return cls(f"{reason} {'. '.join(ways)}.", reason, replies)


def with_reply(arguments: Arguments, reply: Arguments) -> Arguments:
    roles = {**arguments.get("roles", {}), **reply.get("roles", {})}
    return arguments | reply | ({"roles": roles} if roles else {})


def _as_python(reply: Arguments) -> str:
    return ", ".join(f"{name}={value!r}" for name, value in reply.items())


def _as_flags(reply: Arguments) -> str:
    roles = [f"--role {shlex.quote(f'{column}={role}')}" for column, role in reply.get("roles", {}).items()]
    words = [f"--no-answer={shlex.quote(word)}" for word in reply.get("no_answer", ())]
    decimal = [f"--decimal {reply['decimal']!r}"] if "decimal" in reply else []
    return " ".join([*roles, *words, *decimal, *(["--unlabelled"] if reply.get("unlabelled") else [])])
