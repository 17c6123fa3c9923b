"""From a table to a dataset, or to rows to predict, which are read in the way that the training data was."""

from collections.abc import Mapping
from dataclasses import replace
from functools import partial
from typing import Any

from ucl._numerics.arrays import FloatArray
from ucl.datasets.errors import DatasetError
from ucl.datasets.readers.companions import Companions
from ucl.datasets.readers.folds import number_folds
from ucl.datasets.readers.label_text import class_name
from ucl.datasets.readers.layouts import Outcome, as_text, find_outcome
from ucl.datasets.readers.marks import marks_in_table
from ucl.datasets.readers.numbers import DECIMAL_COMMAS
from ucl.datasets.readers.options import (
    FEATURE_ROLES,
    LABEL_ROLES,
    SET_ROLES,
    Question,
    ReadOptions,
    Role,
    Roles,
    having,
    listed,
    single,
)
from ucl.datasets.readers.pictures import EMBEDDED, read_pictures
from ucl.datasets.readers.reading import Reading
from ucl.datasets.readers.roles import plain_roles, with_names_and_texts
from ucl.datasets.readers.table import FileTable
from ucl.datasets.readers.table_features import Encoding, learn_encoding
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


def options_like(like: Dataset, stated: ReadOptions) -> ReadOptions:
    """Add the first file's feature columns, by which the new file's header and sheet are found."""
    encoding = like.reading.encoding if like.reading else None
    return replace(stated, headings=tuple(encoding.columns if encoding else like.feature_names))


def rows_from_table(
    table: FileTable, name: str, like: Dataset, options: ReadOptions, companions: Companions
) -> Dataset:
    if not len(table.lines):
        raise DatasetError("It has no rows of data. Add them below the header.")
    if table.n_blank_rows:
        table.notes.append(f"{table.n_blank_rows:,} empty row(s) were skipped.")
    chosen = options.roles_for(table.columns)
    roles = with_names_and_texts(plain_roles(table, chosen)).roles
    try:
        encoding, sources = _match(table, like, roles, chosen)
        first = like.reading.columns if like.reading else {}
        roles = {
            column: Role.IGNORE if role in (*FEATURE_ROLES, *LABEL_ROLES) else role for column, role in roles.items()
        }
        roles |= {source: first.get(column, Role.FEATURE) for column, source in sources.items()}
        shown = what_is_shown(table, roles, companions)
        columns = {column: table.columns[source] for column, source in sources.items()}
        vectors = {column: table.vectors[source] for column, source in sources.items() if source in table.vectors}
        encode = partial(
            encoding.encode,
            replace(table, columns=columns, vectors=vectors),
            pictures=shown["images"],
            files=companions,
        )
        try:
            X = encode(options.decimal)
        except Question as question:
            X = encode(_decimal_mark_of_first(like, table, question))
    except DatasetError as error:
        error.roles = as_text(roles)
        raise
    return Dataset(
        name=name,
        X=X,
        class_names=like.class_names,
        feature_names=like.feature_names,
        roles=as_text(roles),
        notes=tuple(table.notes),
        **shown,
    )


def _decimal_mark_of_first(like: Dataset, table: FileTable, question: Question) -> str:
    """A few new rows may leave their decimal mark open. The first file decides only if it is written alike."""
    mark = next(iter(question.replies.values()))["decimal"]
    if like.reading is None or (like.reading.separator, like.reading.decimal_mark) != (table.place.separator, mark):
        raise question
    return mark


def _match(
    table: FileTable, like: Dataset, roles: dict[str, Role], chosen: dict[str, Role]
) -> tuple[Encoding, dict[str, str]]:
    """How to make the features, and the table's column for each of those that this needs."""
    first = like.reading
    encoding = first.encoding if first and first.encoding else Encoding(list(like.feature_names))
    usable = [column for column in table.columns if chosen.get(column) not in (Role.IGNORE, Role.NAME, Role.REMARK)]
    spellings = {class_name(column).casefold(): column for column in usable}
    # New rows have a plain "text" where a tool's export had "Input.text".
    ways = {
        column: (column, column.rpartition(".")[2])[: 1 + bool(first and first.tool)] for column in encoding.columns
    }
    found = {
        column: next(filter(None, (spellings.get(class_name(way).casefold()) for way in ways[column])), "")
        for column in ways
    }
    both_have_headers = table.has_header and bool(first and first.encoding and first.has_header)
    if table.has_header and found and all(found.values()):
        return encoding, found
    if both_have_headers:
        absent = [column for column, source in found.items() if not source]
        raise DatasetError(f"It lacks the column(s) {listed(absent)} of the training data. Add or rename them.")
    table.notes.append("Its columns are matched to the training data's by their order.")
    if first and first.encoding:
        return encoding, _by_order(usable, first, encoding)
    encoding = learn_encoding(table, roles, has_pictures=False)
    if len(encoding.feature_names) != like.X.shape[1]:
        raise DatasetError(
            f"It has {len(encoding.feature_names)} features and the training data {like.X.shape[1]}. Give it the same."
        )
    return encoding, {column: column for column in encoding.columns}


def _by_order(usable: list[str], first: Reading, encoding: Encoding) -> dict[str, str]:
    """The new file may have all of the first one's columns, all but the labels, or the features alone."""
    labels = having(first.columns, *LABEL_ROLES)
    features = [column for column in first.columns if column in encoding.columns]
    for layout in (list(first.columns), [column for column in first.columns if column not in labels], features):
        if len(layout) == len(usable):
            return {column: source for column, source in zip(layout, usable, strict=True) if column in features}
    raise DatasetError(
        f"It has {len(usable)} columns, and the training data's features are {len(features)}. "
        "Give it the same columns in the same order, or ignore the others."
    )
