"""What a user may say about a file, and what the reader asks her where inference can't decide."""

from collections.abc import Collection, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, fields, replace
from enum import StrEnum
from typing import Any, Literal

import msgspec

from ucl.datasets.errors import DatasetError

Arguments = dict[str, Any]
"""Keyword arguments of `read_dataset`."""
_LONGEST_ARGUMENTS_SHOWN = 150


class Role(StrEnum):
    FEATURE = "feature"
    CATEGORY = "category"
    VECTOR = "vector"
    TEXT = "text"
    CANDIDATES = "candidates"
    CANDIDATE_FLAG = "candidate-flag"
    VOTE = "vote"
    VOTE_COUNT = "vote-count"
    ITEM_VOTES = "item-votes"
    LABEL = "label"
    LABEL_FLAG = "label-flag"
    NAME = "name"
    ITEM = "item"
    ANNOTATOR = "annotator"
    STATUS = "status"
    IMAGE = "image"
    REMARK = "remark"
    FOLD = "fold"
    CHECKED = "checked"
    IGNORE = "ignore"


Roles = dict[str, Role]
FEATURE_ROLES = (Role.FEATURE, Role.CATEGORY, Role.VECTOR, Role.TEXT)
SET_ROLES = (Role.CANDIDATES, Role.CANDIDATE_FLAG, Role.VOTE, Role.VOTE_COUNT)
LABEL_ROLES = (*SET_ROLES, Role.ITEM_VOTES, Role.LABEL, Role.LABEL_FLAG)
SEPARATORS = {"\t": "tabs", ";": "semicolons", ",": "commas", "|": "bars", " ": "spaces"}
_PRIVATE_OPTIONS = ("headings", "has_spare_roles", "n_stored_items", "offered_encoder")


@dataclass(frozen=True)
class ReadOptions:
    """`read_dataset` describes those that have no description here."""

    roles: Mapping[str, str] = field(default_factory=dict)
    sheet: str | None = None
    decimal: str | None = None
    encoding: str | None = None
    header: bool | None = None
    set_separator: str | None = None
    unlabelled: bool = False
    groups: Mapping[str, Sequence[str]] = field(default_factory=dict)
    separator: str | None = None
    no_answer: Sequence[str] | None = None
    encoder: str | None = None
    reply: Sequence[int] = ()
    headings: tuple[str, ...] = ()
    """For new rows: the training file's feature columns, by which the header and the sheet are found."""
    has_spare_roles: bool = False
    """Whether the roles were chosen for another sheet or encoding, and may name columns that are not there."""
    n_stored_items: int | None = None
    """For a stored file, which must open without a question: how many items it had, or 0 if that is not known."""
    offered_encoder: str | None = None
    """An encoder that is used only if the file has pictures or texts for it."""

    def replying(self, reply: Mapping[str, Any]) -> "ReadOptions":
        return replace(self, **{**reply, "roles": {**self.roles, **reply.get("roles", {})}})

    def roles_for(self, names: Collection[str]) -> dict[str, Role]:
        """The user's roles, under the file's own spelling of each name."""
        spellings = {name.casefold(): name for name in names} | {name: name for name in names}
        chosen = {}
        for name, role in self.roles.items():
            spelling = spellings.get(name) or spellings.get(name.strip().casefold())
            if spelling is None and self.has_spare_roles:
                alike = [other for other in names if _ascii_part(other) == _ascii_part(name)]
                if len(alike) != 1:
                    continue
                spelling = alike[0]
            if spelling is None:
                raise DatasetError(f"A role is given for {name!r}, which it does not have. It has {listed(names)}.")
            if role not in list(Role):
                raise DatasetError(f"{role!r} is not a role. Choose from {', '.join(Role)}.")
            chosen[spelling] = Role(role)
        return chosen

    def as_arguments(self) -> dict[str, Any]:
        """Those of `read_dataset` that are set."""
        names = [part.name for part in fields(self) if part.name not in _PRIVATE_OPTIONS]
        return {name: getattr(self, name) for name in names if getattr(self, name) != getattr(ReadOptions(), name)}


_STORED_TYPES = {
    **{"roles": dict[str, Role], "no_answer": list[str], "groups": dict[str, list[str]], "decimal": Literal[".", ","]},
    **dict.fromkeys(("sheet", "encoding", "set_separator", "separator"), str),
    **dict.fromkeys(("header", "unlabelled"), bool),
}


def is_valid_option(name: str, value: Any) -> bool:
    """Return whether `read_dataset` takes this argument, as JSON would hold it."""
    with suppress(KeyError, msgspec.ValidationError):
        return msgspec.convert(value, _STORED_TYPES[name]) is not None
    return False


def _ascii_part(name: str) -> bytes:
    return name.encode("ascii", "ignore")


def having(roles: Mapping[str, Role], *wanted: Role) -> list[str]:
    return [column for column, role in roles.items() if role in wanted]


def listed(names: Collection[str], most: int = 12) -> str:
    shown = [quoted(name) for name in list(names)[:most]]
    return ", ".join(shown) + (f" and {len(names) - most:,} more" if len(names) > most else "")


def quoted(text: str) -> str:
    return repr(text if len(text) <= 60 else text[:57] + "…")


def single(roles: Mapping[str, Role], role: Role) -> str | None:
    """The one column or variable that has a role, if any has."""
    names = having(roles, role)
    if len(names) > 1:
        raise DatasetError(f"{listed(names)} could each have the role '{role}'. Give all but one of them another role.")
    return names[0] if names else None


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
