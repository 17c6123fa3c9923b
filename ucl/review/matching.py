"""Finding the rows of one version of a file in another version, so that what is known of them can follow."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from ucl._numerics.arrays import IntArray
from ucl.datasets.record import UNKNOWN, Dataset, n_measurements

OldAndNew = tuple[pd.DataFrame, pd.DataFrame]
_LIKELIEST_COINCIDENCE = 0.05


class RowMatch(NamedTuple):
    new_rows: IntArray
    """For each old row, its place among the new rows; −1 if it was not found."""
    doubt: str
    """Why the rows that were found may be other items after all; empty if they can be trusted."""


def match_rows(old: Dataset, new: Dataset) -> RowMatch:
    """Match rows by their ids alone where both datasets have ids, and otherwise by their contents.

    Ids that count the rows of both files are no ids, since they may have been renumbered.
    """
    features = _shared_features(old, new), _shared_features(new, old)
    has_names = bool(old.row_names and new.row_names)
    by_name = _pair(old.row_names, new.row_names) if has_names else np.full(len(old.X), UNKNOWN)
    if has_names and not (_is_counter(old.row_names) and _is_counter(new.row_names)):
        return _by_ids(by_name, *map(_hashes, features))
    labels = _shared_labels(old, new), _shared_labels(new, old)
    if _tell_rows_apart(features[0], len(new.X)):
        return _by_features(features, labels, by_name)
    return _by_places(features, labels)


def _by_ids(found: IntArray, *features: np.ndarray) -> RowMatch:
    """Ids such as img1.jpg may recur for other items, so most of their rows must have the features that they had."""
    rows = np.flatnonzero(found != UNKNOWN)
    if not len(rows):
        return RowMatch(found, "it has none of their ids")
    is_alike = np.mean(features[0][rows] == features[1][found[rows]]) >= 0.5
    return RowMatch(found, "" if is_alike else "most rows with the same id differ")


def _by_features(features: OldAndNew, labels: OldAndNew, by_counter: IntArray) -> RowMatch:
    """Labels tell apart the rows with equal features. A counter finds the changed rows, if no other row has moved."""
    old, new = map(_hashes, features)
    found = _pair(old ^ _hashes(labels[0]), new ^ _hashes(labels[1]), has_twins=True)
    found = _completed(found, _pair(old, new))
    doubt = "" if (found != UNKNOWN).sum() >= min(len(old), len(new)) / 2 else "most rows differ"
    is_in_order = (found == by_counter)[found != UNKNOWN].all()
    return RowMatch(_completed(found, by_counter) if is_in_order else found, doubt)


def _by_places(features: OldAndNew, labels: OldAndNew) -> RowMatch:
    """Match rows that have nothing of their own to be known by, such as those with only an hour and a camera.

    A row is the one in its place if it has the same features and all the votes that it had. The files are trusted
    only if far fewer rows fail that than would by chance.
    """
    n_rows = min(map(len, features))
    old, new = (_hashes(table)[:n_rows] for table in features)
    votes, later_votes = (table.drop(columns="notes").to_numpy()[:n_rows] for table in labels)
    is_kept = (old == new) & (votes <= later_votes).all(axis=1)
    n_changed_by_chance = (votes > np.roll(later_votes, 1, axis=0)).any(axis=1).sum()
    is_trusted = (~is_kept).sum() <= n_changed_by_chance / 5
    found = np.full(len(features[0]), UNKNOWN)
    found[:n_rows] = np.where(is_kept if is_trusted else old == new, np.arange(n_rows), UNKNOWN)
    return RowMatch(found, "" if is_trusted else "neither ids nor features tell its rows apart")


def _tell_rows_apart(features: pd.DataFrame, n_others: int) -> bool:
    """Return whether a row is unlikely to have the features of one of `n_others` unrelated rows."""
    n_pairs, coincidences = len(features) * (len(features) - 1), float(n_others)
    for _, values in features.items():
        counts = values.value_counts(dropna=False).to_numpy()
        if (coincidences := coincidences * (counts @ (counts - 1)) / n_pairs) < _LIKELIEST_COINCIDENCE:
            return True
    return False


def _pair(old: Sequence[str] | np.ndarray, new: Sequence[str] | np.ndarray, has_twins: bool = False) -> IntArray:
    """Return the place of each old value among the new ones, or −1 where that is in doubt.

    With `has_twins`, a value that is repeated equally often in both is paired in order.
    """

    def numbered(values: Sequence[str] | np.ndarray) -> pd.DataFrame:
        table = pd.DataFrame({"value": values})
        alike = table.groupby("value")["value"]
        return table.assign(turn=alike.cumcount(), copies=alike.transform("size"))

    paired = numbered(old).merge(numbered(new).reset_index(names="place"), how="left")
    is_clear = paired["place"].notna() & (paired["value"] != "") & ((paired["copies"] == 1) | has_twins)
    return np.where(is_clear, paired["place"], UNKNOWN).astype(int)


def _completed(found: IntArray, more: IntArray) -> IntArray:
    return np.where((found == UNKNOWN) & ~np.isin(more, found), more, found)


def _is_counter(names: Sequence[str]) -> bool:
    return any(all(name == str(number) for number, name in enumerate(names, start)) for start in (0, 1))


def _shared_features(data: Dataset, other: Dataset) -> pd.DataFrame:
    """Return the features that both datasets have.

    A text stands for the features that were made of it, since those change with every other row of the file.
    """
    own, theirs = (pd.Index(each.feature_names[: n_measurements(each)]) for each in (data, other))
    shared = own.get_indexer_for(own.intersection(theirs).sort_values())
    # Single precision ignores the last digits, which a spreadsheet changes when it saves a file.
    table = pd.DataFrame(data.X[:, shared].astype(np.float32))
    has_texts = all(n_measurements(each) < each.X.shape[1] for each in (data, other))
    return table.assign(text=data.texts) if has_texts else table


def _shared_labels(data: Dataset, other: Dataset) -> pd.DataFrame:
    """Return each row's notes, and its votes, candidates or label for the classes that both datasets have."""
    classes = [data.class_names.index(name) for name in sorted({*data.class_names} & {*other.class_names})]
    labelled = None if data.y is None else data.y[:, None] == np.arange(len(data.class_names))
    marks = next(each for each in (data.votes, data.candidates, labelled) if each is not None)
    return pd.DataFrame(marks[:, classes].astype(int)).assign(notes=data.texts if data.texts and other.texts else "")


def _hashes(table: pd.DataFrame) -> np.ndarray:
    """Hash each row. The rows of a table without columns are all alike."""
    return pd.util.hash_pandas_object(table.assign(constant=0), index=False).to_numpy()
