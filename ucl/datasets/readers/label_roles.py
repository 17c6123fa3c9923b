"""Finding the columns that hold labels, candidates or votes, where one heading does not settle it."""

import re
from itertools import combinations

import numpy as np

from ucl.datasets.readers import headings
from ucl.datasets.readers.inference import Inference
from ucl.datasets.readers.label_text import class_name, names_in
from ucl.datasets.readers.named_classes import is_packed, read_classes
from ucl.datasets.readers.numbers import is_flag, is_missing
from ucl.datasets.readers.options import LABEL_ROLES, SET_ROLES, Role, having
from ucl.datasets.readers.questions import Doubt
from ucl.datasets.readers.rival_labels import sort_out_rivals

_SET = r"\||^[\[{].*[\]}]$"
_MOST_DISTINCT_CELLS = 20_000
_MOST_PROPOSED_CLASSES = 50


def find_labels(found: Inference) -> None:
    search, roles = _Search(found), found.roles
    for step in (search.numbered_candidates, search.vote_counts, search.annotators_by_heading):
        if not having(roles, Role.CANDIDATES, Role.VOTE, Role.VOTE_COUNT, Role.LABEL_FLAG):
            step()
    if not having(roles, *LABEL_ROLES):
        search.hinted_label()
    search.sets_under_a_label()
    for step in (search.classes_as_headings, search.unnamed_candidates, search.annotators_by_content):
        if not having(roles, *SET_ROLES, Role.LABEL_FLAG):
            step()
    if not having(roles, *LABEL_ROLES):
        search.last_column()
    sort_out_rivals(found)


class _Search:
    def __init__(self, found: Inference) -> None:
        self.found, self.table, self.roles = found, found.table, found.roles

    def _open(self) -> list[str]:
        """The columns whose headings say nothing."""
        free = self.found.free()
        return [name for name in free if headings.role_of_heading(name) is None and self.roles[name] not in LABEL_ROLES]

    def _values(self, name: str) -> set[str]:
        return names_in(self.table.sample(name))

    def _labels(self) -> set[str]:
        columns = having(self.roles, Role.LABEL)
        return {class_name(cell).casefold() for name in columns for cell in self.table.sample(name).unique()} - {""}

    def numbered_candidates(self) -> None:
        names = list(filter(headings.is_numbered_candidate, self.found.free()))
        cells = [self.table.sample(name) for name in names]
        n_filled, n_other = sum((part != "").sum() for part in cells), sum((~is_flag(part)).sum() for part in cells)
        values = set().union(*map(self._values, names))
        is_named = any(name.lower().startswith("cand") for name in names)
        is_likely = is_named or not self._labels() or values <= self._labels()
        if len(names) > 1 and n_other > 0.05 * n_filled and is_likely and not _has_decimals(values):
            self.found.assign(names, Role.CANDIDATES, "one candidate each")

    def vote_counts(self) -> None:
        names = list(filter(headings.counts_votes, self.found.free(Role.FEATURE, Role.IGNORE)))
        totals = [name for name in names if re.fullmatch(headings.TOTALS, headings.class_in_heading(name).casefold())]
        names, labels = [name for name in names if name not in totals], self._labels()
        classes = {class_name(headings.class_in_heading(name)).casefold() for name in names}
        # "vote_1" is one person's vote, where "votes_1" counts those for class 1.
        are_persons = all(re.fullmatch(r"vote\d+", headings.squeezed(name)) for name in names)
        if len(names) > 1 and not are_persons and (not labels or classes & labels):
            self.roles.update(dict.fromkeys(totals, Role.IGNORE))
            self.found.assign(names, Role.VOTE_COUNT, "each class's number of votes")

    def annotators_by_heading(self) -> None:
        names = _without_verdicts([name for name in self._open() if headings.is_of_an_annotator(name)])
        values = {name: self._values(name) for name in names if not headings.is_bookkeeping(name)}
        names = [name for name in values if not _has_decimals(values[name])]
        known, named = self._labels(), set().union(*(values[name] for name in names))
        are_flags = named <= {"0", "1"} and not any(
            re.search(r"\d|annotator|rater|worker|coder", name) for name in names
        )
        is_shared = any(values[first] & values[second] for first, second in combinations(names[:50], 2))
        if not is_shared or are_flags or len(named & known) < len(known) / 2:
            return
        self.found.assign(names, Role.VOTE, "one annotator's votes each")
        # In "worker_1, label_1, worker_2, label_2", the first of each pair says who voted.
        answers = [name for name in names if re.search("label|answer|annotation|vote", name, re.IGNORECASE)]
        for name in names:
            others = set().union(*(values[other] for other in (answers[1:] and answers) or names if other != name))
            if values[name] and len(values[name] & others) < min(len(values[name]), 3) / 2:
                self.found.doubt(name, Role.IGNORE, "be no votes, since the other votes have other values")

    def hinted_label(self) -> None:
        names = _without_verdicts([name for name in self._open() if headings.hint_of(name) == Role.LABEL])
        if len(names) == 1:
            self.found.assign(names, Role.LABEL, "the labels")

    def sets_under_a_label(self) -> None:
        if having(self.roles, Role.CANDIDATE_FLAG, Role.VOTE, Role.VOTE_COUNT):
            return
        has_candidates = Role.CANDIDATES in self.roles.values()
        for name in self.found.free(Role.CANDIDATES if has_candidates else Role.LABEL):
            cells = list(self.table.columns[name].unique()[:_MOST_DISTINCT_CELLS])
            is_plural = headings.squeezed(name).endswith("s") and any(re.search("[|;,]", cell) for cell in cells)
            if not (has_candidates or is_plural or is_packed(cells)):
                continue
            named = read_classes(name, cells)
            has_counts = named.has_repeats and (not has_candidates or named.places)
            if has_counts or named.has_annotators or (named.has_sets and headings.is_of_votes(name)):
                self.found.assign([name], Role.VOTE, "votes")
            elif named.has_sets and not has_candidates:
                self.found.assign([name], Role.CANDIDATES, "candidate sets")

    def classes_as_headings(self) -> None:
        """A column for each class: beside labels that name them, or else with a common prefix such as "count_"."""
        labels = self._labels()

        def names_a_class(name: str) -> bool:
            inner = headings.class_in_heading(name)
            return (
                class_name(inner).casefold() in labels if labels else inner != name and not name.startswith(("n", "is"))
            )

        if len(names := list(filter(names_a_class, self._open()))) < 2:
            return
        are_counts = all(value.isdigit() for name in names for value in self._values(name))
        if all(is_flag(self.table.sample(name)).all() for name in names):
            self.found.assign(names, Role.CANDIDATE_FLAG, "each class's candidates")
        elif are_counts and len(names) >= len(labels) and not all(map(str.isdigit, names)):
            self.found.assign(names, Role.VOTE_COUNT, "each class's number of votes")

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
            named = read_classes(name, list(cells.unique()), labels)
            classes = {part.casefold() for cell in named.ballots for part in named.counts(cell)}
            is_a_vector = role == Role.VECTOR and labels and (named.has_repeats or len(named.places) > len(labels))
            is_likely = len(classes & labels) > len(classes) / 2 if labels else cells.str.contains(_SET).mean() > 0.2
            if is_likely and not is_a_vector:
                are_votes = headings.is_of_votes(name) or named.has_annotators
                self.found.assign([name], Role.VOTE if are_votes else Role.CANDIDATES, "candidate sets")
                if headings.may_be_a_verdict(name) or headings.is_bookkeeping(name):
                    self.found.doubt(name, self.roles[name], "hold the candidates")
                return

    def annotators_by_content(self) -> None:
        """Columns under people's names draw on the same classes, and mostly agree."""
        labels = self._labels()
        names = [name for name in self._open() if self.roles[name] == Role.CATEGORY][:200]
        names = [name for name in names if not headings.may_be_a_verdict(name)]
        names = [name for name in names if not labels or self._values(name) <= labels]
        cells = {name: self.table.sample(name).str.lower() for name in names}
        answers = {name: np.where(is_missing(part), "", part.to_numpy(object)) for name, part in cells.items()}
        agreeing = [pair for pair in combinations(names, 2) if _agree(*map(answers.__getitem__, pair))]
        classes = set().union(*(self._values(name) for pair in agreeing for name in pair))
        voters = [name for name in names if self._values(name) <= classes]
        # Yes-or-no features beside a yes-or-no label agree too.
        if voters and not (labels and len(labels) < 3):
            self.found.assign(voters, Role.VOTE, "one annotator's votes each")
            if Role.ANNOTATOR in self.roles.values() or len(voters) < 3 - bool(labels):
                doubt = Doubt(Role.VOTE, "each be an annotator's votes, or one of them the truth")
                self.found.propose(dict.fromkeys(voters, doubt))

    def last_column(self) -> None:
        """With no other evidence, propose the last column that has few values. A column "y" needs no confirming."""
        names = [name for name in self._open() if self.roles[name] in (Role.CATEGORY, Role.FEATURE)]
        names.reverse()
        names.sort(key=lambda name: (headings.squeezed(name) != "y", self.roles[name] != Role.CATEGORY))
        names.sort(key=lambda name: headings.is_bookkeeping(name) or headings.may_be_a_verdict(name))
        for name in names:
            if _has_decimals(values := self._values(name)):
                continue
            if headings.squeezed(name) == "y":
                self.roles[name] = Role.LABEL
                return
            if 1 < len(values) <= min(_MOST_PROPOSED_CLASSES, len(self.table.lines) - 1):
                role = Role.VOTE if having(self.roles, Role.ANNOTATOR) else Role.LABEL
                self.found.doubt(name, role, "hold the labels, since no column is recognisable as candidates or labels")
                return


def _has_decimals(values: set[str]) -> bool:
    return any(re.fullmatch(r"-?\d*[.,]\d+", value) for value in values)


def _without_verdicts(names: list[str]) -> list[str]:
    """Leave out columns such as "gold_label" and "model_label", unless there are no others."""
    return [name for name in names if not headings.may_be_a_verdict(name)] or names


def _agree(first: np.ndarray, second: np.ndarray) -> bool:
    """Whether two columns give the same answer clearly more often than by chance."""
    both = (first != "") & (second != "")
    if both.sum() < 5 or len(set(first[both]) & set(second[both])) < 2:
        return False
    chance = sum(np.mean(first[both] == value) * np.mean(second[both] == value) for value in set(first[both]))
    return bool(np.mean(first[both] == second[both]) - chance > 0.15 * (1 - chance))
