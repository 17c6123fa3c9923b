"""What a user may say about a file, where inference is wrong or can't decide."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from enum import StrEnum

from ucl.datasets.record import DatasetError


class Role(StrEnum):
    FEATURE = "feature"
    CATEGORY = "category"
    CANDIDATES = "candidates"
    CANDIDATE_FLAG = "candidate-flag"
    LABEL = "label"
    LABEL_FLAG = "label-flag"
    NAME = "name"
    FOLD = "fold"
    IGNORE = "ignore"


@dataclass(frozen=True)
class ReadOptions:
    roles: Mapping[str, str] = field(default_factory=dict)
    sheet: str | None = None
    decimal: str | None = None
    encoding: str | None = None

    def roles_for(self, names: Collection[str]) -> dict[str, Role]:
        """The user's roles, under the file's own spelling of each name."""
        spellings = {name.casefold(): name for name in names} | {name: name for name in names}
        chosen = {}
        for name, role in self.roles.items():
            spelling = spellings.get(name) or spellings.get(name.strip().casefold())
            if spelling is None:
                raise DatasetError(f"A role is given for {name!r}, which it does not have. It has {listed(names)}.")
            if role not in list(Role):
                raise DatasetError(f"{role!r} is not a role. Choose from {', '.join(Role)}.")
            chosen[spelling] = Role(role)
        return chosen


def listed(names: Collection[str], most: int = 12) -> str:
    shown = [quoted(name) for name in list(names)[:most]]
    return ", ".join(shown) + (f" and {len(names) - most:,} more" if len(names) > most else "")


def quoted(text: str) -> str:
    return repr(text if len(text) <= 60 else text[:57] + "…")


def single(roles: Mapping[str, Role], role: Role) -> str | None:
    """The one column or variable that has a role, if any has."""
    names = [name for name, given in roles.items() if given == role]
    if len(names) > 1:
        raise DatasetError(f"{listed(names)} could each have the role '{role}'. Give all but one of them another role.")
    return names[0] if names else None
