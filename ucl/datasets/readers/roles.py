"""Inferring what each column of a table is for."""

import numpy as np
import pandas as pd

from ucl.datasets.readers import doubts
from ucl.datasets.readers.headings import ADDED_COLUMNS, hint_of, role_of_heading
from ucl.datasets.readers.inference import Inference
from ucl.datasets.readers.items import find_items
from ucl.datasets.readers.label_roles import find_labels
from ucl.datasets.readers.numbers import is_flag, to_numbers
from ucl.datasets.readers.options import FEATURE_ROLES, Role, having, listed
from ucl.datasets.readers.pictures import names_images
from ucl.datasets.readers.prose import has_words, is_prose
from ucl.datasets.readers.table import FileTable
from ucl.datasets.readers.vectors import holds_vectors

_MOST_CATEGORIES = 50


def plain_roles(table: FileTable, chosen: dict[str, Role]) -> Inference:
    """Go by the user's word, then by headings, the format's declarations and last by content."""
    roles = {name: chosen.get(name) or _of_column(table, name, chosen) for name in table.columns}
    settled = {*chosen, *ADDED_COLUMNS, *(table.declared if table.declarations_come_first else ())}
    return Inference(table, roles, settled)


def infer_roles(table: FileTable, chosen: dict[str, Role]) -> Inference:
    """Also find the labels and the items, and what is in doubt."""
    found, items = plain_roles(table, chosen), table
    find_labels(found)
    if (item_of_row := find_items(found)) is not None:
        items = table.take(np.unique(item_of_row, return_index=True)[1])
        for name in found.free(Role.CATEGORY):  # a text that is repeated for each vote only looked like a category
            found.roles[name] = _by_content(items, name)
    found.propose(doubts.bookkeeping(items, found.roles, found.settled))
    found.propose(doubts.dropped_text(items, found.roles, found.settled))
    sort_out_texts(found)
    stated = {*found.settled, *found.doubts}
    if aside := [name for name in having(found.roles, Role.REMARK, Role.IGNORE) if name not in stated]:
        table.notes.append(f"{listed(aside)} is set aside, and is no feature. To use it, give it another role.")
    return found


def _of_column(table: FileTable, name: str, chosen: dict[str, Role]) -> Role:
    role, declared = _by_heading(name, table.sample(name)), table.declared.get(name)
    if declared and (table.declarations_come_first or declared in (Role.VECTOR, Role.IMAGE)):
        return declared
    if role is None or (role in chosen.values() and role in (Role.LABEL, Role.CANDIDATES)):
        return declared or _by_content(table, name)
    return role


def _by_heading(name: str, cells: pd.Series) -> Role | None:
    role = role_of_heading(name)
    # A few stray cells are slips to report; mostly other values mean a feature such as "partial_pressure".
    if role == Role.CANDIDATE_FLAG and is_flag(cells).sum() < 0.7 * len(cells):
        return None
    return Role.IMAGE if role == Role.NAME and names_images(cells) else role


def _by_content(table: FileTable, name: str) -> Role:
    column, present = table.columns[name], table.filled_sample(name)
    if present.empty:
        return Role.IGNORE
    numbers, is_first = to_numbers(present, "."), name == next(iter(table.columns))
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


def sort_out_texts(found: Inference) -> None:
    """One column names the rows, and other text is shown beside them. Without features, the main text gives some."""
    table, roles, names = found.table, found.roles, found.free(Role.NAME)
    has_name = Role.ITEM in roles.values() or len(having(roles, Role.NAME)) > len(names)
    by_merit = sorted(names, key=lambda name: (table.sample(name).duplicated().any(), role_of_heading(name) is None))
    for name in by_merit[not has_name :]:
        roles[name] = Role.IGNORE if role_of_heading(name) else Role.REMARK
    texts = [
        name for name in found.free(Role.REMARK) if has_words(table.filled_sample(name)) or hint_of(name) == Role.TEXT
    ]
    if texts and not having(roles, *FEATURE_ROLES):
        main = max(texts, key=lambda name: (hint_of(name) != Role.REMARK, table.sample(name).str.len().mean()))
        if Role.IMAGE not in roles.values() or hint_of(main) == Role.TEXT:
            roles[main] = Role.TEXT
