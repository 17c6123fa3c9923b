"""Argilla: a record for each item, with its responses by question, either nested or flattened into columns."""

import json
from typing import Any

from ucl.datasets.readers.headings import names_the_truth
from ucl.datasets.readers.options import Role
from ucl.datasets.readers.table import FileTable
from ucl.datasets.readers.tools.export import Export, as_names, ballot, columns_under, is_free_text, values_in

Responses = list[list[dict[str, Any]]]
"""To one question, for each record."""
_USERS = ".responses.users"
_RECORDS = ("id", "status", "_server_id", "inserted_at", "updated_at")


def read_records(table: FileTable) -> Export | None:
    if flat := [name.removesuffix(_USERS) for name in table.columns if name.endswith(_USERS)]:
        by_question = {question: _from_columns(table, question) for question in flat}
        content = [name for name in table.columns if name not in _RECORDS and ".responses" not in name]
        content = [name for name in content if ".suggestion" not in name]
    elif "responses" in table.columns and any(name.partition(".")[0] == "fields" for name in table.columns):
        records = [responses or {} for responses in values_in(table, "responses")]
        names = dict.fromkeys(name for record in records for name in record)
        by_question = {name: [record.get(name) or [] for record in records] for name in names}
        content = [*columns_under(table, "fields"), *columns_under(table, "vectors")]
        content += filter(names_the_truth, columns_under(table, "metadata"))
    else:
        return None
    questions = {name: _cells(responses) for name, responses in by_question.items() if _has_classes(name, responses)}
    return Export(questions, content, {"id": Role.NAME}, unpacked="responses")


def _from_columns(table: FileTable, question: str) -> Responses:
    columns = {"value": f"{question}.responses", "user_id": question + _USERS, "status": f"{question}.responses.status"}
    parts = {key: values_in(table, column) for key, column in columns.items() if column in table.columns}
    return [
        [dict(zip(parts, response, strict=True)) for response in zip(*(part or [] for part in record), strict=True)]
        for record in zip(*parts.values(), strict=True)
    ]


def _has_classes(question: str, responses: Responses) -> bool:
    said = [as_names(response["value"]) for record in responses for response in record]
    return None not in said and not is_free_text(question, [name for names in said for name in names or []])


def _cells(responses: Responses) -> list[str]:
    votes = (
        [ballot(each.get("user_id"), as_names(each["value"]) or [], each.get("status") or "") for each in record]
        for record in responses
    )
    return [json.dumps(ballots) if ballots else "" for ballots in votes]
