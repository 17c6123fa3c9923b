"""Zooniverse's classification export: a row for each classification, with its tasks' answers as JSON."""

from collections import Counter
from collections.abc import Iterator
from typing import Any, NamedTuple

from ucl.datasets.readers.options import Role
from ucl.datasets.readers.table import FileTable, tidy
from ucl.datasets.readers.tools.export import Export, as_names, choices, is_free_text, values_in

_ROLES = {"subject_ids": Role.ITEM, "user_name": Role.ANNOTATOR}
_SHARE_SKIPPED = 0.8


def read_classifications(table: FileTable) -> Export | None:
    if not {"classification_id", "annotations", *_ROLES} <= set(table.columns):
        return None
    blank = [""] * len(table.lines)
    workflows, gold = (list(table.columns.get(name, blank)) for name in ("workflow_id", "gold_standard"))
    prefixes = [f"workflow {workflow} " for workflow in workflows] if len(set(workflows)) > 1 else blank
    tasks = [list(_answers(listed or [])) for listed in values_in(table, "annotations")]
    rows = _by_question(tasks, prefixes)
    _merge_shortcuts(rows)
    questions, truths = {}, {}
    for task in dict.fromkeys(task for row in rows for task in row):
        said = [row.get(task, []) for row in rows]
        if not is_free_text(task, [name for names in said for name in names]):
            is_truth = [mark.lower() == "true" and len(names) == 1 for mark, names in zip(gold, said, strict=True)]
            questions[task] = ["" if is_true else choices(names) for names, is_true in zip(said, is_truth, strict=True)]
            truths[task] = [choices(names) if is_true else "" for names, is_true in zip(said, is_truth, strict=True)]
    return Export(questions, [], _ROLES, truths, unpacked="annotations")


class _Answer(NamedTuple):
    task: str
    wording: str
    names: list[Any]


def _answers(tasks: list[dict[str, Any]]) -> Iterator[_Answer]:
    """A survey lists its choices, a dropdown its menus, and a combo task other tasks. Drawings give nothing."""
    for task in tasks:
        value, wording = task.get("value"), str(task.get("task_label") or "")
        parts: Any = [value] if isinstance(value, dict) else value
        if (names := as_names(value)) is not None:
            yield _Answer(task["task"], wording, names)
        elif all("choice" in part for part in parts):
            yield _Answer(task["task"], wording, [part["choice"] for part in parts])
        elif all("select_label" in part or "option" in part for part in parts):
            for menu in parts:
                chosen = as_names(menu.get("label") or menu.get("value")) or []
                yield _Answer(task["task"], str(menu.get("select_label") or wording), chosen)
        elif all("task" in part for part in parts):
            yield from _answers(parts)


def _by_question(tasks: list[list[_Answer]], prefixes: list[str]) -> list[dict[str, list[Any]]]:
    """A task's key may stand for different questions in different versions, so its wording counts too."""
    wordings = {(prefix + each.task, each.wording) for prefix, row in zip(prefixes, tasks, strict=True) for each in row}
    n_wordings, rows = Counter(task for task, wording in wordings if wording), []
    for prefix, answers in zip(prefixes, tasks, strict=True):
        rows.append(row := dict[str, list[Any]]())
        for task, wording, names in answers:
            question = prefix + task + (f": {tidy(wording)}" if wording and n_wordings[prefix + task] > 1 else "")
            row[question] = list(dict.fromkeys([*row.get(question, []), *names]))
    return rows


def _merge_shortcuts(rows: list[dict[str, list[Any]]]) -> None:
    """A button such as "Nothing here" is a task of its own, which is answered in place of the question beside it."""
    questions = list(dict.fromkeys(question for row in rows for question in row))
    n_options = {each: len({name for row in rows for name in row.get(each, [])}) for each in questions}
    for shortcut in sorted(questions, key=lambda each: (n_options[each], -questions.index(each))):
        pressed = [row for row in rows if row.get(shortcut)]
        skipped = Counter(question for row in pressed for question in row if not row[question] and n_options[question])
        for question, count in skipped.most_common(1):
            if count >= _SHARE_SKIPPED * len(pressed) and n_options[shortcut] <= n_options[question]:
                for row in rows:
                    row[question] = [*row.get(question, []), *row.pop(shortcut, [])]
