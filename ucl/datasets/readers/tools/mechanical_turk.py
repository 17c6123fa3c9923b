"""Amazon Mechanical Turk's batch results: a row for each assignment, with columns "Input.…" and "Answer.…"."""

from collections import Counter, defaultdict
from itertools import compress
from typing import Any

import numpy as np

from ucl._numerics.arrays import BoolArray
from ucl.datasets.readers.options import Role
from ucl.datasets.readers.table import FileTable
from ucl.datasets.readers.tools.export import Export, add_columns, choices, is_free_text, values_in
from ucl.datasets.readers.typed_tables import flattened

_ROLES = {"HITId": Role.ITEM, "WorkerId": Role.ANNOTATOR, "AssignmentStatus": Role.STATUS}
_FORM = "Answer.taskAnswers"


def read_assignments(table: FileTable) -> Export | None:
    if not {"HITId", "WorkerId"} <= set(table.columns) or not any(name.startswith("Answer.") for name in table.columns):
        return None
    if _FORM in table.columns:  # a form may send all its fields as one piece of JSON
        forms: list[Any] = [listed[0] if listed else {} for listed in values_in(table, _FORM)]
        add_columns(table, flattened(forms, "Answer.", is_kept_whole=lambda key: False))
    questions = {}
    groups: defaultdict[str, dict[str, BoolArray]] = defaultdict(dict)
    for name, cells in table.columns.items():
        if not name.startswith("Answer.") or name == _FORM:
            continue
        if set(cells.str.lower()) <= {"true", "false", ""} and (cells != "").any() and name.count(".") > 1:
            _, field, option = name.split(".", 2)
            groups[f"Answer.{field}"][option.removesuffix(".on")] = (cells.str.lower() == "true").to_numpy(bool)
        elif not is_free_text(name, cells.tolist()) and not cells.str.match(r"\[\s*\{").any():
            questions[name] = cells.where(cells != "{}", "").tolist()  # an empty field is saved as {}
    alone = [
        (name.removeprefix("Answer."), *option)
        for name, group in groups.items()
        if len(group) == 1
        for option in group.items()
    ]
    n_uses = Counter(value for _, value, _ in alone)
    buttons = {field if value == "on" or n_uses[value] > 1 else value: is_on for field, value, is_on in alone}
    for name, group in (groups | _groups_of_buttons(buttons)).items():
        if len(group) > 1:
            questions[name] = [choices(list(compress(group, row))) for row in zip(*group.values(), strict=True)]
    return Export(questions, [name for name in table.columns if name.startswith("Input.")], _ROLES, unpacked=_FORM)


def _groups_of_buttons(buttons: dict[str, BoolArray]) -> dict[str, dict[str, BoolArray]]:
    """Radio buttons may each have a name of their own. Those of one group are never on together, and one always is."""
    groups: list[dict[str, BoolArray]] = []
    for name, is_on in sorted(buttons.items(), key=lambda button: -button[1].sum()):
        free = (group for group in groups if not any((is_on & other).any() for other in group.values()))
        if (group := next(free, None)) is None:
            groups.append(group := {})
        group[name] = is_on
    radios = [group for group in groups if len(group) > 1 and np.any(list(group.values()), axis=0).mean() > 0.95]
    if len(radios) < 2:
        return {"Answer": radios[0] if radios and len(radios[0]) >= len(buttons) - 1 else buttons}
    return {f"Answer: {' / '.join(sorted(group))}": group for group in radios}
