"""Finding the tool that wrote a table, and giving the columns the roles that its format states."""

from collections.abc import Callable
from dataclasses import replace

from ucl.datasets.errors import DatasetError
from ucl.datasets.readers.headings import ADDED_COLUMNS
from ucl.datasets.readers.options import SET_ROLES, Question, ReadOptions, Role, having, listed, quoted
from ucl.datasets.readers.table import FileTable
from ucl.datasets.readers.tools import argilla, doccano, label_studio, mechanical_turk, prodigy, zooniverse
from ucl.datasets.readers.tools.export import Export, as_column

_ADAPTERS: tuple[tuple[str, Callable[[FileTable], Export | None]], ...] = (
    ("Label Studio", label_studio.read_tasks),
    ("Label Studio", label_studio.read_rows),
    ("Prodigy", prodigy.read_decisions),
    ("Mechanical Turk", mechanical_turk.read_assignments),
    ("Zooniverse", zooniverse.read_classifications),
    ("Argilla", argilla.read_records),
    ("doccano", doccano.read_annotators),
)
_TRUTH = "ground truth"


def adapt(table: FileTable, options: ReadOptions) -> ReadOptions:
    """If a known tool wrote the table, change it to that tool's reading. Return the options to read it with."""
    for tool, read in _ADAPTERS:
        try:
            export = read(table)
        except (AttributeError, LookupError, TypeError, ValueError) as error:
            raise DatasetError(
                f"It has the columns of an export from {tool}, but not their usual content ({str(error)[:80]}). "
                "Export it again, or save a plain table with the columns item, annotator and label."
            ) from error
        if export is not None:
            return _apply(export, tool, table, options)
    return options


def _apply(export: Export, tool: str, table: FileTable, options: ReadOptions) -> ReadOptions:
    table.columns.pop(export.unpacked, None)
    table.columns |= {question: as_column(cells) for question, cells in export.questions.items()}
    options = replace(options, roles={name: role for name, role in options.roles.items() if name != export.unpacked})
    described = {*export.content, *ADDED_COLUMNS} - {*export.questions}
    chosen = replace(options, has_spare_roles=True).roles_for(table.columns)
    stated = {name: role for name, role in export.roles.items() if role not in chosen.values()}
    table.declared |= {name: stated.get(name, Role.IGNORE) for name in table.columns if name not in described}
    table.tool, table.questions, table.declarations_come_first = tool, tuple(sorted(export.questions)), True
    table.notes.insert(0, f"It is an export from {tool}.")

    asked = having(chosen, *SET_ROLES) or [name for name in having(chosen, Role.LABEL) if name in export.questions]
    if not asked:
        asked = [_only_question(export, tool, [name for name in table.questions if name not in chosen])]
        table.declared[asked[0]] = export.answer_role
    if others := [name for name in export.questions if name not in asked]:
        table.notes.append(f"The classes are the answers to {listed(asked)}, and not to {listed(others)}.")
    if any(truths := export.truths.get(asked[0], ())) and Role.LABEL not in chosen.values():
        table.columns[_TRUTH], table.declared[_TRUTH] = as_column(truths), Role.LABEL
    return options


def _only_question(export: Export, tool: str, questions: list[str]) -> str:
    if not questions:
        raise DatasetError(
            f"It is an export from {tool}, but no question in it has classes for answers; boxes, spans and free text "
            "are none. Export a classification task, or give the column of answers the role 'vote'."
        )
    if len(questions) > 1:
        raise Question.between(
            f"It is an export from {tool} with the questions {listed(questions)}, and one is resolved at a time.",
            {f"Use {quoted(name)}": {"roles": {name: str(export.answer_role)}} for name in questions[:12]},
        )
    return questions[0]
