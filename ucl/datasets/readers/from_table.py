"""From a table and its columns' roles to a dataset."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from ucl._numerics.arrays import FloatArray
from ucl.datasets.errors import DatasetError
from ucl.datasets.readers.companions import Companions
from ucl.datasets.readers.doubts import truth_in_disguise
from ucl.datasets.readers.folds import number_folds
from ucl.datasets.readers.inference import Inference
from ucl.datasets.readers.items import items_of_rows, one_row_an_item
from ucl.datasets.readers.marks import marks_in_table
from ucl.datasets.readers.named_classes import read_classes
from ucl.datasets.readers.numbers import DECIMAL_COMMAS
from ucl.datasets.readers.options import SET_ROLES, ReadOptions, Role, having, single
from ucl.datasets.readers.pictures import EMBEDDED, read_pictures
from ucl.datasets.readers.questions import Question, with_reply
from ucl.datasets.readers.reading import Reading
from ucl.datasets.readers.roles import infer_roles, plain_roles
from ucl.datasets.readers.table import FileTable
from ucl.datasets.readers.table_features import learn_encoding
from ucl.datasets.readers.table_labels import read_labels
from ucl.datasets.readers.tools.adapting import adapt
from ucl.datasets.record import Dataset

_ROWS_SHOWN, _LONGEST_CELL_SHOWN = 4, 200


def dataset_from_table(table: FileTable, name: str, options: ReadOptions, companions: Companions) -> Dataset:
    if not len(table.lines):
        raise DatasetError("It is empty below its header. Add the rows of data.")
    rows = replace(table, columns=dict(table.columns), declared=dict(table.declared), notes=list(table.notes))
    roles: Mapping[str, Role] = {}
    try:
        options = adapt(rows, options)
        chosen = options.roles_for(rows.columns)
        found = infer_roles(rows, chosen)
        roles, options = found.roles, replace(options, roles=as_text(chosen), has_spare_roles=False)
        found.ask()
        return _read(found, name, options, companions)
    except DatasetError as error:
        error.roles = as_text(roles or plain_roles(rows, {}).roles)
        if not isinstance(error, Question):
            raise
        if not options.takes_proposals:
            error.first_rows = _first_rows(rows)
            raise
        reply = next(iter(error.replies.values()))
        table.notes.append(f"{error.reason} The likeliest reading is used.")
        return dataset_from_table(
            table, name, replace(options, **with_reply(options.as_arguments(), reply)), companions
        )


def _first_rows(table: FileTable) -> dict[str, list[str]]:
    """A tool's answers are given as their classes."""
    first = {name: cells[:_ROWS_SHOWN].tolist() for name, cells in table.columns.items()}
    for name in table.questions:
        named = read_classes(name, first[name])
        first[name] = [", ".join(named.counts(cell).elements()) for cell in first[name]]
    return {name: [cell[:_LONGEST_CELL_SHOWN] for cell in cells] for name, cells in first.items()}


def as_text(roles: Mapping[str, Role]) -> dict[str, str]:
    return {column: str(role) for column, role in roles.items()}


def _read(found: Inference, name: str, options: ReadOptions, companions: Companions) -> Dataset:
    rows, roles = found.table, found.roles
    item_of_row = items_of_rows(rows, roles)
    labels = read_labels(rows, roles, options, item_of_row)
    items = one_row_an_item(rows, item_of_row)
    found.propose(truth_in_disguise(items, roles, found.settled, labels.possible))
    found.ask()
    shown = what_is_shown(items, roles, companions)
    encoding = learn_encoding(items, roles, has_pictures=shown["images"] is not None)
    X = encoding.encode(items, options.decimal, shown["images"])
    fold_column = single(roles, Role.FOLD)
    reading = Reading(
        options,
        encoding,
        roles,
        tool=rows.tool,
        later_question=next((name for name in rows.questions[1:] if roles[name] in SET_ROLES), ""),
        has_header=rows.has_header,
        separator=rows.place.separator,
        decimal_mark=options.decimal or _decimal_mark(items, X[:, : len(encoding.numbers)]),
        has_all_candidates=labels.has_all_candidates,
        item_of_row=item_of_row if items is not rows else None,
        picture_paths=_joined(items, _path_columns(items, roles)),
        **marks_in_table(rows, roles, options, labels.fields["class_names"], item_of_row)._asdict(),
    )
    return Dataset(
        name=name,
        X=X,
        feature_names=encoding.feature_names,
        folds=None if fold_column is None else number_folds(items.columns[fold_column].tolist()),
        roles=as_text(roles),
        notes=tuple(rows.notes),
        is_scaled=encoding.columns == list(encoding.texts),
        reading=reading,
        **shown,
        **labels.fields,
    )


def what_is_shown(table: FileTable, roles: Mapping[str, Role], companions: Companions) -> dict[str, Any]:
    """The dataset's fields that say what a row is."""
    image_columns = having(roles, Role.IMAGE)[:1]
    paths = _path_columns(table, roles)
    return {
        "row_names": _joined(table, having(roles, Role.ITEM) or having(roles, Role.NAME) or paths),
        "texts": _joined(table, [*having(roles, Role.TEXT), *having(roles, Role.REMARK)]),
        "images": read_pictures(table, image_columns[0], companions) if image_columns else None,
    }


def _path_columns(table: FileTable, roles: Mapping[str, Role]) -> list[str]:
    """Return the first column of pictures, unless it holds the pictures themselves."""
    return [name for name in having(roles, Role.IMAGE)[:1] if not table.sample(name).str.startswith(EMBEDDED).any()]


def _joined(table: FileTable, names: list[str]) -> tuple[str, ...]:
    columns = [table.columns[name].tolist() for name in names]
    if len(columns) == 1:
        return tuple(columns[0])
    return tuple(" · ".join(filter(None, parts)) for parts in zip(*columns, strict=True))


def _decimal_mark(table: FileTable, numbers: FloatArray) -> str:
    if DECIMAL_COMMAS in table.notes:
        return ","
    return "." if (numbers[table.sample_rows] % 1 > 0).any() else ""
