"""From a table and its columns' roles to a dataset."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from ucl._numerics.arrays import FloatArray
from ucl.datasets.errors import DatasetError
from ucl.datasets.readers.companions import Companions
from ucl.datasets.readers.folds import number_folds
from ucl.datasets.readers.layouts import Outcome, as_text, find_outcome
from ucl.datasets.readers.marks import marks_in_table
from ucl.datasets.readers.numbers import DECIMAL_COMMAS
from ucl.datasets.readers.options import SET_ROLES, ReadOptions, Role, Roles, having, listed, single
from ucl.datasets.readers.pictures import EMBEDDED, read_pictures
from ucl.datasets.readers.reading import Reading
from ucl.datasets.readers.roles import plain_roles
from ucl.datasets.readers.table import FileTable
from ucl.datasets.readers.table_features import learn_encoding
from ucl.datasets.readers.tools.adapting import adapt
from ucl.datasets.record import Dataset
from ucl.encoders import encoders_named


def dataset_from_table(table: FileTable, name: str, options: ReadOptions, companions: Companions) -> Dataset:
    if not len(table.lines):
        raise DatasetError("It is empty below its header. Add the rows of data.")
    roles: Roles = {}
    try:
        options = adapt(table, options)
        chosen = options.roles_for(table.columns)
        columns = plain_roles(table, chosen)
        roles, options = columns.roles, replace(options, roles=as_text(chosen), has_spare_roles=False)
        outcome = find_outcome(columns, options)
        roles = outcome.roles
        return _read(outcome, name, options, companions)
    except DatasetError as error:
        error.roles = error.roles or as_text(roles or plain_roles(table, {}).roles)
        raise


def _read(outcome: Outcome, name: str, options: ReadOptions, companions: Companions) -> Dataset:
    rows, items, roles = outcome.columns.table, outcome.items.table, outcome.roles
    labels, item_of_row, is_a_survey = outcome.labels, outcome.item_of_row, Role.ITEM_VOTES in roles.values()
    if aside := outcome.items.free(Role.REMARK, Role.IGNORE):
        rows.notes.append(f"{listed(aside)} is set aside, and is no feature. To use it, give it another role.")
    shown = what_is_shown(items, outcome.items.roles, companions)
    model = options.encoder or options.offered_encoder
    encoders = encoders_named(model) if model and outcome.items.having(Role.IMAGE, Role.TEXT) else []
    encoding = learn_encoding(items, outcome.items.roles, shown["images"] is not None, encoders, companions)
    if options.encoder and not encoding.encoded:
        kinds = " or ".join(encoder.kind for encoder in encoders) or "pictures or texts"
        raise DatasetError(
            f"The encoder needs {kinds}. Give their column the role 'image' or 'text', or choose another."
        )
    X = encoding.encode(items, options.decimal, shown["images"], companions)
    fold_column = single(outcome.items.roles, Role.FOLD)
    reading = Reading(
        replace(options, encoder=model if encoding.encoded else None),
        encoding,
        roles,
        tool=rows.tool,
        later_question=next((name for name in rows.questions[1:] if roles[name] in SET_ROLES), ""),
        has_header=rows.has_header,
        separator=rows.place.separator,
        decimal_mark=options.decimal or _decimal_mark(items, X[:, : len(encoding.numbers)]),
        has_all_candidates=labels.has_all_candidates,
        item_of_row=None if items is rows or is_a_survey else item_of_row,
        takes_columns=rows.place.takes_columns and not is_a_survey,
        picture_paths=_joined(items, _path_columns(items, outcome.items.roles)),
        **marks_in_table(rows, outcome.items.roles, options, labels.fields["class_names"], item_of_row)._asdict(),
    )
    return Dataset(
        name=name,
        X=X,
        feature_names=encoding.feature_names,
        folds=None if fold_column is None else number_folds(items.columns[fold_column].tolist()),
        roles=as_text(roles),
        notes=tuple(rows.notes),
        is_scaled=encoding.columns == list(encoding.learned),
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
