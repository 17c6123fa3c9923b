"""What the reader asks where a file can be read in more than one way."""

from collections.abc import Mapping
from typing import Any

from ucl.datasets.errors import DatasetError

Arguments = dict[str, Any]
"""Keyword arguments of `read_dataset`."""
_LONGEST_ARGUMENTS_SHOWN = 150


class Question(DatasetError):
    """A refusal that any of its `replies` settles."""

    reason = ""
    """The question without its replies, for a page that shows those as buttons."""

    @classmethod
    def between(cls, reason: str, replies: Mapping[str, Arguments]) -> "Question":
        ways = []
        for number, (title, reply) in enumerate(replies.items(), start=1):
            arguments = ", ".join(f"{name}={value!r}" for name, value in reply.items())
            is_short = len(arguments) <= _LONGEST_ARGUMENTS_SHOWN
            ways.append(f"{number}. {title}: pass {arguments if is_short else f'reply={number}'}, or --reply {number}")
        question = cls(("\n" if ways[1:] else " ").join([reason, *ways]))
        question.reason, question.replies = reason, dict(replies)
        return question

    @classmethod
    def about_sheets(cls, reason: str, sheets: list[str]) -> "Question":
        return cls.between(reason, {f"Use {name!r}": {"sheet": name} for name in sheets[:12]})

    @classmethod
    def about_empty_rows(cls, first: int, n_rows: int) -> "Question":
        others = f", and nor have {n_rows - 1:,} more" if n_rows > 1 else ""
        reason = f"Row {first} has no candidate{others}. If that is a slip, give it one or delete the row."
        return cls.between(reason, {"Keep such rows as unlabelled": {"unlabelled": True}})


def with_reply(arguments: Arguments, reply: Arguments) -> Arguments:
    roles = {**arguments.get("roles", {}), **reply.get("roles", {})}
    return arguments | reply | ({"roles": roles} if roles else {})
