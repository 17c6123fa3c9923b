"""Files with one row for each vote, in which several rows speak of one item."""

import re
from collections.abc import Mapping
from dataclasses import replace
from itertools import islice

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from ucl._numerics.arrays import IntArray
from ucl.datasets.readers.headings import hint_of, is_bookkeeping, names_the_truth
from ucl.datasets.readers.inference import Inference
from ucl.datasets.readers.named_classes import is_packed
from ucl.datasets.readers.numbers import is_missing
from ucl.datasets.readers.options import FEATURE_ROLES, Role, having, listed
from ucl.datasets.readers.prose import is_prose
from ucl.datasets.readers.status import faults_of
from ucl.datasets.readers.table import FileTable, as_text

_DESCRIBING = (*FEATURE_ROLES, Role.IMAGE, Role.REMARK)
_FEWEST_ROWS_AN_ITEM = 1.2
_ROWS_SEARCHED = 100_000
_SHARE_OF_SLIPS = 0.2
"""A column that differs within fewer of the items than this describes them, and has some slips."""


def find_items(found: Inference) -> IntArray | None:
    """If the rows are votes, give the columns their roles, and return each row's item."""
    table, roles = found.table, found.roles
    answers = having(roles, Role.VOTE) or found.free(Role.LABEL, Role.CANDIDATES)
    if not (answers or Role.ITEM in roles.values()) or having(roles, Role.CANDIDATE_FLAG, Role.VOTE_COUNT):
        return None
    hinted = [name for name in found.free() if hint_of(name) == Role.ANNOTATOR]
    if not (hinted or having(roles, Role.ANNOTATOR, Role.ITEM)) and len(answers) <= 2:
        _propose_item_and_annotator(found, answers)
    voters = having(roles, Role.ANNOTATOR) or hinted
    if not (key := having(roles, Role.ITEM) or _item_key(found, answers, voters)):
        return None
    items = _numbered(table, key)
    varying = [name for name in answers if _share_varying(table, name, items)]
    if not (varying or voters or Role.ITEM in roles.values()):
        return None  # only some rows that stand twice
    roles |= dict.fromkeys(voters, Role.ANNOTATOR)
    if not having(roles, Role.VOTE):
        roles |= dict.fromkeys([name for name in varying or answers[-1:] if not names_the_truth(name)], Role.VOTE)
    for name in having(roles, Role.VOTE):
        if voters and hint_of(name) == Role.LABEL:
            found.doubts.pop(name, None)  # beside an item and an annotator, a label is plainly a vote
    if len(key) == 1 and key[0] in found.free(Role.FEATURE, Role.CATEGORY, Role.NAME):
        roles[key[0]] = Role.REMARK if is_prose(table.sample(key[0])) else Role.ITEM
    _sort_out_what_varies(found, items)
    return items


def _sort_out_what_varies(found: Inference, items: IntArray) -> None:
    """What differs between an item's rows belongs to the votes, and not to the item."""
    table = found.table
    for name in found.free(*_DESCRIBING, Role.NAME, Role.IGNORE):
        share, cells = _share_varying(table, name, items), table.columns[name]
        if found.roles[name] in (Role.FEATURE, Role.CATEGORY) and cells.nunique() < 10 and faults_of(name, cells).any():
            found.roles[name] = Role.STATUS
            if not share:
                found.doubt(name, Role.STATUS, "say which votes don't count")
        elif share >= _SHARE_OF_SLIPS or (share and (is_bookkeeping(name) or hint_of(name) == Role.REMARK)):
            found.roles[name] = Role.IGNORE
        elif share and found.roles[name] in FEATURE_ROLES and not is_prose(table.sample(name)):
            found.doubt(name, found.roles[name], "describe the items by its first value, though it differs in a few")


def _item_key(found: Inference, answers: list[str], voters: list[str]) -> list[str]:
    """A column that repeats, and with it what describes the item; or, beside an annotator, all that describes it."""
    table, describing = found.table, _describing(found, voters)
    keys = [[name] for name in _possible_ids(found) if name not in (*answers, *voters)]
    if keys and voters:
        keys.sort(key=lambda key: _share_once(table, [*key, *voters]) < 0.9)
    doubtful = []
    for key in [*keys, describing] if voters and describing else keys:
        items = _numbered(table, key)
        n_rows, n_items = len(items), items.max() + 1
        if n_items == n_rows or n_items < 2 or (not voters and n_rows < _FEWEST_ROWS_AN_ITEM * n_items):
            continue
        others = [name for name in describing if found.roles[name] != Role.REMARK or hint_of(name) == Role.TEXT]
        others = [name for name in others if name not in key]
        n_varying = sum(_share_varying(table, name, items) > (_SHARE_OF_SLIPS if voters else 0) for name in others)
        share_once = _share_once(table, [*key, *voters]) if voters else 0.5
        if n_varying <= (len(others) // 2 if voters else 0) and share_once >= 0.5:
            return key
        doubtful += key if share_once > 0.9 and len(key) == 1 else []
    for name in doubtful[:1]:
        found.doubt(name, Role.ITEM, "name the item of each vote, though most columns differ within one")
    return doubtful[:1]


def _propose_item_and_annotator(found: Inference, answers: list[str]) -> None:
    """Whatever they are called: within one column's groups, only the answers differ and one other column, always."""
    table, describing = found.table, _describing(found, [])
    # In a large file, a column that has few values names no items.
    categories = found.free(Role.CATEGORY) if len(table.lines) < _ROWS_SEARCHED else []
    categories.sort(key=lambda name: -table.columns[name].nunique())
    for key in [name for name in dict.fromkeys([*_possible_ids(found), *categories[:1]]) if name not in answers]:
        items = _numbered(table, [key])
        others = (name for name in describing if name != key and _share_varying(table, name, items))
        varying = list(islice(others, 2))
        if len(varying) == 1 and varying[0] in found.free() and any(_share_varying(table, a, items) for a in answers):
            is_crossed = (
                table.columns[varying[0]].nunique() <= len(items) / 3 and _share_once(table, [key, *varying]) > 0.9
            )
            if is_crossed:
                found.doubt(varying[0], Role.ANNOTATOR, "say who voted, if each row is a vote")
                found.doubt(key, Role.ITEM, "then name the item")
                return


def _describing(found: Inference, voters: list[str]) -> list[str]:
    return [name for name in having(found.roles, *_DESCRIBING) if name not in voters and not is_bookkeeping(name)]


def _possible_ids(found: Inference) -> list[str]:
    """Return the likeliest first. Without annotators, only the start of a large file is searched for a repeat."""
    names = [name for name in found.free() if hint_of(name) == Role.ITEM] + found.free(Role.NAME, Role.IMAGE)
    names += [name for name in found.free() if hint_of(name) == Role.TEXT]
    names = [name for name in names if not is_bookkeeping(re.sub("^_|(?i:id|no|nr)$", "", name))]
    end = None if Role.ANNOTATOR in found.roles.values() else _ROWS_SEARCHED
    return [name for name in dict.fromkeys(names) if not found.table.columns[name].iloc[:end].is_unique]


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


def items_of_rows(table: FileTable, roles: Mapping[str, Role]) -> IntArray:
    """Each row's item, which is the row itself unless the rows are votes."""
    key, votes = having(roles, Role.ITEM), having(roles, Role.VOTE)
    for name in key:
        table.refuse(name, is_missing(table.columns[name]), "names no item. Fill it in, or delete the row.")
    if (
        not key
        and len(votes) == 1
        and (Role.ANNOTATOR in roles.values() or not is_packed(table.sample(votes[0]).unique()))
    ):
        key = having(roles, *_DESCRIBING)
    items = _numbered(table, key) if key else np.arange(len(table.lines))
    if items.max() + 1 < len(items):
        counts = f"the {len(items):,} rows are {items.max() + 1:,} items"
        table.notes.append(f"Each row is a vote: {counts}, told apart by {listed(key, 4)}.")
        if varying := [name for name in having(roles, *FEATURE_ROLES) if _share_varying(table, name, items)]:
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
