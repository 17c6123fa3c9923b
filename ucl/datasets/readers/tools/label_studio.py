"""Label Studio: its JSON has a record for each task, and its CSV and JSON-MIN a row for each annotation."""

import json
import re
from collections import defaultdict
from contextlib import suppress
from typing import Any

import pandas as pd

from ucl.datasets.readers.headings import ADDED_COLUMNS, hint_of, may_be_a_verdict
from ucl.datasets.readers.nested_answers import literal
from ucl.datasets.readers.numbers import is_missing
from ucl.datasets.readers.options import Role
from ucl.datasets.readers.pictures import names_images
from ucl.datasets.readers.status import CANCELLED
from ucl.datasets.readers.table import FileTable
from ucl.datasets.readers.tools.export import Export, ballot, choices, columns_under, is_free_text, values_in

_ROW_ROLES = {"id": Role.ITEM, "annotator": Role.ANNOTATOR, "was_cancelled": Role.STATUS}
_ROW_RECORDS = ("annotation_id", "created_at", "updated_at", "lead_time", "agreement", "history")


def read_tasks(table: FileTable) -> Export | None:
    column = next((name for name in ("annotations", "completions") if name in table.columns), None)
    if column is None or not table.filled_sample(column).str.contains(r"""["']result["']: ?\[""").any():
        return None
    tasks = [sorted(annotations or [], key=_time_of) for annotations in values_in(table, column)]
    answers = [[_answers(annotation["result"], column) for annotation in task] for task in tasks]
    questions, truths = {}, {}
    for question in dict.fromkeys(name for task in answers for answer in task for name in answer):
        cells = [
            _cells(task, [each.get(question, []) for each in said]) for task, said in zip(tasks, answers, strict=True)
        ]
        questions[question], truths[question] = zip(*cells, strict=True)
    own = [name for name in table.columns if name not in ("id", column)]  # without "data", these are the task's data
    content = columns_under(table, "data") or own
    return Export(questions, content, {"id": Role.NAME}, truths, unpacked=column)


def _time_of(annotation: dict[str, Any]) -> str:
    return str(annotation.get("updated_at") or annotation.get("created_at") or "")


def _answers(results: list[dict[str, Any]] | None, unnamed: str) -> dict[str, list[Any]]:
    answers: defaultdict[str, list[Any]] = defaultdict(list)
    for result in results or []:
        if names := _classes(result.get("value", {})):
            answers[result.get("from_name", unnamed)] += names
    return answers


def _classes(value: dict[str, Any]) -> list[Any]:
    """Return the classes of a choice on the whole item. A region or a text has other fields, and gives none."""
    given = {kind: field for kind, field in value.items() if field is not None}  # Parquet gives every value all fields
    match given if len(given) == 1 else None:
        case {"choices": list(paths)} | {"taxonomy": list(paths)}:
            return [" > ".join(map(str, path)) if isinstance(path, list) else path for path in paths]
        case {"rating": rating}:
            return [rating]
    return []


def _cells(annotations: list[dict[str, Any]], said: list[list[Any]]) -> tuple[str, str]:
    """Return a task's votes on a question, and its true answer."""
    votes, truth = [], ""
    for annotation, names in zip(annotations, said, strict=True):
        who = annotation.get("completed_by")
        who = who.get("email") or who.get("id") if isinstance(who, dict) else who
        if annotation.get("was_cancelled") or annotation.get("skipped"):
            votes.append(ballot(who, names, CANCELLED))
        elif annotation.get("ground_truth") and len(names) == 1:
            truth = choices(names)
        else:
            votes.append(ballot(who, names))
    return json.dumps(votes) if votes else "", truth


def read_rows(table: FileTable) -> Export | None:
    """The file does not say which columns are answers. They are those on which an item's annotators differ."""
    if not {"id", "annotator", "annotation_id", "lead_time"} <= set(table.columns):
        return None
    own = [name for name in table.columns if name not in (*_ROW_ROLES, *_ROW_RECORDS, *ADDED_COLUMNS)]
    offered = {name: cells for name in own if (cells := _as_answers(table, name))}
    differing = [name for name in offered if _differs_within_items(table, name)]
    questions = differing or [name for name in offered if not may_be_a_verdict(name)]
    return Export({name: offered[name] for name in questions}, own, _ROW_ROLES)


def _differs_within_items(table: FileTable, column: str) -> bool:
    return bool(table.columns[column].groupby(table.columns["id"]).nunique().gt(1).any())


def _as_answers(table: FileTable, column: str) -> list[str]:
    """Return a column's cells as classes, or nothing if it holds texts, pictures, regions or measurements."""
    cells = table.columns[column]
    said = pd.DataFrame({"item": table.columns["id"], "cell": cells})[~is_missing(cells)].drop_duplicates()["cell"]
    if hint_of(column) == Role.TEXT or is_free_text(column, said.tolist()) or names_images(said):
        return []
    spelled = {cell: _as_answer(cell) for cell in cells.unique()}
    is_measured = said.str.fullmatch(r"-?\d*\.\d*[1-9]\d*").any() and not _differs_within_items(table, column)
    return [] if is_measured or not any(spelled.values()) else [spelled[cell] for cell in cells.tolist()]


def _as_answer(cell: str) -> str:
    if re.match(r"\[?\{", cell):
        with suppress(ValueError):
            values = value if isinstance(value := literal(cell), list) else [value]
            return choices([name for value in values for name in _classes(value)])
    return choices([cell] if cell else [])
