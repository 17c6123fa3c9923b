"""Files with one row for each vote, in which several rows speak of one item."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from ucl._numerics.arrays import IntArray
from ucl.datasets.readers.answers import is_packed
from ucl.datasets.readers.headings import hint_of, role_of_heading, squeezed
from ucl.datasets.readers.options import FEATURE_ROLES, Role, having, listed
from ucl.datasets.readers.table import FileTable

_DESCRIBING = (*FEATURE_ROLES, Role.IMAGE, Role.REMARK)
_FEWEST_ROWS_AN_ITEM = 1.2
_ROWS_SEARCHED = 100_000


def find_items(table: FileTable, roles: dict[str, Role], fixed: set[str]) -> IntArray | None:
    """If the rows are votes, this gives the columns their roles, and returns each item's first row."""
    answers = having(roles, Role.VOTE) or [
        name for name in having(roles, Role.LABEL, Role.CANDIDATES) if name not in fixed
    ]
    is_stated = Role.ITEM in roles.values()
    if not answers or having(roles, Role.CANDIDATE_FLAG, Role.VOTE_COUNT, Role.LABEL_FLAG):
        return None
    voters = having(roles, Role.ANNOTATOR) or [
        name for name in roles if name not in fixed and hint_of(name) == Role.ANNOTATOR
    ]
    describing = [name for name in having(roles, *_DESCRIBING) if name not in voters]
    key = having(roles, Role.ITEM) or _item_key(table, roles, fixed, describing, voters)
    if not key:
        return None
    items = _numbered(table, key)
    varying = [name for name in answers if _varies(table, name, items)]
    if not (varying or voters or is_stated):
        return None  # only some rows that stand twice
    roles |= dict.fromkeys(voters, Role.ANNOTATOR) | dict.fromkeys(varying or answers[-1:], Role.VOTE)
    if len(key) == 1 and key[0] not in fixed and roles[key[0]] not in (Role.IMAGE, Role.REMARK, Role.VECTOR):
        roles[key[0]] = Role.ITEM
    roles |= {name: Role.IGNORE for name in describing if name not in fixed and _varies(table, name, items)}
    roles |= {
        name: Role.IGNORE for name in having(roles, Role.NAME) if name not in fixed and _varies(table, name, items)
    }
    return np.unique(items, return_index=True)[1]


def _item_key(
    table: FileTable, roles: Mapping[str, Role], fixed: set[str], describing: list[str], voters: list[str]
) -> list[str]:
    """A column that repeats, and with it what describes the item; or, beside an annotator, all that describes it."""
    named = [
        name for name in roles if roles[name] in (Role.NAME, Role.IMAGE) or hint_of(name) in (Role.ITEM, Role.TEXT)
    ]
    named += [name for name in having(roles, Role.CATEGORY) if squeezed(name).endswith("id") or role_of_heading(name)]
    keys = [[name] for name in named if name not in {*fixed, *voters}]
    if not voters:  # it would take long to search all of a large file's ids for a repeat
        keys = [
            key for key in keys if key[0] in table.vectors or not table.columns[key[0]].iloc[:_ROWS_SEARCHED].is_unique
        ]
    for key in [*keys, describing] if voters and describing else keys:
        items = _numbered(table, key)
        n_rows, n_items = len(items), items.max() + 1
        if n_items == n_rows or n_items < 2 or (not voters and n_rows < _FEWEST_ROWS_AN_ITEM * n_items):
            continue
        if voters and _numbered(table, [*key, *voters]).max() + 1 < n_rows / 2:
            continue  # one person would have judged the same item again and again
        others = [name for name in describing if name not in key]
        n_varying = sum(_varies(table, name, items) for name in others if roles[name] != Role.REMARK)
        if n_varying <= (len(others) // 2 if voters else 0):
            return key
    return []


def _codes(table: FileTable, name: str) -> IntArray:
    if name in table.vectors:
        return np.unique(np.nan_to_num(table.vectors[name]), axis=0, return_inverse=True)[1].ravel()
    return pd.factorize(table.columns[name])[0]


def _numbered(table: FileTable, key: list[str]) -> IntArray:
    """Each row's item, in the order of first appearance."""
    items = np.zeros(len(table.lines), dtype=int)
    for name in key:
        items = pd.factorize(items * len(items) + _codes(table, name))[0]
    return items


def _varies(table: FileTable, name: str, items: IntArray) -> bool:
    """Whether some item has two values there. Empty cells don't count."""
    filled = np.ones(len(items), bool) if name in table.vectors else (table.columns[name] != "").to_numpy(bool)
    return len(pd.unique((items * len(items) + _codes(table, name))[filled])) > len(pd.unique(items[filled]))


def items_of_rows(table: FileTable, roles: Mapping[str, Role]) -> IntArray:
    """Each row's item, which is the row itself unless the rows are votes."""
    key, votes = having(roles, Role.ITEM), having(roles, Role.VOTE)
    for name in key:
        table.refuse(name, (table.columns[name] == "").to_numpy(bool), "names no item. Fill it in, or delete the row.")
    if (
        not key
        and len(votes) == 1
        and (Role.ANNOTATOR in roles.values() or not is_packed(table.sample(votes[0]).unique()))
    ):
        key = having(roles, *_DESCRIBING)
    if not key:
        return np.arange(len(table.lines))
    items = _numbered(table, key)
    table.notes.append(
        f"Each row is a vote: the {len(items):,} rows are {items.max() + 1:,} items, told apart by {listed(key, 4)}."
    )
    if varying := [name for name in having(roles, *FEATURE_ROLES) if _varies(table, name, items)]:
        table.notes.append(f"{listed(varying)} varies within an item. Its first row's value is used.")
    return items
