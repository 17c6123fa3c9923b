"""What was read, in words: the same for the Data page and `ucl inspect`."""

from ucl.datasets.readers.options import Role, listed
from ucl.datasets.record import Dataset, summary


def describe(data: Dataset) -> list[str]:
    lines = [f"{data.name}: {summary(data)}", f"Classes: {listed(data.class_names, 30)}"]
    for role in Role:
        if columns := [column for column, given in data.roles.items() if given == role]:
            lines.append(f"Role {role}: {listed(columns)}")
    return lines + list(data.notes)
