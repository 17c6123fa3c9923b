"""Rows to predict, read from a table in the way that the training data was."""

from dataclasses import replace
from functools import partial

from ucl.datasets.errors import DatasetError
from ucl.datasets.readers.companions import Companions
from ucl.datasets.readers.from_table import what_is_shown
from ucl.datasets.readers.label_text import class_name
from ucl.datasets.readers.layouts import as_text
from ucl.datasets.readers.options import FEATURE_ROLES, LABEL_ROLES, ReadOptions, Role, having, listed
from ucl.datasets.readers.questions import Question
from ucl.datasets.readers.reading import Reading
from ucl.datasets.readers.roles import plain_roles, with_names_and_texts
from ucl.datasets.readers.table import FileTable
from ucl.datasets.readers.table_features import Encoding, learn_encoding
from ucl.datasets.record import Dataset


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
