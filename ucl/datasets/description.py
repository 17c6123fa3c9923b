"""What was read, in words: the same for the Data page and `ucl inspect`."""

from ucl.datasets.readers.options import Role, listed
from ucl.datasets.record import Dataset, summary


def describe(data: Dataset) -> list[str]:
    return [f"{data.name}: {summary(data)}", f"Classes: {listed(data.class_names, 30)}", *describe_reading(data)]


def describe_reading(data: Dataset) -> list[str]:
    columns = {role: [column for column, given in data.roles.items() if given == role] for role in Role}
    return [*(f"Role {role}: {listed(names)}" for role, names in columns.items() if names), *data.notes]
