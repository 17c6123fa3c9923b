"""From a table and its columns' roles to a dataset."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from ucl._numerics.arrays import BoolArray, FloatArray
from ucl.datasets.readers import limits
from ucl.datasets.readers.folds import number_folds
from ucl.datasets.readers.headings import class_of_flag
from ucl.datasets.readers.label_text import class_name, merge_spellings, natural_order, split_sets
from ucl.datasets.readers.numbers import YES, is_flag, is_missing, read_numbers
from ucl.datasets.readers.options import ReadOptions, Role, listed, single
from ucl.datasets.readers.roles import infer_roles
from ucl.datasets.readers.table import MISSING, Table, tidy
from ucl.datasets.record import UNKNOWN, Dataset, DatasetError


def dataset_from_table(table: Table, name: str, options: ReadOptions) -> Dataset:
    if not len(table.lines):
        raise DatasetError("It is empty below its header. Add the rows of data.")
    roles = infer_roles(table, options.roles_for(table.columns))
    try:
        labels = _labels(table, roles)
        features = _features(table, roles, options.decimal)
        fold_column = single(roles, Role.FOLD)
        folds = None if fold_column is None else number_folds(table.columns[fold_column].tolist())
    except DatasetError as error:
        error.roles = {column: str(role) for column, role in roles.items()}
        raise
    return Dataset(
        name=name,
        X=np.column_stack(list(features.values())),
        feature_names=tuple(features),
        row_names=_row_names(table, roles),
        folds=folds,
        roles={column: str(role) for column, role in roles.items()},
        notes=tuple(table.notes),
        **labels,
    )


def rows_from_table(table: Table, name: str, like: Dataset) -> Dataset:
    """Match columns to the features of `like` by name, or by position where those have no names."""
    wanted = {column: role for column, role in like.roles.items() if role in (Role.FEATURE, Role.CATEGORY)}
    is_named = not wanted or any(
        role == Role.CATEGORY or column in like.feature_names for column, role in wanted.items()
    )
    wanted = (wanted or dict.fromkeys(like.feature_names, Role.FEATURE)) if is_named else {}
    spellings = {column.casefold(): column for column in table.columns}
    if absent := [column for column in wanted if column.casefold() not in spellings]:
        raise DatasetError(f"It lacks the column(s) {listed(absent)} of the training data. Add or rename them.")
    chosen = {spellings[column.casefold()]: Role(role) for column, role in wanted.items()}
    roles = infer_roles(table, chosen)
    features = {key.casefold(): values for key, values in _features(table, chosen or roles, None).items()}
    if is_named:
        columns = [features.get(key.casefold(), np.zeros(len(table.lines))) for key in like.feature_names]
    elif len(features) == like.X.shape[1]:
        columns = list(features.values())
    else:
        raise DatasetError(
            f"It has {len(features)} features and the training data {like.X.shape[1]}. Give it the same."
        )
    return Dataset(
        name=name,
        X=np.column_stack(columns),
        class_names=like.class_names,
        feature_names=like.feature_names,
        row_names=_row_names(table, roles),
    )


def _having(roles: Mapping[str, Role], role: Role) -> list[str]:
    return [column for column, given in roles.items() if given == role]


def _row_names(table: Table, roles: Mapping[str, Role]) -> tuple[str, ...]:
    columns = [table.columns[column].tolist() for column in _having(roles, Role.NAME)]
    return tuple(" · ".join(filter(None, parts)) for parts in zip(*columns, strict=True))


def _features(table: Table, roles: Mapping[str, Role], decimal: str | None) -> dict[str, FloatArray]:
    features = read_numbers(table, _having(roles, Role.FEATURE), decimal)
    for column in _having(roles, Role.CATEGORY):
        cells = table.columns[column]
        # "none" is more often a level than a gap.
        is_gap = is_missing(cells) & (cells.str.lower() != "none").to_numpy(bool)
        codes, levels = pd.factorize(
            cells.mask(is_gap).map(lambda cell: tidy(cell).casefold(), na_action="ignore"), sort=True
        )
        limits.check_shape(len(cells), len(features) + len(levels))
        features |= {
            f"{column} = {level}": np.where(is_gap, np.nan, codes == code) for code, level in enumerate(levels)
        }
        table.notes.append(f"The categories in {column!r} became {len(levels)} features of 0 and 1.")
    if not features:
        raise DatasetError("It has no feature column. Add columns of numbers, or give one the role 'feature'.")
    return features


def _flags(table: Table, columns: list[str]) -> BoolArray:
    for column in columns:
        table.refuse(
            column, ~is_flag(table.columns[column]), "is neither 0 nor 1. Correct it, or change the column's role."
        )
    return np.column_stack([table.columns[column].str.lower().isin(YES).to_numpy(bool) for column in columns])


def _labels(table: Table, roles: Mapping[str, Role]) -> dict[str, Any]:
    """The dataset's class names, and whichever of candidates, true labels and label sets the table has."""
    if label_flags := _having(roles, Role.LABEL_FLAG):
        limits.check_classes(len(table.lines), len(label_flags))
        return {"label_sets": _flags(table, label_flags), "class_names": tuple(label_flags)}
    label_column = single(roles, Role.LABEL)
    codes, cells = pd.factorize(table.columns[label_column]) if label_column else (np.zeros(0, int), [])
    truths = [class_name(cell) for cell in cells]
    set_codes, sets, flagged = _candidate_sets(table, roles, truths)
    if not sets and not label_column:
        raise DatasetError(
            f"None of its columns ({listed(table.columns)}) is recognisable as candidates or true labels. "
            "Name one 'candidates' or 'label', or set the roles."
        )
    offered = {name.casefold() for names in (*sets, flagged) for name in names}
    # "NA" is a gap, unless it is also offered as a candidate or nothing says otherwise.
    gaps = set(MISSING if sets else ("", "?", "nan")) - offered
    truths = ["" if truth.casefold() in gaps else truth for truth in truths]
    table.notes += [
        f"{truth!r} is read as a class. Empty the cell if it means unknown."
        for truth in truths
        if not sets and truth.casefold() in MISSING[1:]
    ]
    spelling = merge_spellings([*sets, flagged, *([truth] for truth in truths if truth)])
    if merged := [name for name, kept in spelling.items() if name != kept]:
        table.notes.append(f"{listed(merged)} differ(s) from another class only in letter case, and joined it.")
    class_names = natural_order(spelling.values())
    limits.check_classes(len(table.lines), len(class_names))
    position = {name: index for index, name in enumerate(class_names)}
    found: dict[str, Any] = {"class_names": class_names}
    if label_column:
        found["y"] = np.array([position[spelling[truth]] if truth else UNKNOWN for truth in truths])[codes]
    if sets:
        patterns = np.zeros((len(sets), len(class_names)), dtype=bool)
        for pattern, names in zip(patterns, sets, strict=True):
            pattern[[position[spelling[name]] for name in names]] = True
        found["candidates"] = patterns[set_codes]
        empty = ~found["candidates"].any(axis=1)
        if empty.any():
            raise DatasetError(
                f"Row {table.lines[empty.argmax()]} has no candidate. Give it at least one, or delete the row."
            )
    return found


def _candidate_sets(
    table: Table, roles: Mapping[str, Role], truths: list[str]
) -> tuple[Any, list[list[str]], list[str]]:
    """Each row's index into the distinct candidate sets, those sets, and the classes that have a 0/1 column."""
    set_column, flag_columns = single(roles, Role.CANDIDATES), _having(roles, Role.CANDIDATE_FLAG)
    if set_column and flag_columns:
        raise DatasetError(f"Both {set_column!r} and {listed(flag_columns)} give candidates. Ignore one of the two.")
    if flag_columns:
        names = [class_name(class_of_flag(column)) for column in flag_columns]
        patterns, codes = np.unique(_flags(table, flag_columns), axis=0, return_inverse=True)
        return codes.ravel(), [[names[index] for index in np.flatnonzero(pattern)] for pattern in patterns], names
    if set_column:
        codes, cells = pd.factorize(table.columns[set_column])
        sets = split_sets(list(cells), truths)
        elsewhere = set(truths) | {name for names in sets.values() if len(names) > 1 for name in names}
        return (
            codes,
            [[] if cell.casefold() in MISSING and cell not in elsewhere - {"?"} else sets[cell] for cell in cells],
            [],
        )
    return None, [], []
