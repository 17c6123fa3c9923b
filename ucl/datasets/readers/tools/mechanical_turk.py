"""Amazon Mechanical Turk's batch results: a row for each assignment, with columns "Input.…" and "Answer.…"."""

from collections import defaultdict

from ucl.datasets.readers.options import Role
from ucl.datasets.readers.table import FileTable
from ucl.datasets.readers.tools.export import Export, add_columns, choices, is_free_text, values_in

_ROLES = {"HITId": Role.ITEM, "WorkerId": Role.ANNOTATOR, "AssignmentStatus": Role.STATUS}
_FORM = "Answer.taskAnswers"


def read_assignments(table: FileTable) -> Export | None:
    if not {"HITId", "WorkerId"} <= set(table.columns) or not any(name.startswith("Answer.") for name in table.columns):
        return None
    if _FORM in table.columns:  # a form may send all its fields as one piece of JSON
        add_columns(table, [_fields(forms[0], "Answer") if forms else {} for forms in values_in(table, _FORM)])
    questions = {}
    boxes: defaultdict[str, dict[str, list[bool]]] = defaultdict(dict)
    for name, cells in table.columns.items():
        if not name.startswith("Answer.") or name == _FORM:
            continue
        if set(cells.str.lower()) <= {"true", "false", ""} and (cells != "").any() and name.count(".") > 1:
            group, _, option = name.removesuffix(".on").rpartition(".")
            boxes[group][option] = (cells.str.lower() == "true").tolist()
        elif not is_free_text(name, cells.tolist()) and not cells.str.match(r"\[\s*\{").any():
            questions[name] = cells.where(cells != "{}", "").tolist()  # an empty field is saved as {}
    for group, options in boxes.items():
        ticked = (
            [option for option, is_on in zip(options, row, strict=True) if is_on]
            for row in zip(*options.values(), strict=True)
        )
        if len(options) > 1:
            questions[group] = list(map(choices, ticked))
    return Export(questions, [name for name in table.columns if name.startswith("Input.")], _ROLES, unpacked=_FORM)


def _fields(form: object, name: str) -> dict[str, object]:
    if not isinstance(form, dict):
        return {name: form}
    return {column: value for key, field in form.items() for column, value in _fields(field, f"{name}.{key}").items()}
