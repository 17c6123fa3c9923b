"""Zooniverse's classification export: a row for each classification, with its tasks' answers as JSON."""

from collections.abc import Iterator
from typing import Any

from ucl.datasets.readers.options import Role
from ucl.datasets.readers.table import FileTable
from ucl.datasets.readers.tools.export import Export, as_names, choices, is_free_text, values_in

_ROLES = {"subject_ids": Role.ITEM, "user_name": Role.ANNOTATOR}


def read_classifications(table: FileTable) -> Export | None:
    if not {"classification_id", "annotations", *_ROLES} <= set(table.columns):
        return None
    blank = [""] * len(table.lines)
    workflows, gold = (list(table.columns.get(name, blank)) for name in ("workflow_id", "gold_standard"))
    prefixes = [f"workflow {workflow} " for workflow in workflows] if len(set(workflows)) > 1 else blank
    rows = [
        {prefix + task: names for task, names in _answers(tasks or [])}
        for prefix, tasks in zip(prefixes, values_in(table, "annotations"), strict=True)
    ]
    questions, truths = {}, {}
    for task in dict.fromkeys(task for row in rows for task in row):
        said = [row.get(task, []) for row in rows]
        if not is_free_text(task, [name for names in said for name in names]):
            is_truth = [mark.lower() == "true" and len(names) == 1 for mark, names in zip(gold, said, strict=True)]
            questions[task] = ["" if is_true else choices(names) for names, is_true in zip(said, is_truth, strict=True)]
            truths[task] = [choices(names) if is_true else "" for names, is_true in zip(said, is_truth, strict=True)]
    return Export(questions, [], _ROLES, truths, unpacked="annotations")


def _answers(tasks: list[dict[str, Any]]) -> Iterator[tuple[str, list[Any]]]:
    """A survey lists its choices, and a combo task lists other tasks. Drawings give nothing."""
    for task in tasks:
        value: Any = task.get("value")
        if (names := as_names(value)) is not None:
            yield task["task"], names
        elif all("choice" in part for part in value):
            yield task["task"], [part["choice"] for part in value]
        elif all("task" in part for part in value):
            yield from _answers(value)
