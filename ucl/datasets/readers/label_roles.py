"""Finding the columns that hold labels, candidates or votes, where one heading does not settle it."""

import re
from collections.abc import Callable
from itertools import combinations

import numpy as np

from ucl.datasets.readers import headings
from ucl.datasets.readers.answers import is_packed, read_answers
from ucl.datasets.readers.label_text import class_name
from ucl.datasets.readers.numbers import YES, is_flag, is_missing
from ucl.datasets.readers.options import LABEL_ROLES, SET_ROLES, Role, having, listed
from ucl.datasets.readers.table import MISSING, FileTable

_SET = r"\||^[\[{].*[\]}]$"
_MOST_DISTINCT_CELLS = 20_000
_TOTALS = ("total", "sum", "all")


def find_labels(table: FileTable, roles: dict[str, Role], fixed: set[str]) -> None:
    """This changes `roles`, but for the `fixed` columns."""
    search = _Search(table, roles, fixed)
    for step in (search.numbered_candidates, search.vote_counts, search.annotators_by_heading):
        if not having(roles, Role.CANDIDATES, Role.VOTE, Role.VOTE_COUNT, Role.LABEL_FLAG):
            step()
    if not having(roles, *LABEL_ROLES):
        search.hinted_label()
    search.sets_under_a_label()
    for step in (search.classes_as_headings, search.unnamed_candidates, search.annotators_by_content):
        if not having(roles, *SET_ROLES, Role.LABEL_FLAG):
            step()
    if not having(roles, Role.LABEL, Role.LABEL_FLAG):
        search.unnamed_label()


class _Search:
    def __init__(self, table: FileTable, roles: dict[str, Role], fixed: set[str]) -> None:
        self.table, self.roles, self.fixed = table, roles, fixed

    def _free(self, is_wanted: Callable[[str], bool]) -> list[str]:
        return [name for name in self.roles if name not in self.fixed and is_wanted(name)]

    def _open(self) -> list[str]:
        """The columns whose headings say nothing."""
        return self._free(lambda name: headings.role_of_heading(name) is None and self.roles[name] not in LABEL_ROLES)

    def _values(self, name: str) -> set[str]:
        return {class_name(cell).casefold() for cell in self.table.sample(name).unique()} - {*MISSING, "-1"}

    def _labels(self) -> set[str]:
        columns = having(self.roles, Role.LABEL)
        return {class_name(cell).casefold() for name in columns for cell in self.table.sample(name).unique()} - {""}

    def _are_counts(self, name: str) -> bool:
        return all(value.isdigit() for value in self._values(name))

    def _assign(self, names: list[str], role: Role, what: str) -> None:
        self.roles.update(dict.fromkeys(names, role))
        self.table.notes.append(f"{listed(names, 6)} {'is' if len(names) == 1 else 'are'} read as {what}.")

    def numbered_candidates(self) -> None:
        names = self._free(headings.is_numbered_candidate)
        cells = [self.table.sample(name) for name in names]
        n_filled, n_other = sum((part != "").sum() for part in cells), sum((~is_flag(part)).sum() for part in cells)
        values = set().union(*map(self._values, names))
        is_named = any(name.lower().startswith("cand") for name in names)
        is_likely = is_named or not self._labels() or values <= self._labels()
        if (
            len(names) > 1
            and n_other > 0.05 * n_filled
            and is_likely
            and not any("." in value for value in values if value[:1].isdigit())
        ):
            self._assign(names, Role.CANDIDATES, "one candidate each")

    def vote_counts(self) -> None:
        names = self._free(lambda name: headings.counts_votes(name) and self.roles[name] in (Role.FEATURE, Role.IGNORE))
        totals = [name for name in names if headings.class_in_heading(name).casefold() in _TOTALS]
        names, labels = [name for name in names if name not in totals], self._labels()
        classes = {class_name(headings.class_in_heading(name)).casefold() for name in names}
        # "vote_1" is one person's vote, where "votes_1" counts those for class 1.
        are_persons = all(re.fullmatch(r"vote\d+", headings.squeezed(name)) for name in names)
        if len(names) > 1 and not are_persons and (not labels or classes & labels):
            self.roles.update(dict.fromkeys(totals, Role.IGNORE))
            self._assign(names, Role.VOTE_COUNT, "each class's number of votes")

    def annotators_by_heading(self) -> None:
        names = self._free(lambda name: headings.is_of_an_annotator(name) and not headings.role_of_heading(name))
        values = {name: self._values(name) for name in names}
        names = [name for name in names if not any(re.fullmatch(r"-?\d*\.\d+", value) for value in values[name])]
        known, named = self._labels(), set().union(*(values[name] for name in names))
        are_flags = named <= {"0", "1"} and not any(
            re.search(r"\d|annotator|rater|worker|coder", name) for name in names
        )
        is_shared = any(values[first] & values[second] for first, second in combinations(names[:50], 2))
        if is_shared and not are_flags and (not known or len(named & known) >= len(known) / 2):
            self._assign(names, Role.VOTE, "one annotator's votes each")

    def hinted_label(self) -> None:
        names = [name for name in self._open() if headings.hint_of(name) == Role.LABEL]
        if len(names) == 1:
            self._assign(names, Role.LABEL, "the labels")

    def sets_under_a_label(self) -> None:
        if having(self.roles, Role.CANDIDATE_FLAG, Role.VOTE, Role.VOTE_COUNT):
            return
        has_candidates = Role.CANDIDATES in self.roles.values()
        for name in self._free(lambda name: self.roles[name] == (Role.CANDIDATES if has_candidates else Role.LABEL)):
            cells = list(self.table.columns[name].unique()[:_MOST_DISTINCT_CELLS])
            is_plural = headings.squeezed(name).endswith("s") and any(re.search("[|;,]", cell) for cell in cells)
            if has_candidates or is_plural or is_packed(cells):
                self._by_answers(name, cells)

    def _by_answers(self, name: str, cells: list[str]) -> None:
        answers = read_answers(name, cells)
        is_labels = self.roles[name] != Role.CANDIDATES
        has_counts = answers.has_repeats and (is_labels or answers.places)
        if has_counts or (answers.has_sets and headings.is_of_votes(name)):
            self._assign([name], Role.VOTE, "votes")
        elif answers.has_sets and is_labels:
            self._assign([name], Role.CANDIDATES, "candidate sets")

    def classes_as_headings(self) -> None:
        """A column for each class: beside labels that name them, or else with a common prefix such as "count_"."""
        labels = self._labels()

        def names_a_class(name: str) -> bool:
            inner = headings.class_in_heading(name)
            return (
                class_name(inner).casefold() in labels if labels else inner != name and not name.startswith(("n", "is"))
            )

        names = [name for name in self._open() if names_a_class(name)]
        if len(names) > 1 and all(is_flag(self.table.sample(name)).all() for name in names):
            self._assign(names, Role.CANDIDATE_FLAG, "each class's candidates")
        elif (
            len(names) > 1
            and len(names) >= len(labels)
            and all(map(self._are_counts, names))
            and not all(map(str.isdigit, names))
        ):
            self._assign(names, Role.VOTE_COUNT, "each class's number of votes")

    def unnamed_candidates(self) -> None:
        labels = self._labels()
        for name in self._open():
            cells, role = self.table.sample(name), self.roles[name]
            is_listing = role in (Role.CATEGORY, Role.NAME, Role.REMARK) or (
                role == Role.VECTOR and not cells.str.contains(r"\.[0-9]").any()
            )
            if not is_listing or not (
                cells.str.contains(_SET + "|[;,]").mean() > 0.2 or (labels and is_packed(cells.unique()))
            ):
                continue
            answers = read_answers(name, list(cells.unique()), labels)
            named = {part.casefold() for parts in answers.by_cell.values() for part in parts}
            is_a_vector = role == Role.VECTOR and labels and (answers.has_repeats or len(answers.places) > len(labels))
            if not is_a_vector and (
                len(named & labels) > len(named) / 2 if labels else cells.str.contains(_SET).mean() > 0.2
            ):
                self._assign([name], Role.VOTE if headings.is_of_votes(name) else Role.CANDIDATES, "candidate sets")
                return

    def annotators_by_content(self) -> None:
        """Columns under people's names draw on the same classes, and mostly agree."""
        labels = self._labels()
        names = [name for name in self._open() if self.roles[name] == Role.CATEGORY][:200]
        if labels:
            names = [name for name in names if self._values(name) <= labels]
        cells = {name: self.table.sample(name).str.lower() for name in names}
        answers = {name: np.where(is_missing(part), "", part.to_numpy(object)) for name, part in cells.items()}
        agreeing = [pair for pair in combinations(names, 2) if _agree(*map(answers.__getitem__, pair))]
        classes = set().union(*(self._values(name) for pair in agreeing for name in pair))
        found = [name for name in names if self._values(name) <= classes]
        # Yes-or-no features beside a yes-or-no label agree too.
        if found and not (labels and len(labels) < 3):
            self._assign(found, Role.VOTE, "one annotator's votes each")

    def unnamed_label(self) -> None:
        """A column that nearly always names one of its row's candidates is the truth, and must not become a feature."""
        sets = self._sample_sets()
        n_classes = len(set().union(*sets))
        for name in self._open():
            cells = self.table.sample(name)
            if sets and cells.nunique() <= n_classes + 1:
                named = {cell: class_name(cell).casefold() for cell in cells.unique()}
                hits = [named[cell] in offered for cell, offered in zip(cells.tolist(), sets, strict=True) if cell]
                chances = (np.mean([label in offered for offered in sets]) for label in named.values())
                if hits and np.mean(hits) >= 0.9 and np.mean(hits) > max(chances):
                    self._assign([name], Role.LABEL, "the true labels")
            elif not sets and headings.squeezed(name) == "y" and not cells.str.contains(r"[.,][0-9]*[1-9]").any():
                self.roles[name] = Role.LABEL

    def _sample_sets(self) -> list[set[str]]:
        parts = []
        for name in having(self.roles, *SET_ROLES):
            cells = self.table.sample(name)
            if self.roles[name] in (Role.CANDIDATES, Role.VOTE):
                by_cell = read_answers(name, list(cells.unique())).by_cell
                names = {cell: {part.casefold() for part in answer} for cell, answer in by_cell.items()}
                parts.append([names[cell] for cell in cells.tolist()])
            else:
                is_offered = cells.str.lower().isin(YES) | cells.str.fullmatch("[1-9][0-9]*")
                parts.append([{headings.class_in_heading(name).casefold()} if flag else set() for flag in is_offered])
        return parts[0] if len(parts) == 1 else [set().union(*row) for row in zip(*parts, strict=True)]


def _agree(first: np.ndarray, second: np.ndarray) -> bool:
    """Whether two columns give the same answer clearly more often than by chance."""
    both = (first != "") & (second != "")
    if both.sum() < 5 or len(set(first[both]) & set(second[both])) < 2:
        return False
    chance = sum(np.mean(first[both] == value) * np.mean(second[both] == value) for value in set(first[both]))
    return bool(np.mean(first[both] == second[both]) - chance > 0.15 * (1 - chance))
