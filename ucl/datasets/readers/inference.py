"""The roles of a table's columns, while they are being worked out."""

from collections import defaultdict
from dataclasses import dataclass, field

from ucl.datasets.readers.options import Role, listed
from ucl.datasets.readers.questions import Doubt, Question
from ucl.datasets.readers.table import FileTable


@dataclass
class Inference:
    table: FileTable
    roles: dict[str, Role]
    settled: set[str]
    """The columns whose role the owner or the format has stated."""
    doubts: dict[str, str] = field(default_factory=dict)
    """For each column whose role is only proposed, what it could be."""

    def free(self, *wanted: Role) -> list[str]:
        """Return the columns that are not settled and have one of these roles; with none given, any role."""
        return [name for name, role in self.roles.items() if name not in self.settled and role in (wanted or [role])]

    def assign(self, names: list[str], role: Role, what: str) -> None:
        """Give a role on plain evidence."""
        self.roles.update(dict.fromkeys(names, role))
        self.table.notes.append(f"{listed(names, 6)} {'is' if len(names) == 1 else 'are'} read as {what}.")

    def doubt(self, name: str, proposed: Role, could: str) -> None:
        self.propose({name: Doubt(proposed, could)})

    def propose(self, doubts: dict[str, Doubt]) -> None:
        """Go on with roles that the owner will have to confirm."""
        self.doubts |= {name: doubt.could for name, doubt in doubts.items()}
        self.roles |= {name: doubt.proposed for name, doubt in doubts.items()}

    def ask(self) -> None:
        """Raise a question about the columns that are in doubt, if there are any."""
        columns = defaultdict(list)
        for column, could in self.doubts.items():
            columns[could].append(column)
        if columns:
            reason = " ".join(f"{listed(names, 6)} could {could}." for could, names in columns.items())
            roles = {column: str(self.roles[column]) for column in self.doubts}
            raise Question.between(reason, {"Confirm these roles": {"roles": roles}})
