"""What each column of a table is for, as far as its own heading and cells say."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from ucl.datasets.readers.headings import ADDED_COLUMNS, hint_of, role_of_heading
from ucl.datasets.readers.numbers import holds_vectors, is_flag, plain_numbers, to_numbers
from ucl.datasets.readers.options import FEATURE_ROLES, Role, Roles, having
from ucl.datasets.readers.pictures import names_images
from ucl.datasets.readers.prose import has_words, is_prose
from ucl.datasets.readers.table import FileTable

_MOST_CATEGORIES = 50


@dataclass(frozen=True)
class Columns:
    """A table with a role for each column."""

    table: FileTable
    roles: Roles
    stated: frozenset[str]
    """The columns whose role the owner or the format has given."""

    def having(self, *wanted: Role) -> list[str]:
        return having(self.roles, *wanted)

    def of(self, *wanted: Role) -> Roles:
        return {name: self.roles[name] for name in self.having(*wanted)}

    def free(self, *wanted: Role) -> list[str]:
        """Return the columns whose role is not stated and is one of these; with none given, any role."""
        return [name for name in self.having(*(wanted or Role)) if name not in self.stated]

    def with_roles(self, roles: Roles) -> "Columns":
        return replace(self, roles=self.roles | roles)


def plain_roles(table: FileTable, chosen: Roles) -> Columns:
    """Go by the user's word, then by headings, the format's declarations and last by content."""
    roles = {name: chosen.get(name) or _of_column(table, name, chosen) for name in table.columns}
    declared = table.declared if table.declarations_come_first else ()
    return Columns(table, roles, frozenset([*chosen, *ADDED_COLUMNS, *declared]))


def _of_column(table: FileTable, name: str, chosen: Roles) -> Role:
    role, declared = _by_heading(name, table.sample(name)), table.declared.get(name)
    if declared and (table.declarations_come_first or declared in (Role.VECTOR, Role.IMAGE)):
        return declared
    if role is None or (role in chosen.values() and role in (Role.LABEL, Role.CANDIDATES)):
        return declared or role_by_content(table, name)
    return role


def _by_heading(name: str, cells: pd.Series) -> Role | None:
    role = role_of_heading(name)
    # A few stray cells are slips to report; mostly other values mean a feature such as "partial_pressure".
    if role == Role.CANDIDATE_FLAG and is_flag(cells).sum() < 0.7 * len(cells):
        return None
    return Role.IMAGE if role == Role.NAME and names_images(cells) else role


def role_by_content(table: FileTable, name: str) -> Role:
    column, is_first = table.columns[name], name == next(iter(table.columns))
    if not is_first and (plain := plain_numbers(table.sample(name))) is not None and np.isfinite(plain).any():
        return Role.FEATURE
    present = table.filled_sample(name)
    if present.empty:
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
    if (present.nunique() == 1 and column.nunique() == 1) or present.str.match(r"""\[?\{["']""").any():
        return Role.IGNORE
    is_category = present.nunique() <= min(_MOST_CATEGORIES, max(len(present) / 2, 3))
    if hint_of(name) in (Role.REMARK, Role.TEXT) and (has_words(present) or not is_category):
        return Role.REMARK
    if is_category:
        return Role.CATEGORY
    # Measurements with units are refused as features rather than silently set aside as names.
    if present.str.fullmatch(r"[-+<>~]?[0-9][0-9.,]* ?[^0-9 ]{0,6}").mean() > 0.5:
        return Role.FEATURE
    return Role.REMARK if is_prose(present) else Role.NAME


def with_names_and_texts(columns: Columns) -> Columns:
    """One column names the rows, and other text is shown beside them. Without features, the main text gives some."""
    table, names = columns.table, columns.free(Role.NAME)
    has_name = len(columns.having(Role.NAME, Role.ITEM)) > len(names)
    names.sort(key=lambda name: (table.sample(name).duplicated().any(), role_of_heading(name) is None))
    spare = {name: Role.IGNORE if role_of_heading(name) else Role.REMARK for name in names[not has_name :]}
    columns = columns.with_roles(spare)
    texts = [
        name for name in columns.free(Role.REMARK) if has_words(table.filled_sample(name)) or hint_of(name) == Role.TEXT
    ]
    if texts and not columns.having(*FEATURE_ROLES):
        main = max(texts, key=lambda name: (hint_of(name) != Role.REMARK, table.sample(name).str.len().mean()))
        if not columns.having(Role.IMAGE) or hint_of(main) == Role.TEXT:
            return columns.with_roles({main: Role.TEXT})
    return columns
