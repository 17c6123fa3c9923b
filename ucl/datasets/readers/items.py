"""Files in which a row is a vote or an annotator, so that several rows speak of one item."""

import re
from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from ucl._numerics.arrays import IntArray
from ucl.datasets.readers.headings import hint_of, is_bookkeeping, names_the_truth
from ucl.datasets.readers.label_text import names_in
from ucl.datasets.readers.named_classes import is_packed
from ucl.datasets.readers.numbers import is_missing
from ucl.datasets.readers.options import FEATURE_ROLES, Role, Roles, listed
from ucl.datasets.readers.prose import is_prose
from ucl.datasets.readers.roles import Columns, role_by_content
from ucl.datasets.readers.status import faults_of
from ucl.datasets.readers.table import TEXT, FileTable, as_text

_DESCRIBING = (*FEATURE_ROLES, Role.IMAGE, Role.REMARK)
_FEWEST_ROWS_AN_ITEM = 1.2
_ROWS_SEARCHED, _KEYS_SEARCHED = 100_000, 3
_SHARE_OF_SLIPS = 0.2
"""A column that differs within fewer of the items than this describes them, and has some slips."""


class VoteRows(NamedTuple):
    """A way in which each row can be a vote."""

    roles: Roles
    key: list[str]
    """The columns that tell the items apart."""
    is_plain: bool
    """Whether the headings leave no doubt about it."""


def rows_as_votes(columns: Columns) -> Iterator[VoteRows]:
    """Yield the ways in which the rows can be votes: some column repeats, and what describes the item with it."""
    table, stated_key = columns.table, columns.having(Role.ITEM)
    flags = columns.free(Role.CANDIDATE_FLAG)
    answers = columns.having(Role.VOTE) or columns.free(Role.LABEL, Role.CANDIDATES) or flags
    if not (answers or stated_key):
        return
    voters = columns.having(Role.ANNOTATOR) or [name for name in columns.free() if hint_of(name) == Role.ANNOTATOR]
    describing = [name for name in columns.having(*_DESCRIBING) if name not in voters and not is_bookkeeping(name)]
    facts = [name for name in describing if columns.roles[name] != Role.REMARK or hint_of(name) == Role.TEXT]
    named = [[name] for name in _possible_ids(columns) if name not in (*answers, *voters)]
    named.sort(key=lambda key: bool(voters) and _share_once(table, [*key, *voters]) < 0.9)
    named += [describing] if voters and describing else []
    unnamed = _unnamed_keys(columns, describing) if len(answers) <= 2 or flags else []
    unnamed = [key for key in unnamed if voters or _may_be_described_by(table, key, facts)]
    for key in [stated_key] if stated_key else [*named, *unnamed]:
        items = _numbered(table, key)
        n_rows, n_items = len(items), items.max() + 1
        if not stated_key and not 1 < n_items <= (n_rows - 1 if voters else n_rows / _FEWEST_ROWS_AN_ITEM):
            continue
        others = [name for name in facts if name not in key]
        varying = [name for name in others if _share_varying(table, name, items) > (_SHARE_OF_SLIPS if voters else 0)]
        crossed = (name for name in varying if table.columns[name].nunique() <= n_rows / 3 and name in columns.free())
        who = voters or [name for name in crossed if _share_once(table, [*key, name]) > 0.9][:1]
        share_once = _share_once(table, [*key, *who]) if who else 0
        votes = [name for name in answers if name in flags or _share_varying(table, name, items)]
        if voters and not votes:  # a label that never varies is the truth, if another column of its classes does
            votes = (
                [name for name in varying if names_in(table.sample(name)) & names_in(table.sample(answers[0]))]
                if answers
                else []
            )
        varying = [name for name in varying if name not in votes]
        is_steady = len(varying) <= len(others) // 2 and share_once >= 0.5 if voters else votes and not varying
        are_named = answers != flags and all(name in answers or hint_of(name) == Role.LABEL for name in votes)
        is_plain = bool(stated_key or (key in named and is_steady and are_named))
        is_possible = share_once > 0.9 and (key in named or len(varying) - (who != voters) <= (len(others) - 1) // 2)
        if is_plain or (votes and is_possible and len(key) == 1):
            roles = dict.fromkeys(voters if is_plain else who, Role.ANNOTATOR)
            if answers == flags:
                roles |= dict.fromkeys(flags, Role.VOTE_COUNT)
            elif not columns.having(Role.VOTE):
                roles |= {name: Role.VOTE for name in votes or answers[-1:] if not names_the_truth(name)}
            if len(key) == 1 and key[0] in columns.free(Role.FEATURE, Role.CATEGORY, Role.NAME):
                roles[key[0]] = Role.REMARK if is_prose(table.sample(key[0])) else Role.ITEM
            yield VoteRows(roles, key, is_plain)
            if not are_named:
                return


def _possible_ids(columns: Columns) -> list[str]:
    """Return the likeliest first. Without annotators, only the start of a large file is searched for a repeat."""
    names = [name for name in columns.free() if hint_of(name) == Role.ITEM] + columns.free(Role.NAME, Role.IMAGE)
    names += [name for name in columns.free() if hint_of(name) == Role.TEXT]
    names = [name for name in names if not is_bookkeeping(re.sub("^_|(?i:id|no|nr)$", "", name))]
    end = None if columns.having(Role.ANNOTATOR) else _ROWS_SEARCHED
    return [name for name in dict.fromkeys(names) if not columns.table.columns[name].iloc[:end].is_unique]


def _unnamed_keys(columns: Columns, describing: list[str]) -> list[list[str]]:
    """Return the columns of words or whole numbers that have the most values. A wide table is not one of votes."""
    names = (
        [name for name in columns.free(Role.CATEGORY, Role.FEATURE) if name in describing]
        if len(describing) < 12
        else []
    )
    names = [name for name in names if not columns.table.sample(name).str.fullmatch(r"-?\d*[.,]\d+").any()]
    return [[name] for name in sorted(names, key=lambda name: -columns.table.columns[name].nunique())[:_KEYS_SEARCHED]]


def _may_be_described_by(table: FileTable, key: list[str], facts: list[str]) -> bool:
    """A file's start is enough to rule out a key within which most columns vary, such as a plain category."""
    start, others = table.take(np.arange(len(table.lines))[:_ROWS_SEARCHED]), set(facts) - set(key)
    items = _numbered(start, key)
    return sum(_share_varying(start, name, items) > 0 for name in others) <= (len(others) + 1) // 2


def roles_within_items(columns: Columns, key: list[str]) -> Roles:
    """What differs between an item's rows belongs to the votes. A text that is repeated for each is no category."""
    table, items = columns.table, _numbered(columns.table, key)
    firsts, roles = table.take(np.unique(items, return_index=True)[1]), {}
    for name in columns.free(*_DESCRIBING, Role.NAME, Role.IGNORE):
        share, cells = _share_varying(table, name, items), table.columns[name]
        if share and columns.roles[name] in FEATURE_ROLES and cells.nunique() < 10 and faults_of(name, cells).any():
            roles[name] = Role.STATUS
        elif share >= _SHARE_OF_SLIPS or (share and (is_bookkeeping(name) or hint_of(name) == Role.REMARK)):
            roles[name] = Role.IGNORE
        elif columns.roles[name] == Role.CATEGORY:
            roles[name] = role_by_content(firsts, name)
    return roles


def survey_as_votes(columns: Columns) -> Columns:
    """Turn a row for each annotator into a row for each vote. Qualtrics has two further rows of headings."""
    table, items = columns.table, columns.having(Role.ITEM_VOTES)
    n_headings = np.flatnonzero(table.columns[items[0]].iloc[:2].str.contains('"ImportId"')).max(initial=-1) + 1
    table = table.take(np.arange(n_headings, len(table.lines)))
    people = (table.columns[name] for name in columns.having(Role.ANNOTATOR, Role.NAME))
    who = next((cells for cells in people if cells.is_unique), [f"row {line}" for line in table.lines])
    votes = {
        Role.ITEM: np.repeat(items, len(who)),
        Role.ANNOTATOR: np.tile(who, len(items)),
        Role.VOTE: np.concatenate([table.columns[name] for name in items]),
    }
    cells = {str(role): pd.Series(values, dtype=TEXT) for role, values in votes.items()}
    roles = {name: Role(name) for name in cells}
    return Columns(FileTable(cells, np.tile(table.lines, len(items)), table.notes), roles, frozenset(roles))


def _share_once(table: FileTable, key: list[str]) -> float:
    """Return the distinct keys' share of the rows. One person seldom judges an item twice, but often measures it."""
    return (_numbered(table, key).max() + 1) / len(table.lines)


def _codes(table: FileTable, name: str) -> IntArray:
    """Number a column's values, with −1 for a gap. The kind of a space and the width of a letter don't count."""
    if name in table.vectors:
        codes = np.unique(np.nan_to_num(table.vectors[name]), axis=0, return_inverse=True)[1].ravel()
        return np.where(np.isnan(table.vectors[name]).all(axis=1), -1, codes)
    codes, cells = pd.factorize(table.columns[name])
    plain = pc.replace_substring_regex(pc.utf8_normalize(pa.array(cells), "NFKC"), r"\s+", " ")
    return np.where(is_missing(pd.Series(cells)), -1, pd.factorize(as_text(plain))[0])[codes]


def _numbered(table: FileTable, key: list[str]) -> IntArray:
    """Each row's item, in the order of first appearance."""
    items = np.zeros(len(table.lines), dtype=int)
    for name in key:
        items = pd.factorize(items * (len(items) + 1) + _codes(table, name) + 1)[0]
    return items


def _share_varying(table: FileTable, name: str, items: IntArray) -> float:
    """Of the items that have several rows, the share that has two values in this column. Gaps don't count."""
    codes = _codes(table, name)
    item_of_value = pd.unique((items * len(items) + codes)[codes >= 0]) // len(items)
    return float((np.bincount(item_of_value) > 1).sum() / max((np.bincount(items) > 1).sum(), 1))


def items_of_rows(columns: Columns) -> IntArray:
    """Each row's item, which is the row itself unless the rows are votes."""
    table, key, votes = columns.table, columns.having(Role.ITEM), columns.having(Role.VOTE)
    for name in key:
        table.refuse(name, is_missing(table.columns[name]), "names no item. Fill it in, or delete the row.")
    is_one_vote = len(votes) == 1 and (columns.having(Role.ANNOTATOR) or not is_packed(table.sample(votes[0]).unique()))
    key = key or (columns.having(*_DESCRIBING) if is_one_vote else [])
    items = _numbered(table, key) if key else np.arange(len(table.lines))
    if items.max() + 1 < len(items):
        counts = f"the {len(items):,} rows are {items.max() + 1:,} items"
        table.notes.append(f"Each row is a vote: {counts}, told apart by {listed(key, 4)}.")
        if varying := [name for name in columns.having(*FEATURE_ROLES) if _share_varying(table, name, items)]:
            table.notes.append(f"{listed(varying)} varies within an item. Its first value is used.")
    return items


def one_row_an_item(table: FileTable, items: IntArray) -> FileTable:
    """Each cell is the first of the item's that is no gap."""
    if items.max() + 1 == len(items):
        return table
    first_rows = np.unique(items, return_index=True)[1]

    def best_rows(name: str) -> IntArray:
        rows, filled = first_rows.copy(), np.flatnonzero(_codes(table, name) >= 0)[::-1]
        rows[items[filled]] = filled
        return rows

    columns = {name: cells.iloc[best_rows(name)].reset_index(drop=True) for name, cells in table.columns.items()}
    vectors = {name: values[best_rows(name)] for name, values in table.vectors.items()}
    return replace(table, columns=columns, vectors=vectors, lines=table.lines[first_rows])
