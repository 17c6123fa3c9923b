"""Finding the rows of one version of a file in another version, so that what is known of them can follow."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from ucl._numerics.arrays import IntArray
from ucl.datasets.record import UNKNOWN, Dataset, n_measurements


class RowMatch(NamedTuple):
    new_rows: IntArray
    """For each old row, its place among the new rows; −1 if it was not found."""
    share_unchanged: float
    """The share of the smaller dataset's rows that were found, and have the same features in both."""


def match_rows(old: Dataset, new: Dataset) -> RowMatch:
    """Match rows by their ids where both datasets have ids, and otherwise by their contents.

    Ids that only count the rows may have been renumbered, so they come after the contents.
    """
    old_features, new_features = _feature_hashes(old, new), _feature_hashes(new, old)
    by_id = _pair(old.row_names, new.row_names) if old.row_names and new.row_names else np.full(len(old.X), UNKNOWN)
    has_ids = np.mean(by_id != UNKNOWN) * len(old.X) >= min(len(old.X), len(new.X)) / 2
    if has_ids and not (_is_counter(old.row_names) and _is_counter(new.row_names)):
        found = by_id
    else:
        whole = _pair(old_features ^ _other_hashes(old, new), new_features ^ _other_hashes(new, old), has_twins=True)
        found = _completed(whole, _pair(old_features, new_features))
        if (found == by_id)[found != UNKNOWN].all():
            found = _completed(found, by_id)
    is_unchanged = (found != UNKNOWN) & (old_features == new_features[found])
    return RowMatch(found, is_unchanged.sum() / min(len(old.X), len(new.X)))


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


def _feature_hashes(data: Dataset, other: Dataset) -> np.ndarray:
    """Hash each row's features that both datasets have.

    A text stands for the features that were made of it, since those change with every other row of the file.
    """
    own, theirs = (pd.Index(each.feature_names[: n_measurements(each)]) for each in (data, other))
    shared = own.get_indexer_for(own.intersection(theirs).sort_values())
    # Single precision ignores the last digits, which a spreadsheet changes when it saves a file.
    table = pd.DataFrame(data.X[:, shared].astype(np.float32))
    if all(n_measurements(each) < each.X.shape[1] for each in (data, other)):
        table["text"] = data.texts
    # With no feature in common, the rows have nothing to be recognised by.
    return _hashes(table if table.shape[1] else table.assign(dataset=id(data)))


def _other_hashes(data: Dataset, other: Dataset) -> np.ndarray:
    """Hash each row's notes, and its votes, candidates or label for the classes that both datasets have."""
    classes = [data.class_names.index(name) for name in sorted({*data.class_names} & {*other.class_names})]
    labelled = None if data.y is None else data.y[:, None] == np.arange(len(data.class_names))
    marks = next(each for each in (data.votes, data.candidates, labelled) if each is not None)
    table = pd.DataFrame(marks[:, classes].astype(int))
    return _hashes(table.assign(notes=data.texts if data.texts and other.texts else ""))


def _hashes(table: pd.DataFrame) -> np.ndarray:
    return pd.util.hash_pandas_object(table, index=False).to_numpy()
