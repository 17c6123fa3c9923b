"""Inferring what each column of a table is for."""

import numpy as np
import pandas as pd

from ucl.datasets.readers.headings import ADDED_COLUMNS, hint_of, role_of_heading, squeezed
from ucl.datasets.readers.items import find_items
from ucl.datasets.readers.label_roles import find_labels
from ucl.datasets.readers.numbers import is_flag, is_missing, to_numbers
from ucl.datasets.readers.options import FEATURE_ROLES, Role, having, listed
from ucl.datasets.readers.pictures import names_images
from ucl.datasets.readers.table import FileTable
from ucl.datasets.readers.vectors import holds_vectors

_MOST_CATEGORIES = 50
_LONGEST_NAME = 60
_TOOL_RECORDS = ("leadtime", "createdat", "updatedat", "annotationid", "worktimeinseconds")


def infer_roles(table: FileTable, chosen: dict[str, Role], has_labels: bool = True) -> dict[str, Role]:
    """Go by the user's word, then by headings, the format's declarations and last by content."""
    roles = {name: chosen.get(name) or _of_column(table, name, chosen) for name in table.columns}
    fixed = {*chosen, *ADDED_COLUMNS, *(table.declared if table.declarations_come_first else table.vectors)}
    if has_labels:
        find_labels(table, roles, fixed)
        if (first_rows := find_items(table, roles, fixed)) is not None:
            # A text that is repeated for each vote only looked like a category.
            for name in set(having(roles, Role.CATEGORY)) - fixed:
                roles[name] = _by_content(name, table.columns[name].iloc[first_rows], is_first=False)
    _sort_out_texts(table, roles, chosen)
    if aside := [name for name in having(roles, Role.REMARK, Role.IGNORE) if name not in {*chosen, *ADDED_COLUMNS}]:
        table.notes.append(f"{listed(aside)} is set aside, and is no feature. To use it, give it another role.")
    return roles


def _of_column(table: FileTable, name: str, chosen: dict[str, Role]) -> Role:
    role, declared = _by_heading(name, table.sample(name)), table.declared.get(name)
    if declared and (table.declarations_come_first or declared == Role.VECTOR):
        return declared
    if role is None or (role in chosen.values() and role in (Role.LABEL, Role.CANDIDATES)):
        return declared or _by_content(name, table.columns[name], is_first=name == next(iter(table.columns)))
    return role


def _by_heading(name: str, cells: pd.Series) -> Role | None:
    role = role_of_heading(name)
    # A few stray cells are slips to report; mostly other values mean a feature such as "partial_pressure".
    if role == Role.CANDIDATE_FLAG and is_flag(cells).sum() < 0.7 * len(cells):
        return None
    if role == Role.NAME and names_images(cells):
        return Role.IMAGE
    return Role.IGNORE if squeezed(name) in _TOOL_RECORDS else role


def _by_content(name: str, column: pd.Series, is_first: bool) -> Role:
    sample = FileTable.sample_of(column)
    present = sample[~is_missing(sample)]
    if present.empty and (present := FileTable.sample_of(column[~is_missing(column)])).empty:
        return Role.IGNORE
    numbers = to_numbers(present, ".")
    if is_first and len(column) > 10 and numbers[0] in (0, 1) and (np.diff(to_numbers(column, ".")) == 1).all():
        return Role.NAME
    if np.mean(~np.isnan(numbers)) >= 0.5 or np.mean(~np.isnan(to_numbers(present, ","))) >= 0.5:
        return Role.FEATURE
    if holds_vectors(present):
        return Role.VECTOR
    if names_images(present):
        return Role.IMAGE
    if present.nunique() == 1 and column.nunique() == 1:
        return Role.IGNORE
    if hint_of(name) in (Role.REMARK, Role.TEXT) and present.str.contains(" ").any():
        return Role.REMARK
    if present.nunique() <= min(_MOST_CATEGORIES, max(len(present) / 2, 3)):
        return Role.CATEGORY
    # Measurements with units are refused as features rather than silently set aside as names.
    if present.str.fullmatch(r"[-+<>~]?[0-9][0-9.,]* ?[^0-9 ]{0,6}").mean() > 0.5:
        return Role.FEATURE
    is_prose = present.str.len().median() > _LONGEST_NAME or present.str.count(r"\s").median() >= 3
    return Role.REMARK if is_prose else Role.NAME


def _sort_out_texts(table: FileTable, roles: dict[str, Role], chosen: dict[str, Role]) -> None:
    """One column names the rows, and other text is shown beside them. Without features, the longest gives some."""
    names = [name for name in having(roles, Role.NAME) if name not in chosen]
    has_name = Role.ITEM in roles.values() or Role.NAME in chosen.values()
    by_merit = sorted(names, key=lambda name: (table.sample(name).duplicated().any(), role_of_heading(name) is None))
    for name in by_merit[not has_name :]:
        roles[name] = Role.IGNORE if role_of_heading(name) else Role.REMARK
    remarks = [name for name in having(roles, Role.REMARK) if name not in chosen]
    if remarks and not having(roles, *FEATURE_ROLES):
        longest = max(remarks, key=lambda name: table.sample(name).str.len().mean())
        if Role.IMAGE not in roles.values() or hint_of(longest) == Role.TEXT:
            roles[longest] = Role.TEXT
