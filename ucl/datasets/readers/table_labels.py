"""A table's classes, and whichever of candidates, votes and true labels it has."""

from collections import Counter
from collections.abc import Collection, Mapping
from typing import Any, NamedTuple

import numpy as np

from ucl._numerics.arrays import BoolArray, IntArray
from ucl.datasets.errors import DatasetError
from ucl.datasets.readers import limits
from ucl.datasets.readers.ballots import Ballots, count_by_item, find_no_answers
from ucl.datasets.readers.headings import class_in_heading, prefix_of
from ucl.datasets.readers.label_text import (
    AMBIGUOUS_GAPS,
    SKIPS,
    class_name,
    finest_classes,
    merge_spellings,
    natural_order,
    near_copies,
)
from ucl.datasets.readers.named_classes import NamedClasses, could_be_sets, is_packed, plain_classes, read_classes
from ucl.datasets.readers.numbers import YES, is_flag, is_missing, to_numbers
from ucl.datasets.readers.options import SET_ROLES, Question, ReadOptions, Role, having, listed, quoted, single
from ucl.datasets.readers.status import faults_of
from ucl.datasets.readers.table import FileTable
from ucl.datasets.record import UNKNOWN

_MOST_CHANGED_MINDS = 0.15
"""If a larger share of the votes is followed by a different one, people may have chosen several classes each."""


class Labels(NamedTuple):
    fields: dict[str, Any]
    """Of the dataset."""
    likely: BoolArray
    """Each item's true label if it has one, and otherwise its candidates or its leading votes."""
    has_all_candidates: bool = True


def read_labels(table: FileTable, roles: Mapping[str, Role], options: ReadOptions, item_of_row: IntArray) -> Labels:
    if label_flags := having(roles, Role.LABEL_FLAG):
        limits.check_classes(len(table.lines), len(label_flags))
        label_sets = np.column_stack([_flags(table, column) for column in label_flags])
        return Labels({"label_sets": label_sets, "class_names": tuple(label_flags)}, label_sets)
    truth = _truth(table, single(roles, Role.LABEL))
    sets = _sets(table, roles, truth.names if truth else set(), options.set_separator)
    parts = [ballots for ballots in (sets, truth) if ballots]
    are_votes, n_items = bool(having(roles, Role.VOTE, Role.VOTE_COUNT)), int(item_of_row.max()) + 1
    # An item that is empty in a tool's export, or that people skipped, is no slip.
    may_be_empty = np.full(n_items, options.unlabelled or bool(table.tool))
    if sets and are_votes:
        may_be_empty[item_of_row[sets.rows]] = True
    for column in having(roles, Role.STATUS):
        parts[0].leave_out(faults_of(column, table.columns[column])[parts[0].rows])
    no_answers = (
        find_no_answers(truth, sets, are_votes, item_of_row) if options.no_answer is None else options.no_answer
    )
    _drop_no_answers(table, parts, no_answers)
    _leave_out_repeats(table, roles, options, parts[0], item_of_row)
    _refine_coarse_labels(table, parts, options.groups)
    class_names, position = _classes(table, parts, n_items)

    found: dict[str, Any] = {"class_names": class_names}
    labelled = count_by_item(truth, position, item_of_row) > 0
    if truth:
        found["y"] = np.where(labelled.sum(axis=1) == 1, labelled.argmax(axis=1), UNKNOWN)
    if not sets and labelled.sum(axis=1).max() <= 1:
        return Labels(found, labelled)
    counts = count_by_item(sets, position, item_of_row)
    candidates, is_empty = counts > 0, counts.sum(axis=1) == 0
    if sets and is_empty.any():
        _allow_empty_rows(table, is_empty, is_empty & ~may_be_empty, item_of_row)
    candidates[is_empty] = labelled[is_empty] | ~labelled[is_empty].any(axis=1, keepdims=True)
    likely = candidates
    if sets and are_votes:
        found |= {"votes": counts, "answers": sets.as_answers(position, item_of_row)}
        likely = 2 * counts >= counts.max(axis=1, keepdims=True)
    likely = np.where(labelled.any(axis=1, keepdims=True), labelled, likely)
    return Labels(found | {"candidates": candidates}, likely, not is_empty.any())


def _allow_empty_rows(table: FileTable, is_empty: BoolArray, is_refused: BoolArray, item_of_row: IntArray) -> None:
    if is_refused.any():
        raise Question.about_empty_rows(table.lines[is_refused[item_of_row].argmax()], is_refused.sum())
    table.notes.append(
        f"{is_empty.sum():,} row(s) have no candidate. Each gets its label if it has one, and else every class."
    )


def _flags(table: FileTable, column: str) -> BoolArray:
    cells = table.columns[column]
    table.refuse(column, ~is_flag(cells), "is neither 0 nor 1. Correct it, or change the column's role.")
    return cells.str.lower().isin(YES).to_numpy(bool)


def _vote_counts(table: FileTable, column: str) -> IntArray:
    if is_flag(table.sample(column)).all() and is_flag(table.columns[column]).all():
        return _flags(table, column).astype(int)
    counts = np.where(is_missing(table.columns[column]), 0, to_numbers(table.columns[column], "."))
    is_count = (counts >= 0) & (counts <= limits.MAX_VOTES) & (counts == np.round(counts))
    table.refuse(
        column, ~is_count, "is not a number of votes. Give counts and not shares, or change the column's role."
    )
    return counts.astype(int)


def _refuse_problems(table: FileTable, columns: list[str], named: NamedClasses) -> None:
    for cell, problem in named.problems.items():
        for column in columns:
            table.refuse(column, (table.columns[column] == cell).to_numpy(bool), f"{problem}, or change the role.")


def _truth(table: FileTable, column: str | None) -> Ballots | None:
    if column is None:
        return None
    cells = list(table.columns[column].unique())
    named = read_classes(column, cells) if is_packed(cells) else plain_classes(cells)
    _refuse_problems(table, [column], named)
    return Ballots.of_cells([table.columns[column]], plain_classes(cells) if named.has_sets else named)


def _sets(table: FileTable, roles: Mapping[str, Role], labels: set[str], separator: str | None) -> Ballots | None:
    if not (kinds := [names for role in SET_ROLES if (names := having(roles, role))]):
        return None
    if len(kinds) > 1:
        raise DatasetError(f"Both {listed(kinds[0])} and {listed(kinds[1])} give candidates. Ignore one of the two.")
    if roles[(names := kinds[0])[0]] in (Role.CANDIDATES, Role.VOTE):
        return _listed_sets(table, roles, names, labels, separator)
    limits.check_classes(len(table.lines), len(names))
    read = _flags if roles[names[0]] == Role.CANDIDATE_FLAG else _vote_counts
    prefix = prefix_of(names[0]) if len({prefix_of(name) for name in names}) == 1 else ""
    classes = tuple(class_name(name.removeprefix(prefix) if prefix else class_in_heading(name)) for name in names)
    voters = [table.columns[name] for name in having(roles, Role.ANNOTATOR) if Role.ITEM in roles.values()]
    counts = np.column_stack([read(table, name) for name in names]).astype(np.int32)
    return Ballots.of_counts(counts, classes, voters[0] if voters else None)


def _listed_sets(
    table: FileTable, roles: Mapping[str, Role], names: list[str], labels: set[str], separator: str | None
) -> Ballots:
    """Columns whose cells name classes. They are read together, so that each shows what the others' names are."""
    columns, are_votes = [table.columns[name] for name in names], roles[names[0]] == Role.VOTE
    cells = list(dict.fromkeys(cell for column in columns for cell in column.unique()))
    if (are_votes or len(names) > 1) and not (separator or is_packed(cells)):
        named = plain_classes(cells)
    else:
        named = read_classes(names[0], cells, labels, separator)
    _refuse_problems(table, names, named)
    if named.places:
        table.notes.append(
            f"The lists in {listed(names)} have a place for each class, in the order {listed(named.places)}."
        )
    voters: list[Any] = [table.columns[name] for name in having(roles, Role.ANNOTATOR)[:1]]
    ballots = Ballots.of_cells(columns, named, (names if len(names) > 1 else voters) if are_votes else ())
    if not are_votes and len(names) > 1 and "" in cells:  # the gaps are empty cells, so "NA" is a class
        ballots.classes += tuple(name for name in ballots.names if name.casefold() in AMBIGUOUS_GAPS)
    return ballots


def _drop_no_answers(table: FileTable, parts: list[Ballots], no_answers: Collection[str]) -> None:
    names = {name for ballots in parts for name in ballots.names}
    wanted = {class_name(word).casefold() for word in no_answers}
    dropped = {name for name in names if name.casefold() in wanted}
    for ballots in parts:
        ballots.drop(dropped)
    if words := sorted(dropped - {"?", "nan", "NaN"}):
        table.notes.append(f"{listed(words)} is read as no answer. The option 'no_answer' replaces this list.")
    doubtful = (*AMBIGUOUS_GAPS, *SKIPS, *(["-1"] if names - dropped == {"-1", "0", "1"} else []))
    if kept := sorted(name for name in names - dropped if name.casefold() in doubtful):
        table.notes.append(f"{listed(kept)} is read as a class. If it means no answer, use the option 'no_answer'.")


def _leave_out_repeats(
    table: FileTable, roles: Mapping[str, Role], options: ReadOptions, ballots: Ballots, item_of_row: IntArray
) -> None:
    """Only an annotator's last answer on an item counts. This also reports all that was left out."""
    if ballots.annotators is not None:
        is_replaced, n_changed = ballots.replaced(item_of_row)
        who = having(roles, Role.ANNOTATOR)[:1]
        is_stated = who and (who[0] in options.roles or who[0] in table.declared)
        if who and not is_stated and n_changed > max(_MOST_CHANGED_MINDS * len(is_replaced), 2):
            raise Question.between(
                f"{n_changed:,} times, the person in {quoted(who[0])} gave an item a second, different class.",
                {
                    "Count every row": {"roles": {who[0]: str(Role.IGNORE)}},
                    "Count only her last answer": {"roles": {who[0]: str(Role.ANNOTATOR)}},
                },
            )
        ballots.leave_out(np.where(is_replaced, "repeated", ""))
    if ballots.left_out:
        counts = ", ".join(f"{count:,} {reason}" for reason, count in sorted(ballots.left_out.items()))
        rule = " Of an annotator's answers on an item, the last counts." if "repeated" in ballots.left_out else ""
        table.notes.append(f"Answers that are left out: {counts}.{rule}")


def _refine_coarse_labels(table: FileTable, parts: list[Ballots], groups: Mapping[str, Any]) -> None:
    finest = finest_classes(groups)
    if not finest:
        return
    used = sorted({name for ballots in parts for name in ballots.names if name.casefold() in finest})
    table.notes.append(
        f"The coarse labels {listed(used)} stand for their classes." if used else "None of the coarse labels occurs."
    )

    def refined(content: Counter[str]) -> Counter[str]:
        finer = (Counter(dict.fromkeys(finest.get(name.casefold(), [name]), count)) for name, count in content.items())
        return sum(finer, Counter())

    for ballots in parts:
        ballots.contents = list(map(refined, ballots.contents))
        ballots.classes = tuple(refined(Counter(ballots.classes)))


def _classes(table: FileTable, parts: list[Ballots], n_items: int) -> tuple[tuple[str, ...], dict[str, int]]:
    """The classes, and each spelling's place among them."""
    uses: Counter[str] = Counter({name: 0 for ballots in parts for name in ballots.classes})
    groups = [list(uses)]
    for ballots in parts:
        for content, n_ballots in zip(ballots.contents, np.bincount(ballots.codes).tolist(), strict=False):
            groups += [list(content)] if n_ballots else []
            uses.update(dict.fromkeys(content, n_ballots) if n_ballots else {})
    spelling = merge_spellings(uses, groups)
    if merged := [name for name, kept in spelling.items() if name != kept]:
        table.notes.append(f"{listed(merged)} differ(s) from another class only in case or width, and joined it.")
    class_names = natural_order(spelling.values())
    limits.check_classes(n_items, len(class_names))
    if not class_names:
        raise DatasetError("No row has a label or a candidate. Fill some in, or check the roles.")
    if doubtful := could_be_sets(class_names):
        table.notes.append(
            f"The class name(s) {listed(doubtful, 4)} look like sets. If they are, give their column the role "
            "'candidates', and name the set separator."
        )
    for rare, common in near_copies({name: uses[name] for name in class_names}):
        table.notes.append(
            f"The class {quoted(rare)} is rare, and looks like a slip for {quoted(common)}. If it is one, correct it, "
            "or give it as a coarse label for that class."
        )
    position = {name: index for index, name in enumerate(class_names)}
    return class_names, {name: position[kept] for name, kept in spelling.items()}
