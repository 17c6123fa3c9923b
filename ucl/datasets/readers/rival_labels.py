"""Further columns that name the classes. Each is the truth, a vote or somebody's guess, and none is a feature."""

import re
from typing import NamedTuple

import numpy as np
import pandas as pd

from ucl.datasets.readers import headings
from ucl.datasets.readers.inference import Inference
from ucl.datasets.readers.label_text import class_name, names_in
from ucl.datasets.readers.named_classes import read_classes
from ucl.datasets.readers.numbers import NO, YES
from ucl.datasets.readers.options import SET_ROLES, Role, having
from ucl.datasets.readers.table import FileTable


def sort_out_rivals(found: Inference) -> None:
    table, roles = found.table, found.roles
    set_columns = having(roles, *SET_ROLES)
    offered = _classes_by_row(table, roles, set_columns or having(roles, Role.LABEL))
    if not (classes := set().union(*offered)):
        return
    others = found.free(Role.FEATURE, Role.CATEGORY, Role.IGNORE, Role.NAME)
    others = [name for name in others if headings.role_of_heading(name) is None and name not in found.doubts]
    for name in sorted(others, key=lambda name: not headings.names_the_truth(name)):
        is_named = headings.may_be_a_verdict(name) or headings.hint_of(name) == Role.LABEL
        cells = table.filled_sample(name) if is_named else table.sample(name)
        values = names_in(cells) if cells.nunique() <= 2 * len(classes) + 2 else set()
        shared = values & classes
        # Numbers and yes-or-no answers are the values of many a feature too.
        are_words = any(not re.fullmatch(r"-?[\d.]+", value) and value not in YES + NO for value in shared)
        if len(shared) > min(len(values), len(classes)) / 2 and (set_columns or is_named or are_words):
            hits = _Hits.of(table.sample(name), offered)
            is_among_candidates = bool(set_columns) and hits.rate >= 0.9 and hits.rate > hits.best_constant
            if is_named or is_among_candidates or (are_words and hits.rate - hits.chance > 0.15 * (1 - hits.chance)):
                _place_rival(found, name, is_among_candidates)
        elif set_columns and roles[name] == Role.FEATURE and _is_headed_by_a_class(name, classes):
            found.doubt(name, Role.IGNORE, "be a tally or a model's guess for the class of that name")
    _keep_one_truth(found)


class _Hits(NamedTuple):
    """How often a column names one of its row's classes."""

    rate: float
    chance: float
    """The rate if its cells were shuffled."""
    best_constant: float
    """The rate of its best single value."""

    @classmethod
    def of(cls, cells: pd.Series, offered: list[set[str]]) -> "_Hits":
        is_filled = (cells != "").to_numpy(bool)
        if not is_filled.any():
            return cls(0, 0, 0)
        codes, values = pd.factorize(cells[is_filled])
        names = [class_name(value).casefold() for value in values]
        is_hit = np.array([[name in classes for name in names] for classes in offered])[is_filled]
        by_value = is_hit.mean(axis=0)
        return cls(is_hit[np.arange(len(codes)), codes].mean(), by_value[codes].mean(), by_value.max())


def _place_rival(found: Inference, name: str, is_among_candidates: bool) -> None:
    roles, is_verdict = found.roles, headings.may_be_a_verdict(name)
    has_truth, has_votes = Role.LABEL in roles.values(), bool(having(roles, Role.VOTE, Role.VOTE_COUNT))
    if headings.names_the_truth(name) or (is_among_candidates and not (has_truth or has_votes or is_verdict)):
        found.assign([name], Role.LABEL, "the true labels")
    elif is_verdict or (has_truth and having(roles, *SET_ROLES)):
        found.doubt(name, Role.IGNORE, "be the truth, a vote or a model's guess")
    elif has_truth:
        found.doubt(name, Role.VOTE, "be a vote, or the truth")
    else:
        found.doubt(name, Role.LABEL, "be the truth, or a vote")


def _keep_one_truth(found: Inference) -> None:
    """Beside a column such as "gold", one such as "label" is somebody's answer."""
    labels = having(found.roles, Role.LABEL)
    if len(labels) == 2 and sum(map(headings.names_the_truth, labels)) == 1:
        for name in found.free(Role.LABEL):
            if not headings.names_the_truth(name):
                proposed = Role.IGNORE if having(found.roles, *SET_ROLES) else Role.VOTE
                found.doubt(name, proposed, "be a vote, since another column has the true labels")


def _is_headed_by_a_class(name: str, classes: set[str]) -> bool:
    """Short and numbered classes, such as "a" and "1", end the headings of many a feature too."""
    rest = re.sub(r"^(.*\.|(p|probs?|probability|scores?|shares?|pct|frac|n|num|count)[ _:]+)", "", name.casefold())
    return rest in classes and len(rest) > 2 and not rest.isdigit()


def _classes_by_row(table: FileTable, roles: dict[str, Role], columns: list[str]) -> list[set[str]]:
    """Return the classes that these columns name in each row of the sample."""
    parts = []
    for name in columns:
        cells = table.sample(name)
        if roles[name] in (Role.CANDIDATE_FLAG, Role.VOTE_COUNT):
            is_offered = cells.str.lower().isin(YES) | cells.str.fullmatch("[1-9][0-9]*")
            parts.append([{headings.class_in_heading(name).casefold()} if flag else set() for flag in is_offered])
        else:
            named = read_classes(name, list(cells.unique()))
            classes = {cell: {part.casefold() for part in named.counts(cell)} for cell in named.ballots}
            parts.append([classes[cell] for cell in cells.tolist()])
    return [set().union(*row) for row in zip(*parts, strict=True)]
