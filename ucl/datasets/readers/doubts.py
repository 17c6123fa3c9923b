"""Columns that must not become features, or push a text aside, without the owner's word."""

from collections.abc import Collection, Mapping

import numpy as np
import pandas as pd

from ucl._numerics.arrays import BoolArray
from ucl.datasets.readers.headings import (
    hint_of,
    is_bookkeeping,
    is_only_bookkeeping,
    may_be_a_verdict,
    names_the_truth,
)
from ucl.datasets.readers.numbers import is_missing, to_numbers
from ucl.datasets.readers.options import FEATURE_ROLES, SET_ROLES, Role, having
from ucl.datasets.readers.prose import is_prose
from ucl.datasets.readers.questions import Doubt
from ucl.datasets.readers.table import FileTable

_FEWEST_ROWS = 20
"""In fewer rows, a measurement may look like an id or like the truth by chance."""
_MOST_COLUMNS_BESIDE_A_TEXT = 10
_DATE = r"\d{4}-\d\d-\d\d|\d\d?[/.]\d\d?[/.]\d{4}"


def bookkeeping(items: FileTable, roles: Mapping[str, Role], settled: Collection[str]) -> dict[str, Doubt]:
    """Find ids, times, and scores or outcomes of the work among the features. `items` has one row for each item.

    A "duration" is suspect only beside votes or annotators, since ordinary data has such measurements too.
    """
    is_of_work = bool(having(roles, Role.VOTE, Role.VOTE_COUNT, Role.ANNOTATOR))
    features = [name for name in having(roles, Role.FEATURE, Role.CATEGORY, Role.VECTOR) if name not in settled]
    has_sets = bool(having(roles, *SET_ROLES))
    found = [name for name in features if is_only_bookkeeping(name, has_sets)]
    if is_of_work:
        found += [name for name in features if is_bookkeeping(name) or _holds_ids_or_times(items.sample(name))]
    doubts = dict.fromkeys(found, Doubt(Role.IGNORE, "be bookkeeping, which must not be a feature"))
    verdicts = [
        name for name in features if (is_of_work and may_be_a_verdict(name)) or (has_sets and names_the_truth(name))
    ]
    return doubts | dict.fromkeys(verdicts, Doubt(Role.IGNORE, "give the truth away"))


def _holds_ids_or_times(cells: pd.Series) -> bool:
    if cells.str.match(_DATE).mean() > 0.5 or cells.str.fullmatch(r"1\d{9}(\d{3}|\.\d+)?").mean() > 0.5:
        return True
    if len(cells) < _FEWEST_ROWS or not cells.str.fullmatch("[0-9]{1,18}").all() or not cells.is_unique:
        return False
    numbers = to_numbers(cells, ".")
    return bool((np.diff(numbers) > 0).all() or np.ptp(numbers) < 2 * len(numbers) or numbers.min() > 1e5)


def dropped_text(items: FileTable, roles: Mapping[str, Role], settled: Collection[str]) -> dict[str, Doubt]:
    """Find a text that would be set aside for a few columns, none of which is plainly a measurement."""
    texts = [name for name in having(roles, Role.REMARK) if name not in settled and hint_of(name) != Role.REMARK]
    texts = [name for name in texts if hint_of(name) == Role.TEXT or is_prose(items.filled_sample(name))]
    features = having(roles, *FEATURE_ROLES)
    if not texts or not 0 < len(features) <= _MOST_COLUMNS_BESIDE_A_TEXT or having(roles, Role.VECTOR, Role.TEXT):
        return {}
    n_measured = sum(items.sample(name).str.fullmatch(r"-?\d*[.,]\d*[1-9]\d*(e.*)?").any() for name in features)
    if n_measured > 1 or any(name in settled for name in features):
        return {}
    text = max(texts, key=lambda name: (hint_of(name) == Role.TEXT, items.sample(name).str.len().mean()))
    others = dict.fromkeys(features, Doubt(Role.IGNORE, "then be left out"))
    return {text: Doubt(Role.TEXT, "give the features, from its words")} | others


def truth_in_disguise(
    items: FileTable, roles: Mapping[str, Role], settled: Collection[str], possible: BoolArray
) -> dict[str, Doubt]:
    """Find a feature whose values stand for the classes, one each. `possible` holds each item's label or candidates."""
    possible, doubts = possible[items.sample_rows], {}
    is_telling = possible.any(axis=1) & ~possible.all(axis=1)
    for name in having(roles, Role.FEATURE, Role.CATEGORY):
        if name in settled or (cells := items.sample(name)).nunique() > possible.shape[1] + 1:
            continue
        is_used = is_telling & ~is_missing(cells)
        codes, values = pd.factorize(cells[is_used])
        if len(codes) < max(_FEWEST_ROWS, 3 * possible.shape[1]) or len(values) != possible.shape[1]:
            continue
        hits = np.eye(len(values))[codes].T @ possible[is_used]
        is_one_each = len(set(hits.argmax(axis=1))) == len(values)
        if is_one_each and hits.max(axis=1).sum() >= 0.97 * len(codes) > hits.sum(axis=0).max():
            doubts[name] = Doubt(Role.IGNORE, "be the truth in disguise, with one value for each class")
    return doubts
