"""A table's classes, and whichever of candidates, votes and true labels it has."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from scipy import sparse

from ucl._numerics.arrays import BoolArray, IntArray
from ucl.datasets.errors import DatasetError
from ucl.datasets.readers import limits
from ucl.datasets.readers.answers import is_packed, read_answers
from ucl.datasets.readers.groups import finest_classes
from ucl.datasets.readers.headings import class_in_heading
from ucl.datasets.readers.label_text import class_name, marks_unknown, merge_spellings, natural_order
from ucl.datasets.readers.numbers import YES, is_flag, is_missing, to_numbers
from ucl.datasets.readers.options import SET_ROLES, ReadOptions, Role, having, listed, single
from ucl.datasets.readers.set_text import could_be_sets
from ucl.datasets.readers.table import MISSING, FileTable
from ucl.datasets.record import UNKNOWN

_ALWAYS_GAPS = ("", "?", "nan")


@dataclass
class _Column:
    """Row i names the classes in `answers[codes[i]]`."""

    codes: IntArray
    answers: list[Counter[str]]
    classes: tuple[str, ...] = ()
    """Those that exist even if no row names them."""

    @property
    def names(self) -> set[str]:
        return {name for answer in self.answers for name in answer} | set(self.classes)

    def drop(self, unwanted: set[str]) -> None:
        self.answers = [Counter({k: n for k, n in answer.items() if k not in unwanted}) for answer in self.answers]


class Labels(NamedTuple):
    fields: dict[str, Any]
    """Of the dataset."""
    has_all_candidates: bool = True


def read_labels(table: FileTable, roles: Mapping[str, Role], options: ReadOptions, item_of_row: IntArray) -> Labels:
    if label_flags := having(roles, Role.LABEL_FLAG):
        limits.check_classes(len(table.lines), len(label_flags))
        label_sets = np.column_stack([_flags(table, column) for column in label_flags])
        return Labels({"label_sets": label_sets, "class_names": tuple(label_flags)})
    truth = _truth(table, single(roles, Role.LABEL))
    sets = _set_columns(table, roles, truth.names if truth else set(), options.set_separator)
    columns = [*sets, *filter(None, [truth])]
    if not columns:
        raise DatasetError(
            f"None of its columns ({listed(table.columns)}) is recognisable as candidates, votes or true labels. "
            "Name one 'candidates' or 'label', or set the roles."
        )
    _drop_unknown(table, truth, sets)
    _refine_coarse_labels(table, columns, options.groups)
    class_names, position = _classes(table, columns)
    found: dict[str, Any] = {"class_names": class_names}
    labelled = _counts([truth], position, item_of_row) > 0 if truth else None
    if labelled is not None:
        found["y"] = np.where(labelled.sum(axis=1) == 1, labelled.argmax(axis=1), UNKNOWN)
    if not sets and (labelled is None or labelled.sum(axis=1).max() <= 1):
        return Labels(found)
    counts = _counts(sets, position, item_of_row)
    candidates, is_empty = counts > 0, counts.sum(axis=1) == 0
    if sets and is_empty.any():
        _allow_empty_rows(table, is_empty[item_of_row], int(is_empty.sum()), options.unlabelled)
    if labelled is not None:
        candidates[is_empty] = labelled[is_empty]
    candidates[is_empty] |= ~candidates[is_empty].any(axis=1, keepdims=True)
    votes = counts if having(roles, Role.VOTE, Role.VOTE_COUNT) else None
    return Labels(found | {"candidates": candidates, "votes": votes}, not is_empty.any())


def _allow_empty_rows(table: FileTable, is_empty: BoolArray, count: int, is_allowed: bool) -> None:
    if not is_allowed:
        raise DatasetError(
            f"Row {table.lines[is_empty.argmax()]} has no candidate. Give it at least one, delete the row, "
            "or use the option 'unlabelled'."
        )
    table.notes.append(f"{count:,} row(s) have no candidate. Each gets its label if it has one, and else every class.")


def _flags(table: FileTable, column: str) -> BoolArray:
    cells = table.columns[column]
    table.refuse(column, ~is_flag(cells), "is neither 0 nor 1. Correct it, or change the column's role.")
    return cells.str.lower().isin(YES).to_numpy(bool)


def _vote_counts(table: FileTable, column: str) -> IntArray:
    counts = np.where(is_missing(table.columns[column]), 0, to_numbers(table.columns[column], "."))
    is_count = (counts >= 0) & (counts <= limits.MAX_VOTES) & (counts == np.round(counts))
    table.refuse(
        column, ~is_count, "is not a number of votes. Give counts and not shares, or change the column's role."
    )
    return counts.astype(int)


def _truth(table: FileTable, column: str | None) -> _Column | None:
    if column is None:
        return None
    codes, cells = pd.factorize(table.columns[column])
    if is_packed(cells) and not (answers := read_answers(column, cells)).has_sets:
        return _Column(codes, list(answers.by_cell.values()), answers.places)
    return _Column(codes, [Counter(filter(None, [class_name(cell)])) for cell in cells])


def _set_columns(table: FileTable, roles: Mapping[str, Role], labels: set[str], separator: str | None) -> list[_Column]:
    kinds = [names for role in SET_ROLES if (names := having(roles, role))]
    if len(kinds) > 1:
        raise DatasetError(f"Both {listed(kinds[0])} and {listed(kinds[1])} give candidates. Ignore one of the two.")
    columns = []
    for column in having(roles, Role.CANDIDATE_FLAG, Role.VOTE_COUNT):
        counts = _flags(table, column) if roles[column] == Role.CANDIDATE_FLAG else _vote_counts(table, column)
        name, (codes, values) = class_name(class_in_heading(column)), pd.factorize(counts)
        columns.append(_Column(codes, [+Counter({name: int(value)}) for value in values], (name,)))
    if listing := having(roles, Role.CANDIDATES, Role.VOTE):
        columns += _listing_columns(table, listing, roles[listing[0]] == Role.VOTE, labels, separator)
    return columns


def _listing_columns(
    table: FileTable, names: list[str], are_votes: bool, labels: set[str], separator: str | None
) -> list[_Column]:
    """Columns whose cells name classes. They are read together, so that each shows what the others' names are."""
    factorised = [pd.factorize(table.columns[name]) for name in names]
    cells = list(dict.fromkeys(cell for _, distinct in factorised for cell in distinct))
    places: tuple[str, ...] = ()
    if (are_votes or len(names) > 1) and not (separator or is_packed(cells)):
        by_cell = {cell: Counter(filter(None, [class_name(cell)])) for cell in cells}
    else:
        by_cell, places = read_answers(names[0], cells, labels, separator)
    if places:
        table.notes.append(f"The lists in {listed(names)} have a place for each class, in the order {listed(places)}.")
    # "NA" is a gap, unless it also stands in a set or among the labels, or the gaps beside it are empty cells.
    elsewhere = labels | {name for answer in by_cell.values() if len(answer) > 1 for name in answer}
    has_other_gaps = (len(names) > 1 and "" in cells) or (are_votes and len(names) == 1)
    gaps = [cell for cell in cells if cell.casefold() in (_ALWAYS_GAPS if has_other_gaps else MISSING)]
    gaps = [cell for cell in gaps if cell not in elsewhere - {"?"} and not (are_votes and cell.casefold() == "none")]
    if words := [cell for cell in gaps if cell.casefold() not in _ALWAYS_GAPS]:
        table.notes.append(f"{listed(words)} in {listed(names)} is read as no answer.")
    by_cell |= {cell: Counter() for cell in gaps}
    return [_Column(codes, [by_cell[cell] for cell in distinct], places) for codes, distinct in factorised]


def _drop_unknown(table: FileTable, truth: _Column | None, sets: list[_Column]) -> None:
    offered = {name for column in sets for name in column.names}
    if truth is not None:
        gaps = set(MISSING if sets else _ALWAYS_GAPS) - {name.casefold() for name in offered}
        truth.drop({name for name in truth.names if name.casefold() in gaps})
        if not sets:
            words = [name for name in truth.names if name.casefold() in MISSING]
            table.notes += [
                f"{name!r} is read as a class. Empty the cell if it means unknown." for name in sorted(words)
            ]
    columns = [*sets, *filter(None, [truth])]
    names = {name for column in columns for name in column.names}
    if marks_unknown(names) or (sets and "-1" in names - offered):
        for column in columns:
            column.drop({"-1"})
        table.notes.append("−1 is read as unknown. If it is a class, give it another name.")
    elif names == {"-1", "0", "1"}:
        table.notes.append("−1 is read as a class beside 0 and 1. Empty those cells if it means unknown.")


def _refine_coarse_labels(table: FileTable, columns: list[_Column], groups: Mapping[str, Any]) -> None:
    finest = finest_classes(groups)
    if not finest:
        return
    used = sorted({name for column in columns for name in column.names if name.casefold() in finest})
    table.notes.append(
        f"The coarse labels {listed(used)} stand for their classes." if used else "None of the coarse labels occurs."
    )

    def refined(answer: Counter[str]) -> Counter[str]:
        parts = (Counter(dict.fromkeys(finest.get(name.casefold(), [name]), count)) for name, count in answer.items())
        return sum(parts, Counter())

    for column in columns:
        column.answers, column.classes = list(map(refined, column.answers)), tuple(refined(Counter(column.classes)))


def _classes(table: FileTable, columns: list[_Column]) -> tuple[tuple[str, ...], dict[str, int]]:
    """The classes, and each spelling's place among them."""
    declared = [name for column in columns for name in column.classes]
    spelling = merge_spellings([*(list(answer) for column in columns for answer in column.answers), declared])
    if merged := [name for name, kept in spelling.items() if name != kept]:
        table.notes.append(f"{listed(merged)} differ(s) from another class only in letter case, and joined it.")
    class_names = natural_order(spelling.values())
    limits.check_classes(len(table.lines), len(class_names))
    if not class_names:
        raise DatasetError("No row has a label or a candidate. Fill some in, or check the roles.")
    if doubtful := could_be_sets(class_names):
        table.notes.append(
            f"The class name(s) {listed(doubtful, 4)} look like sets. If they are, give their column the role "
            "'candidates', and name the set separator."
        )
    position = {name: index for index, name in enumerate(class_names)}
    return class_names, {name: position[kept] for name, kept in spelling.items()}


def _counts(columns: list[_Column], position: Mapping[str, int], item_of_row: IntArray) -> IntArray:
    """(items, classes): how often the columns name each class."""
    counts = np.zeros((item_of_row.max() + 1, max(position.values()) + 1), dtype=np.int32)
    for column in columns:
        entries = [
            (code, position[name], n) for code, answer in enumerate(column.answers) for name, n in answer.items()
        ]
        codes, classes, values = np.array(entries, dtype=np.int32).reshape(-1, 3).T
        patterns = sparse.csr_array((values, (codes, classes)), shape=(len(column.answers), counts.shape[1]))
        named = patterns[column.codes].tocoo()
        np.add.at(counts.ravel(), item_of_row[named.row] * counts.shape[1] + named.col, named.data)
    return counts
